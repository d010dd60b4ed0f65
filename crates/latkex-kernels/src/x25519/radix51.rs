//! Five limbs of 51 bits, for AVX-512 IFMA's multiplier of 52.
//!
//! That multiplier drops higher bits silently, and a factor has only one bit to spare. So a sum is carried before it is
//! squared, where [`Radix26`](super::Radix26) has no need to.
//!
//! The ladder waits on each result, and a CPU looks only so far ahead. So the instructions are pinned in the order in
//! which their operands are ready: from the top limb down, and each sum of products in step with the others.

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
    /// The five limbs from `FIRST` on, each plus its addend.
    fn limbs<const FIRST: usize>(self, addends: [V; 5]) -> [V; 5];

    /// The limbs that are yet to be multiplied by 19 come first.
    #[inline(always)]
    fn reduced_product(self) -> [V; 5] {
        let mut folded = self.limbs::<5>([V::splat(0); 5]);
        unroll!(k in [4, 3, 2, 1, 0] {
            folded[k] = times_fold(folded[k]).pinned();
        });
        self.limbs::<0>(folded)
    }
}

/// Sums of halves of products, for the five limbs from `FIRST` on. A half that belongs to another limb is left out.
#[derive(Clone, Copy)]
struct Sums<V, const FIRST: usize>([V; 5]);

impl<V: Multiply52, const FIRST: usize> Sums<V, FIRST> {
    #[inline(always)]
    fn zero() -> Self {
        Self([V::splat(0); 5])
    }

    #[inline(always)]
    fn add_low(&mut self, k: usize, a: V, b: V) {
        if let Some(sum) = self.0.get_mut(k.wrapping_sub(FIRST)) {
            *sum = sum.add_low_product(a, b).pinned();
        }
    }

    #[inline(always)]
    fn add_high(&mut self, k: usize, a: V, b: V) {
        if let Some(sum) = self.0.get_mut(k.wrapping_sub(FIRST)) {
            *sum = sum.add_high_product(a, b).pinned();
        }
    }
}

/// a·b, and perhaps c·factor for a factor of one limb.
#[derive(Clone, Copy)]
struct Different<V> {
    a: [V; 5],
    b: [V; 5],
    multiple: Option<([V; 5], V)>,
}

impl<V: Multiply52> Factors<V> for Different<V> {
    #[inline(always)]
    fn limbs<const FIRST: usize>(self, mut limbs: [V; 5]) -> [V; 5] {
        let [mut once, mut twice] = [Sums::<V, FIRST>::zero(); 2];
        if let Some((c, factor)) = self.multiple {
            unroll!(i in [4, 3, 2, 1, 0] {
                twice.add_high(i + 1, c[i], factor);
                once.add_low(i, c[i], factor);
            });
        }
        unroll!(j in [4, 3, 2, 1, 0] {
            unroll!(i in [4, 3, 2, 1, 0] {
                twice.add_high(i + j + 1, self.a[i], self.b[j]);
                once.add_low(i + j, self.a[i], self.b[j]);
            });
        });
        unroll!(k in [4, 3, 2, 1, 0] {
            let [once, twice] = [once.0[k], twice.0[k]];
            limbs[k] = ((once + limbs[k]).pinned() + (twice + twice).pinned()).pinned();
        });
        limbs
    }
}

#[derive(Clone, Copy)]
struct Equal<V>([V; 5]);

impl<V: Multiply52> Factors<V> for Equal<V> {
    /// The product of two different limbs comes twice.
    #[inline(always)]
    fn limbs<const FIRST: usize>(self, mut limbs: [V; 5]) -> [V; 5] {
        let Self(a) = self;
        let [mut once, mut twice, mut four_times] = [Sums::<V, FIRST>::zero(); 3];
        unroll!(i in [4, 3, 2, 1, 0] {
            unroll!(j in [4, 3, 2, 1] {
                if i < j {
                    four_times.add_high(i + j + 1, a[i], a[j]);
                    twice.add_low(i + j, a[i], a[j]);
                }
            });
            twice.add_high(2 * i + 1, a[i], a[i]);
            once.add_low(2 * i, a[i], a[i]);
        });
        unroll!(k in [4, 3, 2, 1, 0] {
            let [once, twice, four_times] = [once.0[k], twice.0[k], four_times.0[k]];
            let half = (four_times << 1) + twice;
            limbs[k] = ((half + half).pinned() + (once + limbs[k])).pinned();
        });
        limbs
    }
}

impl<V: Multiply52> Radix for Radix51<V> {
    type V = V;
    type Limbs = [V; 5];
    const WIDTHS: &[u32] = &[WIDTH; 5];
    const SQUARES_SUMS: bool = false;

    #[inline(always)]
    fn zero() -> [V; 5] {
        [V::splat(0); 5]
    }

    #[inline(always)]
    fn product(a: &[V; 5], b: &[V; 5]) -> [V; 5] {
        Different { a: *a, b: *b, multiple: None }.reduced_product()
    }

    #[inline(always)]
    fn square(a: &[V; 5]) -> [V; 5] {
        Equal(*a).reduced_product()
    }

    #[inline(always)]
    fn product_plus_multiple(a: &[V; 5], b: &[V; 5], c: &[V; 5], factor: V) -> [V; 5] {
        Different { a: *a, b: *b, multiple: Some((*c, factor)) }.reduced_product()
    }

    /// All limbs at once, so each ends with a carry on top.
    #[inline(always)]
    fn carry(a: [V; 5]) -> [V; 5] {
        let mask = V::splat((1 << WIDTH) - 1);
        let mut limbs = a;
        limbs[0] = (a[0] & mask).add_low_product(a[4] >> WIDTH, V::splat(FOLD)).pinned();
        unroll!(i in [4, 3, 2, 1] {
            limbs[i] = ((a[i] & mask) + (a[i - 1] >> WIDTH)).pinned();
        });
        limbs
    }
}
