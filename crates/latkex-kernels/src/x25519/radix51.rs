//! Five limbs of 51 bits, for AVX-512 IFMA's multiplier of 52.
//!
//! That multiplier drops higher bits silently, and a factor has only one bit to spare. So a sum is carried before it is
//! squared, where [`Radix26`](super::Radix26) has no need to.

use super::field::{FOLD, Radix, times_fold};
use crate::simd::quad::Multiply52;
use core::marker::PhantomData;

const WIDTH: u32 = 51;

#[derive(Clone, Copy)]
pub(crate) struct Radix51<V>(PhantomData<V>);

/// A product before its reduction. Entry k of each half sums the products of limbs i and j with i + j = k.
struct Columns<V> {
    low: [V; 9],
    high: [V; 9],
}

impl<V: Multiply52> Columns<V> {
    #[inline(always)]
    fn new() -> Self {
        Self { low: [V::splat(0); 9], high: [V::splat(0); 9] }
    }

    #[inline(always)]
    fn add_product(&mut self, k: usize, a: V, b: V) {
        self.low[k] = self.low[k].add_low_product(a, b);
        self.high[k] = self.high[k].add_high_product(a, b);
    }

    /// A high half has the weight 2⁵², which is twice the next limb's.
    #[inline(always)]
    fn limb(&self, k: usize) -> V {
        let own = if k < 9 { self.low[k] } else { V::splat(0) };
        if k > 0 { own + self.high[k - 1] + self.high[k - 1] } else { own }
    }

    #[inline(always)]
    fn fold(self) -> [V; 5] {
        let mut limbs = [V::splat(0); 5];
        for k in 0..5 {
            limbs[k] = self.limb(k) + times_fold(self.limb(k + 5));
        }
        limbs
    }
}

impl<V: Multiply52> Radix for Radix51<V> {
    type V = V;
    type Limbs = [V; 5];
    const WIDTHS: &[u32] = &[WIDTH; 5];

    #[inline(always)]
    fn zero() -> [V; 5] {
        [V::splat(0); 5]
    }

    #[inline(always)]
    fn product(a: &[V; 5], b: &[V; 5]) -> [V; 5] {
        let mut columns = Columns::new();
        for i in 0..5 {
            for j in 0..5 {
                columns.add_product(i + j, a[i], b[j]);
            }
        }
        columns.fold()
    }

    #[inline(always)]
    fn square(sum: &[V; 5]) -> [V; 5] {
        let a = Self::carry(*sum);
        let mut columns = Columns::new();
        for i in 0..5 {
            for j in i + 1..5 {
                columns.add_product(i + j, a[i], a[j]);
            }
        }
        for k in 0..9 {
            columns.low[k] = columns.low[k] << 1;
            columns.high[k] = columns.high[k] << 1;
        }
        for i in 0..5 {
            columns.add_product(2 * i, a[i], a[i]);
        }
        columns.fold()
    }

    #[inline(always)]
    fn small_product(a: &[V; 5], factor: V) -> [V; 5] {
        let mut columns = Columns::new();
        for i in 0..5 {
            columns.add_product(i, a[i], factor);
        }
        let mut limbs = *a;
        for k in 0..5 {
            limbs[k] = columns.limb(k);
        }
        limbs[0] = limbs[0] + times_fold(columns.limb(5));
        limbs
    }

    /// All limbs at once, so each ends with a carry on top.
    #[inline(always)]
    fn carry(a: [V; 5]) -> [V; 5] {
        let mask = V::splat((1 << WIDTH) - 1);
        let mut limbs = a;
        limbs[0] = (a[0] & mask).add_low_product(a[4] >> WIDTH, V::splat(FOLD));
        for i in 1..5 {
            limbs[i] = (a[i] & mask) + (a[i - 1] >> WIDTH);
        }
        limbs
    }
}
