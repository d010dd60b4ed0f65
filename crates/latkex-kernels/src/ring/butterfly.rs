//! Several layers of an NTT on vectors held in registers, with reductions only where the bounds demand them.
//!
//! The NTT splits Xⁿ + 1 along a binary tree. Node 1 is the root, node k has the children 2k and 2k + 1, and its
//! twiddle factor is γ^bitreverse(k). A pass covers a subtree, and numbers that subtree's factors in the same way.

use super::field::{Everywhere, Factor, Factors, Spread, Zq};
use crate::simd::Wide;

/// Bounds the coefficients that enter a forward transform.
pub(crate) const INPUT_BOUND: i32 = 4095;
const LANE_LIMIT: i32 = i16::MAX as i32;

const fn max(a: i32, b: i32) -> i32 {
    if a > b { a } else { b }
}

/// The twiddle factors of a transform whose root of unity is `gamma` and whose tree has `layers` layers.
#[derive(Clone, Copy)]
pub(crate) struct Tree<const Q: i16> {
    pub(crate) gamma: i32,
    pub(crate) layers: u32,
}

pub(crate) const fn reverse_bits(value: usize, bits: u32) -> usize {
    value.reverse_bits() >> (usize::BITS - bits)
}

impl<const Q: i16> Tree<Q> {
    pub(crate) const fn inverse(self) -> Self {
        Self { gamma: Zq::<Q>::invert(self.gamma), ..self }
    }

    /// The factor of node `k` in the subtree under `root`.
    pub(crate) const fn twiddle(self, root: usize, k: usize) -> i32 {
        Zq::<Q>::pow(self.gamma, reverse_bits(((root - 1) << k.ilog2()) + k, self.layers))
    }

    /// The factors under `root`. Entry 0 is unused.
    pub(crate) const fn subtree<const N: usize>(self, root: usize) -> [Factor<Everywhere>; N] {
        let (mut table, mut k) = ([Zq::<Q>::factor(0); N], 1);
        while k < N {
            table[k] = Zq::<Q>::factor(self.twiddle(root, k));
            k += 1;
        }
        table
    }

    /// The factors of a subtree in each lane of `PARTS` parts. Entry 0 is unused.
    pub(crate) const fn subtrees<const N: usize, const PARTS: usize>(
        self,
        roots: [[usize; 16]; PARTS],
    ) -> [Factors<PARTS>; N] {
        let mut twiddles = [[0; 16]; PARTS];
        let (mut table, mut k) = ([Zq::<Q>::factors(&twiddles); N], 1);
        while k < N {
            let mut i = 0;
            while i < 16 * PARTS {
                twiddles[i / 16][i % 16] = self.twiddle(roots[i / 16][i % 16], k);
                i += 1;
            }
            table[k] = Zq::<Q>::factors(&twiddles);
            k += 1;
        }
        table
    }
}

/// The factors of a pass, and the first of their parts that it takes.
pub(crate) type Subtree<'a, T, const N: usize> = (&'a [Factor<T>; N], usize);

/// A loop over the depths that a subtree of `$n` leaves has, unrolled so that the vectors stay in registers.
macro_rules! each_depth {
    ($n:ident, |$depth:ident in $($value:literal)+| $body:block) => {$(
        let $depth: u32 = $value;
        if const { 1 << $value < $n } $body
    )+};
}

impl<const Q: i16> Zq<Q> {
    /// Bit i is set if forward layer i must reduce x before x ± w·y, which otherwise grows by one product a layer.
    const FORWARD_REDUCTIONS: u32 = {
        let (mut layers, mut bound, mut layer) = (0, INPUT_BOUND, 0);
        while layer < 10 {
            if bound + Self::PRODUCT_BOUND > LANE_LIMIT {
                (layers, bound) = (layers | 1 << layer, Self::REDUCED_BOUND);
            }
            (bound, layer) = (bound + Self::PRODUCT_BOUND, layer + 1);
            assert!(bound <= LANE_LIMIT);
        }
        layers
    };

    /// Bounds the values that enter an inverse transform.
    pub(crate) const INVERSE_INPUT_BOUND: i32 = max(INPUT_BOUND, Self::PRODUCT_BOUND);

    /// Bit i is set if the i-th inverse layer must reduce x + y, which otherwise doubles with each layer.
    const INVERSE_REDUCTIONS: u32 = {
        let (mut layers, mut bound, mut layer) = (0, Self::INVERSE_INPUT_BOUND, 0);
        while layer < 10 {
            bound *= 2;
            assert!(bound <= LANE_LIMIT);
            if 2 * bound > LANE_LIMIT {
                (layers, bound) = (layers | 1 << layer, max(Self::REDUCED_BOUND, Self::PRODUCT_BOUND));
            }
            layer += 1;
        }
        layers
    };

    /// log₂ N Cooley–Tukey layers, for N up to 16, in a transform that has `done` layers behind it.
    #[inline(always)]
    pub(crate) fn forward_pass<W: Wide, const N: usize>(x: &mut [W; N], done: u32, w: Subtree<impl Spread, N>) {
        each_depth!(N, |depth in 0 1 2 3| {
            let reduce = Self::FORWARD_REDUCTIONS >> (done + depth) & 1 == 1;
            for butterfly in 0..N / 2 {
                let (node, i, j) = place::<N>(depth, butterfly);
                let kept = if reduce { Self::reduce(x[i]) } else { x[i] };
                let product = Self::mul_by_part(x[j], &w.0[node], w.1);
                (x[i], x[j]) = (kept + product, kept - product);
            }
        });
    }

    /// Undoes [`Zq::forward_pass`] by Gentleman–Sande layers, up to a factor of N, given the inverse factors.
    #[inline(always)]
    pub(crate) fn inverse_pass<W: Wide, const N: usize>(x: &mut [W; N], done: u32, w: Subtree<impl Spread, N>) {
        each_depth!(N, |depth in 3 2 1 0| {
            let reduce = Self::INVERSE_REDUCTIONS >> (done + N.ilog2() - 1 - depth) & 1 == 1;
            for butterfly in 0..N / 2 {
                let (node, i, j) = place::<N>(depth, butterfly);
                let (sum, difference) = (x[i] + x[j], x[i] - x[j]);
                x[i] = if reduce { Self::reduce(sum) } else { sum };
                x[j] = Self::mul_by_part(difference, &w.0[node], w.1);
            }
        });
    }
}

/// The node that a layer's `butterfly` belongs to, and its two vectors.
#[inline(always)]
const fn place<const N: usize>(depth: u32, butterfly: usize) -> (usize, usize, usize) {
    let log_distance = N.ilog2() - 1 - depth;
    let block = butterfly >> log_distance;
    let first = butterfly + (block << log_distance);
    ((1 << depth) + block, first, first + (1 << log_distance))
}

/// The vectors at `first`, `first + stride`, and so on.
#[inline(always)]
pub(crate) fn gather<W: Wide, const N: usize>(from: &[W], first: usize, stride: usize) -> [W; N] {
    let mut x = [W::zero(); N];
    for i in 0..N {
        x[i] = from[first + stride * i];
    }
    x
}

/// The inverse of [`gather`].
#[inline(always)]
pub(crate) fn scatter<W: Wide, const N: usize>(x: [W; N], to: &mut [W], first: usize, stride: usize) {
    for i in 0..N {
        to[first + stride * i] = x[i];
    }
}
