//! What is done with the scalar, for every scalar. The curve's operations are replaced by what is proved of them.

use std::array::from_fn;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use scalar_prover::{Call, Case, Integer, Range, Type, Value, for_all, two_to};

use crate::source::{U64, program, token};
use crate::x25519::base::TABLE;

/// Those for which the look-up is checked.
pub const DIGITS: RangeInclusive<i8> = -7..=8;
/// Those for which the permutation of lanes is proved.
pub const ORDERS: [[usize; 4]; 2] = [[1, 0, 3, 2], [2, 3, 0, 1]];

const BYTE: Type = Type::Unsigned(8);

fn bytes(digits: &[Integer], width: u32) -> Value {
    let bytes: Vec<_> = digits.chunks(8 / width as usize).map(|byte| Integer::from_digits(byte, |_| width)).collect();
    Value::words(&bytes, BYTE)
}

fn any_bits(case: &Case) -> [Integer; 256] {
    from_fn(|_| case.unknown_bits(1))
}

/// RFC 7748's `decodeScalar25519`.
pub fn clamping() -> Result<()> {
    let program = program("x25519/mod.rs")?;
    for_all(|case| {
        let bits = any_bits(case);
        let wanted: [Integer; 256] = from_fn(|t| match t {
            3..254 => bits[t].clone(),
            _ => Integer::constant(t == 254),
        });
        ensure!(program.run(case, "clamped", vec![bytes(&bits, 1)])? == bytes(&wanted, 1), "the scalar is wrong");
        Ok(())
    })
}

/// The ladder starts from u, and takes one step for each bit from 254 down, which says which half is doubled.
pub fn ladder() -> Result<()> {
    let program = program("x25519/ladder.rs")?;
    for_all(|case| {
        let bits = any_bits(case);
        let [words, u, x1, mut state, fraction] = from_fn(|_| token(case));
        let mut bits_left = bits[..255].to_vec();
        let result = program.run_with(case, Call::to("multiply", vec![bytes(&bits, 1), words.clone()]), |call| {
            Ok(Some(match (call.name.as_str(), &call.arguments[..]) {
                ("into" | "R::V::new", [same]) => same.clone(),
                ("R::V::splat", [lane]) => Value::List(vec![lane.clone(); 4]),
                ("equal", [a, b]) => equal_bits(case, a, b)?,
                ("Element::splat", [given]) if *given == words => u.clone(),
                ("start", [given]) if *given == u => Value::List(vec![x1.clone(), state.clone()]),
                ("step", [before, point, doubled_half]) if (before, point) == (&state, &x1) => {
                    let set = bits_left.pop().context("there are too many steps")?;
                    let clear = Integer::constant(1) - &set;
                    let is_right = doubled_half.integers() == [clear.clone(), clear, set.clone(), set];
                    ensure!(is_right, "the wrong half may be doubled for bit {}", bits_left.len());
                    state = token(case);
                    state.clone()
                }
                ("fraction", [last]) if *last == state => fraction.clone(),
                ("Element::splat" | "start" | "step" | "fraction", _) => bail!("this is not what comes next"),
                _ => return Ok(None),
            }))
        })?;
        ensure!(bits_left.is_empty() && result == fraction, "the result is not that of all the steps");
        Ok(())
    })
}

/// 1 in the lanes where two vectors of bits are equal, and 0 in the others.
fn equal_bits(case: &Case, a: &Value, b: &Value) -> Result<Value> {
    let lanes = a.exactly::<4>()?.into_iter().zip(b.exactly::<4>()?).map(|(a, b)| {
        let [a, b] = [a, b].map(|bit| case.require_within(&bit, &Range::unsigned(1), "a bit"));
        let (a, b, one) = (a?, b?, Integer::constant(1));
        Ok(&a * &b + (&one - a) * (one - b))
    });
    Ok(Value::words(&lanes.collect::<Result<Vec<_>>>()?, U64))
}

/// A point in a lane, as the multiple of the base point that it is, and a name for its coordinates.
#[derive(Clone)]
struct Multiple {
    factor: Integer,
    coordinates: String,
}

