//! Why a key file was refused.

use alloc::{boxed::Box, string::String};

/// The most bytes that a key file may have. The largest key takes 60 KB; the rest is room for text and certificates.
pub const LONGEST_FILE: usize = 1 << 20;

const OURS: &str = "latkex reads keys of X-Wing, ML-KEM, FrodoKEM and NTRUEncrypt";

/// Why a key file was refused. No variant holds any part of a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The file has more than [`LONGEST_FILE`] bytes.
    #[error("the key file is longer than the limit of {LONGEST_FILE} bytes")]
    TooLong,
    /// The file is not DER, and has no PEM block.
    #[error("the file holds no key: it is not DER, and has no PEM line that says BEGIN")]
    NoKey,
    /// The file has more than one key of the kind that was asked for.
    #[error("the file holds several keys; give each a file of its own")]
    SeveralKeys,
    /// A secret key was asked for, and the file has only a public key or a certificate.
    #[error("the file holds a public key or a certificate, but a secret key is needed")]
    NotSecret,
    /// A public key was asked for, and the file has only a secret key.
    #[error("the file holds a secret key, but a public key is needed")]
    NotPublic,
    /// PEM was asked for, and the file is DER.
    #[error("the key file is DER, but PEM was asked for")]
    NotPem,
    /// DER was asked for, and the file is something else.
    #[error("the key file is not DER; if it is text, read it as PEM")]
    NotDer,
    /// The key is protected by a password.
    #[error("the key is encrypted; decrypt it first, for example with `openssl pkey`")]
    Encrypted,
    /// The key is for this algorithm, which is not one of ours.
    #[error("the key is for {0}; {OURS}")]
    OtherAlgorithm(String),
    /// The file's contents have this PEM label, or would have it as PEM. It is printable ASCII.
    #[error("the file holds something of the kind \"{0}\"; {OURS}")]
    OtherLabel(String),
    /// The key is for eFrodoKEM.
    #[error("the key is for eFrodoKEM, whose keys are safe for one use only; a key that lasts must be of FrodoKEM")]
    OneUseKey,
    /// The public key is for the research scheme of this name, which the caller did not name.
    #[error("the public key is for {0}, a research scheme, which is read only when you name it")]
    SchemeNotNamed(String),
    /// The caller named a scheme, and the key is for another.
    #[error("the key is for {found}, not for {named}")]
    OtherScheme {
        /// The key's scheme.
        found: Box<str>,
        /// The caller's.
        named: Box<str>,
    },
    /// The file has both a seed and an expanded key, and they are of different keys.
    #[error("the key file's seed does not give the expanded key beside it")]
    SeedOfAnotherKey,
    /// The file is damaged. The text says how.
    #[error("the key file is damaged: {0}")]
    Malformed(&'static str),
}

latkex_kernels::rebuild_by_variant! {
    Problem: TooLong, NoKey, SeveralKeys, NotSecret, NotPublic, NotPem, NotDer, Encrypted, OtherAlgorithm(name),
    OtherLabel(label), OneUseKey, SchemeNotNamed(name), OtherScheme { found, named }, SeedOfAnotherKey, Malformed(how),
}
