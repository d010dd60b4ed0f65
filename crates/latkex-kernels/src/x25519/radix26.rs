//! Ten limbs of 26 and 25 bits in turn, for a multiplier of 32 bits.

use super::field::{FOLD, Radix, times_fold};
use crate::simd::quad::Quad;
use core::marker::PhantomData;

#[derive(Clone, Copy)]
pub(crate) struct Radix26<V>(PhantomData<V>);

/// The product mod p of two numbers of five limbs, in radix 2⁵¹. 19·b must fit 32 bits.
///
/// Hiding each partial sum keeps the compiler from regrouping the terms, which would spill many more.
#[inline(always)]
fn five_by_five<V: Quad>(a: [V; 5], b: [V; 5]) -> [V; 5] {
    let mut sums = [V::splat(0); 5];
    unroll!(j in [0, 1, 2, 3, 4] {
        let folded = b[j].mul32(V::splat(FOLD)).hidden();
        unroll!(i in [0, 1, 2, 3, 4] {
            let term = a[i].mul32(if i + j < 5 { b[j] } else { folded });
            sums[(i + j) % 5] = if j == 0 { term } else { (sums[(i + j) % 5] + term).hidden() };
        });
    });
    sums
}

/// The even limbs, the odd limbs, and their sums.
#[inline(always)]
fn split<V: Quad>(a: &[V; 10]) -> [[V; 5]; 3] {
    let mut parts = [[a[0]; 5]; 3];
    for k in 0..5 {
        parts[0][k] = a[2 * k];
        parts[1][k] = a[2 * k + 1];
        parts[2][k] = a[2 * k] + a[2 * k + 1];
    }
    parts
}

impl<V: Quad> Radix for Radix26<V> {
    type V = V;
    type Limbs = [V; 10];
    const WIDTHS: &[u32] = &[26, 25, 26, 25, 26, 25, 26, 25, 26, 25];
    const SQUARES_SUMS: bool = true;

    #[inline(always)]
    fn zero() -> [V; 10] {
        [V::splat(0); 10]
    }

    /// Karatsuba's method, on a = even + 2²⁶·odd.
    #[inline(always)]
    fn product(a: &[V; 10], b: &[V; 10]) -> [V; 10] {
        let [a_even, a_odd, a_sum] = split(a);
        let [b_even, b_odd, b_sum] = split(b);
        let even = five_by_five(a_even, b_even);
        let odd = five_by_five(a_odd, b_odd);
        let mixed = five_by_five(a_sum, b_sum);

        let mut result = Self::zero();
        for k in 0..5 {
            // 2²⁶·2²⁶ is twice the radix of the even limbs.
            let from_below = if k == 0 { times_fold(odd[4]) } else { odd[k - 1] };
            result[2 * k] = even[k] + from_below + from_below;
            result[2 * k + 1] = mixed[k] - even[k] - odd[k];
        }
        result
    }

    #[inline(always)]
    fn square(a: &[V; 10]) -> [V; 10] {
        let mut sums = Self::zero();
        unroll!(i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
            unroll!(j in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
                if i <= j {
                    let left = if i < j { a[i] + a[i] } else { a[i] };
                    // Two odd limbs meet one bit above the start of a limb.
                    let both_odd = i % 2 == 1 && j % 2 == 1;
                    let right = match (i + j >= 10, both_odd) {
                        (false, false) => a[j],
                        (false, true) => a[j] + a[j],
                        (true, false) => a[j].mul32(V::splat(FOLD)).hidden(),
                        (true, true) => a[j].mul32(V::splat(2 * FOLD)).hidden(),
                    };
                    let term = left.mul32(right);
                    sums[(i + j) % 10] = if i == 0 { term } else { (sums[(i + j) % 10] + term).hidden() };
                }
            });
        });
        sums
    }

    #[inline(always)]
    fn product_plus_multiple(a: &[V; 10], b: &[V; 10], c: &[V; 10], factor: V) -> [V; 10] {
        let mut result = Self::product(a, b);
        for i in 0..10 {
            result[i] = result[i] + c[i].mul32(factor);
        }
        result
    }

    /// Two chains at once. Limbs 1 and 6 end with a carry on top.
    #[inline(always)]
    fn carry(mut a: [V; 10]) -> [V; 10] {
        unroll!(i in [0, 5, 1, 6, 2, 7, 3, 8, 4, 9, 5, 0] {
            let carry = a[i] >> Self::WIDTHS[i];
            a[i] = a[i] & V::splat((1 << Self::WIDTHS[i]) - 1);
            a[(i + 1) % 10] = a[(i + 1) % 10] + if i == 9 { times_fold(carry) } else { carry };
        });
        // Or the compiler would use what it knows of their ranges to widen later multiplications.
        for limb in &mut a {
            *limb = limb.hidden();
        }
        a
    }
}
