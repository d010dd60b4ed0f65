//! Which handshake: its KEMs, names and sizes.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use latkex::{Kem, Status};

use crate::{AUTH_LEN, Error, ID_LEN, KEY_LEN};

/// Tor assigned the first. Its proposal 269 has the next three, and the last is ours.
const TOR_TYPES: [(u16, &str); 5] =
    [(0x0002, "ntor"), (0x0101, "null"), (0x0102, "ees443ep1"), (0x0103, "newhope2016"), (0x0104, "mlkem768")];

/// ntor, or the hybrid handshake over a list of KEMs. Both ends must use the same one. Cheap to clone.
#[derive(Clone, PartialEq)]
pub struct Handshake(pub(crate) Arc<Instance>);

#[derive(PartialEq)]
pub(crate) struct Instance {
    pub(crate) is_ntor: bool,
    pub(crate) kems: Vec<Kem>,
    name: String,
    protocol_id: String,
}

impl Handshake {
    /// Tor's ntor, which is not post-quantum.
    pub fn ntor() -> Self {
        let protocol_id = "ntor-curve25519-sha256-1".into();
        Self(Arc::new(Instance { is_ntor: true, kems: Vec::new(), name: "ntor".into(), protocol_id }))
    }

    /// The hybrid of X25519 and `kems`, in that order. Without any, it is called `null`, and is not post-quantum.
    ///
    /// Refuses a weak KEM, and one whose secret has under 32 bytes.
    pub fn hybrid(kems: impl IntoIterator<Item = Kem>) -> Result<Self, Error> {
        Self::labelled(kems, 1)
    }

    /// The hybrid whose protocol label ends in `version`.
    pub(crate) fn labelled(kems: impl IntoIterator<Item = Kem>, version: u8) -> Result<Self, Error> {
        let kems: Vec<Kem> = kems.into_iter().collect();
        for kem in &kems {
            if kem.status() == Status::Weak {
                return Err(Error::WeakKem(kem.name().into()));
            }
            if kem.shared_secret_len() < 32 {
                return Err(Error::ShortSecret(kem.name().into()));
            }
        }
        let names: Vec<String> = kems.iter().map(|kem| kem.name().to_ascii_lowercase().replace('-', "")).collect();
        let name = if kems.is_empty() { "null".into() } else { names.join("+") };
        let protocol_id = format!("hybrid-x25519-{name}-sha256-{version}");
        Ok(Self(Arc::new(Instance { is_ntor: false, kems, name, protocol_id })))
    }

    /// `ntor`, `null`, or names from [`Kem::by_name`] joined by `+`. Case, and spaces around a name, don't matter.
    pub fn by_name(name: &str) -> Result<Self, Error> {
        if name.trim().eq_ignore_ascii_case("ntor") { Ok(Self::ntor()) } else { Self::hybrid(kems_named(name)?) }
    }

    /// The handshake that has this type number in CREATE2 cells.
    pub fn by_tor_type(number: u16) -> Option<Self> {
        TOR_TYPES.iter().find(|(known, _)| *known == number).and_then(|(_, name)| Self::by_name(name).ok())
    }

    /// Every handshake that has a type number, ntor first.
    pub fn all_in_tor() -> impl Iterator<Item = Self> {
        TOR_TYPES.iter().filter_map(|(number, _)| Self::by_tor_type(*number))
    }

    /// `ntor`, `null`, or the KEMs' names in lower case without hyphens, joined by `+`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text that sets this handshake's keys apart from all others', such as `hybrid-x25519-mlkem768-sha256-1`.
    pub fn protocol_id(&self) -> &str {
        &self.0.protocol_id
    }

    /// Its type number in CREATE2 cells, if it has one.
    pub fn tor_type(&self) -> Option<u16> {
        TOR_TYPES.iter().find(|(_, name)| *name == self.name()).map(|(number, _)| *number)
    }

    /// Its KEMs, in order.
    pub fn kems(&self) -> &[Kem] {
        &self.0.kems
    }

    /// The length of the client's message, `ID || A || X || epk_1 || … || epk_k`.
    pub fn request_len(&self) -> usize {
        ID_LEN + 2 * KEY_LEN + self.kems().iter().map(Kem::public_key_len).sum::<usize>()
    }

    /// The length of the relay's message, `Y || ct_1 || … || ct_k || AUTH`.
    pub fn reply_len(&self) -> usize {
        KEY_LEN + self.kems().iter().map(Kem::ciphertext_len).sum::<usize>() + AUTH_LEN
    }
}

/// The KEMs of a hybrid: none for `null`, and otherwise those whose names are joined by `+`.
pub(crate) fn kems_named(names: &str) -> Result<Vec<Kem>, latkex::Error> {
    if names.trim().eq_ignore_ascii_case("null") {
        return Ok(Vec::new());
    }
    names.split('+').map(|name| Kem::by_name(name.trim())).collect()
}

impl FromStr for Handshake {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::by_name(name)
    }
}

impl fmt::Display for Handshake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Handshake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handshake").field(&self.name()).finish()
    }
}
