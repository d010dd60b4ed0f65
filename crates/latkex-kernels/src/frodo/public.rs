//! The public matrix A, made from its seed as it is used.

use super::Matrix;
use super::product::{Rows, SECRETS, Source, bands, multiply_left, multiply_right, weights_by_band};
use crate::Backend;
use crate::aes::expand_key;
use crate::keccak::{self, SHAKE128};
use crate::simd::{AesVector, Buffer, Lanes};
use aes::cipher::{Array, BlockCipherEncrypt, KeyInit};
use alloc::{vec, vec::Vec};
use bytemuck::must_cast_slice;

/// The rows that are made at a time where A goes through memory. The dimension n is a multiple of it.
const BATCH: usize = 8;

/// An n × n matrix, with n taken from the other factor.
#[derive(Clone, Copy)]
pub enum PublicMatrix<'a> {
    /// Entries j to j + 7 of row i are the AES-128 encryption of i ‖ j ‖ 0, with 16-bit little-endian numbers.
    Aes(&'a [u8; 16]),
    /// Row i is SHAKE128(i ‖ seed).
    Shake(&'a [u8; 16]),
    /// The result of [`PublicMatrix::expand`].
    Stored(&'a Rows),
}

impl PublicMatrix<'_> {
    /// The whole matrix, for a caller that caches it.
    pub fn expand(self, backend: Backend, n: usize) -> Rows {
        let mut all = Rows::zeroed(n, n);
        self.for_each_batch(backend, n, |first, rows| {
            all.vectors[first * rows.strips..][..rows.vectors.len()].copy_from_slice(&rows.vectors);
        });
        all
    }

    /// Adds A·S to `sum`, given the transpose of S.
    pub fn add_right_product(self, backend: Backend, s_transposed: &Matrix, sum: &mut Matrix) {
        let (n, width) = (s_transposed.columns, s_transposed.rows);
        assert!(sum.columns == width);
        let mut products = Buffer::zeroed(sum.rows.div_ceil(2));
        let products: &mut [[i16; SECRETS]] = &mut products.values_mut()[..sum.rows];
        for first in (0..width.div_ceil(SECRETS)).map(|group| SECRETS * group) {
            let weights = weights_by_band(s_transposed, first);
            let fused = self.aes_key().and_then(|key| {
                dispatch_aes!(backend, |V| multiply_right(&AesSource::<V>::new(key, n), &weights, products))
            });
            if fused.is_none() {
                self.for_each_batch(backend, n, |row, rows| {
                    dispatch!(backend, |V| multiply_right::<V>(rows, &weights, &mut products[row..]));
                });
            }
            if width == SECRETS {
                return add_entries(sum.entries_mut(), products.as_flattened());
            }
            for (row, products) in products.iter().enumerate() {
                add_entries(&mut sum.entries_mut()[row * width..][first..width], products);
            }
        }
    }

    /// Adds S·A to `sum`.
    pub fn add_left_product(self, backend: Backend, s: &Matrix, sum: &mut Matrix) {
        let (n, height) = (s.columns, s.rows);
        assert!((sum.rows, sum.columns) == (height, n));
        for first in (0..height.div_ceil(SECRETS)).map(|group| SECRETS * group) {
            // A short last group repeats its last row, and the surplus sums are dropped.
            let secrets =
                |from: usize| core::array::from_fn(|k| &s.entries()[(first + k).min(height - 1) * n + from..]);
            let mut sums = Buffer::zeroed(n.div_ceil(16) * SECRETS);
            let fused = self.aes_key().and_then(|key| {
                dispatch_aes!(backend, |V| multiply_left(&AesSource::<V>::new(key, n), secrets(0), &mut sums))
            });
            if fused.is_none() {
                self.for_each_batch(backend, n, |row, rows| {
                    dispatch!(backend, |V| multiply_left::<V>(rows, secrets(row), &mut sums));
                });
            }
            for k in 0..SECRETS.min(height - first) {
                for (strip, entries) in sum.entries_mut()[(first + k) * n..][..n].chunks_mut(16).enumerate() {
                    add_entries(entries, &sums[SECRETS * strip + k].0);
                }
            }
        }
    }

    fn aes_key(&self) -> Option<&[u8; 16]> {
        if let Self::Aes(key) = self { Some(key) } else { None }
    }

    /// Shows every row once, in batches, each with the number of its first row.
    fn for_each_batch(self, backend: Backend, n: usize, mut visit: impl FnMut(usize, &Rows)) {
        let mut in_batches = |fill: &dyn Fn(u16, &mut [u8], usize)| {
            assert!(n.is_multiple_of(BATCH) && n <= 1 << 15);
            let mut rows = Rows::zeroed(BATCH, n);
            for first in (0..n / BATCH).map(|batch| BATCH * batch) {
                fill(first as u16, rows.vectors.values_mut(), 32 * rows.strips);
                visit(first, &rows);
            }
        };
        match self {
            Self::Aes(key) => {
                let cipher = aes::Aes128::new(key.into());
                in_batches(&|first, bytes, stride| {
                    for (i, row) in (first..).zip(split_rows(bytes, stride)) {
                        for (block, j) in row.as_chunks_mut().0.iter_mut().zip(0..) {
                            *block = u128::from(counter(i.into(), 8 * j)).to_le_bytes();
                        }
                    }
                    cipher.encrypt_blocks(Array::cast_slice_from_core_mut(bytes.as_chunks_mut().0));
                });
            }
            Self::Shake(seed) => in_batches(&|first, bytes, stride| {
                let numbers: [[u8; 2]; BATCH] = core::array::from_fn(|i| (first + i as u16).to_le_bytes());
                let rows = numbers.iter().zip(split_rows(bytes, stride));
                keccak::run(backend, rows.map(|(i, row)| SHAKE128.job(i, seed, &mut row[..2 * n])));
            }),
            Self::Stored(rows) => visit(0, rows),
        }
    }
}

/// `chunks_exact_mut` without its division, which would only give a scan of the machine code something to explain.
fn split_rows(mut bytes: &mut [u8], stride: usize) -> impl Iterator<Item = &mut [u8]> {
    core::iter::from_fn(move || bytes.split_off_mut(..stride))
}

#[inline]
fn add_entries(sums: &mut [i16], terms: &[i16]) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum = sum.wrapping_add(term));
}

