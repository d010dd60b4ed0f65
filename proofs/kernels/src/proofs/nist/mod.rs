//! P-256 and P-384, from a scalar's words to the fractions' words.
//!
//! Together, `scalars` and `step` show that the ladder has no exceptional scalar or point. The proofs have their own
//! copy of each curve's numbers, so they also check every constant that the build script writes.

mod addition;
mod exact;
mod field;
mod group;
mod ladder;
mod loops;
mod scalars;
mod table;

use anyhow::Result;
use scalar_prover::{Program, Value};

use super::Proof;
use crate::beside_simd::quad_plain::Plain;
use crate::nist::field::Field;
use crate::nist::primes::{P256, P384};
use crate::source::{known, program};
use crate::symbolic::Symbolic;

macro_rules! for_both_curves {
    ($($name:literal: $module:ident::$claim:ident on $vector:ty,)+) => {
        &[
            Proof { name: "nist/complete-law", run: addition::law_is_complete },
            $(
                Proof { name: concat!("nist/", $name, "-p256"), run: $module::$claim::<P256<$vector>> },
                Proof { name: concat!("nist/", $name, "-p384"), run: $module::$claim::<P384<$vector>> },
            )+
        ]
    };
}

pub const PROOFS: &[Proof] = for_both_curves! {
    "group": group::has_prime_order on Plain,
    "field": field::operations on Symbolic,
    "words": field::conversions on Plain,
    "scalars": scalars::checks on Plain,
    "start": ladder::start on Symbolic,
    "step": ladder::step on Symbolic,
    "finish": ladder::finish on Symbolic,
    "ladder-loop": loops::ladder on Plain,
    "addition": addition::formulas on Symbolic,
    "table": table::look_ups on Plain,
    "base-loop": loops::base on Plain,
    "denominator": addition::denominator on Symbolic,
};

/// A file of `nist`, as it reads for one curve.
fn program_for<F: Field>(file: &str) -> Result<Program> {
    let words = |words: [u64; 7]| Value::List(words.map(known).into());
    Ok(program(&format!("nist/{file}"))?
        .importing(Program::parse("type Words = [u64; 7];")?)
        .given("F::BITS", known(F::BITS))
        .given("F::LIMBS", known(F::LIMBS))
        .given("F::CONSTANTS.n", words(F::CONSTANTS.n))
        .given("F::CONSTANTS.four_n", words(F::CONSTANTS.four_n)))
}
