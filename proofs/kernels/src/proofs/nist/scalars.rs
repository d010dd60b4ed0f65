//! Which scalars are valid, which scalar the ladder takes for each, and that it then meets no exceptional case.

use anyhow::{Context, Result, ensure};
use num_bigint::BigInt;
use scalar_prover::{Call, Case, Integer, Program, Range, Value, for_all, two_to};

use super::group::Curve;
use super::program_for;
use crate::nist::field::Field;
use crate::source::{U64, known};

const WORDS: usize = 7;
const ALL_BITS: u32 = 64 * WORDS as u32;

pub fn words_of(value: &BigInt) -> Value {
    Value::List((0..WORDS).map(|i| known((value >> (64 * i)) % two_to(64))).collect())
}

/// Words that stand for integers. Only `difference` and the sign of its top word may look into them.
struct Numbers<'a> {
    case: &'a Case,
    program: &'a Program,
    values: Vec<(Value, Integer)>,
}

impl Numbers<'_> {
    /// In two's complement.
    fn words(&mut self, value: Integer) -> Result<Value> {
        self.case.require_within(&value, &Range::signed(ALL_BITS), "a number")?;
        let top = if self.case.is_negative(&value) { Range::new(1_u64 << 63, u64::MAX) } else { Range::unsigned(63) };
        let words = vec![U64.range(); WORDS - 1].into_iter().chain([top]).map(|range| self.case.unknown(range));
        let words = Value::words(&words.collect::<Vec<_>>(), U64);
        self.values.push((words.clone(), value));
        Ok(words)
    }

    fn value(&self, words: &Value) -> Result<Integer> {
        let listed = self.values.iter().find(|entry| entry.0 == *words).map(|entry| entry.1.clone());
        let constant = Integer::from_digits(&words.integers(), |_| 64).as_constant().map(Integer::constant);
        listed.or(constant).context("these words are no known number")
    }

    fn run(&mut self, name: &str, arguments: Vec<Value>) -> Result<Value> {
        self.program.run_with(self.case, Call::to(name, arguments), |call| match &call.arguments[..] {
            [a, b] if call.name == "difference" => self.words(self.value(a)? - self.value(b)?).map(Some),
            _ => Ok(None),
        })
    }
}

/// `is_valid` accepts 1 to n − 1 and nothing else. For those, `for_ladder` gives 3n + min(k, n − k).
pub fn checks<F: Field>() -> Result<()> {
    let (program, n) = (&program_for::<F>("scalar.rs")?, &Curve::of::<F>().n);
    difference(program)?;
    let (half, last): (BigInt, BigInt) = (n >> 1, n - 1);
    let ranges = [
        Range::new(0, 0),
        Range::new(1, half.clone()),
        Range::new(&half + 1, last),
        Range::new(n.clone(), two_to(384)),
    ];
    for (range, sign) in ranges.into_iter().zip([0, 1, -1, 0]) {
        for_all(|case| {
            let mut numbers = Numbers { case, program, values: Vec::new() };
            let k = case.unknown(range.clone());
            let words = numbers.words(k.clone())?;
            let is_valid = numbers.run("is_valid", vec![words.clone(), words_of(n)])?;
            ensure!(is_valid == known(sign != 0), "`is_valid` may be wrong in {range}");
            if sign != 0 {
                let result = numbers.run("for_ladder", vec![words, words_of(n), words_of(&(4 * n))])?;
                let result = case.require_within(&numbers.value(&result)?, &ladder_range(n), "the ladder's scalar")?;
                ensure!(result.is_congruent(&k.scaled(sign), n), "the ladder's scalar is not ±k");
            }
            Ok(())
        })?;
    }
    has_no_exception(&ladder_range(n), n, F::BITS as u32)
}

fn difference(program: &Program) -> Result<()> {
    for_all(|case| {
        let operands = [(); 2].map(|()| [(); WORDS].map(|()| case.unknown(U64.range())));
        let result =
            program.run(case, "difference", operands.iter().map(|words| Value::words(words, U64)).collect())?;
        let [a, b] = operands.map(|words| Integer::from_digits(&words, |_| 64));
        let result = Integer::from_digits(&result.exactly::<WORDS>()?, |_| 64);
        ensure!(result.is_congruent(&(a - b), &two_to(ALL_BITS)), "the difference is wrong");
        Ok(())
    })
}

fn ladder_range(n: &BigInt) -> Range {
    Range::new(3 * n + 1, 3 * n + (n >> 1))
}

/// The top bit is bit `bits + 1`. With j the bits so far, the points are ±j·P and ∓(j + 1)·P. A step multiplies Z by a
/// point's y, which is never zero, and by the difference of their x, which is zero only if n divides 2j + 1. If it does
/// not, the next two points are not neutral either, since the order is odd.
fn has_no_exception(scalars: &Range, n: &BigInt, bits: u32) -> Result<()> {
    let Range { min, max } = scalars.floor(bits + 1);
    ensure!(min == 1.into() && max == 1.into(), "the ladder's scalar may have another length");
    for steps_left in 1..=bits + 1 {
        let Range { min, max } = scalars.floor(steps_left);
        // n is odd, so it divides 2j + 1 exactly if it divides j + (n + 1)/2.
        let [before, last] = [min - 1, max].map(|j: BigInt| (j + (n + 1) / 2) / n);
        ensure!(before == last, "the points may have the same x, {steps_left} steps from the end");
    }
    Ok(())
}
