//! X25519 in vectors of four 64-bit lanes. `curve/vectors.rs` says which CPUs run it.
//!
//! | File | Holds |
//! |---|---|
//! | [`ladder`] | multiples of any point |
//! | [`base`] | multiples of the base point |
//! | [`field`] | the integers mod p, in either radix |
//! | [`radix26`], `radix51` | multiplication and carries, for AVX2 and for AVX-512 IFMA |

pub(crate) mod base;
pub(crate) mod field;
pub(crate) mod ladder;
mod radix26;
mod radix51;
#[cfg(test)]
mod tests;

use crate::simd::quad::Quad;
use field::{Element, Radix};

pub(crate) use radix26::Radix26;
pub(crate) use radix51::Radix51;

/// An integer as four little-endian words.
pub(crate) type Words = [u64; 4];

/// Two multiples over one denominator, so that one division serves both.
pub(crate) struct Fractions {
    pub(crate) of_base: Words,
    pub(crate) of_point: Words,
    pub(crate) denominator: Words,
}

/// The base point if `with_base`, and `point` if there is one, times RFC 7748's scalar of `secret`.
///
/// Unless the point has small order, the denominator is not zero: such a scalar is a multiple of 8 below 2²⁵⁵, and so no
/// multiple of the large prime order of the curve or of its twist.
#[inline(always)]
pub(crate) fn multiply<R: base::Multiples>(secret: &[u8; 32], with_base: bool, point: Option<Words>) -> Fractions {
    let k = clamped(*secret);
    let one = Element::<R>::splat([1, 0, 0, 0]);
    let of_base = if with_base { R::of_base(&k) } else { one };
    let of_point = if let Some(u) = point { ladder::multiply(&k, u) } else { one };
    let common = common_denominator(of_base, of_point);
    Fractions { of_base: common.to_words(0), denominator: common.to_words(1), of_point: common.to_words(2) }
}

#[inline(always)]
fn clamped(mut k: [u8; 32]) -> [u8; 32] {
    k[0] &= 0b1111_1000;
    k[31] = k[31] & 0b0111_1111 | 0b0100_0000;
    k
}

/// From a/b and c/d, each in lanes 0 and 1: a·d, b·d, c·b, d·b.
#[inline(always)]
pub(crate) fn common_denominator<R: Radix>(first: Element<R>, second: Element<R>) -> Element<R> {
    let upper = R::V::mask([false, false, true, true]);
    let both = first.replace_where(upper, second.permute(R::V::order([0, 1, 0, 1])));
    (both * both.permute(R::V::order([3, 3, 1, 1]))).carry()
}
