//! TLS groups by name: those of the catalogue, and the classical ones.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use latkex::Kem;
use rustls::crypto::SupportedKxGroup;
use rustls::crypto::aws_lc_rs::kx_group;
use serde::{Serialize, Serializer};

use crate::ParseError;

/// A TLS key exchange group. It prints and serialises as its name, and parses from any of its usual names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Group {
    code: u16,
    name: &'static str,
    post_quantum: bool,
}

/// The classical group of this name, which it keeps in this spelling: OpenSSL's own for `X25519` is `x25519`.
const fn classical(name: &'static str) -> Group {
    Group { code: latkex_tls::classical::named(name).code, name, post_quantum: false }
}

/// The classical groups that the probe tries.
pub(crate) const CLASSICAL: [Group; 13] = [
    Group::X25519,
    Group::P256,
    Group::P384,
    Group::P521,
    classical("X448"),
    classical("brainpoolP256r1tls13"),
    classical("brainpoolP384r1tls13"),
    classical("brainpoolP512r1tls13"),
    Group::FFDHE2048,
    Group::FFDHE3072,
    classical("ffdhe4096"),
    classical("ffdhe6144"),
    classical("ffdhe8192"),
];

/// The catalogue's groups, smallest share first, so that a hello which leads with one of them stays small.
pub(crate) static POST_QUANTUM: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let mut kems: Vec<_> = Kem::all().collect();
    kems.sort_by_key(Kem::public_key_len);
    kems.iter().filter_map(Group::of).collect()
});

impl Group {
    /// The post-quantum group that browsers offer.
    pub const X25519MLKEM768: Self = Self { code: 0x11ec, name: "X25519MLKEM768", post_quantum: true };
    /// The classical group that browsers prefer.
    pub const X25519: Self = classical("X25519");
    /// NIST's P-256.
    pub const P256: Self = classical("secp256r1");
    pub(crate) const P384: Self = classical("secp384r1");
    pub(crate) const P521: Self = classical("secp521r1");
    pub(crate) const FFDHE2048: Self = classical("ffdhe2048");
    pub(crate) const FFDHE3072: Self = classical("ffdhe3072");
    /// A value reserved for clients to send and servers to ignore (RFC 8701).
    pub(crate) const GREASE: Self = Self { code: 0x4a4a, name: "GREASE", post_quantum: false };

    /// The group of a scheme, if it has a code point. No weak scheme has.
    pub fn of(kem: &Kem) -> Option<Self> {
        kem.tls_group().map(|group| Self { code: group.code, name: group.name, post_quantum: true })
    }

    /// The group with this code point.
    pub fn by_code(code: u16) -> Option<Self> {
        Self::all().find(|group| group.code == code)
    }

    /// Every group that the probe tries.
    pub fn all() -> impl Iterator<Item = Self> {
        POST_QUANTUM.iter().copied().chain(CLASSICAL)
    }

    /// Its code point.
    pub fn code(self) -> u16 {
        self.code
    }

    /// Its name in TLS group lists.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether it has a post-quantum part.
    pub fn is_post_quantum(self) -> bool {
        self.post_quantum
    }

    pub(crate) fn nist_category(self) -> u8 {
        let kem = Kem::by_tls_code(self.code).filter(|kem| kem.status().is_for_production());
        let declared = kem.and_then(|kem| kem.tls_group());
        // Categories 1, 3 and 5 are as hard as a search for an AES key of these sizes.
        match declared.map(|group| group.security_bits) {
            Some(256..) => 5,
            Some(192..) => 3,
            Some(128..) => 1,
            _ => 0,
        }
    }

    /// Its implementation for rustls. Of the classical groups, X25519, P-256 and P-384 have one.
    pub fn key_exchange(self) -> Option<&'static dyn SupportedKxGroup> {
        let mut implemented =
            latkex_rustls::all_groups().chain([kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1]);
        implemented.find(|group| u16::from(group.name()) == self.code)
    }
}

impl FromStr for Group {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        let name = name.trim();
        let known = latkex_tls::Group::parse(name).map_err(|error| ParseError(error.to_string()))?;
        Self::by_code(known.code()).ok_or_else(|| ParseError(format!("the probe does not try {}", known.name())))
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_group_parses_from_its_name_and_can_be_offered() {
        for group in Group::all() {
            assert_eq!(group.name().to_uppercase().parse::<Group>().unwrap(), group);
            assert_eq!(u16::from(crate::stand_in::for_probing(group).name()), group.code());
        }
        assert_eq!("p256".parse::<Group>().unwrap(), Group::P256);
        assert_eq!(["0x11EC", "4588"].map(|code| code.parse::<Group>().unwrap()), [Group::X25519MLKEM768; 2]);
        assert_eq!(Group::of(&Kem::default()), Some(Group::X25519MLKEM768));
    }

    #[test]
    fn classical_groups_keep_their_spellings() {
        let names = ["x25519", "30", "prime256v1", "P-521"].map(|name| name.parse::<Group>().unwrap().name());
        assert_eq!(names, ["X25519", "X448", "secp256r1", "secp521r1"]);
        assert_eq!("K-283".parse::<Group>().unwrap_err().to_string(), "the probe does not try sect283k1");
    }

    #[test]
    fn only_a_scheme_for_production_has_a_category() {
        let names = ["X25519", "MLKEM512", "X25519MLKEM768", "SecP384r1MLKEM1024", "p384_frodo976aes", "newhope2016"];
        assert_eq!(names.map(|name| name.parse::<Group>().unwrap().nist_category()), [0, 1, 3, 5, 3, 0]);
    }

    #[test]
    fn a_stand_in_is_never_handed_out() {
        assert!("X448".parse::<Group>().unwrap().key_exchange().is_none());
    }
}
