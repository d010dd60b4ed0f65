//! The NTT of length 1024, in natural order on both sides: NTT(g)ᵢ = Σⱼ gⱼ·γ^((2i+1)·j).
//!
//! Six layers work across the 64 vectors. The last four would work within each vector, so sixteen vectors at a time
//! are transposed first. Choosing which sixteen, and where they go, undoes the bit reversal at no cost.

use super::butterfly::{Tree, gather, reverse_bits, scatter};
use super::field::{Everywhere, Factor, Factors, Zq};
use crate::simd::{Block, transpose16};

struct Twiddles {
    top: [Factor<Everywhere>; 8],
    /// A part for each group of eight vectors.
    middle: [Factors<8>; 8],
    /// A part for each column of the 16 × 4 array of vectors.
    bottom: [Factors<4>; 16],
}

impl Twiddles {
    const fn new<const Q: i16>(tree: Tree<Q>) -> Self {
        let (mut groups, mut columns, mut i) = ([[0; 16]; 8], [[0; 16]; 4], 0);
        while i < 64 {
            groups[i / 8] = [8 + i / 8; 16];
            columns[i / 16][i % 16] = 64 + reverse_bits(i, 6);
            i += 1;
        }
        Self { top: tree.subtree(1), middle: tree.subtrees(groups), bottom: tree.subtrees(columns) }
    }
}

/// The transform modulo `Q`, where `GAMMA` has order 2048.
pub(crate) struct Ntt<const Q: i16, const GAMMA: i32>;

/// NewHope's transform.
pub(crate) type Ntt12289 = Ntt<12289, 7>;
/// The only other prime below 2¹⁵ with a transform of this length.
pub(crate) type Ntt18433 = Ntt<18433, 19>;

impl<const Q: i16, const GAMMA: i32> Ntt<Q, GAMMA> {
    const TREE: Tree<Q> = {
        assert!(Zq::<Q>::pow(GAMMA, 1024) == Q as i32 - 1);
        Tree { gamma: GAMMA, layers: 10 }
    };
    const FORWARD: &Twiddles = &Twiddles::new(Self::TREE);
    const INVERSE: &Twiddles = &Twiddles::new(Self::TREE.inverse());

    /// Takes coefficients within [`INPUT_BOUND`](super::butterfly::INPUT_BOUND), and gives values within
    /// [`Zq::REDUCED_BOUND`].
    pub(crate) fn forward(backend: crate::Backend, input: &Block<64>, output: &mut Block<64>) {
        dispatch!(backend, |_V, W| {
            let (columns, quarter) = (8 / W::PARTS, 4 / W::PARTS);
            for column in 0..columns {
                let mut x = gather(W::view(input), column, columns);
                Zq::<Q>::forward_pass(&mut x, 0, (&Self::FORWARD.top, 0));
                scatter(x, W::view_mut(output), column, columns);
            }
            for group in (0..8).step_by(W::PARTS) {
                let mut x = [W::zero(); 8];
                for i in 0..8 {
                    x[i] = W::load_parts(output, 8 * group + i, 8);
                }
                Zq::<Q>::forward_pass(&mut x, 3, (&Self::FORWARD.middle, group));
                for i in 0..8 {
                    x[i].store_parts(output, 8 * group + REVERSED_COLUMNS[i], 8);
                }
            }
            let output = W::view_mut(output);
            for column in 0..quarter {
                let mut x = [W::zero(); 16];
                for i in 0..16 {
                    x[i] = output[column + quarter * REVERSED_ROWS[i]];
                }
                transpose16(&mut x);
                Zq::<Q>::forward_pass(&mut x, 6, (&Self::FORWARD.bottom, column * W::PARTS));
                for i in 0..16 {
                    output[column + quarter * REVERSED_ROWS[i]] = Zq::<Q>::reduce(x[i]);
                }
            }
        });
    }

