//! What a file turned out to hold.

use crate::kem::Kem;
use crate::public_key::ParsedPublicKey;
use crate::secret_key::SecretKey;
use core::fmt;

/// A key, and how its file held it.
#[derive(Debug)]
#[non_exhaustive]
pub struct KeyFile {
    /// The key.
    pub key: Key,
    /// What the file had of it.
    pub form: Form,
    /// PEM or DER.
    pub encoding: Encoding,
}

/// A key of either kind.
#[derive(Debug)]
pub enum Key {
    /// A secret key.
    Secret(SecretKey),
    /// A public key, which may have come from a certificate.
    Public(ParsedPublicKey),
}

/// What a file has of its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// A secret key's seed.
    Seed,
    /// A secret key in its full form.
    Expanded,
    /// Both of those, as OpenSSL 3.5 writes ML-KEM by default.
    Both,
    /// A public key.
    Public,
    /// A certificate, which was not verified.
    Certificate,
}

/// How a file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Text, as in RFC 7468.
    Pem,
    /// Binary ASN.1.
    Der,
}

impl Key {
    /// The key's scheme.
    pub fn kem(&self) -> &Kem {
        match self {
            Self::Secret(key) => key.kem(),
            Self::Public(key) => key.kem(),
        }
    }

    /// The public key, which a secret key also has.
    pub fn public_key(&self) -> ParsedPublicKey {
        match self {
            Self::Secret(key) => key.public_key(),
            Self::Public(key) => key.clone(),
        }
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Seed => "seed",
            Self::Expanded => "expanded",
            Self::Both => "both",
            Self::Public => "public",
            Self::Certificate => "certificate",
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pem => "PEM",
            Self::Der => "DER",
        })
    }
}
