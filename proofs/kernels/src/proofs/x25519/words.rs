//! The conversions between words and the field's limbs.

use anyhow::{Result, ensure};
use scalar_prover::{Call, Integer, Range, Type, Value, for_all};

use super::U64;
use crate::source::program;
use crate::x25519::field::{Element, Radix};

/// `from_words` gives the value of the low 255 bits, and `to_words` that of any element's lane.
pub fn conversions<R: Radix>() -> Result<()> {
    let widths: Vec<Integer> = R::WIDTHS.iter().map(|&width| Integer::constant(width)).collect();
    let program = program("x25519/field.rs")?.given("R::WIDTHS", Value::words(&widths, Type::Unsigned(32)));
    let of_limbs = |limbs: &[Integer]| Integer::from_digits(limbs, |i| R::WIDTHS[i]);
    let of_words = |words: &[Integer]| Integer::from_digits(words, |_| 64);
    // `from_words` has only the operators of `u64`, so one of those stands for a vector there.
    let vectors = |call: &Call| {
        Ok(match call.name.as_str() {
            "R::zero" => Some(Value::words(&vec![Integer::constant(0); widths.len()], U64)),
            "R::V::splat" | "lanes" => Some(call.arguments[0].clone()),
            _ => None,
        })
    };
    for_all(|case| {
        let words = [(); 4].map(|()| case.unknown_bits(64));
        let limbs = program.run_with(case, Call::to("from_words", vec![Value::words(&words, U64)]), vectors)?;
        ensure!(of_limbs(&limbs.integers()) == case.low_bits(&of_words(&words), 255), "the limbs' value is wrong");

        let any_limb = |i| [(); 4].map(|()| case.unknown(Range::new(0, Element::<R>::bound(i))));
        let limbs: Vec<[Integer; 4]> = (0..widths.len()).map(any_limb).collect();
        let element = Value::List(vec![Value::List(limbs.iter().map(|lanes| Value::words(lanes, U64)).collect())]);
        for lane in 0..4 {
            let arguments = vec![element.clone(), Value::word(Integer::constant(lane), U64)];
            let words: [Integer; 4] = program.run_with(case, Call::to("to_words", arguments), vectors)?.exactly()?;
            let limbs: Vec<Integer> = limbs.iter().map(|lanes| lanes[lane].clone()).collect();
            ensure!(of_words(&words) == of_limbs(&limbs), "the words' value is wrong");
        }
        Ok(())
    })
}
