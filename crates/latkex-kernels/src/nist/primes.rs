//! Products mod each prime. B is the radix, 2⁴⁸.

use super::Constants;
use super::base::Table;
use super::field::{Field, WIDTH, carry_upwards, split};
use crate::simd::quad::Multiply52;
use core::marker::PhantomData;

pub(crate) static P256_CONSTANTS: Constants = include!(concat!(env!("OUT_DIR"), "/p256.rs"));
pub(crate) static P384_CONSTANTS: Constants = include!(concat!(env!("OUT_DIR"), "/p384.rs"));

/// The sum of column k times Bᵏ. The multiplier splits a product at bit 52, so high halves are summed apart.
struct Columns<V> {
    low: [V; 16],
    /// These count sixteen times.
    high: [V; 16],
}

impl<V: Multiply52> Columns<V> {
    #[inline(always)]
    fn zero() -> Self {
        Self { low: [V::splat(0); 16], high: [V::splat(0); 16] }
    }

    #[inline(always)]
    fn get(&self, k: usize) -> V {
        self.low[k] + (self.high[k] << (52 - WIDTH))
    }

    #[inline(always)]
    fn add(&mut self, k: usize, term: V) {
        self.low[k] = self.low[k] + term;
    }

    #[inline(always)]
    fn add_product(&mut self, k: usize, a: V, b: V) {
        self.low[k] = self.low[k].add_low_product(a, b);
        self.high[k + 1] = self.high[k + 1].add_high_product(a, b);
    }

    /// Adds a·b·Bᵏ.
    #[inline(always)]
    fn add_row<const LIMBS: usize>(&mut self, k: usize, a: V, b: &[V; LIMBS]) {
        for j in 0..LIMBS {
            self.add_product(k + j, a, b[j]);
        }
    }
}

/// p = 2²⁵⁶ − 2²²⁴ + 2¹⁹² + 2⁹⁶ − 1, with Montgomery's reduction: R is B⁶.
#[derive(Clone, Copy)]
pub(crate) struct P256<V>(PhantomData<V>);

impl<V: Multiply52> Field for P256<V> {
    type V = V;
    type Limbs = [V; 6];
    const BITS: usize = 256;
    const CONSTANTS: &Constants = &P256_CONSTANTS;

    #[inline(always)]
    fn zero() -> [V; 6] {
        [V::splat(0); 6]
    }

    /// Adding m·p moves a limb m upwards, since p + 1 = B² + (B − 2³² + 1)·B⁴ + (2¹⁶ − 1)·B⁵.
    #[inline(always)]
    fn product(a: &[V; 6], b: &[V; 6]) -> [V; 6] {
        let mut columns = Columns::zero();
        unroll!(k in [0, 1, 2, 3, 4, 5] {
            columns.add_row(k, a[k], b);
        });
        unroll!(k in [0, 1, 2, 3, 4, 5] {
            let [m, carry] = split(columns.get(k), WIDTH);
            columns.add(k + 1, carry);
            columns.add(k + 2, m);
            columns.add_row(k + 4, m, &[V::splat((1 << WIDTH) - (1 << 32) + 1), V::splat((1 << 16) - 1)]);
        });
        let mut limbs = Self::zero();
        for k in 0..6 {
            limbs[k] = columns.get(k + 6);
        }
        carry_upwards::<Self>(&limbs)
    }
}

/// p = 2³⁸⁴ − 2¹²⁸ − 2⁹⁶ + 2³² − 1. The upper half of a product is folded onto the lower, so R is 1.
#[derive(Clone, Copy)]
pub(crate) struct P384<V>(PhantomData<V>);

impl<V: Multiply52> Field for P384<V> {
    type V = V;
    type Limbs = [V; 8];
    const BITS: usize = 384;
    const CONSTANTS: &Constants = &P384_CONSTANTS;

    #[inline(always)]
    fn zero() -> [V; 8] {
        [V::splat(0); 8]
    }

    #[inline(always)]
    fn product(a: &[V; 8], b: &[V; 8]) -> [V; 8] {
        // Folding subtracts from columns 0 to 8, so they start as a multiple of p that is greater than what they lose.
        let mut columns = Columns::zero();
        for k in 0..8 {
            let margin = V::splat(2 * Self::CONSTANTS.above_elements[k]);
            columns.add(k, margin);
            columns.add(k + 1, margin);
        }
        unroll!(k in [7, 6, 5, 4, 3, 2, 1, 0] {
            columns.add_row(k, a[k], b);
        });
        unroll!(k in [15, 14, 13, 12, 11, 10, 9] {
            Self::fold(columns.get(k), k - 8, &mut columns);
        });
        let [top, excess] = split(columns.get(7), WIDTH);
        Self::fold(columns.get(8) + excess, 0, &mut columns);

        let mut limbs = [top; 8];
        for k in 0..7 {
            limbs[k] = columns.get(k);
        }
        carry_upwards::<Self>(&limbs)
    }
}

impl<V: Multiply52> P384<V> {
    /// Adds value·B⁸·Bᵏ, where B⁸ ≡ (1 − 2³²) + (1 + 2³²)·B².
    #[inline(always)]
    fn fold(value: V, k: usize, columns: &mut Columns<V>) {
        // value·2³² = low + high·B
        let [low, high] = split(value, WIDTH - 32);
        let low = low << 32;
        columns.add(k, value - low);
        columns.add(k + 1, V::splat(0) - high);
        columns.add(k + 2, value + low);
        columns.add(k + 3, high);
    }
}
