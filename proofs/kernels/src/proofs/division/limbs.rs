//! The arithmetic on whole numbers. Their limbs are *carried* if all but the top one are in [0, 2⁶⁰).

use anyhow::{Result, ensure};
use num_bigint::BigInt;
use scalar_prover::{Call, Case, Integer, Range, Value, for_all, two_to};

use super::{Division, I64, LONG, U64};

/// `combine` and `reduced` take any number whose top limb is within this many times p's.
const HEADROOM: u32 = 31;

pub(super) fn value(limbs: &[Integer]) -> Integer {
    Integer::from_digits(limbs, |_| LONG)
}

/// The source's struct for these limbs.
pub(super) fn number(limbs: &[Integer]) -> Value {
    Value::List(vec![Value::words(limbs, I64)])
}

impl Division {
    /// Where the top limb starts.
    fn top(&self) -> u32 {
        self.bits() / LONG * LONG
    }

    /// The ranges of the carried limbs of a number in this range.
    pub(super) fn carried(&self, range: &Range) -> Vec<Range> {
        (0..self.top() / LONG).map(|_| Range::unsigned(LONG)).chain([range.floor(self.top())]).collect()
    }

    /// The ranges of the limbs that `combine` and `reduced` take.
    pub(super) fn loose(&self) -> Vec<Range> {
        let top = Range::within((&self.p >> self.top()) * HEADROOM);
        (0..self.top() / LONG).map(|_| Range::within(two_to(LONG))).chain([top]).collect()
    }

    /// The value of a result, which must be carried.
    fn carried_value(&self, case: &Case, result: &Value) -> Result<Integer> {
        let ranges = self.carried(&Range::signed(self.top() + 64));
        Ok(value(&require_limbs(case, result, &ranges)?))
    }

    /// `combine` gives ⌊(u·x + v·y)/2⁶⁰⌋, or else (u·x + v·y + m·p)/2⁶⁰ exactly, for some m in [0, 2⁶⁰).
    pub fn combine(&self) -> Result<()> {
        for_all(|case| {
            let is_mod_p = case.choose();
            let row = [(); 2].map(|()| case.unknown(Range::within(two_to(LONG))));
            let [x, y] = [(); 2].map(|()| any_limbs(case, self.loose()));
            let call = Call {
                constants: vec![Value::word(Integer::constant(is_mod_p), U64)],
                ..Call::to("combine", vec![Value::words(&row, I64), Value::List(vec![number(&x), number(&y)])])
            };
            let result = self.carried_value(case, &self.program.run_with(case, call, |_| Ok(None))?)?;

            let added = result.scaled(two_to(LONG)) - &row[0] * value(&x) - &row[1] * value(&y);
            let most: BigInt = two_to(LONG) - 1;
            let allowed = if is_mod_p {
                ensure!(added.is_congruent(&Integer::constant(0), &self.p), "the result may be wrong mod p");
                Range::new(0, most * &self.p)
            } else {
                Range::new(-most, 0)
            };
            case.require_within(&added, &allowed, "what is added to make the sum divisible").map(drop)
        })
    }

    /// `reduced` gives the residue in [0, p).
    pub fn reduced(&self) -> Result<()> {
        for_all(|case| {
            let x = any_limbs(case, self.loose());
            let result = self.carried_value(case, &self.program.run(case, "reduced", vec![number(&x)])?)?;
            ensure!(result.is_congruent(&value(&x), &self.p), "the residue may be wrong mod p");
            case.require_within(&result, &Range::new(0, &self.p - 1), "the residue").map(drop)
        })
    }

    /// `from_words` and `to_words` keep the value of any input.
    pub fn conversions(&self) -> Result<()> {
        for_all(|case| {
            let words: Vec<Integer> = self.word_widths().map(|width| case.unknown_bits(width)).collect();
            let limbs = self.program.run(case, "from_words", vec![Value::words(&words, U64)])?;
            let is_kept = self.carried_value(case, &limbs)? == Integer::from_digits(&words, |_| 64);
            ensure!(is_kept, "the limbs do not have the words' value");
            ensure!(self.program.run(case, "to_words", vec![limbs])?.integers() == words, "the words do not come back");
            Ok(())
        })
    }
}

pub(super) fn any_limbs(case: &Case, ranges: Vec<Range>) -> Vec<Integer> {
    ranges.into_iter().map(|range| case.unknown(range)).collect()
}

pub(super) fn require_limbs(case: &Case, number: &Value, ranges: &[Range]) -> Result<Vec<Integer>> {
    let limbs = number.integers();
    ensure!(limbs.len() == ranges.len(), "a number has {} limbs", limbs.len());
    limbs.iter().zip(ranges).map(|(limb, range)| case.require_within(limb, range, "a limb")).collect()
}
