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
}

/// Why an operation was refused. No variant holds or hints at a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No scheme has this name.
    #[non_exhaustive]
    UnknownScheme {
        /// The name given, cut short if it is long.
        name: String,
        /// The name in the catalogue that was most likely meant, or the default's if none is near.
        nearest: &'static str,
        /// What to tell the user. It suggests `nearest` only if that is near, and says if it is not for production.
        advice: String,
    },
    /// Custom Frodo parameters make no sense or are beyond the limits. The text says which.
    InvalidParameters(String),
    /// An input has the wrong length.
    Length {
        /// Which input.
        input: Input,
        /// The only length that is right.
        expected: usize,
        /// The length that it has.
        actual: usize,
    },
    /// An input holds a coefficient outside the scheme's range.
    Coefficient(Input),
    /// An input has bits set where its format has none.
    Padding(Input),
    /// An NTRUEncrypt key does not begin with the header of its kind and parameter set.
    Header(Input),
    /// The classical half of a hybrid's message is not on the curve, or has small order.
    CurveShare(Input),
    /// The parts of a stored secret key do not belong together.
    InconsistentKey,
    /// A key file was refused for its format. A bad key inside a good file gives another variant.
    #[cfg(feature = "key-files")]
    KeyFile(super::Problem),
    /// NTRUEncrypt refused a ciphertext. Which check failed is withheld on purpose.
    Decryption,
    /// A message to encrypt or a key to derive is longer than allowed.
    TooLong {
        /// The greatest length allowed.
        limit: usize,
        /// The length asked for.
        actual: usize,
    },
    /// The buffer for a key to derive has no bytes.
    EmptyKey,
    /// The random source failed, or gave bytes that cannot be random. The text is its own account.
    Randomness(String),
    /// The scheme does not offer this operation. The text says why.
    Unsupported(&'static str),
}

impl Error {
    pub(crate) const NOTHING_TO_CACHE: Self = Self::Unsupported("only NewHope and Frodo can cache a public parameter");
    pub(crate) const ONE_USE_ONLY: Self =
        Self::Unsupported("this scheme's secrets are safe for one use only; for a key that lasts, use X-Wing");
    pub(crate) const NO_CLASSICAL_HALF: Self = Self::Unsupported("only a TLS hybrid has a classical half");
    pub(crate) const NO_ENCRYPTION: Self = Self::Unsupported("only NTRUEncrypt encrypts messages");

    /// Whether a peer's message was refused, as opposed to something having gone wrong on this side.
    pub fn is_peer_fault(&self) -> bool {
        match self {
            Self::Length { input, .. }
            | Self::Coefficient(input)
            | Self::Padding(input)
            | Self::Header(input)
            | Self::CurveShare(input) => matches!(input, Input::PublicKey | Input::Ciphertext),
            other => *other == Self::Decryption,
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
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownScheme { name, advice, .. } => write!(f, "unknown scheme {name:?}; {advice}"),
            Self::InvalidParameters(why) => write!(f, "invalid Frodo parameters: {why}"),
            Self::Length { input, expected, actual } => {
                write!(f, "the {input} has the wrong length: {actual} bytes instead of {expected}")
            }
            Self::Coefficient(input) => write!(f, "the {input} has a coefficient that is out of range"),
            Self::Padding(input) => write!(f, "the {input} has padding bits that are not zero"),
            Self::Header(input) => write!(f, "the {input} has the wrong header for this parameter set"),
            Self::CurveShare(input) => write!(f, "the curve share in the {input} is off the curve or has small order"),
            Self::InconsistentKey => f.write_str("the secret key does not match the public key or key hash in it"),
            #[cfg(feature = "key-files")]
            Self::KeyFile(problem) => problem.fmt(f),
            Self::Decryption => f.write_str("the ciphertext does not decrypt under this key"),
            Self::TooLong { limit, actual } => write!(f, "{actual} bytes is more than the limit of {limit}"),
            Self::EmptyKey => f.write_str("the buffer for the key is empty: give it the key's length, not only room"),
            Self::Randomness(why) => write!(f, "the random source failed: {why}"),
            Self::Unsupported(why) => f.write_str(why),
        }
    }
}

impl core::error::Error for Error {}
