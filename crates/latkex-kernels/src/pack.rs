//! Strings of values of any width from 1 to 16 bits.
//!
//! Eight values of w bits fill exactly w bytes, so each half of a vector is packed on its own: neighbours are joined
//! into 32, then 64, then 128 bits. High-bit-first order is the same with the values and then the bytes reversed.

use crate::Backend;
use crate::simd::Vector;

/// Which end of a value goes first, and which end of a byte is filled first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitOrder {
    /// As in NewHope and ML-KEM.
    LowFirst,
    /// As in Frodo and NTRUEncrypt.
    HighFirst,
}

/// The bytes that `count` values of `width` bits take.
pub const fn packed_len(width: u32, count: usize) -> usize {
    (count * width as usize).div_ceil(8)
}

/// Writes the low `width` bits of each value, then zero bits to the end of the last byte.
pub fn pack(backend: Backend, order: BitOrder, width: u32, values: &[i16], bytes: &mut [u8]) {
    assert!((1..=16).contains(&width) && bytes.len() == packed_len(width, values.len()));
    dispatch!(backend, |V| {
        let (codec, step) = (Codec::<V>::new(order, width), 2 * width as usize);
        let (vectors, partial) = values.as_chunks::<16>();
        let (mut done, mut rest) = (0, bytes);
        // A vector is written as 32 bytes or fewer, of which the next overwrites the surplus. The last few go through
        // a buffer with room for that.
        while rest.len() >= 32 && done < vectors.len() {
            codec.write(vectors[done], rest);
            (done, rest) = (done + 1, &mut rest[step..]);
        }
        let (mut tail, mut at) = ([0; 64], 0);
        for &vector in &vectors[done..] {
            codec.write(vector, &mut tail[at..]);
            at += step;
        }
        if !partial.is_empty() {
            let mut last = [0; 16];
            last[..partial.len()].copy_from_slice(partial);
            codec.write(last, &mut tail[at..]);
        }
        rest.copy_from_slice(&tail[..rest.len()]);
    });
}

/// The inverse of [`pack`]. It ignores the bits after the last value; see [`fill_bits_are_zero`].
pub fn unpack(backend: Backend, order: BitOrder, width: u32, bytes: &[u8], values: &mut [i16]) {
    assert!((1..=16).contains(&width) && bytes.len() == packed_len(width, values.len()));
    dispatch!(backend, |V| {
        let (codec, step) = (Codec::<V>::new(order, width), 2 * width as usize);
        let (vectors, partial) = values.as_chunks_mut::<16>();
        let (mut done, mut rest) = (0, bytes);
        while rest.len() >= 32 && done < vectors.len() {
            vectors[done] = codec.read(rest);
            (done, rest) = (done + 1, &rest[step..]);
        }
        let (mut tail, mut at) = ([0; 64], 0);
        tail[..rest.len()].copy_from_slice(rest);
        for vector in &mut vectors[done..] {
            *vector = codec.read(&tail[at..]);
            at += step;
        }
        if !partial.is_empty() {
            partial.copy_from_slice(&codec.read(&tail[at..])[..partial.len()]);
        }
    });
}

/// Whether the bits that follow `count` values in a public string are all zero.
pub fn fill_bits_are_zero(order: BitOrder, width: u32, count: usize, bytes: &[u8]) -> bool {
    let used = count * width as usize % 8;
    match (bytes.last(), order) {
        (Some(last), BitOrder::LowFirst) if used > 0 => last >> used == 0,
        (Some(last), BitOrder::HighFirst) if used > 0 => last << used == 0,
        _ => true,
    }
}

/// Sixteen bytes from the start and sixteen from `second`.
#[inline(always)]
fn load_halves<V: Vector>(bytes: &[u8], second: usize) -> V {
    V::from_halves(&bytes.as_chunks().0[0], &bytes[second..].as_chunks().0[0])
}

/// A quicker way to read sixteen low-bit-first values, for widths at which none spans three bytes. It looks at
/// `WIDTH + 16` bytes.
#[inline(always)]
pub(crate) fn read_fields<V: Vector, const WIDTH: usize>(bytes: &[u8]) -> V {
    let (indices, raise) = const {
        let (mut indices, mut raise, mut i) = ([[0_u8; 2]; 8], [0_u16; 8], 0);
        while i < 8 {
            let (byte, bit) = (i * WIDTH / 8, i * WIDTH % 8);
            (indices[i], raise[i]) = ([byte as u8, byte as u8 + 1], 1 << (16 - WIDTH - bit));
            i += 1;
        }
        ([indices; 2], [raise; 2])
    };
    (load_halves::<V>(bytes, WIDTH).shuffle8(V::new(indices)) * V::new(raise)) >> (16 - WIDTH as u32)
}

