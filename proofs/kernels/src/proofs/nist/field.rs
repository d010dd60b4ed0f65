//! The limbs. A product or a carry takes any sum to an element with the right residue, and nothing overflows.

use anyhow::Result;
use scalar_prover::{Polynomial, two_to};

use super::group::Curve;
use super::program_for;
use crate::nist::field::{Element, Field, Residue, Sum, WIDTH};
use crate::proofs::words::Layout;
use crate::symbolic::Symbolic;
use crate::unknowns::{expanded, prove, require, require_at_most};

/// No limb of a factor exceeds so many times that of an element.
pub const FACTOR_TERMS: u64 = 15;

/// The integer that one lane's limbs stand for.
pub fn value<F: Field<V = Symbolic>>(limbs: &F::Limbs, lane: usize) -> Polynomial {
    (0..F::LIMBS).fold(Polynomial::default(), |sum, i| sum + limbs[i].lane(lane).scaled(two_to(WIDTH * i as u32)))
}

fn any_sum<F: Field<V = Symbolic>>() -> Sum<F> {
    let mut limbs = F::zero();
    (0..F::LIMBS).for_each(|i| limbs[i] = Symbolic::any(FACTOR_TERMS * Element::<F>::bound(i)));
    Residue(limbs)
}

/// No limb exceeds so many times that of an element.
pub fn require_terms<F: Field<V = Symbolic>>(limbs: &F::Limbs, terms: u64, what: &str) {
    let fault = format!("a limb of {what} may exceed its bound");
    for i in 0..F::LIMBS {
        (0..4).for_each(|lane| require_at_most(&limbs[i].lane(lane), terms * Element::<F>::bound(i), &fault));
    }
}

/// The other operations act on each limb alone, and are proved where the formulas use them.
pub fn operations<F: Field<V = Symbolic>>() -> Result<()> {
    let Curve { p, r, .. } = Curve::of::<F>();
    prove(|| {
        let (x, y) = (any_sum::<F>().0, any_sum::<F>().0);
        let (carried, product) = (F::carry(&x), F::product(&x, &y));
        require_terms::<F>(&carried, 1, "a carried sum");
        require_terms::<F>(&product, 1, "a product");
        for lane in 0..4 {
            let of = |limbs| value::<F>(limbs, lane);
            let errors = [
                ("a carried sum", of(&carried) - of(&x)),
                ("a product", of(&product).scaled(r.clone()) - of(&x) * of(&y)),
            ];
            for (name, error) in errors {
                require(expanded(&error).is_multiple_of(&p), || format!("{name} is not congruent to its definition"));
            }
        }
    })
}

pub fn conversions<F: Field>() -> Result<()> {
    let bits = F::BITS as u32;
    let layout = Layout {
        widths: vec![WIDTH; F::LIMBS],
        bounds: (0..F::LIMBS).map(Element::<F>::bound).collect(),
        word_widths: (0..7).map(|i| bits.saturating_sub(64 * i).min(64)).collect(),
        bits,
    };
    layout.conversions(&program_for::<F>("field.rs")?)
}
