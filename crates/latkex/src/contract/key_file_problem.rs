//! Why a key file was refused.

use alloc::string::String;
use core::fmt;

/// The most bytes that a key file may have. The largest key takes 60 KB; the rest is room for text and certificates.
pub const LONGEST_FILE: usize = 1 << 20;

/// Why a key file was refused. No variant holds any part of a key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// The file has more than [`LONGEST_FILE`] bytes.
    TooLong,
    /// The file is not DER, and has no PEM block.
    NoKey,
    /// The file has more than one key of the kind that was asked for.
    SeveralKeys,
    /// A secret key was asked for, and the file has only a public key or a certificate.
    NotSecret,
    /// A public key was asked for, and the file has only a secret key.
    NotPublic,
    /// PEM was asked for, and the file is DER.
    NotPem,
    /// DER was asked for, and the file is something else.
    NotDer,
    /// The key is protected by a password.
    Encrypted,
    /// The key is for this algorithm, which is not one of ours.
    OtherAlgorithm(String),
    /// The file's contents have this PEM label, or would have it as PEM. It is printable ASCII.
    OtherLabel(String),
    /// The file has both a seed and an expanded key, and they are of different keys.
    SeedOfAnotherKey,
    /// The file is damaged. The text says how.
    Malformed(&'static str),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const OURS: &str = "latkex reads keys of X-Wing, ML-KEM, FrodoKEM and NTRUEncrypt";
        match self {
            Self::TooLong => write!(f, "the key file is longer than the limit of {LONGEST_FILE} bytes"),
            Self::NoKey => f.write_str("the file holds no key: it is not DER, and has no PEM line that says BEGIN"),
            Self::SeveralKeys => f.write_str("the file holds several keys; give each a file of its own"),
            Self::NotSecret => f.write_str("the file holds a public key or a certificate, but a secret key is needed"),
            Self::NotPublic => f.write_str("the file holds a secret key, but a public key is needed"),
            Self::NotPem => f.write_str("the key file is DER, but PEM was asked for"),
            Self::NotDer => f.write_str("the key file is not DER; if it is text, read it as PEM"),
            Self::Encrypted => f.write_str("the key is encrypted; decrypt it first, for example with `openssl pkey`"),
            Self::OtherAlgorithm(name) => write!(f, "the key is for {name}; {OURS}"),
            Self::OtherLabel(label) => write!(f, "the file holds something of the kind \"{label}\"; {OURS}"),
            Self::SeedOfAnotherKey => f.write_str("the key file's seed does not give the expanded key beside it"),
            Self::Malformed(how) => write!(f, "the key file is damaged: {how}"),
        }
    }
}
