//! X25519, from a secret's bytes to the fraction's words.

mod formulas;
mod loops;
mod ranges;
mod table;
mod words;

use num_bigint::BigInt;
use scalar_prover::{Polynomial, Type, two_to};

use super::Proof;
use super::curves::p25519 as p;
use crate::beside_simd::quad_plain::Plain;
use crate::symbolic::Symbolic;
use crate::x25519::field::Radix;
use crate::x25519::{Radix26, Radix51};

pub const PROOFS: &[Proof] = &[
    Proof { name: "x25519/field-26", run: ranges::field::<Radix26<Symbolic>> },
    Proof { name: "x25519/field-51", run: ranges::field::<Radix51<Symbolic>> },
    Proof { name: "x25519/words-26", run: words::conversions::<Radix26<Plain>> },
    Proof { name: "x25519/words-51", run: words::conversions::<Radix51<Plain>> },
    Proof { name: "x25519/ladder-26", run: ranges::ladder_steps::<Radix26<Symbolic>> },
    Proof { name: "x25519/ladder-51", run: ranges::ladder_steps::<Radix51<Symbolic>> },
    Proof { name: "x25519/ladder-formulas", run: formulas::ladder },
    Proof { name: "x25519/ladder-loop", run: loops::ladder },
    Proof { name: "x25519/base-26", run: ranges::additions::<Radix26<Symbolic>> },
    Proof { name: "x25519/base-51", run: ranges::additions::<Radix51<Symbolic>> },
    Proof { name: "x25519/base-formulas", run: formulas::edwards },
    Proof { name: "x25519/base-table", run: table::look_ups },
    Proof { name: "x25519/base-loop", run: loops::base },
    Proof { name: "x25519/clamping", run: loops::clamping },
];

const U64: Type = Type::Unsigned(64);

fn quotient(numerator: impl Into<BigInt>, denominator: impl Into<BigInt>) -> BigInt {
    numerator.into() * denominator.into().modinv(&p()).expect("no denominator is zero") % p()
}

/// That of RFC 7748's edwards25519.
fn d() -> BigInt {
    quotient(-121665, 121666)
}

/// The integer that one lane's limbs stand for.
fn value<R: Radix<V = Symbolic>>(limbs: &R::Limbs, lane: usize) -> Polynomial {
    let append = |high: Polynomial, i: usize| high.scaled(two_to(R::WIDTHS[i])) + limbs[i].lane(lane);
    (0..R::WIDTHS.len()).rev().fold(Polynomial::default(), append)
}
