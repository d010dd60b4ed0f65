//! Finding a row by name or by code point.

use super::entry::{Body, Entry};
use super::rows::CATALOGUE;

/// One name in two pieces, to be read as one, so that no look-up has to join a hybrid's parts.
pub(crate) type Spelling<'a> = [&'a str; 2];

/// The row with this name, or with the code point that it spells.
pub(crate) fn by_name(name: &str) -> Option<&'static Entry> {
    if let Some(code) = code_point(name) {
        return by_tls_code(code);
    }
    let is_meant = |spelling| letters(spelling).eq(letters([name, ""]));
    CATALOGUE.iter().copied().find(|entry| spellings(entry).any(is_meant))
}

pub(crate) fn by_tls_code(code: u16) -> Option<&'static Entry> {
    CATALOGUE.iter().copied().find(|entry| entry.tls.is_some_and(|group| group.code == code))
}

/// A number in decimal, or in hexadecimal after `0x`.
pub(super) fn code_point(text: &str) -> Option<u16> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u16::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// A row's own name, its name in TLS, and for a hybrid its curve's followed by its lattice part's.
pub(super) fn spellings(entry: &Entry) -> impl Iterator<Item = Spelling<'static>> {
    let in_tls = entry.tls.map(|group| [group.name, ""]);
    let by_parts = match entry.body {
        Body::Alone(_) => None,
        Body::Paired { pairing, lattice, .. } => Some([pairing.curve.name(), lattice.name]),
    };
    [Some([entry.name, ""]), in_tls, by_parts].into_iter().flatten()
}

/// What matters in a name: all but `-`, `_` and letter case.
pub(crate) fn letters(spelling: Spelling) -> impl Iterator<Item = u8> {
    let bytes = spelling.into_iter().flat_map(str::bytes);
    bytes.filter(|byte| !matches!(byte, b'-' | b'_')).map(|byte| byte.to_ascii_lowercase())
}