/// For each width, the shuffle that reverses the first `width` bytes.
static REVERSED_BYTES: [[u8; 16]; 17] = {
    let (mut table, mut i) = ([[0; 16]; 17], 0);
    while i < 17 * 16 {
        let (width, byte) = (i / 16, i % 16);
        table[width][byte] = (if byte < width { width - 1 - byte } else { byte }) as u8;
        i += 1;
    }
    table
};
const REVERSED_VALUES: [[u8; 16]; 2] = [[14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1]; 2];

struct Codec<V> {
    width: usize,
    /// For high-bit-first order.
    reversed_bytes: Option<V>,
    /// For joining values and then pairs: the bits of the lower one, those of the upper one, and the gap between.
    joins: [[V; 3]; 2],
    /// In each half, the counts (0, 64 − 4w) and (4w, 64), which join its two 64-bit lanes.
    gap: V,
    quad: V,
}

impl<V: Vector> Codec<V> {
    #[inline(always)]
    fn new(order: BitOrder, width: u32) -> Self {
        let w = u64::from(width);
        let (value, pair) = ((1_u32 << w) - 1, (1_u64 << (2 * w)) - 1);
        let reversed = &REVERSED_BYTES[width as usize];
        Self {
            width: width as usize,
            reversed_bytes: (order == BitOrder::HighFirst).then_some(V::from_halves(reversed, reversed)),
            joins: [
                [V::splat32(value), V::splat32(value << 16), V::splat64(16 - w)],
                [V::splat64(pair), V::splat64(pair << 32), V::splat64(32 - 2 * w)],
            ],
            gap: V::new([0, 64 - 4 * w, 0, 64 - 4 * w]),
            quad: V::new([4 * w, 64, 4 * w, 64]),
        }
    }

    #[inline(always)]
    fn write(&self, values: [i16; 16], bytes: &mut [u8]) {
        let mut x = V::new(values);
        if self.reversed_bytes.is_some() {
            x = x.shuffle8(V::new(REVERSED_VALUES));
        }
        for &[lower, upper, gap] in &self.joins {
            x = (x & lower) | (x & upper).shr64(gap);
        }
        x = x.shr64(self.gap) | x.zip64(x)[1].shl64(self.quad);
        if let Some(reversed) = self.reversed_bytes {
            x = x.shuffle8(reversed);
        }
        let [low, high] = x.halves();
        bytes[..16].copy_from_slice(&low);
        bytes[self.width..][..16].copy_from_slice(&high);
    }

    #[inline(always)]
    fn read(&self, bytes: &[u8]) -> [i16; 16] {
        let mut x = load_halves::<V>(bytes, self.width);
        if let Some(reversed) = self.reversed_bytes {
            x = x.shuffle8(reversed);
        }
        x = x.shl64(self.gap) | V::zero().zip64(x.shr64(self.quad))[0];
        for &[lower, upper, gap] in [&self.joins[1], &self.joins[0]] {
            x = (x & lower) | (x.shl64(gap) & upper);
        }
        if self.reversed_bytes.is_some() {
            x = x.shuffle8(V::new(REVERSED_VALUES));
        }
        x.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{vec, vec::Vec};

    fn bit_by_bit(order: BitOrder, width: usize, values: &[i16]) -> Vec<u8> {
        let mut bytes = vec![0; (values.len() * width).div_ceil(8)];
        for at in 0..values.len() * width {
            let (from, to) = match order {
                BitOrder::LowFirst => (at % width, at % 8),
                BitOrder::HighFirst => (width - 1 - at % width, 7 - at % 8),
            };
            bytes[at / 8] |= ((values[at / width] >> from & 1) as u8) << to;
        }
        bytes
    }

    #[test]
    fn every_width_order_and_length_matches_the_definition() {
        let mut rng = fastrand::Rng::with_seed(3);
        for (width, order) in (1..=16).flat_map(|w| [(w, BitOrder::LowFirst), (w, BitOrder::HighFirst)]) {
            for count in (0..70).chain(240..275) {
                let values: Vec<i16> = (0..count).map(|_| if count % 5 == 0 { -1 } else { rng.i16(..) }).collect();
                let masked: Vec<i16> = values.iter().map(|v| v & ((1_i32 << width) - 1) as i16).collect();
                let expected = bit_by_bit(order, width as usize, &values);
                for backend in Backend::available() {
                    let (mut bytes, mut read) = (vec![0xa5; expected.len()], vec![-1; count]);
                    pack(backend, order, width, &values, &mut bytes);
                    unpack(backend, order, width, &expected, &mut read);
                    assert_eq!((&bytes, &read), (&expected, &masked), "{backend:?} {order:?} {width} {count}");
                }
                assert!(fill_bits_are_zero(order, width, count, &expected));
                let whole_bytes = (count * width as usize).is_multiple_of(8);
                assert_eq!(fill_bits_are_zero(order, width, count, &vec![0xff; expected.len()]), whole_bytes);
            }
        }
    }
}
