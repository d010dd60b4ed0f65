//! Four integers mod p side by side, in limbs of 48 bits: vector i holds limb i of each.
//!
//! Both primes are short sums of powers of two that suit that width. And the multiplier reads 52 bits, so a factor may
//! be a sum of several elements, with no carry between the additions and the multiplication.

use super::{Constants, Words};
use crate::simd::quad::{Multiply52, Quad};
use core::ops::{Add, Index, IndexMut, Mul, Sub};

pub(crate) const WIDTH: u32 = 48;

/// A prime, with the reduction that suits it.
pub(crate) trait Field: Copy {
    type V: Multiply52;
    type Limbs: Copy + Index<usize, Output = Self::V> + IndexMut<usize>;
    const BITS: usize;
    const LIMBS: usize = Self::BITS.div_ceil(WIDTH as usize);
    const TOP_WIDTH: u32 = Self::BITS as u32 - WIDTH * (Self::LIMBS as u32 - 1);
    const CONSTANTS: &Constants;

    fn zero() -> Self::Limbs;
    /// a·b/R, from the limbs of two [`Sum`]s to those of an [`Element`].
    fn product(a: &Self::Limbs, b: &Self::Limbs) -> Self::Limbs;

    /// The same residue, from the limbs of a [`Sum`] to those of an [`Element`].
    #[inline(always)]
    fn carry(a: &Self::Limbs) -> Self::Limbs {
        let (mut limbs, top) = (*a, Self::LIMBS - 1);
        let [rest, excess] = split(a[top], Self::TOP_WIDTH);
        limbs[top] = rest;
        for i in 0..Self::LIMBS {
            limbs[i] = limbs[i].add_low_product(excess, Self::V::splat(Self::CONSTANTS.wrap[i]));
        }
        carry_upwards::<Self>(&limbs)
    }
}

/// Either of the two types below.
#[derive(Clone, Copy)]
pub(crate) struct Residue<F: Field, const IS_CARRIED: bool>(pub(crate) F::Limbs);

/// Each limb is within its width, or has a small carry on top.
pub(crate) type Element<F> = Residue<F, true>;

/// A sum of at most fifteen elements, where each that is subtracted counts twice.
pub(crate) type Sum<F> = Residue<F, false>;

/// The limbs whose i-th is `$limb`. A closure would be compiled without the CPU's features.
macro_rules! limbs {
    (|$i:ident| $limb:expr) => {{
        let mut limbs = F::zero();
        for $i in 0..F::LIMBS {
            limbs[$i] = $limb;
        }
        limbs
    }};
}

/// The bits below `bit`, and the others.
#[inline(always)]
pub(super) fn split<V: Quad>(value: V, bit: u32) -> [V; 2] {
    [value & V::splat((1 << bit) - 1), value >> bit]
}

/// All limbs at once, so each ends with a carry on top. The top limb passes none on.
#[inline(always)]
pub(super) fn carry_upwards<F: Field>(a: &F::Limbs) -> F::Limbs {
    let mut limbs = limbs!(|i| if i + 1 < F::LIMBS { split(a[i], WIDTH)[0] } else { a[i] });
    for i in 1..F::LIMBS {
        limbs[i] = limbs[i] + (a[i - 1] >> WIDTH);
    }
    limbs
}

impl<F: Field> Element<F> {
    /// The greatest value of limb i.
    #[allow(dead_code, reason = "the tests and the proofs hold the code to it")]
    pub(crate) fn bound(i: usize) -> u64 {
        let width = if i + 1 < F::LIMBS { WIDTH } else { F::TOP_WIDTH };
        (1 << width) + (1 << 13)
    }

