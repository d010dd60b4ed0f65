//! A field for the curve's formulas, whose product and carry are what `field` proves the real ones to be.
//!
//! Each checks the limbs that it takes, and gives new unknown limbs with the right residue. All else is the real code.
//! So one run of a formula shows both that its limbs keep to their ranges, and what polynomial mod p it computes.

use std::array::from_fn;
use std::marker::PhantomData;

use num_bigint::BigInt;
use scalar_prover::{Polynomial, two_to};

use super::field::{FACTOR_TERMS, require_terms, value};
use super::group::Curve;
use crate::nist::Constants;
use crate::nist::field::{Element, Field, Residue};
use crate::symbolic::Symbolic;
use crate::unknowns::{expanded, require, unknown};

/// No sum that one formula leaves for the next has more terms.
const STATE_TERMS: u64 = 7;

#[derive(Clone, Copy)]
pub struct Exact<F>(PhantomData<F>);

impl<F: Field<V = Symbolic>> Field for Exact<F> {
    type V = Symbolic;
    type Limbs = F::Limbs;
    const BITS: usize = F::BITS;
    const CONSTANTS: &Constants = F::CONSTANTS;

    fn zero() -> F::Limbs {
        F::zero()
    }

    fn product(a: &F::Limbs, b: &F::Limbs) -> F::Limbs {
        [a, b].into_iter().for_each(|factor| require_terms::<F>(factor, FACTOR_TERMS, "a factor"));
        let [a, b] = [a, b].map(meanings::<F>);
        any_with::<F, true>(from_fn(|lane| &a[lane] * &b[lane])).0
    }

    fn carry(a: &F::Limbs) -> F::Limbs {
        require_terms::<F>(a, FACTOR_TERMS, "a sum");
        any_with::<F, true>(meanings::<F>(a)).0
    }
}

pub const fn terms(is_carried: bool) -> u64 {
    if is_carried { 1 } else { STATE_TERMS }
}

/// Each lane's value over R. So the meaning of a product is the product of the meanings.
fn meanings<F: Field<V = Symbolic>>(limbs: &F::Limbs) -> [Polynomial; 4] {
    let Curve { p, r, .. } = Curve::of::<F>();
    let over_r = r.modinv(&p).expect("p is odd");
    from_fn(|lane| expanded(&value::<F>(limbs, lane)).scaled(over_r.clone()).residue(&p))
}

/// Any limbs in the range of the type, with these meanings. The lowest is defined, mod p, by the others.
pub fn any_with<F: Field<V = Symbolic>, const C: bool>(meanings: [Polynomial; 4]) -> Residue<Exact<F>, C> {
    let Curve { p, r, .. } = Curve::of::<F>();
    let bound = |i: usize| terms(C) * Element::<F>::bound(i);
    let mut limbs = F::zero();
    (1..F::LIMBS).for_each(|i| limbs[i] = Symbolic::any(bound(i)));
    let lowest = |lane: usize| (meanings[lane].scaled(r.clone()) - value::<F>(&limbs, lane)).residue(&p);
    limbs[0] = Symbolic::from_fn(|lane| unknown(bound(0).into(), Some(lowest(lane))));
    Residue(limbs)
}

pub fn in_all_lanes<F: Field<V = Symbolic>>(meaning: &Polynomial) -> Element<Exact<F>> {
    any_with(from_fn(|_| meaning.clone()))
}

/// Any residues. They occur only in meanings, so their range is never asked for.
pub fn any<const N: usize>() -> [Polynomial; N] {
    from_fn(|_| unknown(two_to(384), None))
}

/// Its meanings, once its limbs are shown to be in the range of its type.
pub fn checked<F: Field<V = Symbolic>, const C: bool>(result: Residue<Exact<F>, C>, what: &str) -> [Polynomial; 4] {
    require_terms::<F>(&result.0, terms(C), what);
    meanings::<F>(&result.0)
}

pub fn require_congruent(found: &[Polynomial], wanted: &[Polynomial], p: &BigInt, what: &str) {
    assert_eq!(found.len(), wanted.len());
    require(found.iter().zip(wanted).all(|(a, b)| (a - b).is_multiple_of(p)), || format!("{what} is wrong"));
}
