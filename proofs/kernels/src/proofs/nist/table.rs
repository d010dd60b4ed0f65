//! The table, as its look-up reads it: every digit in every place, against the group law.

use std::array::from_fn;

use anyhow::{Result, ensure};
use num_bigint::BigInt;

use super::exact::terms;
use super::group::{Curve, Point};
use super::loops::{DIGITS, WINDOW, rows};
use crate::beside_simd::quad_plain::Plain;
use crate::nist::base::{Points, look_up};
use crate::nist::field::{Element, Field, Sum, WIDTH};
use crate::simd::quad::Quad;

/// Each lane's value, which must be in the range that the addition takes.
fn values<F: Field<V = Plain>>(sum: Sum<F>) -> Result<[BigInt; 4]> {
    let mut values = [const { BigInt::ZERO }; 4];
    for i in (0..F::LIMBS).rev() {
        for (value, limb) in values.iter_mut().zip(sum.0[i].lanes()) {
            ensure!(limb <= terms(false) * Element::<F>::bound(i), "a limb of an entry exceeds its bound");
            *value = (&*value << WIDTH) + limb;
        }
    }
    Ok(values)
}

/// Whether X, Y and Z are those of the point, or else of the neutral one. A common factor, such as R, changes nothing.
fn is_point(curve: &Curve, [x, y, z]: [&BigInt; 3], point: Option<Point>) -> bool {
    let is_zero = |value: &BigInt| value % &curve.p == BigInt::ZERO;
    match point {
        Some([wanted_x, wanted_y]) => !is_zero(z) && is_zero(&(wanted_x * z - x)) && is_zero(&(wanted_y * z - y)),
        None => is_zero(x) && !is_zero(y) && is_zero(z),
    }
}

/// In row r and lane l, a digit gives that many times 32^(4r + l) times the base point.
pub fn look_ups<F: Field<V = Plain>>() -> Result<()> {
    let curve = Curve::of::<F>();
    let digits: Vec<i8> = DIGITS.collect();
    let mut power = curve.base.clone();
    for row in 0..rows::<F>() as usize {
        let multiples: [Vec<Point>; 4] = from_fn(|_| {
            let mut multiples = vec![power.clone()];
            (1..1 << (WINDOW - 1)).for_each(|m| multiples.push(curve.sum(&multiples[m - 1], &power)));
            power = multiples.last().map(|last| curve.sum(last, last)).expect("there are some");
            multiples
        });
        for first in 0..digits.len() {
            // Each lane has each digit in turn. Over the rows, other ones are beside it.
            let chosen: [i8; 4] = from_fn(|lane| digits[(first + row * lane) % digits.len()]);
            let Points { x, y, z } = look_up::<F>(row, chosen);
            let (x, y, z) = (values(x)?, values(y)?, values(z)?);
            for (lane, digit) in chosen.into_iter().enumerate() {
                let multiple = usize::from(digit.unsigned_abs()).checked_sub(1).map(|index| &multiples[lane][index]);
                let wanted = multiple.map(|point| if digit < 0 { curve.opposite(point) } else { point.clone() });
                let is_right = is_point(&curve, [&x[lane], &y[lane], &z[lane]], wanted);
                ensure!(is_right, "the entry for digit {digit} in row {row}, lane {lane} is wrong");
            }
        }
    }
    Ok(())
}
