//! The table, as its look-up and both radixes read it: every digit in every place, against the group law.

use std::array::from_fn;

use anyhow::{Result, ensure};
use num_bigint::BigInt;
use scalar_prover::Polynomial;

use super::loops::DIGITS;
use super::{d, p, quotient};
use crate::beside_simd::quad_plain::Plain;
use crate::proofs::curves::edwards_sum;
use crate::simd::quad::Quad;
use crate::x25519::base::{TABLE, look_up};
use crate::x25519::field::{Element, Radix};
use crate::x25519::{Radix26, Radix51};

/// x and y.
type Point = [BigInt; 2];

fn is_zero(value: BigInt) -> bool {
    value % p() == BigInt::ZERO
}

/// The point in one lane of an entry, which holds (y + x)/2, (y − x)/2 and d·x·y.
fn point_in<R: Radix<V = Plain>>(entry: &[[Plain; 4]; 3], lane: usize, d: &BigInt) -> Result<Point> {
    let [half_sum, half_difference, dxy] = entry.each_ref().map(|words| {
        let limbs = Element::<R>::from_words(words).0;
        (0..R::WIDTHS.len()).rev().fold(BigInt::ZERO, |high, i| (high << R::WIDTHS[i]) + limbs[i].lanes()[lane])
    });
    let (x, y) = (&half_sum - &half_difference, half_sum + half_difference);
    ensure!(is_zero(d * &x * &y - dxy), "its d·x·y is wrong");
    Ok([x, y])
}

fn sum(first: &Point, [x, y]: &Point, d: &BigInt) -> Point {
    let second = [x.clone(), y.clone(), d * x * y].map(Polynomial::constant);
    edwards_sum(&first.clone().map(Polynomial::constant), &second).map(|fraction| {
        let [numerator, denominator] = fraction.map(|part| part.as_constant().expect("it has no unknown") % p());
        quotient(numerator, denominator)
    })
}

/// The first entry, if it is on the curve and its u is 9. That leaves the sign of its x, which changes no multiple's u.
fn base_point(d: &BigInt) -> Result<Point> {
    let [x, y] = point_in::<Radix51<Plain>>(&look_up(&TABLE.0[0], [1; 4]).0, 0, d)?;
    let (xx, yy) = (&x * &x, &y * &y);
    ensure!(is_zero(&yy - &xx - 1 - d * xx * yy), "the base point is not on the curve");
    ensure!(is_zero((1 + &y) - 9 * (1 - &y)), "the base point's u is not 9");
    Ok([x, y])
}

/// In row r and lane l, a digit gives its sign, and its magnitude times 16^(4r + l) times the base point.
pub fn look_ups() -> Result<()> {
    let d = &d();
    let mut power = base_point(d)?;
    let digits: Vec<i8> = DIGITS.collect();
    ensure!(TABLE.0.len() == 16, "the table does not have 64 places");
    for (r, row) in TABLE.0.iter().enumerate() {
        let multiples: [Vec<Point>; 4] = from_fn(|_| {
            let mut multiples = vec![[0, 1].map(BigInt::from)];
            (0..8).for_each(|m| multiples.push(sum(&multiples[m], &power, d)));
            power = sum(&multiples[8], &multiples[8], d);
            multiples
        });
        for first in 0..digits.len() {
            // Each lane has each digit in turn. Over the rows, the next lane has each other one beside it.
            let chosen: [i8; 4] = from_fn(|lane| digits[(first + r * lane) % digits.len()]);
            let (entry, is_negative) = look_up::<Plain>(row, chosen);
            ensure!(
                is_negative.lanes() == Plain::mask(chosen.map(i8::is_negative)).lanes(),
                "the signs of {chosen:?} are wrong"
            );
            for (lane, digit) in chosen.into_iter().enumerate() {
                let wanted = &multiples[lane][usize::from(digit.unsigned_abs())];
                let is_right = |point: Point| point.into_iter().zip(wanted).all(|(a, b)| is_zero(a - b));
                let forms = [point_in::<Radix26<Plain>>(&entry, lane, d), point_in::<Radix51<Plain>>(&entry, lane, d)];
                let are_right = forms.into_iter().all(|form| form.is_ok_and(is_right));
                ensure!(are_right, "the entry for digit {digit} in row {r}, lane {lane} is wrong");
            }
        }
    }
    Ok(())
}
