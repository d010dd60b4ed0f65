//! X25519, from a secret's bytes to the fraction's words.

mod formulas;
mod loops;
mod ranges;
mod table;

use anyhow::Result;
use num_bigint::BigInt;
use scalar_prover::{Integer, Polynomial, Type, Value, two_to};

use super::Proof;
use super::curves::p25519 as p;
use super::words::Layout;
use crate::beside_simd::quad_plain::Plain;
use crate::source::program;
use crate::symbolic::Symbolic;
use crate::x25519::field::{Element, Radix};
use crate::x25519::{Radix26, Radix51};

pub const PROOFS: &[Proof] = &[
    Proof { name: "x25519/field-26", run: ranges::field::<Radix26<Symbolic>> },
    Proof { name: "x25519/field-51", run: ranges::field::<Radix51<Symbolic>> },
    Proof { name: "x25519/words-26", run: conversions::<Radix26<Plain>> },
    Proof { name: "x25519/words-51", run: conversions::<Radix51<Plain>> },
    Proof { name: "x25519/ladder-26", run: ranges::ladder_steps::<Radix26<Symbolic>> },
    Proof { name: "x25519/ladder-51", run: ranges::ladder_steps::<Radix51<Symbolic>> },
    Proof { name: "x25519/ladder-formulas", run: formulas::ladder },
    Proof { name: "x25519/ladder-loop", run: loops::ladder },
    Proof { name: "x25519/base-26", run: ranges::additions::<Radix26<Symbolic>> },
    Proof { name: "x25519/base-51", run: ranges::additions::<Radix51<Symbolic>> },
    Proof { name: "x25519/base-formulas", run: formulas::edwards },
    Proof { name: "x25519/base-table", run: table::look_ups },
    Proof { name: "x25519/base-loop", run: || loops::base("row_by_row") },
    Proof { name: "x25519/base-loop-in-pairs", run: || loops::base("two_rows_at_once") },
    Proof { name: "x25519/clamping", run: loops::clamping },
];

/// Bit 255 of the words is dropped.
fn conversions<R: Radix>() -> Result<()> {
    let widths: Vec<Integer> = R::WIDTHS.iter().map(|&width| Integer::constant(width)).collect();
    let program = program("x25519/field.rs")?.given("R::WIDTHS", Value::words(&widths, Type::Unsigned(32)));
    let bounds = (0..widths.len()).map(Element::<R>::bound).collect();
    Layout { widths: R::WIDTHS.into(), bounds, word_widths: vec![64; 4], bits: 255 }.conversions(&program)
}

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