/// The four bytes of a block that are not zero.
const fn counter(i: u32, j: u32) -> u32 {
    i | j << 16
}

/// A as AES blocks, with the first two of the ten rounds shared.
///
/// Round 1 spreads the bytes of i over columns 0 and 3 of the state, and those of j over columns 1 and 2. Round 2
/// substitutes each byte on its own and is linear otherwise. So its output is one term for i XOR one term for j.
struct AesSource<V> {
    keys: [V; 11],
    /// Two rows to a vector.
    row_terms: Vec<Lanes>,
    strip_terms: Vec<V>,
}

impl<V: AesVector> AesSource<V> {
    #[inline(always)]
    fn new(key: &[u8; 16], n: usize) -> Self {
        let mut keys = [V::zero(); 11];
        expand_key(key, &mut keys);
        let (mut row_terms, mut strip_terms) = (vec![Lanes::ZERO; n / 2], vec![V::zero(); 4 * bands(n)]);
        for (term, pair) in row_terms.iter_mut().zip(0..) {
            *term = Self::two_rounds(&keys, counter(2 * pair, 0), counter(2 * pair + 1, 0)).get();
        }
        let origin = Self::two_rounds(&keys, 0, 0);
        for (term, strip) in strip_terms.iter_mut().zip(0..) {
            *term = Self::two_rounds(&keys, counter(0, 16 * strip), counter(0, 16 * strip + 8)) ^ origin;
        }
        Self { keys, row_terms, strip_terms }
    }

    #[inline(always)]
    fn two_rounds(keys: &[V; 11], first: u32, second: u32) -> V {
        (V::new([first, 0, 0, 0, second, 0, 0, 0]) ^ keys[0]).aes_round(keys[1]).aes_round(keys[2])
    }
}

impl<V: AesVector> Source<V> for AesSource<V> {
    #[inline(always)]
    fn rows(&self) -> usize {
        2 * self.row_terms.len()
    }

    #[inline(always)]
    fn begin_along(&self, row: usize, band: usize) -> [V; 4] {
        let term = &must_cast_slice::<_, [u8; 16]>(&self.row_terms)[row];
        let (row, [a, b, c, d]) = (V::from_halves(term, term), self.strip_terms.as_chunks().0[band]);
        [row ^ a, row ^ b, row ^ c, row ^ d]
    }

    #[inline(always)]
    fn begin_down(&self, group: usize, strip: usize) -> [V; 4] {
        let terms = &must_cast_slice::<_, [u8; 16]>(&self.row_terms).as_chunks::<4>().0[group];
        let mut states = [self.strip_terms[strip]; 4];
        for j in 0..4 {
            states[j] = states[j] ^ V::from_halves(&terms[j], &terms[j]);
        }
        states
    }

    #[inline(always)]
    fn round(&self, round: usize, state: V) -> V {
        let state = if round < 7 { state.aes_round(self.keys[3 + round]) } else { state.aes_last_round(self.keys[10]) };
        if V::WIDE_AES { state.pinned() } else { state }
    }
}
