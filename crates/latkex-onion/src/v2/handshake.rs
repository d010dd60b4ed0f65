//! Which handshake: its KEMs, names and sizes.

use std::fmt;
use std::str::FromStr;

use latkex::Kem;

use super::MAC_LEN;
use crate::Error;
use crate::handshake::kems_named;

/// Tor has assigned none of these.
const TOR_TYPES: [(u16, &str); 4] =
    [(0x0201, "null"), (0x0202, "ees443ep1"), (0x0203, "newhope2016"), (0x0204, "mlkem768")];

/// Version 2 of the hybrid handshake over a list of KEMs. Both ends must use the same one. Cheap to clone.
#[derive(Clone, PartialEq)]
pub struct Handshake {
    /// The names and the sizes that both versions share, under this version's label.
    pub(super) base: crate::Handshake,
}

impl Handshake {
    /// The hybrid of X25519 and `kems`, in that order. Without any, it is called `null`, and is not post-quantum.
    ///
    /// Refuses a weak KEM, and one whose secret has under 32 bytes.
    pub fn hybrid(kems: impl IntoIterator<Item = Kem>) -> Result<Self, Error> {
        Ok(Self { base: crate::Handshake::labelled(kems, 2)? })
    }

    /// `null`, or names from [`Kem::by_name`] joined by `+`. Case, and spaces around a name, don't matter.
    pub fn by_name(name: &str) -> Result<Self, Error> {
        Self::hybrid(kems_named(name)?)
    }

    /// The handshake that has this type number in CREATE2 cells.
    pub fn by_tor_type(number: u16) -> Option<Self> {
        TOR_TYPES.iter().find(|(known, _)| *known == number).and_then(|(_, name)| Self::by_name(name).ok())
    }

    /// Every handshake of this version that has a type number.
    pub fn all_in_tor() -> impl Iterator<Item = Self> {
        TOR_TYPES.iter().filter_map(|(number, _)| Self::by_tor_type(*number))
    }

    /// `null`, or the KEMs' names in lower case without hyphens, joined by `+`.
    pub fn name(&self) -> &str {
        self.base.name()
    }

    /// The text that sets this handshake's keys apart from all others', such as `hybrid-x25519-mlkem768-sha256-2`.
    pub fn protocol_id(&self) -> &str {
        self.base.protocol_id()
    }

    /// Its type number in CREATE2 cells, if it has one.
    pub fn tor_type(&self) -> Option<u16> {
        TOR_TYPES.iter().find(|(_, name)| *name == self.name()).map(|(number, _)| *number)
    }

    /// Its KEMs, in order.
    pub fn kems(&self) -> &[Kem] {
        self.base.kems()
    }

    /// The length of a request whose message is empty. A message adds its own length.
    pub fn request_overhead(&self) -> usize {
        self.base.request_len() + MAC_LEN
    }

    /// The length of a reply whose message is empty. A message adds its own length.
    pub fn reply_overhead(&self) -> usize {
        self.base.reply_len()
    }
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
        f.debug_tuple("v2::Handshake").field(&self.name()).finish()
    }
}
