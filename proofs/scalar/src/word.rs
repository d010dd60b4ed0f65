//! Rust's integer types, and what its operators do to them.

use anyhow::{Context, Result, bail, ensure};
use num_bigint::BigInt;
use syn::BinOp;

use crate::{Case, Integer, Range, two_to};

/// An integer type, by its bits.
#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    /// Such as `i64`.
    Signed(u32),
    /// Such as `u64`.
    Unsigned(u32),
}

impl Type {
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name.split_at_checked(1)? {
            ("u", "size") => Some(Self::Unsigned(64)),
            ("u", bits) => bits.parse().ok().map(Self::Unsigned),
            ("i", bits) => bits.parse().ok().map(Self::Signed),
            _ => None,
        }
    }

    /// All its values.
    pub fn range(self) -> Range {
        match self {
            Self::Signed(bits) => Range::signed(bits),
            Self::Unsigned(bits) => Range::unsigned(bits),
        }
    }

    fn bits(self) -> u32 {
        let (Self::Signed(bits) | Self::Unsigned(bits)) = self;
        bits
    }
}

/// An integer in the range of its type. What is made of literals alone has no type until it meets one, and must fit it.
#[derive(Clone, PartialEq)]
pub struct Word {
    pub(crate) value: Integer,
    pub(crate) kind: Option<Type>,
}

impl Word {
    pub(crate) fn literal(value: impl Into<BigInt>) -> Self {
        Self { value: Integer::constant(value), kind: None }
    }

    /// Fails if the value may not fit.
    pub(crate) fn checked(case: &Case, value: Integer, kind: Option<Type>) -> Result<Self> {
        let Some(known) = kind else { return Ok(Self { value, kind }) };
        Ok(Self { value: case.require_within(&value, &known.range(), "a word").context("it may overflow")?, kind })
    }

    pub(crate) fn wrapped(case: &Case, value: &Integer, kind: Type) -> Self {
        Self { value: case.wrap(value, &kind.range().min, kind.bits()), kind: Some(kind) }
    }

    pub(crate) fn known(&self) -> Result<BigInt> {
        self.value.as_constant().context("a branch, an index, a count or a division depends on an input")
    }

    pub(crate) fn common_type(&self, other: Option<Type>) -> Result<Option<Type>> {
        ensure!(self.kind.zip(other).is_none_or(|(a, b)| a == b), "a word is not of the type that the claim gives it");
        if let (None, Some(kind)) = (self.kind, other) {
            ensure!(kind.range().includes(&self.value.range), "a literal does not fit its type");
        }
        Ok(self.kind.or(other))
    }

    /// `self` and `other` under an operator, or under its assigning form.
    pub(crate) fn apply(&self, case: &Case, operator: &BinOp, other: &Self) -> Result<Self> {
        use BinOp::*;
        if let Shl(_) | ShlAssign(_) | Shr(_) | ShrAssign(_) = operator {
            let count = u32::try_from(other.known()?)?;
            ensure!(self.kind.is_none_or(|kind| count < kind.bits()), "a shift is as long as its word");
            let is_left = matches!(operator, Shl(_) | ShlAssign(_));
            return Ok(if is_left { self.shifted_left(case, count) } else { self.shifted_right(case, count) });
        }
        let kind = self.common_type(other.kind)?.or(other.common_type(self.kind)?);
        let (a, b) = (&self.value, &other.value);
        let range = kind.unwrap_or(Type::Signed(128)).range();
        let and = || case.and(a, b, range.clone());
        let value = match operator {
            Add(_) | AddAssign(_) => a + b,
            Sub(_) | SubAssign(_) => a - b,
            Mul(_) | MulAssign(_) => a * b,
            BitAnd(_) | BitAndAssign(_) => and().known_within(&range),
            BitOr(_) | BitOrAssign(_) => (a + b - and()).known_within(&range),
            BitXor(_) | BitXorAssign(_) => (a + b - and().scaled(2)).known_within(&range),
            Div(_) => Integer::constant(self.known()? / other.known()?),
            Rem(_) => Integer::constant(self.known()? % other.known()?),
            Lt(_) => return Ok(Self::literal(self.known()? < other.known()?)),
            Gt(_) => return Ok(Self::literal(self.known()? > other.known()?)),
            Ge(_) => return Ok(Self::literal(self.known()? >= other.known()?)),
            _ => bail!("the prover has no rule for this operator"),
        };
        Self::checked(case, value, kind)
    }

    fn shifted_left(&self, case: &Case, count: u32) -> Self {
        let value = self.value.scaled(two_to(count));
        match self.kind {
            Some(kind) => Self::wrapped(case, &value, kind),
            None => Self { value, kind: None },
        }
    }

    /// A sign becomes a mask, so each has a case of its own.
    fn shifted_right(&self, case: &Case, count: u32) -> Self {
        let value = if self.kind == Some(Type::Signed(count + 1)) {
            Integer::constant(-i8::from(case.is_negative(&self.value)))
        } else {
            case.floor(&self.value, count)
        };
        Self { value, kind: self.kind }
    }
}
