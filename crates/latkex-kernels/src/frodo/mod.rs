//! The matrices of Frodo and FrodoKEM: noise, sums, products, rounding and packing.
//!
//! A matrix is 16-bit entries, row by row. Every modulus divides 2¹⁶, so arithmetic wraps and packing cuts it to size.
//!
//! The definitions are those of Bos, Costello, Ducas, Mironov, Naehrig, Nikolaenko, Raghunathan and Stebila, *Frodo:
//! Take off the ring! Practical, quantum-secure key exchange from LWE*, and of FrodoKEM's draft-longa-cfrg-frodokem.
//!
//! ```
//! use latkex_kernels::{Backend, frodo::Matrix};
//!
//! let (row, mut dot) = (Matrix::from_bytes(1, 2, &[3, 0, 4, 0]), Matrix::zeroed(1, 1));
//! dot.add_product(Backend::current(), &row, &row);
//! assert_eq!(dot.entries(), [25]);
//! ```

mod aes_source;
mod check;
mod product;
mod public;
#[cfg(any(target_arch = "x86_64", test))]
mod shake_lanes;
#[cfg(test)]
mod tests;

use crate::pack::{BitOrder, pack, unpack};
use crate::simd::{Buffer, transpose_halves};
use crate::{Backend, NoiseSource};
use product::WIDEST_BAND;

pub use product::Rows;
pub use public::PublicMatrix;

/// The most thresholds that a noise table may have.
pub const MOST_THRESHOLDS: usize = 31;

/// A matrix of 16-bit entries, row by row. It is wiped when dropped.
#[derive(Clone)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    /// Filled up to a multiple of four of the widest vectors.
    entries: Buffer,
}

impl Matrix {
    /// All zeros.
    pub fn zeroed(rows: usize, columns: usize) -> Self {
        Self { rows, columns, entries: Buffer::zeroed((rows * columns).div_ceil(WIDEST_BAND) * (WIDEST_BAND / 16)) }
    }

    /// Uniform entries.
    pub fn random(source: &mut NoiseSource, rows: usize, columns: usize) -> Self {
        let mut matrix = Self::zeroed(rows, columns);
        source.fill(&mut matrix.entries);
        matrix
    }

    /// Entries from little-endian words.
    pub fn from_bytes(rows: usize, columns: usize, bytes: &[u8]) -> Self {
        let mut matrix = Self::zeroed(rows, columns);
        matrix.entries.values_mut()[..2 * rows * columns].copy_from_slice(bytes);
        matrix
    }

    /// The entries as little-endian words.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::must_cast_slice(self.entries())
    }

    /// The entries as little-endian words.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::must_cast_slice_mut(self.entries_mut())
    }

    /// The entries.
    pub fn entries(&self) -> &[i16] {
        &self.entries.values()[..self.rows * self.columns]
    }

    /// The entries.
    pub fn entries_mut(&mut self) -> &mut [i16] {
        &mut self.entries.values_mut()[..self.rows * self.columns]
    }

    /// The transpose.
    pub fn transposed(&self, backend: Backend) -> Self {
        let mut result = Self::zeroed(self.columns, self.rows);
        let from = self.entries();
        let to = result.entries_mut();
        // At the usual width, sixteen rows go at a time: one in each half of eight vectors.
        let blocks = if self.columns == 8 { self.rows / 16 } else { 0 };
        dispatch!(backend, |V| for (block, rows) in (0..blocks).zip(self.bytes().as_chunks().0.as_chunks::<16>().0) {
            let mut x = [V::zero(); 8];
            for i in 0..8 {
                x[i] = V::from_halves(&rows[i], &rows[i + 8]);
            }
            transpose_halves(&mut x);
            for column in 0..8 {
                to[column * self.rows + 16 * block..][..16].copy_from_slice(&x[column].get::<[i16; 16]>());
            }
        });
        for row in 16 * blocks..self.rows {
            for column in 0..self.columns {
                to[column * self.rows + row] = from[row * self.columns + column];
            }
        }
        result
    }

    /// Turns uniform entries into noise. The magnitude is the number of thresholds below an entry's upper 15 bits,
    /// and its lowest bit is the sign.
    pub fn into_noise(mut self, backend: Backend, thresholds: &[i16]) -> Self {
        dispatch!(backend, |_V, W| for words in W::view_mut(&mut self.entries).as_chunks_mut::<4>().0 {
            let mut magnitudes = [W::zero(); 4];
            for &threshold in thresholds {
                for j in 0..4 {
                    // A true comparison is −1.
                    magnitudes[j] = magnitudes[j] - (words[j] >> 1).greater(W::splat(threshold));
                }
            }
            for j in 0..4 {
                let is_odd = (words[j] << 15).shr_signed(15);
                words[j] = magnitudes[j].negate_where(is_odd);
            }
        });
        self
    }

    /// Adds `factor` times another matrix of the same shape.
    pub fn add(&mut self, backend: Backend, factor: i16, other: &Self) {
        assert!((self.rows, self.columns) == (other.rows, other.columns));
        dispatch!(backend, |V| for (x, &y) in V::view_mut(&mut self.entries).iter_mut().zip(V::view(&other.entries)) {
            *x = *x + V::splat(factor) * y;
        });
    }

    /// Adds as many terms as there are entries.
    pub fn add_entries(&mut self, terms: &[i16]) {
        assert!(terms.len() == self.rows * self.columns);
        public::add_entries(self.entries_mut(), terms);
    }

    /// Replaces each entry x by ⌊(x + offset) / 2^shift⌋, with the sum read as a signed 16-bit number. Frodo's hints,
    /// rounding, reconciliation and truncation are all of this form.
    pub fn quantized(mut self, backend: Backend, offset: i16, shift: u32) -> Self {
        dispatch!(backend, |V| for x in V::view_mut(&mut self.entries) {
            *x = (*x + V::splat(offset)).shr_signed(shift);
        });
        self
    }

    /// Writes the low `width` bits of each entry.
    pub fn pack(&self, backend: Backend, order: BitOrder, width: u32, bytes: &mut [u8]) {
        pack(backend, order, width, self.entries(), bytes);
    }

    /// The inverse of [`Matrix::pack`], for a shape of rows and columns.
    pub fn unpack(backend: Backend, order: BitOrder, width: u32, shape: (usize, usize), bytes: &[u8]) -> Self {
        let mut matrix = Self::zeroed(shape.0, shape.1);
        unpack(backend, order, width, bytes, matrix.entries_mut());
        matrix
    }

    /// Adds X·Y, given X and the transpose of Y.
    pub fn add_product(&mut self, backend: Backend, x: &Self, y_transposed: &Self) {
        PublicMatrix::Stored(&Rows::copy_of(x)).add_right_product(backend, y_transposed, self);
    }
}
