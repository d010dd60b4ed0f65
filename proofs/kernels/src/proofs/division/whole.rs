//! How `divide` joins its parts.
//!
//! By definition it starts from δ = ½, (f, g) = (p, the denominator) and (d, e) = (0, the numerator), and applies each
//! run's matrix to both pairs. That keeps (d, e)·denominator ≡ (f, g)·numerator mod p, and keeps the gcd of f and g. So
//! once g is 0, f is ±1, and the quotient is ±d.

use anyhow::{Context, Result, ensure};
use num_bigint::BigInt;
use scalar_prover::{Call, Case, Integer, Range, Value, divsteps_suffice, for_all, two_to};

use super::limbs::{any_limbs, number, require_limbs, value};
use super::steps::zeta_after;
use super::{Division, I64, LONG, PRIME, U64};

type Limbs = Vec<Integer>;

/// Answers the source's calls with unknowns in the ranges that are proved, and remembers them for the definition.
struct Parts<'a> {
    division: &'a Division,
    case: &'a Case,
    /// A function's name, all that its result depends on, and that result.
    calls: Vec<(String, Vec<Integer>, Vec<Integer>)>,
}

impl Division {
    /// `divide` is the definition above, for up to three numerators, and its steps are enough.
    pub fn whole(&self) -> Result<()> {
        let fewest_steps = std::cell::Cell::new(usize::MAX);
        for_all(|case| {
            let any_words = || any_limbs(case, self.word_widths().map(Range::unsigned).collect());
            let count = (1..3).find(|_| case.choose()).unwrap_or(3);
            let numerators: Vec<Limbs> = (0..count).map(|_| any_words()).collect();
            let denominator = any_words();
            let listed = Value::List(numerators.iter().map(|words| Value::words(words, U64)).collect());
            let call = Call::to("divide", vec![PRIME, listed, Value::words(&denominator, U64)]);

            let mut parts = Parts { division: self, case, calls: Vec::new() };
            let quotients = self.program.run_with(case, call, |call| parts.answer(call))?;
            let runs = parts.calls.iter().filter(|call| call.0 == "long_run").count();
            let wanted = numerators.iter().map(|numerator| parts.quotient(numerator, &denominator, runs));
            let wanted = wanted.collect::<Result<Vec<_>>>()?.concat();
            ensure!(quotients.integers() == wanted, "the results are not the quotients");
            fewest_steps.update(|fewest| fewest.min(runs * LONG as usize));
            Ok(())
        })?;
        let steps = fewest_steps.get();
        ensure!(divsteps_suffice(self.bits(), steps), "{steps} divsteps may be too few");
        Ok(())
    }
}

impl Parts<'_> {
    fn answer(&mut self, call: &Call) -> Result<Option<Value>> {
        let (Self { division, case, .. }, arguments) = (&*self, &call.arguments);
        let any_carried = |range: Range| any_limbs(case, division.carried(&range));
        let all_words = Range::unsigned(division.input_bits());
        let (inputs, outputs, answer);
        match call.name.as_str() {
            "from_words" => {
                let ranges: Vec<Range> = division.word_widths().map(Range::unsigned).collect();
                (inputs, outputs) = (require_limbs(case, &arguments[0], &ranges)?, any_carried(all_words));
                answer = number(&outputs);
            }
            "to_words" => {
                inputs = vec![value(&require_limbs(case, &arguments[0], &division.carried(&all_words))?)];
                outputs = any_limbs(case, vec![U64.range(); division.word_count as usize]);
                answer = Value::words(&outputs, U64);
            }
            "reduced" => {
                inputs = vec![value(&require_limbs(case, &arguments[0], &division.loose())?)];
                outputs = any_carried(Range::new(0, &division.p - 1));
                answer = number(&outputs);
            }
            "long_run" => {
                let [zeta, f, g] = Value::List(arguments.clone()).exactly()?;
                let matrix = any_limbs(case, vec![Range::within(two_to(LONG)); 4]);
                let next_zeta = zeta_after(case, &zeta, LONG)?;
                arguments[0].store(Value::word(next_zeta.clone(), I64))?;
                answer = Value::List(matrix.chunks(2).map(|row| Value::words(row, I64)).collect());
                inputs = vec![zeta, case.low_bits(&f, LONG), case.low_bits(&g, LONG)];
                outputs = [vec![next_zeta], matrix].concat();
            }
            "combine" => {
                let [is_mod_p] = Value::List(call.constants.clone()).exactly()?;
                let [u, v] = arguments[0].exactly()?;
                let limbs = require_limbs(case, &arguments[1], &[division.loose(), division.loose()].concat())?;
                let (x, y) = limbs.split_at(limbs.len() / 2);
                let (x, y) = (value(x), value(y));
                // The definition uses only rows of a run's matrix, whose magnitudes add up to at most 2⁶⁰.
                let added = if is_mod_p == Integer::constant(0) { BigInt::ZERO } else { division.p.clone() };
                outputs = any_carried(Range::within(x.range().magnitude().max(y.range().magnitude()) + added));
                inputs = vec![is_mod_p, u, v, x, y];
                answer = number(&outputs);
            }
            _ => return Ok(None),
        }
        self.calls.push((call.name.clone(), inputs, outputs));
        Ok(Some(answer))
    }

    fn recall(&self, name: &str, inputs: &[Integer], what: &str) -> Result<Limbs> {
        let call = self.calls.iter().find(|call| call.0 == name && call.1 == inputs);
        call.map(|call| call.2.clone()).with_context(|| format!("no call of `{name}` is for {what}"))
    }

    /// The definition, from the calls that the source has made. A run's matrix is negated, which negates both pairs.
    fn quotient(&self, numerator: &[Integer], denominator: &[Integer], runs: usize) -> Result<Limbs> {
        let denominator = self.recall("from_words", denominator, "the denominator")?;
        let numerator = self.recall("from_words", numerator, "a numerator")?;
        let mut f_and_g = [
            vec![Integer::constant(self.division.p.clone())],
            self.recall("reduced", &[value(&denominator)], "the denominator")?,
        ];
        let mut d_and_e = [vec![Integer::constant(0)], numerator];
        // δ = ½
        let mut zeta = Integer::constant(-1);

        for run in 0..runs {
            let [f, g] = f_and_g.each_ref().map(|limbs| self.case.low_bits(&value(limbs), LONG));
            let outputs = self.recall("long_run", &[zeta, f, g], &format!("δ, f and g after {run} runs"))?;
            zeta = outputs[0].clone();
            for (pair, is_mod_p, name) in [(&mut f_and_g, false, "f and g"), (&mut d_and_e, true, "d and e")] {
                let [first, second] = [&outputs[1..3], &outputs[3..]].map(|row| {
                    let inputs = [&[Integer::constant(is_mod_p)], row, &[value(&pair[0]), value(&pair[1])]].concat();
                    self.recall("combine", &inputs, &format!("{name} after {run} runs"))
                });
                *pair = [first?, second?];
            }
        }
        // Carried limbs have the sign of the top one.
        let is_negative = f_and_g[0].last().is_some_and(|top| self.case.is_negative(top));
        let signed = value(&d_and_e[0]).scaled(if is_negative { -1 } else { 1 });
        let quotient = self.recall("reduced", &[signed], "d with the sign of f")?;
        self.recall("to_words", &[value(&quotient)], "the quotient")
    }
}
