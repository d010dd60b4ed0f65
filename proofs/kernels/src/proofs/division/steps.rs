//! One divstep, and the runs that find the matrix of many. The source keeps δ as ζ = −δ − ½.

use std::array::from_fn;

use anyhow::{Result, ensure};
use scalar_prover::{Call, Case, Integer, Range, Value, for_all, two_to};

use super::{Division, I64, LONG, SHORT};

type Pair = [Integer; 2];

/// A step takes any f and g of so many bits, with their signs.
const STEP_BITS: u32 = 63;

/// Where ζ may be before so many steps. Each changes its magnitude by at most one.
pub(super) fn zeta_before(steps: u32) -> Range {
    Range::within(u32::MAX - steps)
}

/// Any ζ that so many steps may leave.
pub(super) fn zeta_after(case: &Case, zeta: &Integer, steps: u32) -> Result<Integer> {
    let zeta = case.require_within(zeta, &zeta_before(steps), "ζ")?;
    Ok(case.unknown(Range::within(zeta.range().magnitude() + steps)))
}

/// The matrix of the divstep, and whether it negates δ before it adds 1.
fn definition(delta_is_positive: bool, g_is_odd: bool) -> ([Pair; 2], bool) {
    let (matrix, swaps) = match (delta_is_positive, g_is_odd) {
        (true, true) => ([[0, 2], [-1, 1]], true),
        (false, true) => ([[2, 0], [1, 1]], false),
        (_, false) => ([[2, 0], [0, 1]], false),
    };
    (matrix.map(|row| row.map(Integer::constant)), swaps)
}

fn dot([u, v]: &Pair, [f, g]: &Pair) -> Integer {
    u * f + v * g
}

fn after(case: &Case, matrix: &[Pair; 2], pair: &Pair, steps: u32) -> Pair {
    matrix.each_ref().map(|row| case.floor(&dot(row, pair), steps))
}

/// A short run's matrix, negated. Its columns are what the steps make of (−2ⁿ, 0) and (0, −2ⁿ).
fn any_short_matrix(case: &Case) -> [Pair; 2] {
    from_fn(|_| from_fn(|_| case.unknown(Range::signed(SHORT + 1))))
}

fn any_with_parity(case: &Case, bits: u32, is_odd: bool) -> Integer {
    case.unknown(Range::signed(bits - 1)).scaled(2) + Integer::constant(is_odd)
}

/// ζ behind a reference, f and g.
fn arguments(zeta: &Integer, pair: &Pair) -> Vec<Value> {
    let [zeta, f, g] = [zeta, &pair[0], &pair[1]].map(|value| Value::word(value.clone(), I64));
    vec![zeta.reference(), f, g]
}

/// The f and g of a call of so many steps, which must take ζ where the last left it, and which moves it on.
fn follow(case: &Case, call: &Call, zeta: &mut Integer, steps: u32) -> Result<Pair> {
    let [given, f, g] = Value::List(call.arguments.clone()).exactly()?;
    ensure!(given == *zeta, "δ is not what the steps before have left");
    *zeta = zeta_after(case, zeta, steps)?;
    call.arguments[0].store(Value::word(zeta.clone(), I64))?;
    Ok([f, g])
}

fn require_low_bits(given: &Pair, wanted: &Pair) -> Result<()> {
    let agree = given.iter().zip(wanted).all(|(a, b)| a.is_congruent(b, &two_to(SHORT)));
    ensure!(agree, "the steps may not start from the low bits of f and g");
    Ok(())
}

impl Division {
    /// `step` is the divstep, and keeps a pair within any signed width that the other proofs count on.
    pub fn step(&self) -> Result<()> {
        for_all(|case| {
            let (delta_is_positive, g_is_odd) = (case.choose(), case.choose());
            let (matrix, swaps) = definition(delta_is_positive, g_is_odd);
            let Range { min, max } = zeta_before(1);
            let zeta = case.unknown(if delta_is_positive { Range::new(min, -1) } else { Range::new(0, max) });
            let pair = [true, g_is_odd].map(|is_odd| any_with_parity(case, STEP_BITS, is_odd));

            let arguments = arguments(&zeta, &pair);
            let result = self.program.run(case, "step", arguments.clone())?;
            ensure!(result.exactly()? == after(case, &matrix, &pair, 1), "f and g are not those of the divstep");

            let twice_delta = |zeta: &Integer| zeta.scaled(-2) - Integer::constant(1);
            let wanted = twice_delta(&zeta).scaled(if swaps { -1 } else { 1 }) + Integer::constant(2);
            let [next_zeta] = arguments[0].exactly()?;
            ensure!(twice_delta(&next_zeta) == wanted, "δ is not that of the divstep");

            for bits in [SHORT, SHORT + 1, STEP_BITS] {
                for next in after(case, &matrix, &from_fn(|_| case.unknown(Range::signed(bits))), 1) {
                    case.require_within(&next, &Range::signed(bits), "the result of a step")?;
                }
            }
            Ok(())
        })
    }

