//! The public matrix A, made from its seed as it is used, and the products A·S and S·A.
//!
//! Where the back end has AES, that form of A is *fused* with the product and stays in registers. Otherwise A passes
//! through memory, a batch of rows at a time. The other factor is taken eight secrets at a time.
//!
//! Both ways to make A are those of FrodoKEM's Gen. Frodo has the one by AES.

use super::Matrix;
use super::aes_source::{self, BLOCK_ENTRIES, counter};
use super::product::{Rows, SECRETS, SUMS, multiply_left, multiply_right, weights_by_band};
use crate::Backend;
use crate::keccak::{self, SHAKE128};
use crate::simd::Buffer;
use aes::cipher::{Array, BlockCipherEncrypt, KeyInit};

/// The rows that are made at a time where A goes through memory. The dimension n is a multiple of it.
pub(super) const BATCH: usize = 8;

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
            all.vectors[first * rows.stride / 16..][..rows.vectors.len()].copy_from_slice(&rows.vectors);
        });
        all
    }

    /// Adds A·S to `sum`, given the transpose of S.
    pub fn add_right_product(self, backend: Backend, s_transposed: &Matrix, sum: &mut Matrix) {
        let n = s_transposed.columns;
        let width = s_transposed.rows;
        assert!(sum.columns == width);
        // Each row has eight products, which is half a vector.
        let mut products = Buffer::zeroed(sum.rows.div_ceil(2));
        let products: &mut [[i16; SECRETS]] = &mut products.values_mut()[..sum.rows];
        for first in (0..width.div_ceil(SECRETS)).map(|group| SECRETS * group) {
            let new_weights = || dispatch!(backend, |_V, W| weights_by_band::<W>(s_transposed, first));
            let fused = self.aes_key().and_then(|key| {
                let weights = new_weights();
                let room = &mut aes_source::room_for_terms(n);
                dispatch_aes!(backend, |V, W| {
                    let source = aes_source::AesSource::new::<V>(key, n, room);
                    multiply_right::<V, W, _>(&source, &weights, products);
                })
            });
            #[cfg(any(target_arch = "x86_64", test))]
            let fused = fused.or_else(|| {
                let seed = self.seed_for_lanes(backend)?;
                super::shake_lanes::multiply_right(backend, seed, eight_rows(s_transposed, first, 0), products);
                Some(())
            });
            if fused.is_none() {
                let weights = new_weights();
                self.for_each_batch(backend, n, |row, rows| {
                    dispatch!(backend, |V, W| multiply_right::<V, W, _>(rows, &weights, &mut products[row..]));
                });
            }
            // At the usual width, the products are laid out as the sum is.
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
        let n = s.columns;
        let height = s.rows;
        assert!((sum.rows, sum.columns) == (height, n));
        for first in (0..height.div_ceil(SECRETS)).map(|group| SECRETS * group) {
            let secrets = |from| eight_rows(s, first, from);
            let (lanes, strips) = dispatch!(backend, |_V, W| (W::LANES, n.div_ceil(W::LANES)));
            let mut sums = Buffer::zeroed(strips * SUMS * lanes / 16);
            let fused = self.aes_key().and_then(|key| {
                let room = &mut aes_source::room_for_terms(n);
                dispatch_aes!(backend, |V, W| {
                    let source = aes_source::AesSource::new::<V>(key, n, room);
                    multiply_left::<W, _>(&source, secrets(0), &mut sums);
                })
            });
            #[cfg(any(target_arch = "x86_64", test))]
            let fused = fused.or_else(|| {
                let seed = self.seed_for_lanes(backend)?;
                super::shake_lanes::multiply_left(backend, seed, secrets(0), &mut sums);
                Some(())
            });
            if fused.is_none() {
                self.for_each_batch(backend, n, |row, rows| {
                    dispatch!(backend, |_V, W| multiply_left::<W, _>(rows, secrets(row), &mut sums));
                });
            }
            for k in 0..SECRETS.min(height - first) {
                let row = &mut sum.entries_mut()[(first + k) * n..][..n];
                for strip in 0..strips {
                    add_entries(&mut row[strip * lanes..], &sums.values()[(SUMS * strip + k) * lanes..][..lanes]);
                }
            }
        }
    }

    fn aes_key(&self) -> Option<&[u8; 16]> {
        if let Self::Aes(key) = self { Some(key) } else { None }
    }

    #[cfg(any(target_arch = "x86_64", test))]
    fn seed_for_lanes(&self, backend: Backend) -> Option<&[u8; 16]> {
        if let Self::Shake(seed) = self { backend.is_wide().then_some(seed) } else { None }
    }

    /// Shows every row once, in batches, each with the number of its first row.
    fn for_each_batch(self, backend: Backend, n: usize, mut visit: impl FnMut(usize, &Rows)) {
        // `fill` takes the first row's number, the batch's bytes, and the bytes from one row to the next.
        let mut in_batches = |fill: &dyn Fn(u16, &mut [u8], usize)| {
            assert!(n.is_multiple_of(BATCH) && n <= 1 << 15);
            let mut rows = Rows::zeroed(BATCH, n);
            for first in (0..n / BATCH).map(|batch| BATCH * batch) {
                fill(first as u16, rows.vectors.values_mut(), 2 * rows.stride);
                visit(first, &rows);
            }
        };
        match self {
            Self::Aes(key) => {
                let cipher = aes::Aes128::new(key.into());
                in_batches(&|first, bytes, stride| {
                    for (i, row) in (first..).zip(split_rows(bytes, stride)) {
                        for (block, j) in row.as_chunks_mut().0.iter_mut().zip(0..) {
                            *block = u128::from(counter(i.into(), BLOCK_ENTRIES * j)).to_le_bytes();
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

/// The rows from `first` on, each from column `from` on. A short last group repeats its last row, and the surplus sums
/// are dropped.
fn eight_rows(secrets: &Matrix, first: usize, from: usize) -> [&[i16]; SECRETS] {
    let n = secrets.columns;
    core::array::from_fn(|k| &secrets.entries()[(first + k).min(secrets.rows - 1) * n..][from..n])
}

/// `chunks_exact_mut` without its division, which would only give a scan of the machine code something to explain.
fn split_rows(mut bytes: &mut [u8], stride: usize) -> impl Iterator<Item = &mut [u8]> {
    core::iter::from_fn(move || bytes.split_off_mut(..stride))
}

#[inline]
pub(super) fn add_entries(sums: &mut [i16], terms: &[i16]) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum = sum.wrapping_add(term));
}
