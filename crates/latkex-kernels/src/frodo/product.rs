//! Products of a large matrix with eight *secrets*, which are rows of the small factor.
//!
//! The large matrix is cut into *strips* of columns, as wide as a vector. Four strips side by side are a *band*. Both
//! products take it four vectors at a time, and multiply those by each secret's *weights*: the entries that they meet.
//!
//! The schedule is our own. While four vectors are multiplied, a [`Source`] makes the next four, in eight rounds: one
//! beside each secret. For AES, that keeps the CPU busy with both, and the matrix never touches memory.
//!
//! Where AES takes the multipliers' turns, additions are the cheaper. There the products follow Winograd, *A new
//! algorithm for inner product*, and elsewhere the schoolbook:
//!
//! ```text
//! a₀·w₀ + a₁·w₁ = (a₀ + w₁)·(a₁ + w₀) − a₀·a₁ − w₀·w₁
//! ```
//!
//! That is one multiplication instead of two, since the *cross terms* a₀·a₁ serve all secrets, and w₀·w₁ all of A.

use super::Matrix;
use crate::ring::butterfly::gather;
use crate::simd::{Buffer, Vector, Wide, sum_each};

/// The secrets handled at once, and the rounds that a source has.
pub(super) const SECRETS: usize = 8;
/// A sum for each secret, and then that of the large matrix's cross terms.
pub(super) const SUMS: usize = SECRETS + 1;

/// The vectors taken at once: the strips of a band, or one strip in a *group* of as many rows.
pub(super) const AT_ONCE: usize = 4;
/// The entries in a band of 512-bit vectors.
pub(super) const WIDEST_BAND: usize = AT_ONCE * 32;

/// Gives the large matrix.
pub(super) trait Source<W> {
    /// Whether to multiply by Winograd's method. Its steps are too short for eight rounds in a row, so each four
    /// vectors take two steps to make, and that needs 32 registers.
    const WINOGRAD: bool = false;

    fn rows(&self) -> usize;

    /// Starts on the four strips of one band of one row.
    fn begin_along(&self, row: usize, band: usize) -> [W; AT_ONCE];

    /// Starts on one strip of a group of four rows.
    fn begin_down(&self, group: usize, strip: usize) -> [W; AT_ONCE];

    /// After rounds 0 to 7, the state holds the entries.
    fn round(&self, round: usize, state: W) -> W;
}

/// A matrix in memory, with each row filled up to a whole number of the widest bands.
pub struct Rows {
    count: usize,
    /// The entries from one row to the next.
    pub(super) stride: usize,
    pub(super) vectors: Buffer,
}

/// The bands that cover so many columns.
pub(super) const fn bands<W: Wide>(columns: usize) -> usize {
    columns.div_ceil(AT_ONCE * W::LANES)
}

impl Rows {
    pub(super) fn zeroed(count: usize, columns: usize) -> Self {
        let stride = columns.next_multiple_of(WIDEST_BAND);
        Self { count, stride, vectors: Buffer::zeroed(count * stride / 16) }
    }

    pub(super) fn copy_of(matrix: &Matrix) -> Self {
        let mut rows = Self::zeroed(matrix.rows, matrix.columns);
        let columns = matrix.columns;
        for row in 0..matrix.rows {
            let start = rows.stride * row;
            rows.vectors.values_mut()[start..][..columns]
                .copy_from_slice(&matrix.entries()[row * columns..][..columns]);
        }
        rows
    }
}

impl<W: Wide> Source<W> for Rows {
    #[inline(always)]
    fn rows(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn begin_along(&self, row: usize, band: usize) -> [W; AT_ONCE] {
        W::view(&self.vectors).as_chunks().0[row * (self.stride / (AT_ONCE * W::LANES)) + band]
    }

    #[inline(always)]
    fn begin_down(&self, group: usize, strip: usize) -> [W; AT_ONCE] {
        let strips = self.stride / W::LANES;
        gather(W::view(&self.vectors), AT_ONCE * group * strips + strip, strips)
    }

    #[inline(always)]
    fn round(&self, _: usize, state: W) -> W {
        state
    }
}

/// The order in which a product takes the large matrix.
#[derive(Clone, Copy)]
enum Order {
    /// Row by row, and within each by band.
    Along,
    /// Group by group, and within each by strip.
    Down,
}

/// The vectors on their way from a source to the multipliers. After the last it starts again, and those are dropped.
struct Pipeline<'a, W, S> {
    source: &'a S,
    order: Order,
    /// The row and band, or the group and strip, to begin next.
    place: (usize, usize),
    /// How many there are of each.
    limits: (usize, usize),
    /// After four rounds. Only Winograd's method has these.
    halfway: [W; AT_ONCE],
    ready: [W; AT_ONCE],
}

impl<'a, W: Wide, S: Source<W>> Pipeline<'a, W, S> {
    #[inline(always)]
    fn new(source: &'a S, order: Order, limits: (usize, usize)) -> Self {
        let empty = [W::zero(); AT_ONCE];
        let mut pipeline = Self { source, order, place: (0, 0), limits, halfway: empty, ready: empty };
        pipeline.ready = pipeline.begin_with_rounds(SECRETS);
        if S::WINOGRAD {
            pipeline.halfway = pipeline.begin_with_rounds(SECRETS / 2);
        }
        pipeline
    }

    #[inline(always)]
    fn begin(&mut self) -> [W; AT_ONCE] {
        let (outer, inner) = self.place;
        let next_outer = if outer + 1 < self.limits.0 { outer + 1 } else { 0 };
        self.place = if inner + 1 < self.limits.1 { (outer, inner + 1) } else { (next_outer, 0) };
        match self.order {
            Order::Along => self.source.begin_along(outer, inner),
            Order::Down => self.source.begin_down(outer, inner),
        }
    }

