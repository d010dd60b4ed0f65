//! Moving lanes between vectors: transposes, sums of lanes, and changes of lane width.
//!
//! A matrix is an array of vectors, one for each row. All of these are the textbook networks of interleavings.

use super::{Vector, Wide};
use bytemuck::must_cast_slice;

/// Within each half, transposes an 8 × 8 matrix of 16-bit lanes, by three perfect shuffles.
#[inline(always)]
pub(crate) fn transpose_halves<W: Wide>(rows: &mut [W; 8]) {
    for _ in 0..3 {
        let before = *rows;
        for i in 0..4 {
            [rows[2 * i], rows[2 * i + 1]] = before[i].zip(before[i + 4]);
        }
    }
}

/// Within each part, transposes a 16 × 16 matrix of 16-bit lanes: each quarter, and then two of the quarters change
/// places.
#[inline(always)]
pub(crate) fn transpose16<W: Wide>(rows: &mut [W; 16]) {
    for eight in rows.as_chunks_mut().0 {
        transpose_halves(eight);
    }
    for i in 0..8 {
        [rows[i], rows[i + 8]] = rows[i].zip128(rows[i + 8]);
    }
}

/// Within each part, transposes an 8 × 8 matrix of 32-bit lanes.
#[inline(always)]
pub(crate) fn transpose32<W: Wide>(rows: &mut [W; 8]) {
    for four in rows.as_chunks_mut::<4>().0 {
        let [a, b] = four[0].zip32(four[1]);
        let [c, d] = four[2].zip32(four[3]);
        [four[0], four[1]] = a.zip64(c);
        [four[2], four[3]] = b.zip64(d);
    }
    for i in 0..4 {
        [rows[i], rows[i + 4]] = rows[i].zip128(rows[i + 4]);
    }
}

/// The sum of the lanes of each vector.
#[inline(always)]
pub(crate) fn sum_each<V: Vector, W: Wide>(v: [W; 8]) -> [i16; 8] {
    #[inline(always)]
    fn fold<W: Wide>([a, b]: [W; 2]) -> W {
        a + b
    }
    // The compiler would take plain arrays apart for these shuffles, and so in the loop that made them too.
    let v = if W::NATIVE { v } else { core::hint::black_box(v) };
    // Each fold halves both the vectors and the lanes that belong to one sum.
    let first = fold(fold(v[0].zip(v[1])).zip32(fold(v[2].zip(v[3]))));
    let second = fold(fold(v[4].zip(v[5])).zip32(fold(v[6].zip(v[7]))));
    let mut halves = V::zero();
    for &part in must_cast_slice::<W, V>(&[fold(first.zip64(second))]) {
        halves = halves + part;
    }
    fold(halves.zip128(halves)).get::<[[i16; 8]; 2]>()[0]
}

/// [`Wide::look_up`] for a CPU's own vector. The table is a register, so the indices steer no address.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
#[inline(always)]
pub(super) fn look_up_in_register<W: Wide>(indices: W, table: &[i16; 8]) -> W {
    // Entry i is bytes 2i and 2i + 1.
    let bytes = (indices & W::splat(7)) * W::splat(0x0202) + W::splat(0x0100);
    W::splat128(bytemuck::must_cast_ref(table)).shuffle8(bytes)
}

/// Splits sixteen 32-bit lanes into their low and their high 16 bits.
#[inline(always)]
pub(crate) fn narrow<V: Vector>([first, second]: [V; 2]) -> [V; 2] {
    let lows_then_highs = V::new([[0_u8, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15]; 2]);
    let [a, b] = first.zip128(second);
    a.shuffle8(lows_then_highs).zip64(b.shuffle8(lows_then_highs))
}

/// The inverse of [`narrow`].
#[inline(always)]
pub(crate) fn widen<V: Vector>([low, high]: [V; 2]) -> [V; 2] {
    let [a, b] = low.zip(high);
    a.zip128(b)
}
