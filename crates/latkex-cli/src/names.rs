//! Schemes, groups and back ends, as people name them.

use latkex::{Kem, Status};
use latkex_probe::Group;
use rustls::crypto::SupportedKxGroup;

use crate::outcome::Failure;
use crate::output;

/// A group that this program can make real connections with.
#[derive(Clone, Copy)]
pub struct UsableGroup {
    pub group: Group,
    pub exchange: &'static dyn SupportedKxGroup,
}

impl UsableGroup {
    pub fn new(group: Group) -> Option<Self> {
        Some(Self { group, exchange: group.key_exchange()? })
    }

    pub fn x25519() -> Self {
        Self::new(Group::X25519).expect("rustls has X25519")
    }

    pub fn parse(name: &str) -> Result<Self, String> {
        let group = parse_group(name)?;
        Self::new(group).ok_or_else(|| format!("{group} can only be probed for; use X25519, P-256 or P-384"))
    }
}

pub fn parse_scheme(name: &str) -> Result<Kem, String> {
    Kem::by_name(name.trim()).map_err(|error| match name.parse::<Group>() {
        Ok(group) if !group.is_post_quantum() => format!("{group} is classical, and not a scheme of `latkex list`"),
        _ => output::escape(&error.to_string()),
    })
}

/// Reads a list of groups, with colons, commas or spaces between them.
pub fn parse_list<T>(list: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    // A custom Frodo name has those separators inside it, and deserves its own refusal.
    let is_separator = |c: char| !list.contains('=') && (c.is_whitespace() || matches!(c, ':' | ','));
    let items: Vec<_> =
        list.split(is_separator).filter(|name| !name.is_empty()).map(parse).collect::<Result<_, _>>()?;
    if items.is_empty() { Err("the list is empty".into()) } else { Ok(items) }
}

pub fn parse_group(name: &str) -> Result<Group, String> {
    name.parse::<Group>().map_err(|error| output::escape(&error.to_string()))
}

/// What commands show when no name is given: every scheme alone, and the hybrids that have a registered code point.
pub fn is_headline(kem: &Kem) -> bool {
    const PRIVATE_USE: u16 = 0xfe00;
    kem.status() != Status::Weak
        && (kem.hybrid().is_none() || kem.tls_group().is_some_and(|group| group.code < PRIVATE_USE))
}

pub fn warn_if_weak(kem: &Kem) {
    if kem.status() == Status::Weak {
        output::warn(format_args!("{kem} is weak: use it for experiments only"));
    }
}

/// The library has no way to complain of a misspelt `LATKEX_BACKEND`, and a measurement would be silently wrong.
pub fn check_backend() -> Result<(), Failure> {
    let value = latkex::environment::variable("LATKEX_BACKEND").unwrap_or_default();
    let value = value.to_string_lossy();
    let names: Vec<&str> = latkex::backend_names().collect();
    if value.trim().is_empty() || names.iter().any(|name| name.eq_ignore_ascii_case(value.trim())) {
        return Ok(());
    }
    Err(Failure::usage(format_args!("LATKEX_BACKEND is {value:?}, but the back ends are {}", names.join(", "))))
}