    /// `short_run` moves δ on by twenty steps, and gives their matrix, negated.
    pub fn short_run(&self) -> Result<()> {
        for_all(|case| {
            let mut zeta = case.unknown(zeta_before(SHORT));
            let inputs = [any_with_parity(case, 64, true), case.unknown(I64.range())];
            let low_parts = inputs.each_ref().map(|input| case.wrap(input, &Range::signed(SHORT).min, SHORT));
            let negated = any_short_matrix(case);
            let arguments = arguments(&zeta, &inputs);

            // The words before each step.
            let mut states: Vec<Pair> = Vec::new();
            let result = self.program.run_with(case, Call::to("short_run", arguments.clone()), |call| {
                if call.name != "step" {
                    return Ok(None);
                }
                let words = follow(case, call, &mut zeta, 1)?;
                if states.is_empty() {
                    require_low_bits(&words, &inputs)?;
                    for word in &words {
                        case.require_within(word, &Range::signed(STEP_BITS), "a word")?;
                    }
                    states.push(words.clone());
                }
                ensure!(states.last() == Some(&words), "f and g are not what the step before has left");
                let next: Pair = if states.len() == SHORT as usize {
                    // The steps are linear. The low parts stay within their width, and the matrix acts on the rest.
                    let rest = from_fn(|i| case.floor(&(&states[0][i] - &low_parts[i]), SHORT));
                    negated.each_ref().map(|row| case.unknown(Range::signed(SHORT)) - dot(row, &rest))
                } else {
                    from_fn(|_| case.unknown(Range::signed(STEP_BITS)))
                };
                let answer = next.iter().map(|word| case.require_within(word, &I64.range(), "a word"));
                let answer = Value::words(&answer.collect::<Result<Vec<_>>>()?, I64);
                states.push(next);
                Ok(Some(answer))
            })?;
            ensure!(states.len() == SHORT as usize + 1, "a short run does not take {SHORT} steps");
            ensure!(arguments[0].integers() == [zeta], "δ is not what the steps have left");
            ensure!(result.integers() == negated.as_flattened(), "the result may not be the steps' matrix, negated");
            Ok(())
        })
    }

    /// `long_run` does the same for sixty steps, on any integers that are congruent to its f and g mod 2⁶⁰.
    pub fn long_run(&self) -> Result<()> {
        for_all(|case| {
            let mut zeta = case.unknown(zeta_before(LONG));
            let inputs: Pair = from_fn(|_| case.unknown(I64.range()));
            let mut whole =
                inputs.each_ref().map(|low| low + case.unknown(Range::signed(self.bits())).scaled(two_to(LONG)));
            let mut columns = [[1, 0], [0, 1]].map(|column| column.map(Integer::constant));
            let mut steps = 0;
            let arguments = arguments(&zeta, &inputs);

            let result = self.program.run_with(case, Call::to("long_run", arguments.clone()), |call| {
                if call.name != "short_run" {
                    return Ok(None);
                }
                require_low_bits(&follow(case, call, &mut zeta, SHORT)?, &whole)?;
                let matrix = any_short_matrix(case);
                whole = after(case, &matrix, &whole, SHORT);
                columns = columns.each_ref().map(|column| matrix.each_ref().map(|row| dot(row, column)));
                steps += SHORT;
                Ok(Some(Value::List(matrix.map(|row| Value::words(&row, I64)).into())))
            })?;
            let [[u, q], [v, r]] = columns;
            ensure!(steps == LONG, "a long run takes {steps} steps");
            ensure!(arguments[0].integers() == [zeta], "δ is not what the steps have left");
            ensure!(result.integers() == [u, v, q, r], "the result is not the product of the short runs' matrices");
            Ok(())
        })
    }
}
