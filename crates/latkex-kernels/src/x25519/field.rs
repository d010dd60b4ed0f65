//! Four integers mod p = 2²⁵⁵ − 19 side by side: vector i holds limb i of each.
//!
//! Sums and differences are taken before the carry, where a lane has room to spare. So nearly every factor is freshly
//! carried, and two types say all there is to say of ranges. `cargo xtask bounds x25519` proves them.

use crate::simd::quad::Quad;
use core::ops::{Add, Index, IndexMut, Mul, Sub};

/// 2²⁵⁵ mod p
pub(crate) const FOLD: u64 = 19;
/// 2^this · p has larger limbs than any product.
const BITS_OF_A_PRODUCT: u32 = 61;

/// A way to split an element into limbs, with the multiplication that suits it.
pub(crate) trait Radix: Copy {
    type V: Quad;
    type Limbs: Copy + Index<usize, Output = Self::V> + IndexMut<usize>;
    /// The bits of each limb, lowest first. They add up to 255.
    const WIDTHS: &[u32];
    /// Whether [`Radix::square`] takes the sum of an element and a negated one.
    const SQUARES_SUMS: bool;

    fn zero() -> Self::Limbs;
    fn product(a: &Self::Limbs, b: &Self::Limbs) -> Self::Limbs;
    fn square(a: &Self::Limbs) -> Self::Limbs;
    /// a·b + c·factor. `b` may be negated, and `factor` is below 2¹⁷.
    fn product_plus_multiple(a: &Self::Limbs, b: &Self::Limbs, c: &Self::Limbs, factor: Self::V) -> Self::Limbs;
    /// Takes any product, and any square.
    fn carry(a: Self::Limbs) -> Self::Limbs;
}

/// Each limb is within its width, or has a small carry on top.
#[derive(Clone, Copy)]
pub(crate) struct Element<R: Radix>(pub(crate) R::Limbs);

/// An element or its negative. A limb is below twice its radix.
#[derive(Clone, Copy)]
pub(crate) struct Loose<R: Radix>(pub(crate) R::Limbs);

/// A product, or a sum or difference of two, yet to be carried.
#[derive(Clone, Copy)]
pub(crate) struct Product<R: Radix>(pub(crate) R::Limbs);

/// The limbs whose i-th is `$limb`. A closure would be compiled without the CPU's features.
macro_rules! limbs {
    (|$i:ident| $limb:expr) => {{
        let mut limbs = R::zero();
        for $i in 0..R::WIDTHS.len() {
            limbs[$i] = $limb;
        }
        limbs
    }};
}

/// Limb i of p.
#[inline(always)]
fn p<R: Radix>(i: usize) -> u64 {
    (1 << R::WIDTHS[i]) - if i == 0 { FOLD } else { 1 }
}

/// 2^shift · p − a where `mask` is set, and a elsewhere. No limb of a may exceed that multiple's.
#[inline(always)]
fn negate_where<R: Radix>(a: &R::Limbs, mask: R::V, shift: u32) -> R::Limbs {
    // Inverting the bits of x gives −x − 1.
    limbs!(|i| (a[i] ^ mask) + (mask & R::V::splat((p::<R>(i) << shift) + 1)))
}

#[inline(always)]
pub(crate) fn odd_lanes<V: Quad>() -> V {
    V::mask([false, true, false, true])
}

#[inline(always)]
pub(crate) fn times_fold<V: Quad>(x: V) -> V {
    // Hidden, or the compiler would rebuild a 64-bit multiplication, which takes longer.
    (x << 4).hidden() + (x + x).hidden() + x
}

impl<R: Radix> Element<R> {
    /// The greatest value of limb i.
    #[allow(dead_code, reason = "the tests and the proofs hold the code to it")]
    pub(crate) fn bound(i: usize) -> u64 {
        (1 << R::WIDTHS[i]) + (1 << 18)
    }

    /// From four little-endian words. Bit 255 is left out.
    #[inline(always)]
    pub(crate) fn from_words(words: &[R::V; 4]) -> Self {
        let mut limbs = R::zero();
        let mut start = 0;
        for i in 0..R::WIDTHS.len() {
            let width = R::WIDTHS[i];
            let (word, shift) = (start as usize / 64, start % 64);
            let mut bits = words[word] >> shift;
            if shift + width > 64 {
                bits = bits | words[word + 1] << (64 - shift);
            }
            limbs[i] = bits & R::V::splat((1 << width) - 1);
            start += width;
        }
        Self(limbs)
    }

