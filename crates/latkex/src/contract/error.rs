//! What can go wrong.

use alloc::string::String;
use core::fmt;

/// The input that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// The initiator's message.
    PublicKey,
    /// The responder's message.
    Ciphertext,
    /// A stored secret key, or its seed.
    SecretKey,
    /// A shared secret, given to `derive_key`.
    SharedSecret,
    /// A public parameter, such as BCNS15's polynomial a.
    Parameter,
    /// Explicit noise or other randomness, given to a function of [`hazmat`](crate::hazmat).
    Noise,
    /// The caller's room for a sealed message, or for its text.
    Buffer,
}

/// Why an operation was refused. No variant holds or hints at a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No scheme has this name.
    #[error("unknown scheme {name:?}; {advice}")]
    UnknownScheme {
        /// The name given, cut short if it is long.
        name: String,
        /// What to tell the user. It suggests a scheme only if that is near, and says if it is not for production.
        advice: String,
    },
    /// Custom Frodo parameters make no sense or are beyond the limits. The text says which.
    #[error("invalid Frodo parameters: {0}")]
    InvalidParameters(String),
    /// An input has the wrong length.
    #[error("the {input} has the wrong length: {actual} bytes instead of {expected}")]
    Length {
        /// Which input.
        input: Input,
        /// The only length that is right.
        expected: usize,
        /// The length that it has.
        actual: usize,
    },
    /// An input holds a coefficient outside the scheme's range.
    #[error("the {0} has a coefficient that is out of range")]
    Coefficient(Input),
    /// An input has bits set where its format has none.
    #[error("the {0} has padding bits that are not zero")]
    Padding(Input),
    /// An NTRUEncrypt key does not begin with the header of its kind and parameter set.
    #[error("the {0} has the wrong header for this parameter set")]
    Header(Input),
    /// The classical half of a hybrid's message is not on the curve, or has small order.
    #[error("the curve share in the {0} is off the curve or has small order")]
    CurveShare(Input),
    /// The parts of a stored secret key do not belong together.
    #[error("the secret key does not match the public key or key hash in it")]
    InconsistentKey,
    /// A secret key was to be read in its full form, but has the length of a seed.
    #[error("{0} bytes is the length of this scheme's seed, not of its expanded secret key: try from_seed")]
    SeedNotExpanded(usize),
    /// A seed was to be read, but has the length of a secret key in its full form.
    #[error("{0} bytes is the length of this scheme's expanded secret key, not of its seed: try from_bytes")]
    ExpandedNotSeed(usize),
    /// A shared secret is all zeros, as a buffer is that no exchange has filled.
    #[error("the shared secret is all zeros: the call that was to give it has failed, or was never made")]
    ZeroSecret,
    /// A secret that is safe for only one use was made in another process.
    #[error("a one-use secret works only in the process that made it, and this is a fork")]
    Forked,
    /// A key file was refused for its format. A bad key inside a good file gives another variant.
    #[cfg(feature = "key-files")]
    #[error(transparent)]
    KeyFile(#[from] super::key_file_problem::Problem),
    /// NTRUEncrypt refused a ciphertext. Which check failed is withheld on purpose.
    #[error("the ciphertext does not decrypt under this key")]
    Decryption,
    /// A sealed message was refused. Nothing can tell which of the causes it was.
    #[error("the sealed message is not authentic: it was altered, or is for another key, scheme, info, aad or suite")]
    NotAuthentic,
    /// A sealed message is shorter than one of this scheme with no text.
    #[error(
        "the sealed message is cut short, or is for another scheme: it has {actual} bytes, and needs at least {least}"
    )]
    SealedTooShort {
        /// The length of a message with no text.
        least: usize,
        /// The length that it has.
        actual: usize,
    },
    /// The system refused this many bytes for a sealed message, or for its text.
    #[error("there is no memory for a message of {0} bytes")]
    NoMemory(usize),
    /// A message to encrypt or a key to derive is longer than allowed.
    #[error("{actual} bytes is more than the limit of {limit}")]
    TooLong {
        /// The greatest length allowed.
        limit: usize,
        /// The length asked for.
        actual: usize,
    },
    /// The buffer for a key to derive has no bytes.
    #[error("the buffer for the key is empty: give it the key's length, not only room")]
    EmptyKey,
    /// The random source failed, or gave bytes that cannot be random. The text is its own account.
    #[error("the random source failed: {0}")]
    Randomness(String),
    /// The scheme does not offer this operation. The text says why.
    #[error("{0}")]
    Unsupported(&'static str),
}

latkex_kernels::rebuild_by_variant! {
    Error: UnknownScheme { name, advice }, InvalidParameters(why), Length { input, expected, actual },
    Coefficient(input), Padding(input), Header(input), CurveShare(input), InconsistentKey, SeedNotExpanded(length),
    ExpandedNotSeed(length), ZeroSecret, Forked, #[cfg(feature = "key-files")] KeyFile(problem), Decryption,
    NotAuthentic, SealedTooShort { least, actual }, NoMemory(length), TooLong { limit, actual }, EmptyKey,
    Randomness(why), Unsupported(why),
}

#[doc(hidden)]
impl latkex_kernels::guard::Rebuild for Input {
    fn rebuilt(&self) -> Self {
        *self
    }
}

impl Error {
    pub(crate) const NOTHING_TO_CACHE: Self = Self::Unsupported("only NewHope and Frodo can cache a public parameter");
    pub(crate) const ONE_USE_ONLY: Self =
        Self::Unsupported("this scheme's secrets are safe for one use only; for a key that lasts, use X-Wing");

    /// Whether a peer's message was refused, as opposed to something having gone wrong on this side.
    pub fn is_peer_fault(&self) -> bool {
        match self {
            Self::Length { input, .. }
            | Self::Coefficient(input)
            | Self::Padding(input)
            | Self::Header(input)
            | Self::CurveShare(input) => matches!(input, Input::PublicKey | Input::Ciphertext),
            other => matches!(other, Self::Decryption | Self::NotAuthentic | Self::SealedTooShort { .. }),
        }
    }
}

impl Input {
    pub(crate) fn check_length<T>(self, items: &[T], expected: usize) -> Result<(), Error> {
        let actual = items.len();
        if actual == expected { Ok(()) } else { Err(Error::Length { input: self, expected, actual }) }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PublicKey => "public key",
            Self::Ciphertext => "ciphertext",
            Self::SecretKey => "secret key",
            Self::SharedSecret => "shared secret",
            Self::Parameter => "public parameter",
            Self::Noise => "noise",
            Self::Buffer => "buffer",
        })
    }
}
