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

/// Two factors, whose product has ten limbs before its reduction.
///
/// Limb k sums the low halves of the products of limbs i and j with i + j = k, and the high halves of those with
/// i + j = k − 1. A high half has the weight 2⁵², which is twice the next limb's.
trait Factors<V: Multiply52>: Copy {
    fn limb(self, k: usize) -> V;

    /// The ladder waits on each result, so the limbs that are yet to be multiplied by 19 come first. Hiding the terms
    /// keeps the compiler from regrouping them into one long chain of additions.
    #[inline(always)]
    fn reduced_product(self) -> [V; 5] {
        let mut limbs = [V::splat(0); 5];
        unroll!(k in [0, 1, 2, 3, 4] {
            limbs[k] = self.limb(k + 5).hidden();
        });
        unroll!(k in [0, 1, 2, 3, 4] {
            limbs[k] = (self.limb(k).hidden() + times_fold(limbs[k]).hidden()).hidden();
        });
        limbs
    }
}

#[derive(Clone, Copy)]
struct Different<V>([V; 5], [V; 5]);

impl<V: Multiply52> Factors<V> for Different<V> {
    #[inline(always)]
    fn limb(self, k: usize) -> V {
        let Self(a, b) = self;
        let (mut low, mut high) = (V::splat(0), V::splat(0));
        unroll!(i in [4, 3, 2, 1, 0] {
            unroll!(j in [0, 1, 2, 3, 4] {
                if i + j + 1 == k {
                    high = high.add_high_product(a[i], b[j]);
                }
                if i + j == k {
                    low = low.add_low_product(a[i], b[j]);
                }
            });
        });
        if k == 0 { low } else { low + (high + high).hidden() }
    }
}

#[derive(Clone, Copy)]
struct Equal<V>([V; 5]);

impl<V: Multiply52> Factors<V> for Equal<V> {
    /// The product of two different limbs comes twice.
    #[inline(always)]
    fn limb(self, k: usize) -> V {
        let Self(a) = self;
        let (mut twice, mut four_times) = (V::splat(0), V::splat(0));
        unroll!(i in [0, 1, 2, 3] {
            unroll!(j in [1, 2, 3, 4] {
                if i < j && i + j + 1 == k {
                    four_times = four_times.add_high_product(a[i], a[j]);
                }
                if i < j && i + j == k {
                    twice = twice.add_low_product(a[i], a[j]);
                }
            });
        });
        let mut once = four_times << 2;
        if k.is_multiple_of(2) {
            once = once.add_low_product(a[k / 2], a[k / 2]);
        } else {
            twice = twice.add_high_product(a[k / 2], a[k / 2]);
        }
        once + (twice + twice).hidden()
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
        Different(*a, *b).reduced_product()
    }

    #[inline(always)]
    fn square(sum: &[V; 5]) -> [V; 5] {
        Equal(Self::carry(*sum)).reduced_product()
    }

    #[inline(always)]
    fn small_product(a: &[V; 5], factor: V) -> [V; 5] {
        let zero = V::splat(0);
        let mut limbs = *a;
        let top = zero.add_high_product(a[4], factor);
        limbs[0] = zero.add_low_product(a[0], factor).add_low_product(top, V::splat(2 * FOLD));
        for k in 1..5 {
            let high = zero.add_high_product(a[k - 1], factor);
            limbs[k] = (high + high).add_low_product(a[k], factor);
        }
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
