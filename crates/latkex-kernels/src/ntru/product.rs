//! Multiplication. The product a·b is the circulant matrix of b times the column a, so it needs no reduction.
//!
//! If the column is reversed, the matrix is a Hankel matrix. One of size m is held as its antidiagonals: 2m lanes, of
//! which lane i + j is the entry (i, j).
//!
//! The matrix is padded to a size that [splits](super::toom) once or twice, and the blocks that are left, the *leaves*,
//! are multiplied by the schoolbook method. For this approach, see Paksoy and Cenk, *Faster NTRU on ARM Cortex-M4 with
//! TMVP-based multiplication*.

use super::toom::Toom;
use super::{Degree, LOG_Q, Poly, Ring, load};
use crate::simd::{Lanes, Wide};
use bytemuck::{must_cast_slice, must_cast_slice_mut};

/// Two splits, which leave blocks of `LEAF` vectors. The first makes `P1` products from `K1` parts, and the second `P2`
/// from `K2`.
struct Plan<const K1: usize, const P1: usize, const K2: usize, const P2: usize, const LEAF: usize>;

/// 448 = 4 · 1 · 112.
type Plan443 = Plan<4, 7, 1, 1, 7>;
/// 480 = 5 · 1 · 96, whose leaves are whole vectors of 512 bits.
type WidePlan443 = Plan<5, 9, 1, 1, 6>;
/// 768 = 4 · 3 · 64.
type Plan743 = Plan<4, 7, 3, 5, 4>;

pub(super) fn scratch_len(degree: Degree) -> usize {
    match degree {
        Degree::N443 => Plan443::SCRATCH.max(WidePlan443::SCRATCH),
        Degree::N743 => Plan743::SCRATCH,
    }
}

impl Ring {
    /// a ← a·b.
    pub fn mul(&mut self, a: &mut Poly, b: &Poly) {
        let n = self.n();
        let scratch = self.scratch.take(scratch_len(self.degree));
        match self.degree {
            Degree::N443 => dispatch!(self.backend, |_V, W| match W::PARTS {
                1 => Plan443::multiply::<W>(n, &mut a.0, &b.0, scratch),
                _ => WidePlan443::multiply::<W>(n, &mut a.0, &b.0, scratch),
            }),
            Degree::N743 => dispatch!(self.backend, |_V, W| Plan743::multiply::<W>(n, &mut a.0, &b.0, scratch)),
        }
        dispatch!(self.backend, |V| self.trim::<V>(a));
    }
}

impl<const K1: usize, const P1: usize, const K2: usize, const P2: usize, const LEAF: usize> Plan<K1, P1, K2, P2, LEAF> {
    /// The vectors of a column after the first split.
    const PART: usize = K2 * LEAF;
    /// The vectors of the padded column.
    const WHOLE: usize = K1 * Self::PART;
    /// The circulant matrix, and then a matrix and a column for each product of each split, and the columns' zeros.
    const SCRATCH: usize = 2 * Self::WHOLE + 3 * P1 * Self::PART + 3 * P2 * LEAF + 2 * (P1 + P2 + 2);
    /// The product comes out shifted up by this much.
    const LOST_BITS: u32 = Toom::<K1, P1>::NEW.lost_bits + Toom::<K2, P2>::NEW.lost_bits;