    /// The same value in every lane.
    #[inline(always)]
    pub(crate) fn splat([a, b, c, d]: [u64; 4]) -> Self {
        Self::from_words(&[R::V::splat(a), R::V::splat(b), R::V::splat(c), R::V::splat(d)])
    }

    /// One lane's value as four little-endian words. It is below 2²⁵⁶, but perhaps not below p.
    #[inline(always)]
    pub(crate) fn to_words(self, lane: usize) -> [u64; 4] {
        let mut words = [0; 4];
        let (mut pending, mut pending_bits, mut word) = (0_u128, 0, 0);
        for i in 0..R::WIDTHS.len() {
            pending += u128::from(self.0[i].lanes()[lane]) << pending_bits;
            pending_bits += R::WIDTHS[i];
            if pending_bits >= 64 {
                words[word] = pending as u64;
                pending >>= 64;
                pending_bits -= 64;
                word += 1;
            }
        }
        words[word] = pending as u64;
        words
    }

    #[inline(always)]
    pub(crate) fn negate_where(self, mask: R::V) -> Loose<R> {
        Loose(negate_where::<R>(&self.0, mask, 1))
    }

    #[inline(always)]
    pub(crate) fn replace_where(self, mask: R::V, chosen: Self) -> Self {
        Self(limbs!(|i| self.0[i].replace_where(mask, chosen.0[i])))
    }

    #[inline(always)]
    pub(crate) fn permute(self, order: R::V) -> Self {
        Self(limbs!(|i| self.0[i].permute(order)))
    }

    #[inline(always)]
    pub(crate) fn evens(self) -> Self {
        Self(limbs!(|i| self.0[i].evens()))
    }

    #[inline(always)]
    pub(crate) fn odds(self) -> Self {
        Self(limbs!(|i| self.0[i].odds()))
    }

    /// self·other + addend·factor. The factor is below 2¹⁷.
    #[inline(always)]
    pub(crate) fn mul_add(self, other: Loose<R>, addend: Self, factor: R::V) -> Product<R> {
        Product(R::product_plus_multiple(&self.0, &other.0, &addend.0, factor))
    }

    /// As its product with 1.
    #[inline(always)]
    pub(crate) fn widen(self) -> Product<R> {
        Product(self.0)
    }
}

impl<R: Radix> Loose<R> {
    #[inline(always)]
    pub(crate) fn replace_where(self, mask: R::V, chosen: Self) -> Self {
        Self(limbs!(|i| self.0[i].replace_where(mask, chosen.0[i])))
    }
}

impl<R: Radix> Product<R> {
    const OFFSET_SHIFT: u32 = BITS_OF_A_PRODUCT - R::WIDTHS[1];

    #[inline(always)]
    pub(crate) fn carry(self) -> Element<R> {
        Element(R::carry(self.0))
    }

    #[inline(always)]
    pub(crate) fn negate_where(self, mask: R::V) -> Self {
        Self(negate_where::<R>(&self.0, mask, Self::OFFSET_SHIFT))
    }

    #[inline(always)]
    pub(crate) fn permute(self, order: R::V) -> Self {
        Self(limbs!(|i| self.0[i].permute(order)))
    }

    /// From lanes a, b, c, d, the squares of a + b, a − b, c + d and c − d. Either way there is one carry before them.
    #[inline(always)]
    pub(crate) fn square_sums_and_differences(self) -> Self {
        let sums = if R::SQUARES_SUMS {
            let carried = self.carry();
            let signed = carried.negate_where(odd_lanes());
            limbs!(|i| signed.0[i] + carried.0[i].swap_pairs())
        } else {
            let signed = self.negate_where(odd_lanes());
            R::carry(limbs!(|i| signed.0[i] + self.0[i].swap_pairs()))
        };
        Self(R::square(&sums))
    }
}

impl<R: Radix> Mul for Element<R> {
    type Output = Product<R>;

    #[inline(always)]
    fn mul(self, other: Self) -> Product<R> {
        Product(R::product(&self.0, &other.0))
    }
}

impl<R: Radix> Add for Product<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(limbs!(|i| self.0[i] + other.0[i]))
    }
}

impl<R: Radix> Sub for Product<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(limbs!(|i| self.0[i] + R::V::splat(p::<R>(i) << Self::OFFSET_SHIFT) - other.0[i]))
    }
}