    /// INTT(a ∘ b), for values below q in magnitude, one of the two within [`Zq::REDUCED_BOUND`]. The coefficients are
    /// within [`Zq::PRODUCT_BOUND`].
    pub(crate) fn inverse_of_product(backend: crate::Backend, a: &Block<64>, b: &Block<64>, output: &mut Block<64>) {
        const { assert!(Q as i32 * Zq::<Q>::REDUCED_BOUND / 65536 + Q as i32 / 2 + 2 <= Zq::<Q>::INVERSE_INPUT_BOUND) };
        let r_over_n = const { Zq::<Q>::factor(Zq::<Q>::R * Zq::<Q>::invert(1024)) };
        dispatch!(backend, |_V, W| {
            let (a, b, columns, quarter) = (W::view(a), W::view(b), 8 / W::PARTS, 4 / W::PARTS);
            for (i, product) in W::view_mut(output).iter_mut().enumerate() {
                *product = Zq::<Q>::mul_over_r(a[i], b[i]);
            }
            for column in 0..quarter {
                let (mut x, output) = ([W::zero(); 16], W::view_mut(output));
                for i in 0..16 {
                    x[i] = output[column + quarter * REVERSED_ROWS[i]];
                }
                Zq::<Q>::inverse_pass(&mut x, 0, (&Self::INVERSE.bottom, column * W::PARTS));
                transpose16(&mut x);
                for i in 0..16 {
                    output[column + quarter * REVERSED_ROWS[i]] = x[i];
                }
            }
            for group in (0..8).step_by(W::PARTS) {
                let mut x = [W::zero(); 8];
                for i in 0..8 {
                    x[i] = W::load_parts(output, 8 * group + REVERSED_COLUMNS[i], 8);
                }
                Zq::<Q>::inverse_pass(&mut x, 4, (&Self::INVERSE.middle, group));
                for i in 0..8 {
                    x[i].store_parts(output, 8 * group + i, 8);
                }
            }
            let output = W::view_mut(output);
            for column in 0..columns {
                let mut x = gather(output, column, columns);
                Zq::<Q>::inverse_pass(&mut x, 7, (&Self::INVERSE.top, 0));
                for i in 0..8 {
                    output[column + columns * i] = Zq::<Q>::mul_by(x[i], &r_over_n);
                }
            }
        });
    }
}

/// The rows of the 16 × 4 array of vectors, in bit-reversed order.
const REVERSED_ROWS: [usize; 16] = [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15];
/// The vectors of two rows, with the columns in bit-reversed order.
const REVERSED_COLUMNS: [usize; 8] = [0, 2, 1, 3, 4, 6, 5, 7];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, ring::butterfly::INPUT_BOUND};
    use std::vec::Vec;

    fn check<const Q: i16, const GAMMA: i32>() {
        let (q, bound) = (i64::from(Q), INPUT_BOUND as i16);
        let powers: Vec<i64> = (0..2048).map(|e| Zq::<Q>::pow(GAMMA, e).into()).collect();
        let mut rng = fastrand::Rng::with_seed(4);
        for round in 0..8 {
            let (mut g, mut one) = (Block::ZERO, Block::ZERO);
            one.values_mut().fill(1_i16);
            g.values_mut().fill_with(|| {
                [bound, -bound, if rng.bool() { bound } else { -bound }, rng.i16(-bound..=bound)][round.min(3)]
            });
            let at = |i: usize| (0..1024).map(|j| g.values::<i16>()[j] as i64 * powers[(2 * i + 1) * j % 2048]).sum();
            let expected: Vec<i64> = (0..1024).map(at).collect();
            for backend in Backend::available() {
                let (mut transform, mut back) = (Block::ZERO, Block::ZERO);
                Ntt::<Q, GAMMA>::forward(backend, &g, &mut transform);
                Ntt::<Q, GAMMA>::inverse_of_product(backend, &transform, &one, &mut back);
                for i in 0..1024 {
                    let [g, transform, back] = [&g, &transform, &back].map(|p| i64::from(p.values::<i16>()[i]));
                    assert_eq!(((transform - expected[i]) % q, (back - g) % q), (0, 0), "{backend:?} {round} {i}");
                }
            }
        }
    }

    #[test]
    fn both_transforms_match_the_definition_and_invert() {
        check::<12289, 7>();
        check::<18433, 19>();
    }
}
