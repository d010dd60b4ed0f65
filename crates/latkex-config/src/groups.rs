//! Lists of TLS groups.

use std::fmt;
use std::str::FromStr;

use latkex::Kem;

use crate::Error;

/// OpenSSL 3.0's default groups in its order, each with its other names.
const CLASSICAL: [&[&str]; 10] = [
    &["x25519"],
    &["secp256r1", "prime256v1", "P-256"],
    &["x448"],
    &["secp521r1", "P-521"],
    &["secp384r1", "P-384"],
    &["ffdhe2048"],
    &["ffdhe3072"],
    &["ffdhe4096"],
    &["ffdhe6144"],
    &["ffdhe8192"],
];

/// One or more TLS groups, spelled as every version of OpenSSL accepts them. The default is X25519MLKEM768 alone.
///
/// It parses from names separated by colons, commas or spaces. Letter case, `-` and `_` do not matter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups(Vec<&'static str>);

impl Groups {
    /// The names, most preferred first.
    pub fn names(&self) -> &[&'static str] {
        &self.0
    }

    /// Whether a client with no post-quantum group could connect.
    pub fn has_classical(&self) -> bool {
        self.0.iter().any(|name| !is_post_quantum(name))
    }

    pub(crate) fn first(&self) -> &'static str {
        self.0[0]
    }

    pub(crate) fn with_classical_defaults(mut self) -> Self {
        self.0.extend(CLASSICAL.map(|names| names[0]));
        self
    }

    /// These groups, and after them all the others of `old`, which is in OpenSSL's syntax.
    ///
    /// From 3.5, a list has tiers (`/`) and marks the groups that get a key share (`*`). Ours get a tier of their own,
    /// so that a server asks for them, and the old first choice keeps its share, so that classical servers don't cost
    /// a round trip.
    pub(crate) fn before(&self, old: &str, has_tiers: bool) -> String {
        let is_other = |entry: &&str| {
            let name = entry.trim_start_matches(['?', '*']);
            !name.is_empty() && !spelling(name).is_ok_and(|name| self.0.contains(&name))
        };
        let others = |tier: &str| tier.split(':').map(str::trim).filter(is_other).collect::<Vec<_>>().join(":");
        let rest = old.split('/').map(others).filter(|tier| !tier.is_empty()).collect::<Vec<_>>().join("/");
        let sets_shares = rest.contains('*') || rest.to_ascii_uppercase().contains("DEFAULT");
        if rest.is_empty() {
            self.to_string()
        } else if !has_tiers {
            format!("{self}:{rest}")
        } else if sets_shares {
            format!("*{self}/{rest}")
        } else {
            format!("*{self}/*{rest}")
        }
    }
}

impl Default for Groups {
    fn default() -> Self {
        Self(vec!["X25519MLKEM768"])
    }
}

impl fmt::Display for Groups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(":"))
    }
}

impl FromStr for Groups {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let mut names = Vec::new();
        for name in list.split([':', ',']).flat_map(str::split_whitespace) {
            let name = spelling(name).map_err(Error::BadGroups)?;
            if !names.contains(&name) {
                names.push(name);
            }
        }
        if names.is_empty() { Err(Error::BadGroups("the group list is empty".into())) } else { Ok(Self(names)) }
    }
}

fn spelling(name: &str) -> Result<&'static str, String> {
    let folded = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
    if let Some(names) = CLASSICAL.iter().find(|names| names.iter().any(|known| folded(known) == folded(name))) {
        return Ok(names[0]);
    }
    let kem = Kem::by_name(name).map_err(|error| error.to_string())?;
    kem.tls_group().map(|group| group.name).ok_or_else(|| format!("{kem} is weak, and so never a TLS group"))
}

pub(crate) fn is_post_quantum(name: &str) -> bool {
    Kem::by_name(name).is_ok()
}

/// Whether a list of names, as OpenSSL reports them, has this one.
pub(crate) fn contains(list: &[String], name: &str) -> bool {
    list.iter().any(|entry| entry.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::Groups;

    #[test]
    fn names_are_respelled_and_repeats_dropped() {
        let groups: Groups = " ml-kem-768, X25519 :p256:P_256:prime256v1:".parse().unwrap();
        assert_eq!(groups.to_string(), "MLKEM768:x25519:secp256r1");
    }

    #[test]
    fn anything_else_is_refused() {
        for list in ["", " : ", "X25519MLKEM769", "x25519\n[evil]", "$ENV::HOME", "frodo-challenge"] {
            assert!(list.parse::<Groups>().is_err(), "{list:?}");
        }
    }

    #[test]
    fn old_groups_follow_in_their_order() {
        for (old, has_tiers, expected) in [
            ("P-384 : X25519", false, "X25519MLKEM768:P-384:X25519"),
            ("X25519:?X25519MLKEM768", false, "X25519MLKEM768:X25519"),
            ("X25519MLKEM768", false, "X25519MLKEM768"),
            ("X25519:P-256", true, "*X25519MLKEM768/*X25519:P-256"),
            ("P-384:*P-256 / ?*x25519mlkem768 / X448", true, "*X25519MLKEM768/P-384:*P-256/X448"),
            ("DEFAULT:-X448", true, "*X25519MLKEM768/DEFAULT:-X448"),
        ] {
            assert_eq!(Groups::default().before(old, has_tiers), expected);
        }
    }
}
