//! The algorithms of a suite, with their numbers from RFC 9180 and draft-ietf-hpke-pq.

use crate::catalogue::letters;
use crate::catalogue::rows::{ML_KEM_512, ML_KEM_768, ML_KEM_1024, X_WING};
use crate::contract::Error;
use crate::kem::Kem;
use core::{fmt, str::FromStr};

/// By name, so that a program links only the schemes that it uses.
const KEMS: [(&str, u16); 4] =
    [(X_WING.name, 0x647a), (ML_KEM_512.name, 0x40), (ML_KEM_768.name, 0x41), (ML_KEM_1024.name, 0x42)];

pub(super) fn kem_number(kem: &Kem) -> Result<u16, Error> {
    let row = KEMS.iter().find(|(name, _)| *name == kem.name());
    row.map(|&(_, number)| number).ok_or(Error::Unsupported("only keys of X-Wing and ML-KEM seal and open messages"))
}

macro_rules! algorithms {
    ($(#[$doc:meta])* $kind:ident, $what:literal: $($(#[$mark:meta])? $variant:ident = $number:literal, $name:literal;)+) => {
        $(#[$doc])*
        ///
        /// It is parsed from its name, in which letter case, `-` and `_` do not matter, or from its number.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $kind {
            $(#[doc = concat!("`", $name, "`.")] $(#[$mark])? $variant = $number,)+
        }

        impl $kind {
            const UNKNOWN: Error = Error::Unsupported(concat!("unknown ", $what, "; choose one of:", $(" ", $name),+));

            /// Every one, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name, as RFC 9180 has it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl TryFrom<u16> for $kind {
            type Error = Error;

            fn try_from(number: u16) -> Result<Self, Error> {
                Self::ALL.iter().copied().find(|&known| known as u16 == number).ok_or(Self::UNKNOWN)
            }
        }

        impl FromStr for $kind {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                if let Ok(number) = text.trim().parse::<u16>() {
                    return number.try_into();
                }
                let is_meant = |known: &Self| letters([known.name(), ""]).eq(letters([text.trim(), ""]));
                Self::ALL.iter().copied().find(is_meant).ok_or(Self::UNKNOWN)
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

algorithms! {
    /// How the cipher's key is derived.
    Kdf, "KDF":
    #[default] HkdfSha256 = 1, "HKDF-SHA256";
    HkdfSha384 = 2, "HKDF-SHA384";
    HkdfSha512 = 3, "HKDF-SHA512";
}

algorithms! {
    /// The authenticated cipher.
    Aead, "AEAD":
    Aes128Gcm = 1, "AES-128-GCM";
    Aes256Gcm = 2, "AES-256-GCM";
    #[default] ChaCha20Poly1305 = 3, "ChaCha20-Poly1305";
}

/// What the sender and the key's owner must agree on. None of it travels in the sealed message.
///
/// ```
/// use latkex::hpke::{Aead, Context};
///
/// let usual = Context::new(b"my protocol v1");
/// let other = Context { aad: b"a header", aead: Aead::Aes256Gcm, ..usual };
/// assert_eq!(other.kdf.name(), "HKDF-SHA256");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Context<'a> {
    /// Names the application and the message's purpose.
    pub info: &'a [u8],
    /// Associated data: it is authenticated with the message, but is not a part of it.
    pub aad: &'a [u8],
    /// HKDF-SHA256 by default.
    pub kdf: Kdf,
    /// ChaCha20-Poly1305 by default.
    pub aead: Aead,
}

impl<'a> Context<'a> {
    /// The default suite, with no associated data.
    pub fn new(info: &'a [u8]) -> Self {
        Self { info, ..Self::default() }
    }
}