impl Multiple {
    /// P + Q and Q + P have the same coordinates.
    fn plus(&self, other: &Self) -> Self {
        let mut names = [&self.coordinates, &other.coordinates];
        names.sort();
        Self { factor: &self.factor + &other.factor, coordinates: format!("({} + {})", names[0], names[1]) }
    }
}

/// For any k below 2²⁵⁵, the digits are in range, and the lanes that give the fraction both hold k times the base point.
pub fn base(function: &str) -> Result<()> {
    let rows: Vec<Integer> = (0..TABLE.0.len()).map(Integer::constant).collect();
    let program = program("x25519/base.rs")?.given("TABLE", Value::List(vec![Value::words(&rows, U64)]));
    for_all(|case| {
        let nibbles: [Integer; 64] = from_fn(|i| case.unknown(Range::unsigned(if i < 63 { 4 } else { 3 })));
        let k = Integer::from_digits(&nibbles, |_| 4);
        let fraction = token(case);
        // What each token stands for, lane by lane. An entry and its signs are a list of two tokens.
        let mut known: Vec<(Value, Vec<Multiple>)> = Vec::new();
        let mut last = None;

        let result = program.run_with(case, Call::to(function, vec![bytes(&nibbles, 4)]), |call| {
            let lanes_of = |value: &Value| {
                let (_, lanes) = known.iter().find(|(token, _)| token == value).context("nothing gave this")?;
                anyhow::Ok(lanes.clone())
            };
            let sum = |a: Vec<Multiple>, b: Vec<Multiple>| a.iter().zip(&b).map(|(a, b)| a.plus(b)).collect();
            let (point, entry) = (token(case), Value::List(vec![token(case), token(case)]));
            let (result, lanes) = match (call.name.as_str(), &call.arguments[..]) {
                ("R::V::order", [order]) => return Ok(Some(order.clone())),
                ("neutral", []) => (point, vec![Multiple { factor: Integer::constant(0), coordinates: "0".into() }; 8]),
                ("look_up", [row, digits]) => (entry, look_up(case, row, digits, known.len())?.into()),
                ("side_by_side", [first, second]) => (entry, [lanes_of(first)?, lanes_of(second)?].concat()),
                ("add_entry", [sums, found @ ..]) => {
                    (point, sum(lanes_of(sums)?, lanes_of(&Value::List(found.into()))?))
                }
                ("half_of", [sums, half]) => {
                    let half = [0, 1].into_iter().find(|&known| half.integers() == [Integer::constant(known)]);
                    (point, lanes_of(sums)?[4 * half.context("there is no such half")?..][..4].into())
                }
                ("permute", [sums, order]) => {
                    let proved = ORDERS.iter().find(|proved| order.integers() == proved.map(Integer::constant));
                    let lanes = lanes_of(sums)?;
                    (point, proved.context("this order has no proof")?.map(|lane| lanes[lane].clone()).into())
                }
                ("add", [sums, others]) => (point, sum(lanes_of(sums)?, lanes_of(others)?)),
                ("fraction", [points]) => {
                    last = Some(lanes_of(points)?);
                    return Ok(Some(fraction.clone()));
                }
                _ => return Ok(None),
            };
            known.push((result.clone(), lanes));
            Ok(Some(result))
        })?;
        let lanes = last.filter(|_| result == fraction).context("the result is not a fraction")?;
        let (first, second) = (&lanes[0], &lanes[1]);
        ensure!(first.factor == k, "the sum may not be k times the base point");
        ensure!(first.coordinates == second.coordinates, "the numerator and the denominator are of different sums");
        Ok(())
    })
}

fn look_up(case: &Case, row: &Value, digits: &Value, number: usize) -> Result<[Multiple; 4]> {
    let ([row], digits) = (row.exactly()?, digits.exactly::<4>()?);
    let row = u32::try_from(row.as_constant().context("the row is unknown")?)?;
    for digit in &digits {
        case.require_within(digit, &Range::new(*DIGITS.start(), *DIGITS.end()), "a digit")?;
    }
    Ok(from_fn(|lane| Multiple {
        factor: digits[lane].scaled(two_to(4 * (4 * row + lane as u32))),
        coordinates: format!("{number}.{lane}"),
    }))
}
