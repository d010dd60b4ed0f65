//! What is done with the scalar, for every scalar. The curve's operations are replaced by what is proved of them.

use std::array::from_fn;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use scalar_prover::{Call, Case, Integer, Program, Range, Value, for_all, two_to};

use super::group::Curve;
use super::program_for;
use super::scalars::words_of;
use crate::nist::field::Field;
use crate::source::{U64, token};

/// The bits of a digit.
pub const WINDOW: u32 = 5;
/// Those for which the look-up is checked.
pub const DIGITS: RangeInclusive<i8> = -15..=16;
/// Those for which the move of lanes is proved.
pub const ORDERS: [[usize; 4]; 3] = [[1, 0, 3, 2], [2, 3, 0, 1], [0; 4]];

/// Those for which the look-up is checked. Each has four digits.
pub fn rows<F: Field>() -> u32 {
    (F::BITS as u32 + 1).div_ceil(4 * WINDOW)
}

fn program<F: Field>(file: &str) -> Result<Program> {
    Ok(program_for::<F>(file)?.importing(program_for::<F>("scalar.rs")?))
}

fn any_bits(case: &Case, count: usize) -> Vec<Integer> {
    (0..count).map(|_| case.unknown_bits(1)).collect()
}

fn words(bits: &[Integer]) -> Value {
    let words: [_; 7] = from_fn(|i| Integer::from_digits(bits.chunks(64).nth(i).unwrap_or_default(), |_| 1));
    Value::words(&words, U64)
}

/// The multiples of P that the ladder holds, if the bits so far are j and the last of them is as given.
fn held(j: &Integer, last_bit: bool) -> [Integer; 2] {
    let other = Integer::constant(-1) - j;
    if last_bit { [j.clone(), other] } else { [other, j.clone()] }
}

/// The start holds P and −2P. A step appends a bit to j, if it swaps exactly when that bit differs from the last.
fn steps_append_bits(case: &Case) -> Result<()> {
    ensure!(held(&Integer::constant(1), true) == [1, -2].map(Integer::constant), "the start is not that of j = 1");
    let j = case.unknown(U64.range());
    for (last_bit, bit) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut points = held(&j, last_bit);
        points.rotate_left(usize::from(last_bit != bit));
        let [first, second] = points;
        let next = held(&(j.scaled(2) + Integer::constant(bit)), bit);
        ensure!([first - &second, second.scaled(2)] == next, "a step does not append its bit");
    }
    Ok(())
}

/// The ladder takes such a step for each bit of `for_ladder`'s scalar below the top one, and ends with that multiple.
pub fn ladder<F: Field>() -> Result<()> {
    let (program, n) = (program::<F>("ladder.rs")?, Curve::of::<F>().n);
    for_all(|case| {
        steps_append_bits(case)?;
        let [k, x_words, y_words, plain_x, plain_y, x, y, one, mut state, fraction] = from_fn(|_| token(case));
        let (mut bits_left, mut last_bit) = (any_bits(case, F::BITS + 1), Integer::constant(1));
        let scalar = words(&[&bits_left[..], &[last_bit.clone()]].concat());
        let (for_ladder, mut is_started) = ([k.clone(), words_of(&n), words_of(&(4 * &n))], false);
        // Each mask, with the bit that it was made from.
        let mut masks: Vec<(Value, Value)> = Vec::new();
        let swaps_if = |masks: &[(Value, Value)], mask: &Value, wanted: Integer| {
            masks.iter().rfind(|entry| entry.0 == *mask).is_some_and(|entry| entry.1.integers() == [wanted])
        };

        let call = Call::to("multiply", vec![k, Value::List(vec![x_words.clone(), y_words.clone()])]);
        let result = program.run_with(case, call, |call| {
            Ok(Some(match (call.name.as_str(), &call.arguments[..]) {
                ("for_ladder", given) if given == for_ladder => scalar.clone(),
                ("Element::splat", [given]) if *given == x_words => plain_x.clone(),
                ("Element::splat", [given]) if *given == y_words => plain_y.clone(),
                ("enter", [a, b]) if [a, b] == [&plain_x, &plain_y] => {
                    Value::List(vec![x.clone(), y.clone(), one.clone()])
                }
                ("start", [a, b, c]) if [a, b, c] == [&x, &y, &one] && !is_started => {
                    is_started = true;
                    state.clone()
                }
                ("lanes_of_second", [swap]) => {
                    let mask = token(case);
                    masks.push((mask.clone(), swap.clone()));
                    mask
                }
                ("step", [before, mask]) if *before == state => {
                    let bit = bits_left.pop().context("there are too many steps")?;
                    let differ = &bit + &last_bit - (&bit * &last_bit).scaled(2);
                    ensure!(swaps_if(&masks, mask, differ), "the swap may be wrong for bit {}", bits_left.len());
                    (state, last_bit) = (token(case), bit);
                    state.clone()
                }
                ("fraction", [last, mask, a, b]) if [last, a, b] == [&state, &x, &y] => {
                    ensure!(bits_left.is_empty(), "there are too few steps");
                    ensure!(swaps_if(&masks, mask, Integer::constant(1) - &last_bit), "the last swap may be wrong");
                    fraction.clone()
                }
                ("for_ladder" | "Element::splat" | "enter" | "start" | "step" | "fraction", _) => {
                    bail!("this is not what comes next")
                }
                _ => return Ok(None),
            }))
        })?;
        ensure!(result == fraction, "the result is not the fraction");
        Ok(())
    })
}