    /// From little-endian words, of a value below 2^bits.
    #[inline(always)]
    pub(crate) fn from_words(words: &[F::V; 7]) -> Self {
        let mut limbs = F::zero();
        for i in 0..F::LIMBS {
            let start = WIDTH * i as u32;
            let (word, shift) = (start as usize / 64, start % 64);
            let mut bits = words[word] >> shift;
            if shift + WIDTH > 64 {
                bits = bits | words[word + 1] << (64 - shift);
            }
            limbs[i] = bits & F::V::splat((1 << WIDTH) - 1);
        }
        Self(limbs)
    }

    /// The same value in every lane.
    #[inline(always)]
    pub(crate) fn splat(words: &Words) -> Self {
        let mut vectors = [F::V::splat(0); 7];
        for i in 0..7 {
            vectors[i] = F::V::splat(words[i]);
        }
        Self::from_words(&vectors)
    }

    /// One lane's value, which is below 2·p.
    #[inline(always)]
    pub(crate) fn to_words(self, lane: usize) -> Words {
        let mut words = [0; 7];
        let (mut pending, mut pending_bits, mut word) = (0_u128, 0, 0);
        for i in 0..F::LIMBS {
            pending += u128::from(self.0[i].lanes()[lane]) << pending_bits;
            pending_bits += WIDTH;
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
    pub(crate) fn negated(self) -> Sum<F> {
        Residue(limbs!(|i| F::V::splat(F::CONSTANTS.above_elements[i]) - self.0[i]))
    }
}

impl<F: Field> Sum<F> {
    #[inline(always)]
    pub(crate) fn carry(self) -> Element<F> {
        Residue(F::carry(&self.0))
    }
}

impl<F: Field, const IS_CARRIED: bool> Residue<F, IS_CARRIED> {
    /// As a sum of one term.
    #[inline(always)]
    pub(crate) fn widen(self) -> Sum<F> {
        Residue(self.0)
    }

    /// The sum of so many copies.
    #[inline(always)]
    pub(crate) fn times(self, count: u64) -> Sum<F> {
        Residue(limbs!(|i| F::V::splat(0).add_low_product(self.0[i], F::V::splat(count))))
    }

    /// The product, as code of its own. `*` calls one copy that all share, which delays the result a little.
    #[inline(always)]
    pub(crate) fn mul_inline<const C: bool>(self, other: Residue<F, C>) -> Element<F> {
        Residue(F::product(&self.0, &other.0))
    }

    /// Zero in the other lanes.
    #[inline(always)]
    pub(crate) fn only_where(self, mask: F::V) -> Self {
        Self(limbs!(|i| self.0[i] & mask))
    }

    #[inline(always)]
    pub(crate) fn replace_where(self, mask: F::V, chosen: Self) -> Self {
        Self(limbs!(|i| self.0[i].replace_where(mask, chosen.0[i])))
    }

    /// The lanes of these numbers.
    #[inline(always)]
    pub(crate) fn lanes(self, sources: [u64; 4]) -> Self {
        let order = F::V::order(sources);
        Self(limbs!(|i| self.0[i].permute(order)))
    }
}

impl<F: Field, const A: bool, const B: bool> Add<Residue<F, B>> for Residue<F, A> {
    type Output = Sum<F>;

    #[inline(always)]
    fn add(self, other: Residue<F, B>) -> Sum<F> {
        Residue(limbs!(|i| self.0[i] + other.0[i]))
    }
}

impl<F: Field, const A: bool> Sub<Element<F>> for Residue<F, A> {
    type Output = Sum<F>;

    #[inline(always)]
    fn sub(self, other: Element<F>) -> Sum<F> {
        self.add(other.negated())
    }
}

impl<F: Field, const A: bool, const B: bool> Mul<Residue<F, B>> for Residue<F, A> {
    type Output = Element<F>;

    #[inline(always)]
    fn mul(self, other: Residue<F, B>) -> Element<F> {
        Residue(shared_product::<F>(&self.0, &other.0))
    }
}

#[inline(always)]
fn shared_product<F: Field>(a: &F::Limbs, b: &F::Limbs) -> F::Limbs {
    F::V::out_of_line(
        #[inline(always)]
        || F::product(a, b),
    )
}
