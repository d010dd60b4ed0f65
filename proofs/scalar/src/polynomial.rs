//! Polynomials with integer coefficients, in unknowns that are known by their numbers.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};

use num_bigint::BigInt;
use num_integer::Integer as _;

/// The numbers of a term's unknowns, in order.
pub type Monomial = Vec<usize>;

/// No coefficient is zero, so equal polynomials compare equal.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial(BTreeMap<Monomial, BigInt>);

impl Polynomial {
    /// The polynomial without unknowns.
    pub fn constant(value: impl Into<BigInt>) -> Self {
        Self::default().plus_term(Vec::new(), value.into())
    }

    /// The unknown of this number.
    pub fn variable(number: usize) -> Self {
        Self::default().plus_term(vec![number], 1.into())
    }

    /// Each monomial, with its coefficient.
    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, &BigInt)> {
        self.0.iter()
    }

    /// Its value, unless it has an unknown.
    pub fn as_constant(&self) -> Option<BigInt> {
        self.0.keys().all(Vec::is_empty).then(|| self.constant_term())
    }

    /// Its product with a constant.
    pub fn scaled(&self, factor: impl Into<BigInt>) -> Self {
        let factor = factor.into();
        self.map(|coefficient| coefficient * &factor)
    }

    /// The congruent polynomial whose coefficients are in (−modulus/2, modulus/2].
    pub fn residue(&self, modulus: &BigInt) -> Self {
        let offset: BigInt = (modulus - 1) >> 1;
        self.map(|coefficient| (coefficient + &offset).mod_floor(modulus) - &offset)
    }

    /// Whether every coefficient is.
    pub fn is_multiple_of(&self, modulus: &BigInt) -> bool {
        self.0.values().all(|coefficient| coefficient.is_multiple_of(modulus))
    }

    pub(crate) fn constant_term(&self) -> BigInt {
        self.0.get(&Vec::new()).cloned().unwrap_or_default()
    }

    /// With each coefficient changed so.
    pub(crate) fn map(&self, change: impl Fn(&BigInt) -> BigInt) -> Self {
        let terms = self.terms().map(|(monomial, coefficient)| (monomial.clone(), change(coefficient)));
        Self(terms.filter(|(_, coefficient)| *coefficient != BigInt::ZERO).collect())
    }

    fn plus_term(mut self, monomial: Monomial, coefficient: BigInt) -> Self {
        let sum = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        if sum != BigInt::ZERO {
            self.0.insert(monomial, sum);
        }
        self
    }

    fn plus(self, other: &Self) -> Self {
        other.terms().fold(self, |sum, (monomial, coefficient)| sum.plus_term(monomial.clone(), coefficient.clone()))
    }

    fn minus(self, other: &Self) -> Self {
        other.terms().fold(self, |sum, (monomial, coefficient)| sum.plus_term(monomial.clone(), -coefficient))
    }

    fn times(self, other: &Self) -> Self {
        let mut product = Self::default();
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                let mut monomial = [&left[..], right].concat();
                monomial.sort_unstable();
                product = product.plus_term(monomial, a * b);
            }
        }
        product
    }
}

/// `+`, `-` and `*`, on values and references alike, from the methods `plus`, `minus` and `times`.
macro_rules! ring_operators {
    ($type:ty) => {
        ring_operators!($type: Add add plus, Sub sub minus, Mul mul times);
    };
    ($type:ty: $($operator:ident $name:ident $method:ident),+) => {$(
        impl<T: Borrow<$type>> $operator<T> for $type {
            type Output = $type;

            fn $name(self, other: T) -> $type {
                self.$method(other.borrow())
            }
        }

        impl<T: Borrow<$type>> $operator<T> for &$type {
            type Output = $type;

            fn $name(self, other: T) -> $type {
                self.clone().$method(other.borrow())
            }
        }
    )+};
}

pub(crate) use ring_operators;

ring_operators!(Polynomial);