/// The source's `Points`, as the multiples of the base point that its lanes are.
struct Multiples<'a> {
    case: &'a Case,
    known: Vec<(Value, [Integer; 4])>,
}

impl Multiples<'_> {
    fn points(&mut self, lanes: [Integer; 4]) -> Value {
        let points = token(self.case);
        self.known.push((points.clone(), lanes));
        points
    }

    fn lanes(&self, points: &Value) -> Result<[Integer; 4]> {
        Ok(self.known.iter().find(|entry| entry.0 == *points).context("these are no points")?.1.clone())
    }
}

/// For any k below 2^bits, the digits are in range, and the result is one sum in all lanes: k times the base point.
pub fn base<F: Field>() -> Result<()> {
    let program = program::<F>("base.rs")?;
    for_all(|case| {
        let bits = any_bits(case, F::BITS);
        let mut multiples = Multiples { case, known: Vec::new() };
        let (mut from_lane_0, mut last) = (None, None);

        let result = program.run_with(case, Call::to("multiply", vec![words(&bits)]), |call| {
            Ok(Some(match (call.name.as_str(), &call.arguments[..]) {
                ("as_chunks", [Value::List(digits)]) => {
                    let chunks = digits.chunks_exact(4).map(|chunk| Value::List(chunk.into()));
                    Value::List(vec![Value::List(chunks.collect())])
                }
                ("look_up", [row, digits]) => multiples.points(look_up(case, row, digits, rows::<F>())?),
                ("add", [first, second]) => {
                    let (first, second) = (multiples.lanes(first)?, multiples.lanes(second)?);
                    multiples.points(from_fn(|lane| &first[lane] + &second[lane]))
                }
                ("lanes", [points, order]) => {
                    let known = ORDERS.iter().find(|known| order.integers() == known.map(Integer::constant));
                    let (order, lanes) = (known.context("this order has no proof")?, multiples.lanes(points)?);
                    let moved = multiples.points(order.map(|lane| lanes[lane].clone()));
                    from_lane_0 = (*order == [0; 4]).then(|| moved.clone());
                    moved
                }
                ("coordinates", [points]) => {
                    ensure!(from_lane_0.as_ref() == Some(points), "the lanes may have different coordinates");
                    let is_right = multiples.lanes(points)?[0] == Integer::from_digits(&bits, |_| 1);
                    ensure!(is_right, "the sum may not be k times the base point");
                    last.insert(token(case)).clone()
                }
                _ => return Ok(None),
            }))
        })?;
        ensure!(last == Some(result), "the result is not the sum's coordinates");
        Ok(())
    })
}

fn look_up(case: &Case, row: &Value, digits: &Value, rows: u32) -> Result<[Integer; 4]> {
    let ([row], digits) = (row.exactly()?, digits.exactly::<4>()?);
    let row = u32::try_from(row.as_constant().context("the row is unknown")?)?;
    ensure!(row < rows, "the table has no row {row}");
    for digit in &digits {
        case.require_within(digit, &Range::new(*DIGITS.start(), *DIGITS.end()), "a digit")?;
    }
    Ok(from_fn(|lane| digits[lane].scaled(two_to(WINDOW * (4 * row + lane as u32)))))
}