    /// For the first vectors, while there is nothing to multiply yet.
    #[inline(always)]
    fn begin_with_rounds(&mut self, rounds: usize) -> [W; AT_ONCE] {
        let mut states = self.begin();
        for round in 0..rounds {
            self.round(round, &mut states);
        }
        states
    }

    #[inline(always)]
    fn round(&self, round: usize, states: &mut [W; AT_ONCE]) {
        for state in states {
            *state = self.source.round(round, *state);
        }
    }

    /// Adds the next vectors times `weights[k]` to `sums[k]` for each secret k, with any cross terms still in.
    #[inline(always)]
    fn step(&mut self, weights: &[[W; AT_ONCE]; SECRETS], sums: &mut [W; SUMS]) {
        let [a0, a1, a2, a3] = self.ready;
        let mut halfway = self.halfway;
        let mut new = self.begin();
        macro_rules! unrolled {
            ($($k:literal)+) => {$(
                let [w0, w1, w2, w3] = weights[$k];
                let products = if S::WINOGRAD {
                    (a0 + w1) * (a1 + w0) + (a2 + w3) * (a3 + w2)
                } else {
                    (a0 * w0 + a1 * w1) + (a2 * w2 + a3 * w3)
                };
                // Left alone, the compiler would put all the products first and all the rounds after.
                sums[$k] = sums[$k] + products.pinned();
                match (S::WINOGRAD, $k & 1) {
                    (false, _) => self.round($k, &mut new),
                    (true, 0) => self.round(SECRETS / 2 + ($k >> 1), &mut halfway),
                    (true, _) => self.round($k >> 1, &mut new),
                }
            )+};
        }
        unrolled!(0 1 2 3 4 5 6 7);
        if S::WINOGRAD {
            sums[SECRETS] = sums[SECRETS] + cross_terms(self.ready);
            (self.ready, self.halfway) = (halfway, new);
        } else {
            self.ready = new;
        }
    }
}

#[inline(always)]
fn cross_terms<W: Wide>([x0, x1, x2, x3]: [W; AT_ONCE]) -> W {
    x0 * x1 + x2 * x3
}

/// Up to eight rows of `secrets` from `first` on, ordered by band, then row, then strip. The rest is zero.
pub(super) fn weights_by_band<W: Wide>(secrets: &Matrix, first: usize) -> Buffer {
    let width = AT_ONCE * W::LANES;
    let mut weights = Buffer::zeroed(bands::<W>(secrets.columns) * SECRETS * width / 16);
    for k in 0..SECRETS.min(secrets.rows - first) {
        let row = &secrets.entries()[(first + k) * secrets.columns..][..secrets.columns];
        for (band, entries) in row.chunks(width).enumerate() {
            weights.values_mut()[width * (SECRETS * band + k)..][..entries.len()].copy_from_slice(entries);
        }
    }
    weights
}

/// Sets `products[i][k]` to the product of row i with secret k.
#[inline(always)]
pub(super) fn multiply_right<V: Vector, W: Wide, S: Source<W>>(
    source: &S,
    weights: &Buffer,
    products: &mut [[i16; SECRETS]],
) {
    let weights = W::view(weights).as_chunks::<AT_ONCE>().0.as_chunks::<SECRETS>().0;
    let mut start = [W::zero(); SUMS];
    if S::WINOGRAD {
        for band in weights {
            for k in 0..SECRETS {
                start[k] = start[k] - cross_terms(band[k]);
            }
        }
    }
    let mut pipeline = Pipeline::new(source, Order::Along, (source.rows(), weights.len()));
    for row in &mut products[..source.rows()] {
        let mut sums = start;
        for band in weights {
            pipeline.step(band, &mut sums);
        }
        let [mut sums @ .., cross] = sums;
        for sum in &mut sums {
            *sum = *sum - cross;
        }
        *row = sum_each::<V, W>(sums);
    }
}

/// Adds `secrets[k][i]` times row i to sum k, for a multiple of four rows. `sums` has [`SUMS`] vectors for each strip.
#[inline(always)]
pub(super) fn multiply_left<W: Wide, S: Source<W>>(source: &S, secrets: [&[i16]; SECRETS], sums: &mut Buffer) {
    let sums = W::view_mut(sums).as_chunks_mut::<SUMS>().0;
    let groups = source.rows() / AT_ONCE;
    let mut pipeline = Pipeline::new(source, Order::Down, (groups, sums.len()));
    for group in 0..groups {
        let mut weights = [[W::zero(); AT_ONCE]; SECRETS];
        for k in 0..SECRETS {
            let entries = &secrets[k].as_chunks::<AT_ONCE>().0[group];
            for j in 0..AT_ONCE {
                weights[k][j] = W::splat(entries[j]);
            }
        }
        for strip in &mut *sums {
            pipeline.step(&weights, strip);
        }
    }
    if S::WINOGRAD {
        for k in 0..SECRETS {
            let pairs = secrets[k][..source.rows()].as_chunks().0;
            let cross = pairs.iter().fold(0_i16, |sum, &[w0, w1]| sum.wrapping_add(w0.wrapping_mul(w1)));
            for strip in &mut *sums {
                strip[k] = strip[k] - strip[SECRETS] - W::splat(cross);
            }
        }
        sums.iter_mut().for_each(|strip| strip[SECRETS] = W::zero());
    }
}
