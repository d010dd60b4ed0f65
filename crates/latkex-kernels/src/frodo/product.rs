//! Products of a large matrix with eight rows of secrets.
//!
//! Both products take the large matrix four vectors at a time, and multiply those by each of the eight secrets. A
//! [`Source`] makes the next four vectors meanwhile, in eight rounds: one beside each secret. For AES, that keeps the
//! CPU's AES units and its multipliers busy together, and the matrix never touches memory.

use super::Matrix;
use crate::ring::butterfly::gather;
use crate::simd::{Buffer, Vector, sum_each};

/// The secrets handled at once, and the rounds that a source has.
pub(super) const SECRETS: usize = 8;

/// Gives the large matrix in strips of sixteen columns.
pub(super) trait Source<V> {
    fn rows(&self) -> usize;

    /// Starts on the four strips of one band of one row.
    fn begin_along(&self, row: usize, band: usize) -> [V; 4];

    /// Starts on one strip of a group of four rows.
    fn begin_down(&self, group: usize, strip: usize) -> [V; 4];

    /// After rounds 0 to 7, the state holds the sixteen entries.
    fn round(&self, round: usize, state: V) -> V;
}

/// A matrix in memory, with each row filled up to a whole number of bands of 64 columns.
pub struct Rows {
    pub(super) count: usize,
    pub(super) strips: usize,
    pub(super) vectors: Buffer,
}

pub(super) const fn bands(columns: usize) -> usize {
    columns.div_ceil(64)
}

impl Rows {
    pub(super) fn zeroed(count: usize, columns: usize) -> Self {
        let strips = 4 * bands(columns);
        Self { count, strips, vectors: Buffer::zeroed(count * strips) }
    }

    pub(super) fn copy_of(matrix: &Matrix) -> Self {
        let (mut rows, columns) = (Self::zeroed(matrix.rows, matrix.columns), matrix.columns);
        for row in 0..matrix.rows {
            let start = 16 * rows.strips * row;
            rows.vectors.values_mut()[start..][..columns]
                .copy_from_slice(&matrix.entries()[row * columns..][..columns]);
        }
        rows
    }
}

impl<V: Vector> Source<V> for Rows {
    #[inline(always)]
    fn rows(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn begin_along(&self, row: usize, band: usize) -> [V; 4] {
        V::view(&self.vectors).as_chunks().0[row * (self.strips / 4) + band]
    }

    #[inline(always)]
    fn begin_down(&self, group: usize, strip: usize) -> [V; 4] {
        gather(V::view(&self.vectors), 4 * group * self.strips + strip, self.strips)
    }

    #[inline(always)]
    fn round(&self, _: usize, state: V) -> V {
        state
    }
}

/// Adds `current · weights[k]` to `sums[k]` for each secret k, and takes `next` through its rounds.
#[inline(always)]
fn step<V: Vector>(
    source: &impl Source<V>,
    current: [V; 4],
    mut next: [V; 4],
    weights: &[[V; 4]; SECRETS],
    sums: &mut [V; SECRETS],
) -> [V; 4] {
    macro_rules! unrolled {
        ($($k:literal)+) => {$(
            // Left alone, the compiler would put all the products first and all the rounds after.
            let [w0, w1, w2, w3] = weights[$k];
            let (first, second) = (current[0] * w0 + current[1] * w1, current[2] * w2 + current[3] * w3);
            sums[$k] = sums[$k] + (first + second).pinned();
            for state in &mut next {
                *state = source.round($k, *state);
            }
        )+};
    }
    unrolled!(0 1 2 3 4 5 6 7);
    next
}

#[inline(always)]
fn finish<V: Vector>(source: &impl Source<V>, mut states: [V; 4]) -> [V; 4] {
    for round in 0..SECRETS {
        for state in &mut states {
            *state = source.round(round, *state);
        }
    }
    states
}

/// Up to eight rows of `secrets` from `first` on, ordered by band, then row, then strip. The rest is zero.
pub(super) fn weights_by_band(secrets: &Matrix, first: usize) -> Buffer {
    let mut weights = Buffer::zeroed(bands(secrets.columns) * SECRETS * 4);
    for k in 0..SECRETS.min(secrets.rows - first) {
        let row = &secrets.entries()[(first + k) * secrets.columns..][..secrets.columns];
        for (band, entries) in row.chunks(64).enumerate() {
            weights.values_mut()[64 * (SECRETS * band + k)..][..entries.len()].copy_from_slice(entries);
        }
    }
    weights
}

/// Sets `products[i][k]` to the product of row i with secret k.
#[inline(always)]
pub(super) fn multiply_right<V: Vector>(source: &impl Source<V>, weights: &Buffer, products: &mut [[i16; SECRETS]]) {
    let weights = V::view(weights).as_chunks::<4>().0.as_chunks::<SECRETS>().0;
    let mut current = finish(source, source.begin_along(0, 0));
    for row in 0..source.rows() {
        let (mut sums, next_row) = ([V::zero(); SECRETS], if row + 1 < source.rows() { row + 1 } else { 0 });
        for band in 0..weights.len() {
            let (row, next) = if band + 1 < weights.len() { (row, band + 1) } else { (next_row, 0) };
            current = step(source, current, source.begin_along(row, next), &weights[band], &mut sums);
        }
        products[row] = sum_each(sums);
    }
}

/// Adds `secrets[k][i]` times row i to sum k, for a multiple of four rows. `sums` is ordered by strip, then secret.
#[inline(always)]
pub(super) fn multiply_left<V: Vector>(source: &impl Source<V>, secrets: [&[i16]; SECRETS], sums: &mut Buffer) {
    let sums = V::view_mut(sums).as_chunks_mut::<SECRETS>().0;
    let mut current = finish(source, source.begin_down(0, 0));
    for group in 0..source.rows() / 4 {
        let (row, mut weights) = (4 * group, [[V::zero(); 4]; SECRETS]);
        for k in 0..SECRETS {
            for j in 0..4 {
                weights[k][j] = V::splat(secrets[k][row + j]);
            }
        }
        let next_group = if row + 4 < source.rows() { group + 1 } else { 0 };
        for strip in 0..sums.len() {
            let (group, next) = if strip + 1 < sums.len() { (group, strip + 1) } else { (next_group, 0) };
            current = step(source, current, source.begin_down(group, next), &weights, &mut sums[strip]);
        }
    }
}
