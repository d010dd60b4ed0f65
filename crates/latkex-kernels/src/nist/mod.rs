//! P-256 and P-384 in vectors of four 64-bit lanes, for AVX-512 IFMA. Both curves are y² = x³ − 3x + b, of prime order n.
//!
//! | File | Holds |
//! |---|---|
//! | [`ladder`] | multiples of any point |
//! | [`base`] | multiples of the base point |
//! | [`scalar`] | which scalars are valid, and their bits and digits |
//! | [`field`] | the integers mod p |
//! | [`primes`] | the reduction of a product, which is all that differs between the curves |
//!
//! `cargo xtask bounds nist` proves them.

pub(crate) mod base;
pub(crate) mod field;
pub(crate) mod ladder;
pub(crate) mod primes;
pub(crate) mod scalar;
#[cfg(test)]
mod tests;

use crate::simd::quad::Quad;
use field::{Element, Field};

/// An integer as little-endian words. Either curve leaves one to spare.
pub(crate) type Words = [u64; 7];

/// What `build/nist.rs` computes from a curve's definition. R is the factor by which the field's product divides.
pub(crate) struct Constants {
    pub(crate) n: Words,
    pub(crate) four_n: Words,
    /// R² mod p
    pub(crate) r_squared: Words,
    /// b·R mod p
    pub(crate) b: Words,
    /// The limbs of a multiple of p. Each exceeds that of any [`Element`].
    pub(crate) above_elements: [u64; 8],
    /// The limbs of 2^bits − p.
    pub(crate) wrap: [u64; 8],
    pub(crate) table: &'static base::Table,
}

/// The coordinates of two multiples over one denominator, so that one division serves all.
pub(crate) struct Fractions {
    /// x and y
    pub(crate) of_base: [Words; 2],
    /// x
    pub(crate) of_point: Words,
    pub(crate) denominator: Words,
}

/// The base point if `with_base`, and `point` if there is one, times k.
///
/// The scalar must be valid, and the point on the curve. Then the denominator is not zero.
#[inline(always)]
pub(crate) fn multiply<F: Field>(k: &Words, with_base: bool, point: Option<&[Words; 2]>) -> Fractions {
    let one = Element::<F>::splat(&[1, 0, 0, 0, 0, 0, 0]);
    let of_base = if with_base { base::multiply(k) } else { [one; 3] };
    let of_point = if let Some(point) = point { ladder::multiply(k, point) } else { [one; 2] };
    let common = common_denominator(of_base, of_point);
    Fractions {
        of_base: [common.to_words(0), common.to_words(1)],
        of_point: common.to_words(2),
        denominator: common.to_words(3),
    }
}

/// From x/z, y/z and a/b, each the same in all lanes: x·b, y·b, z·a, z·b.
#[inline(always)]
pub(crate) fn common_denominator<F: Field>([x, y, z]: [Element<F>; 3], [a, b]: [Element<F>; 2]) -> Element<F> {
    let upper = F::V::mask([false, false, true, true]);
    let of_base = x.replace_where(lane::<F>(1), y).replace_where(upper, z);
    of_base * b.replace_where(lane::<F>(2), a)
}

/// The mask of one lane.
#[inline(always)]
fn lane<F: Field>(index: usize) -> F::V {
    F::V::mask([index == 0, index == 1, index == 2, index == 3])
}
