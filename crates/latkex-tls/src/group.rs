//! A group of either kind, from its name or its code point.

use std::fmt;

use latkex::{Kem, Status, TlsGroup};

use crate::classical::{self, Classical};

/// A TLS group that we know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// A scheme of the catalogue, hybrid or not.
    PostQuantum(TlsGroup),
    /// An elliptic curve or a finite field.
    Classical(&'static Classical),
}

impl Group {
    /// Reads a name, or a code point such as `0x11ec` or `4588`. Letter case, and a name's `-` and `_`, do not matter.
    pub fn parse(text: &str) -> Result<Self, NoGroup> {
        if let Some(code) = code_point(text) {
            return Self::by_code(code).ok_or(NoGroup::UnknownCode(code));
        }
        if let Some(group) = classical::by_name(text) {
            return Ok(Self::Classical(group));
        }
        let kem = Kem::by_name(text).map_err(NoGroup::UnknownName)?;
        kem.tls_group().map(Self::PostQuantum).ok_or(NoGroup::NotInTls(kem))
    }

    fn by_code(code: u16) -> Option<Self> {
        match Kem::by_tls_code(code) {
            Some(kem) => kem.tls_group().map(Self::PostQuantum),
            None => classical::by_code(code).map(Self::Classical),
        }
    }

    /// Its name in OpenSSL's group lists.
    pub fn name(self) -> &'static str {
        match self {
            Self::PostQuantum(group) => group.name,
            Self::Classical(group) => group.name,
        }
    }

    /// Its code point.
    pub fn code(self) -> u16 {
        match self {
            Self::PostQuantum(group) => group.code,
            Self::Classical(group) => group.code,
        }
    }
}

fn code_point(text: &str) -> Option<u16> {
    match text.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u16::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Why a text gives no group.
#[derive(Debug, PartialEq)]
pub enum NoGroup {
    /// No group that we know has this code point.
    UnknownCode(u16),
    /// Neither a classical group nor a scheme has this name.
    UnknownName(latkex::Error),
    /// This scheme has no TLS code point.
    NotInTls(Kem),
}

impl fmt::Display for NoGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownCode(code) => write!(f, "no group that we know has the code point {code:#06x}"),
            Self::UnknownName(error) => error.fmt(f),
            Self::NotInTls(kem) if kem.status() == Status::Weak => write!(f, "{kem} is weak, and so never a TLS group"),
            Self::NotInTls(kem) => {
                write!(f, "{kem} has no TLS code point, and so is no TLS group; use {}", Kem::default())
            }
        }
    }
}

impl std::error::Error for NoGroup {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_point_gives_the_same_group_as_a_name() {
        let ours = Kem::all().filter_map(|kem| kem.tls_group()).map(Group::PostQuantum);
        let classical = (0..=u16::MAX).filter_map(classical::by_code).map(Group::Classical);
        for group in ours.chain(classical) {
            for text in [group.name().to_uppercase(), group.code().to_string(), format!("{:#06X}", group.code())] {
                assert_eq!(Group::parse(&text), Ok(group), "{text}");
            }
        }
        assert_eq!(Group::parse("0x4a4a"), Err(NoGroup::UnknownCode(0x4a4a)));
    }

    #[test]
    fn only_a_weak_scheme_is_called_weak() {
        for kem in Kem::all() {
            let is_weak = kem.status() == Status::Weak;
            assert_eq!(NoGroup::NotInTls(kem).to_string().contains("is weak"), is_weak);
        }
    }
}