    #[inline(always)]
    fn multiply<W: Wide>(n: usize, a: &mut [Lanes], b: &[Lanes], scratch: &mut [Lanes]) {
        const { assert!(Self::LOST_BITS + LOG_Q <= 16) };
        assert!(LEAF.is_multiple_of(W::PARTS));
        let outer = &Toom::<K1, P1>::NEW;
        let inner = &Toom::<K2, P2>::NEW;
        // Counted in `W`, which may hold two vectors.
        let [whole_len, part_len, leaf_len] = [Self::WHOLE / W::PARTS, Self::PART / W::PARTS, LEAF / W::PARTS];
        let a = W::view_mut(&mut a[..Self::WHOLE]);
        let b: &[i16] = must_cast_slice(&b[..Self::WHOLE]);
        let (circulant, rest) = W::view_mut(&mut scratch[..Self::SCRATCH]).split_at_mut(2 * whole_len);
        let (matrices, rest) = rest.split_at_mut(2 * P1 * part_len);
        let (columns, rest) = rest.split_at_mut(P1 * (part_len + 1) + 1);
        let (leaf_matrices, leaf_columns) = rest.split_at_mut(2 * P2 * leaf_len);

        // The lanes before the first copy of b may hold anything: they meet only the zeros that pad a.
        let (above, below) = must_cast_slice_mut::<W, i16>(circulant).split_at_mut(b.len() - 1);
        above[b.len() - 1 - n..].copy_from_slice(&b[..n]);
        below[..b.len()].copy_from_slice(b);
        must_cast_slice_mut::<W, i16>(a).reverse();

        outer.split_column(part_len, a, columns);
        outer.split_matrix(part_len, circulant, matrices);
        for part in 0..P1 {
            let matrix = &matrices[2 * part * part_len..];
            let column = &mut columns[part * (part_len + 1)..];
            if K2 == 1 {
                schoolbook::<W, LEAF>(matrix, column);
                continue;
            }
            let column = &mut column[1..];
            inner.split_column(leaf_len, column, leaf_columns);
            inner.split_matrix(leaf_len, matrix, leaf_matrices);
            for leaf in 0..P2 {
                let column = &mut leaf_columns[leaf * (leaf_len + 1)..];
                schoolbook::<W, LEAF>(&leaf_matrices[2 * leaf * leaf_len..], column);
            }
            inner.join(leaf_len, leaf_columns, column);
        }
        outer.join(part_len, columns, a);
        for (i, a) in a.iter_mut().enumerate() {
            *a = if W::LANES * i < n { *a >> Self::LOST_BITS } else { W::zero() };
        }
    }
}

/// column ← matrix·column, for `LEAF` vectors. The column is given with its zeros on both sides.
///
/// Entries 16 apart in the column share their loads of the antidiagonals.
#[inline(always)]
fn schoolbook<W: Wide, const LEAF: usize>(matrix: &[W], column: &mut [W]) {
    if W::PARTS == 2 {
        return schoolbook_by_pairs::<W, LEAF>(matrix, column);
    }
    let antidiagonals: &[i16] = must_cast_slice(&matrix[..2 * LEAF]);
    let entries: &[i16] = must_cast_slice(&column[1..=LEAF]);
    let mut sums = [W::zero(); LEAF];
    for lane in 0..16 {
        for j in 0..LEAF {
            let entry = W::splat(entries[16 * j + lane]);
            for i in 0..LEAF {
                sums[i] = sums[i] + entry * load(antidiagonals, 16 * (i + j) + lane);
            }
        }
    }
    column[1..=LEAF].copy_from_slice(&sums);
}

/// At 512 bits nearly every load spans two cache lines and costs more than its products, so each serves two rows.
///
/// For even i and j, the antidiagonals i + j and i + j + 1 meet the column's entries j and j + 1 in row i, and its
/// entries j − 1 and j in row i + 1. So each row has a pair of lanes for its sum, in `even` or in `odd`.
#[inline(always)]
fn schoolbook_by_pairs<W: Wide, const LEAF: usize>(matrix: &[W], column: &mut [W]) {
    let size = 16 * LEAF;
    let len = LEAF / W::PARTS;
    let antidiagonals: &[i16] = must_cast_slice(&matrix[..2 * len]);
    let entries: &[i16] = &must_cast_slice(column)[W::LANES - 1..][..size + 2];

    let mut even = [W::zero(); LEAF];
    let mut odd = [W::zero(); LEAF];
    for i in 0..len {
        odd[i] = matrix[len + i] * splat_pair(entries, size);
    }
    for pair in 0..8 {
        for vector in 0..LEAF {
            let j = 16 * vector + 2 * pair;
            let (for_odd, for_even) = (splat_pair(entries, j), splat_pair(entries, j + 1));
            for i in 0..len {
                let window: W = load(antidiagonals, W::LANES * i + j);
                even[i] = even[i] + window * for_even;
                odd[i] = odd[i] + window * for_odd;
            }
        }
    }
    for i in 0..len {
        let sum_above = even[i] + even[i].shl32(16);
        let sum_below = odd[i] + odd[i].shr32(16);
        column[1 + i] = sum_above.shr32(16) | sum_below.shl32(16);
    }
}

/// Two neighbouring lanes, in every pair of lanes.
#[inline(always)]
fn splat_pair<W: Wide>(lanes: &[i16], at: usize) -> W {
    W::splat32(bytemuck::pod_read_unaligned(must_cast_slice(&lanes[at..][..2])))
}
