//! The products with a matrix from SHAKE128, taken straight from the eight lanes of Keccak at 512 bits.
//!
//! Each lane makes one row of a batch, so a vector is one *word* of all eight: four columns of each row. The right
//! product needs no other order, and the left one transposes in registers. The arrangement is our own.

use super::product::{SECRETS, SUMS};
use super::public::BATCH;
use crate::Backend;
use crate::keccak::lockstep::{shake128_in_lanes, vectors_for};
use crate::simd::{Buffer, Lanes, Wide, transpose_halves};
use bytemuck::{cast_slice_mut, must_cast, must_cast_slice_mut};

/// The entries in a word.
const WORD: usize = 4;
/// The words of a strip, which is as wide as a vector.
const STRIP: usize = 8;

/// Shows the words of each batch, up to a whole strip, with the number of its first row.
fn for_each_batch(backend: Backend, seed: &[u8; 16], n: usize, mut visit: impl FnMut(usize, &[Lanes])) {
    assert!(n.is_multiple_of(BATCH) && n <= 1 << 15);
    let mut words = Buffer::zeroed(vectors_for((n / WORD).next_multiple_of(STRIP)));
    for first in (0..n / BATCH).map(|batch| BATCH * batch) {
        let numbers = core::array::from_fn(|i| ((first + i) as u16).to_le_bytes());
        shake128_in_lanes(backend, numbers, seed, &mut words);
        visit(first, &words);
    }
}

/// Like [`product::multiply_right`](super::product::multiply_right), for secrets of n entries.
pub(super) fn multiply_right(
    backend: Backend,
    seed: &[u8; 16],
    secrets: [&[i16]; SECRETS],
    products: &mut [[i16; SECRETS]],
) {
    let n = secrets[0].len();
    let mut weights = Buffer::zeroed(n * SECRETS / 16);
    let weights: &mut [[u64; SECRETS]] = cast_slice_mut(&mut weights);
    for k in 0..SECRETS {
        for (weights, &entries) in weights.iter_mut().zip(secrets[k].as_chunks::<WORD>().0) {
            // With `-Ctarget-cpu`, the compiler would make masked scatters of this.
            weights[k] = core::hint::black_box(must_cast(entries));
        }
    }
    for_each_batch(backend, seed, n, |first, words| {
        dispatch_on!(Avx512, backend, |_V, W| {
            let mut sums = [W::zero(); SECRETS];
            for (&word, weights) in W::view(words).iter().zip(&*weights) {
                for k in 0..SECRETS {
                    sums[k] = sums[k] + word * W::splat64(weights[k]);
                }
            }
            // A half holds two rows. Transposed, the first four vectors are the even one's, with a lane for each secret.
            transpose_halves(&mut sums);
            for (row, &[a, b, c, d]) in sums.as_chunks().0.iter().enumerate() {
                (a + b + c + d).store_blocks(must_cast_slice_mut(&mut products[first + row..]), 2 * 2 * SECRETS);
            }
        });
    });
}

/// Like [`product::multiply_left`](super::product::multiply_left), for secrets of n entries.
pub(super) fn multiply_left(backend: Backend, seed: &[u8; 16], secrets: [&[i16]; SECRETS], sums: &mut Buffer) {
    for_each_batch(backend, seed, secrets[0].len(), |first, words| {
        dispatch_on!(Avx512, backend, |_V, W| {
            let mut weights = [[W::zero(); BATCH]; SECRETS];
            for k in 0..SECRETS {
                for (weight, &entry) in weights[k].iter_mut().zip(&secrets[k][first..][..BATCH]) {
                    *weight = W::splat(entry);
                }
            }
            for (strip, sums) in words.as_chunks().0.iter().zip(W::view_mut(sums).as_chunks_mut::<SUMS>().0) {
                let rows = rows_of::<W>(strip);
                for k in 0..SECRETS {
                    for i in 0..BATCH {
                        sums[k] = sums[k] + rows[i] * weights[k][i];
                    }
                }
            }
        });
    });
}

/// Transposes the words of a strip, each of which has rows 0 to 3 in its first part and the others in its second.
#[inline(always)]
fn rows_of<W: Wide>(strip: &[Lanes; 2 * STRIP]) -> [W; BATCH] {
    let mut rows = [W::zero(); BATCH];
    for (part, rows) in rows.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        // Four rows of words i and i + 4.
        for i in 0..4 {
            rows[i] = W::load_parts(strip, 2 * i + part, STRIP);
        }
        let [ab_even, ab_odd] = rows[0].zip64(rows[1]);
        let [cd_even, cd_odd] = rows[2].zip64(rows[3]);
        [rows[0], rows[2]] = ab_even.zip128(cd_even);
        [rows[1], rows[3]] = ab_odd.zip128(cd_odd);
    }
    rows
}
