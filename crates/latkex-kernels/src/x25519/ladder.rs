//! Montgomery's ladder, with both of its points in one vector.
//!
//! The names are those of RFC 7748, section 5. The state is not x₂, z₂, x₃, z₃, but the sums and differences that each
//! step would begin with: the lanes are A, B, C, D, except that one of B and D is negated. In those terms, the RFC's
//! step is
//!
//! ```text
//!  A ←  AA² + 121665·E²        C ← (DA + CB)² + x₁·(DA − CB)²
//! −B ← −BB² + 121666·E²        D ← (DA + CB)² − x₁·(DA − CB)²
//! ```
//!
//! which is two multiplications and one squaring of a vector. The points are never swapped. Instead, the scalar's bit
//! says which half of the vector is doubled, while the other half takes the sum.
//!
//! The negated lane is that of the half that was doubled last. It spares each step a negation, and the squares come out
//! the same whichever half has it.

use super::field::{Element, Loose, Radix, odd_lanes};
use crate::simd::quad::Quad;

/// (486662 − 2) / 4
const A24: u64 = 121665;

/// k·u as a fraction, whose numerator is in lane 0 and its denominator in lane 1. k is even.
#[inline(always)]
pub(crate) fn multiply<R: Radix>(k: &[u8; 32], u: [u64; 4]) -> Element<R> {
    let (x1, mut state) = start::<R>(Element::splat(u));
    for t in (0..255).rev() {
        let bit = k[t / 8] >> (t % 8) & 1;
        let doubled_half = R::V::splat(bit.into()).equal(R::V::new([0, 0, 1, 1]));
        state = step(state, x1, doubled_half);
    }
    fraction(state)
}

/// x₁, −x₁, x₁, −x₁, and the state whose points are infinity and u: 1, 1, 1 + u, 1 − u.
#[inline(always)]
pub(crate) fn start<R: Radix>(u: Element<R>) -> (Loose<R>, Element<R>) {
    let zero = Element::<R>::splat([0; 4]);
    let one = Element::<R>::splat([1, 0, 0, 0]);
    let second_point = R::V::mask([false, false, true, true]);
    let x = zero.replace_where(second_point, u);
    (u.negate_where(odd_lanes()), (one.widen() + x.widen().negate_where(odd_lanes())).carry())
}

/// The comments show the lanes when the first half is doubled. When the second is, the halves change places.
#[inline(always)]
pub(crate) fn step<R: Radix>(state: Element<R>, x1: Loose<R>, doubled_half: R::V) -> Element<R> {
    // AA, BB, ±CB, ∓DA
    let with_first = R::V::order([0, 1, 1, 0]);
    let with_second = R::V::order([3, 2, 2, 3]);
    let first_is_doubled = doubled_half ^ R::V::mask([false, false, true, true]);
    let partners = state.permute(with_second.replace_where(first_is_doubled, with_first));
    let uncarried = state * partners;

    // (AA + BB)², E², (DA − CB)², (DA + CB)²
    let squares = uncarried.square_sums_and_differences();

    // AA², −BB², x₁·(DA − CB)², −x₁·(DA − CB)²
    let products = uncarried.carry();
    let right = x1.replace_where(doubled_half, products.negate_where(odd_lanes()));
    let squares = squares.carry();
    let left = squares.evens().replace_where(doubled_half, products);

    // 121665·E², 121666·E², (DA + CB)², (DA + CB)²
    let factors = R::V::splat(1).replace_where(doubled_half, R::V::new([A24, A24 + 1, A24, A24 + 1]));

    left.mul_add(right, squares.odds(), factors).carry()
}

/// A + B and A − B, which are 2·x₂ and 2·z₂. The first half was doubled last, so its lanes are A and −B.
#[inline(always)]
pub(crate) fn fraction<R: Radix>(state: Element<R>) -> Element<R> {
    let even_lanes = R::V::mask([true, false, true, false]);
    (state.evens().widen() + state.odds().widen().negate_where(even_lanes)).carry()
}
