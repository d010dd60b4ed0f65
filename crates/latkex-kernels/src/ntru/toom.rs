//! Toom–Cook splitting, transposed so that it applies to a Hankel matrix times a vector.
//!
//! If polynomials multiply as I·(E·a ∘ E·b), with E evaluating and I interpolating, then the Hankel matrix of t times b
//! is Eᵀ·(Iᵀ·t ∘ E·b). So K × K blocks take 2K − 1 products of blocks, and the result, unlike a product of polynomials,
//! is no longer than b.
//!
//! A matrix is held as [its antidiagonals](super::product), and the parts of a split lie one after another. Those of
//! a column each have a vector of zeros before and after them, which neighbours share.
//!
//! Paksoy and Cenk derive such formulas from Toom–Cook's in *TMVP-based Multiplication for Polynomial Quotient Rings
//! and Application to Saber on ARM Cortex-M4*. Ours are computed from the points, at compile time.

use crate::simd::Wide;

/// A split into `K` parts by `P` = 2K − 1 points, modulo 2¹⁶.
pub(super) struct Toom<const K: usize, const P: usize> {
    /// E: the powers of each point.
    powers: [[i16; K]; P],
    /// Iᵀ·2^`lost_bits`: the coefficients of each point's Lagrange polynomial.
    lagrange: [[i16; P]; P],
    /// Interpolation divides by this power of two. That is left to the caller, who loses as many high bits.
    pub(super) lost_bits: u32,
}

/// Points x/y, in an order that keeps their differences as odd as can be.
const POINTS: [(i32, i32); 11] =
    [(0, 1), (1, 0), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2), (-1, 2), (3, 1), (-3, 1), (4, 1)];

impl<const K: usize, const P: usize> Toom<K, P> {
    pub(super) const NEW: Self = {
        assert!(P == 2 * K - 1);
        let mut toom = Self { powers: [[0; K]; P], lagrange: [[0; P]; P], lost_bits: 0 };
        // The greatest power of two in any denominator.
        let mut i = 0;
        while i < P {
            let twos = Self::vanishing_elsewhere(i).1.trailing_zeros();
            toom.lost_bits = if twos > toom.lost_bits { twos } else { toom.lost_bits };
            i += 1;
        }
        while i > 0 {
            i -= 1;
            let (x, y) = POINTS[i];
            let (numerator, denominator) = Self::vanishing_elsewhere(i);
            let twos = denominator.trailing_zeros();
            // 2^lost_bits/denominator. Odd numbers modulo 2¹⁶ have orders that divide 2¹⁴.
            let scale = (denominator >> twos).wrapping_pow((1 << 14) - 1) << (toom.lost_bits - twos);
            let mut j = 0;
            while j < P {
                toom.lagrange[i][j] = numerator[j].wrapping_mul(scale) as i16;
                if j < K {
                    toom.powers[i][j] = (x.pow(j as u32) * y.pow((K - 1 - j) as u32)) as i16;
                }
                j += 1;
            }
        }
        toom
    };

    /// The polynomial that is zero at every point but the given one, and its value there.
    const fn vanishing_elsewhere(point: usize) -> ([i32; P], i32) {
        let mut coefficients = [0; P];
        coefficients[0] = 1;
        let mut value = 1;
        let mut other = 0;
        while other < P {
            if other != point {
                // Times y·X − x.
                let (x, y) = POINTS[other];
                let mut j = P;
                while j > 0 {
                    j -= 1;
                    coefficients[j] = if j > 0 { y * coefficients[j - 1] } else { 0 } - x * coefficients[j];
                }
                value *= y * POINTS[point].0 - x * POINTS[point].1;
            }
            other += 1;
        }
        (coefficients, value)
    }

    /// From the 2K·`len` vectors of a matrix's antidiagonals to the 2·`len` of each of P smaller matrices.
    #[inline(always)]
    pub(super) fn split_matrix<W: Wide>(&self, len: usize, whole: &[W], parts: &mut [W]) {
        let whole = &whole[..2 * K * len];
        let parts = &mut parts[..2 * P * len];
        for at in 0..2 * len {
            let mut blocks = [W::zero(); P];
            for j in 0..P {
                blocks[j] = whole[j * len + at];
            }
            for i in 0..P {
                let mut sum = W::zero();
                for j in 0..P {
                    sum = sum + blocks[j] * W::splat(self.lagrange[i][j]);
                }
                parts[2 * i * len + at] = sum;
            }
        }
    }

    /// From K·`len` vectors to P parts of `len`.
    #[inline(always)]
    pub(super) fn split_column<W: Wide>(&self, len: usize, whole: &[W], parts: &mut [W]) {
        let whole = &whole[..K * len];
        let parts = &mut parts[..=P * (len + 1)];
        for i in 0..=P {
            parts[i * (len + 1)] = W::zero();
        }
        for at in 0..len {
            for i in 0..P {
                let mut sum = W::zero();
                for j in 0..K {
                    sum = sum + whole[j * len + at] * W::splat(self.powers[i][j]);
                }
                parts[i * (len + 1) + 1 + at] = sum;
            }
        }
    }

    /// From the P products of `len` vectors to 2^`lost_bits` times the whole one.
    #[inline(always)]
    pub(super) fn join<W: Wide>(&self, len: usize, parts: &[W], whole: &mut [W]) {
        let parts = &parts[..P * (len + 1)];
        let whole = &mut whole[..K * len];
        for at in 0..len {
            for j in 0..K {
                let mut sum = W::zero();
                for i in 0..P {
                    sum = sum + parts[i * (len + 1) + 1 + at] * W::splat(self.powers[i][j]);
                }
                whole[j * len + at] = sum;
            }
        }
    }
}
