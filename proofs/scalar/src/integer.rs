//! Integers of any size, each known as a polynomial and a range.

use std::borrow::Borrow;
use std::fmt;
use std::ops::{Add, Mul, Sub};

use num_bigint::BigInt;

use crate::Polynomial;
use crate::polynomial::ring_operators;

/// 2^exponent
pub fn two_to(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// The integers from `min` to `max`.
#[derive(Clone)]
pub struct Range {
    /// The least.
    pub min: BigInt,
    /// The greatest.
    pub max: BigInt,
}

impl Range {
    /// [min, max]
    pub fn new(min: impl Into<BigInt>, max: impl Into<BigInt>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// [−magnitude, magnitude]
    pub fn within(magnitude: impl Into<BigInt>) -> Self {
        let max = magnitude.into();
        Self { min: -&max, max }
    }

    /// [0, 2^bits)
    pub fn unsigned(bits: u32) -> Self {
        Self::new(0, two_to(bits) - 1)
    }

    /// [−2^(bits − 1), 2^(bits − 1))
    pub fn signed(bits: u32) -> Self {
        Self::new(-two_to(bits - 1), two_to(bits - 1) - 1)
    }

    /// The greatest absolute value.
    pub fn magnitude(&self) -> BigInt {
        (-&self.min).max(self.max.clone())
    }

    /// The range of ⌊x / 2^bits⌋.
    pub fn floor(&self, bits: u32) -> Self {
        Self::new(&self.min >> bits, &self.max >> bits)
    }

    pub(crate) fn only(value: &BigInt) -> Self {
        Self::new(value.clone(), value.clone())
    }

    pub(crate) fn includes(&self, other: &Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        Self::new((&self.min).max(&other.min).clone(), (&self.max).min(&other.max).clone())
    }

    fn plus(self, other: &Self) -> Self {
        Self::new(self.min + &other.min, self.max + &other.max)
    }

    fn minus(self, other: &Self) -> Self {
        Self::new(self.min - &other.max, self.max - &other.min)
    }

    fn times(self, other: &Self) -> Self {
        let mut corners =
            [&self.min * &other.min, &self.min * &other.max, &self.max * &other.min, self.max * &other.max];
        corners.sort();
        let [min, _, _, max] = corners;
        Self { min, max }
    }
}

ring_operators!(Range);

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "[{}, {}]", self.min, self.max)
    }
}

/// An integer that may depend on the unknowns of a [`Case`](crate::Case). Two are equal if their polynomials are.
#[derive(Clone)]
pub struct Integer {
    pub(crate) polynomial: Polynomial,
    pub(crate) range: Range,
}

impl Integer {
    /// A known integer.
    pub fn constant(value: impl Into<BigInt>) -> Self {
        let value = value.into();
        Self { range: Range::only(&value), polynomial: Polynomial::constant(value) }
    }

    /// Σ digitᵢ·2^(the widths before it)
    pub fn from_digits(digits: &[Self], width: impl Fn(usize) -> u32) -> Self {
        let append = |high: Self, (i, digit)| high.scaled(two_to(width(i))) + digit;
        digits.iter().enumerate().rev().fold(Self::constant(0), append)
    }

    /// Its value, if that is known.
    pub fn as_constant(&self) -> Option<BigInt> {
        self.polynomial.as_constant()
    }

    /// A range that it is in.
    pub fn range(&self) -> &Range {
        &self.range
    }

    /// Its product with a constant.
    pub fn scaled(&self, factor: impl Into<BigInt>) -> Self {
        self * Self::constant(factor)
    }

    /// Whether the two are congruent, whatever the unknowns are.
    pub fn is_congruent(&self, other: &Self, modulus: &BigInt) -> bool {
        (&self.polynomial - &other.polynomial).is_multiple_of(modulus)
    }

    /// The same, with a range that the caller has shown it to be in.
    pub(crate) fn known_within(self, range: &Range) -> Self {
        Self { range: self.range.intersection(range), ..self }
    }

    fn plus(self, other: &Self) -> Self {
        Self { polynomial: self.polynomial + &other.polynomial, range: self.range + &other.range }
    }

    fn minus(self, other: &Self) -> Self {
        Self { polynomial: self.polynomial - &other.polynomial, range: self.range - &other.range }
    }

    fn times(self, other: &Self) -> Self {
        Self { polynomial: self.polynomial * &other.polynomial, range: self.range * &other.range }
    }
}

ring_operators!(Integer);

impl PartialEq for Integer {
    fn eq(&self, other: &Self) -> bool {
        self.polynomial == other.polynomial
    }
}
