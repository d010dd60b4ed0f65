use std::f64::consts::LN_2;
use std::fmt;
use std::str::FromStr;

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

use crate::{Error, limits};

const NAME: &str = "the modulus";

/// A modulus q, from 2 to 2^4096.
///
/// ```
/// use latkex_estimate::Modulus;
///
/// assert_eq!("2^15".parse(), Modulus::new(32768));
/// assert_eq!("2^32 - 1".parse(), Modulus::new(0xffff_ffff));
/// assert_eq!("2^438".parse::<Modulus>()?.log2(), 438.0);
/// # Ok::<(), latkex_estimate::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Modulus {
    log2: f64,
    exact: Option<u64>,
}

impl Modulus {
    /// The modulus `q`, which must be at least 2.
    pub fn new(q: u64) -> Result<Self, Error> {
        Self::from_integer(&q.into()).ok_or_else(|| Error::invalid(NAME, "at least 2", q))
    }

    /// lg q.
    pub fn log2(self) -> f64 {
        self.log2
    }

    /// q itself, if it is below 2^64.
    pub fn to_u64(self) -> Option<u64> {
        self.exact
    }

    pub(crate) fn ln(self) -> f64 {
        self.log2 * LN_2
    }

    /// A real multiple of q, for a lattice's geometry alone, if it is above 1.
    pub(crate) fn scaled(self, factor: f64) -> Option<Self> {
        let log2 = self.log2 + factor.log2();
        (log2 > 0.0).then_some(Self { log2, exact: None })
    }

    /// q itself, for a computation that needs it to lie between 4 and 2^`max_bits`.
    pub(crate) fn at_most_bits(self, max_bits: u32) -> Result<u64, Error> {
        let fitting = self.exact.filter(|q| (4..=1 << max_bits).contains(q));
        fitting.ok_or_else(|| Error::invalid(NAME, format_args!("from 4 to 2^{max_bits} here"), self))
    }

    fn from_integer(q: &BigInt) -> Option<Self> {
        if *q < BigInt::from(2) || *q > BigInt::from(1) << limits::MODULUS_BITS {
            return None;
        }
        let excess = q.bits().saturating_sub(64);
        Some(Self { log2: (q >> excess).to_f64()?.log2() + excess as f64, exact: q.to_u64() })
    }
}

/// Reads a sum of decimal numbers and powers of two, such as `3329`, `2^15`, `2^32-1` or `2^23 - 2^13 + 1`.
impl FromStr for Modulus {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let expected = format!("a whole number from 2 to 2^{}, such as 32768, 2^15 or 2^32-1", limits::MODULUS_BITS);
        read_sum(text).and_then(|q| Self::from_integer(&q)).ok_or_else(|| Error::unreadable(NAME, expected, text))
    }
}

impl fmt::Display for Modulus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exact {
            Some(q) => write!(f, "{q}"),
            None => write!(f, "2^{}", self.log2),
        }
    }
}

fn read_sum(text: &str) -> Option<BigInt> {
    if text.len() > limits::MODULUS_BITS as usize {
        return None;
    }
    let signs = text.matches(['+', '-']).map(|sign| if sign == "+" { Sign::Plus } else { Sign::Minus });
    let terms = text.split(['+', '-']).zip([Sign::Plus].into_iter().chain(signs));
    terms.map(|(term, sign)| Some(BigInt::from_biguint(sign, read_term(term)?))).sum()
}

fn read_term(term: &str) -> Option<num_bigint::BigUint> {
    let Some((base, exponent)) = term.split_once('^').or_else(|| term.split_once("**")) else {
        return term.trim().parse().ok();
    };
    let exponent: u32 = exponent.trim().parse().ok()?;
    (base.trim() == "2" && exponent <= limits::MODULUS_BITS).then(|| num_bigint::BigUint::from(1u8) << exponent)
}
