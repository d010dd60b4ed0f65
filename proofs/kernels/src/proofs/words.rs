//! The conversions between words and the limbs of a curve's field.

use anyhow::{Result, ensure};
use scalar_prover::{Call, Integer, Program, Range, Value, for_all};

use crate::source::{U64, known};

/// How a field holds its integers.
pub struct Layout {
    pub widths: Vec<u32>,
    /// The greatest value of each limb of an element.
    pub bounds: Vec<u64>,
    /// The bits that each word of an input may have.
    pub word_widths: Vec<u32>,
    /// The bits of an input that count.
    pub bits: u32,
}

impl Layout {
    /// `from_words` gives an element with the value of the words, and `to_words` the value of any element's lane.
    pub fn conversions(&self, program: &Program) -> Result<()> {
        let of_limbs = |limbs: &[Integer]| Integer::from_digits(limbs, |i| self.widths[i]);
        let of_words = |words: &[Integer]| Integer::from_digits(words, |_| 64);
        // `from_words` has only the operators of `u64`, so one of those stands for a vector there.
        let vectors = |call: &Call| {
            Ok(match call.name.as_str() {
                "R::zero" | "F::zero" => Some(Value::List(vec![known(0); self.widths.len()])),
                "R::V::splat" | "F::V::splat" | "lanes" => Some(call.arguments[0].clone()),
                _ => None,
            })
        };
        for_all(|case| {
            let words: Vec<Integer> = self.word_widths.iter().map(|&width| case.unknown_bits(width)).collect();
            for name in ["from_words", "splat"] {
                let limbs =
                    program.run_with(case, Call::to(name, vec![Value::words(&words, U64)]), vectors)?.integers();
                ensure!(of_limbs(&limbs) == case.low_bits(&of_words(&words), self.bits), "the limbs' value is wrong");
                for (limb, &bound) in limbs.iter().zip(&self.bounds) {
                    case.require_within(limb, &Range::new(0, bound), "a limb")?;
                }
            }

            let any_limb = |&bound: &u64| [(); 4].map(|()| case.unknown(Range::new(0, bound)));
            let limbs: Vec<[Integer; 4]> = self.bounds.iter().map(any_limb).collect();
            let element = Value::List(vec![Value::List(limbs.iter().map(|lanes| Value::words(lanes, U64)).collect())]);
            for lane in 0..4 {
                let call = Call::to("to_words", vec![element.clone(), known(lane)]);
                let words = program.run_with(case, call, vectors)?.integers();
                let value = of_limbs(&limbs.iter().map(|lanes| lanes[lane].clone()).collect::<Vec<_>>());
                ensure!(of_words(&words) == value, "the words' value is wrong");
                case.require_within(&value, &Range::unsigned(self.bits + 2), "an input of the division")?;
            }
            Ok(())
        })
    }
}
