//! What can go wrong.

use std::ops::RangeInclusive;

use crate::sizes::{MAX_KEYS_LEN, MAX_MESSAGE_LEN};

/// Why a handshake could not be set up or completed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The KEM of this name is too weak for a handshake.
    #[error("{0} is too weak for a circuit handshake")]
    WeakKem(String),
    /// The KEM of this name gives a secret of under 32 bytes.
    #[error("{0} gives a secret of under 32 bytes, too short for a circuit")]
    ShortSecret(String),
    /// A request or a reply has the wrong length.
    #[error("the handshake message has {actual} bytes, but should have {}", in_words(.allowed))]
    LengthOutOfRange {
        /// The lengths that it may have. In version 1 there is only one.
        allowed: RangeInclusive<usize>,
        /// The length of the message given.
        actual: usize,
    },
    /// The request names another relay.
    #[error("the request is for another relay")]
    WrongRelay,
    /// The request names an onion key that the relay doesn't hold.
    #[error("the request is for an onion key that this relay doesn't hold")]
    UnknownOnionKey,
    /// The client's X25519 key has small order.
    #[error("the client's X25519 key has small order")]
    SmallOrderKey,
    /// The reply is not the relay's answer to this request. By design, this doesn't say which check failed.
    #[error("the reply does not authenticate the relay")]
    Authentication,
    /// No key material was asked for, or more than [`KeyStream::MAX_LEN`](crate::KeyStream::MAX_LEN).
    #[error("{0} bytes of keys were asked for, but a handshake gives 1 to {MAX_KEYS_LEN}")]
    KeyLength(usize),
    /// The random source failed. The text is its own account.
    #[error("the random source failed: {0}")]
    Randomness(String),
    /// A KEM's name is unknown, or the KEM refused the client's key.
    #[error(transparent)]
    Kem(latkex::Error),
    /// The caller's message has this length, which is more than [`MAX_MESSAGE_LEN`].
    #[error("the message has {0} bytes, but a handshake carries at most {MAX_MESSAGE_LEN}")]
    MessageTooLong(usize),
    /// A request of version 2 fails its MAC: it was altered, or is of another handshake.
    #[error("the request fails its MAC: it was altered, or is of another handshake")]
    RequestMac,
    /// The relay's onion key has small order, so anyone could read a message to it.
    #[error("the relay's onion key has small order")]
    SmallOrderOnionKey,
    /// A responder, or a client whose KEM is safe for only one use, was made in another process.
    #[error("{}", latkex::Error::Forked)]
    Forked,
}

latkex_kernels::rebuild_by_variant! {
    Error: WeakKem(name), ShortSecret(name), LengthOutOfRange { allowed, actual }, WrongRelay, UnknownOnionKey,
    SmallOrderKey, Authentication, KeyLength(length), Randomness(why), Kem(error), MessageTooLong(length), RequestMac,
    SmallOrderOnionKey, Forked,
}

impl Error {
    /// Whether a message was refused, as opposed to a fault at this end.
    pub fn is_peer_fault(&self) -> bool {
        match self {
            Self::WrongRelay
            | Self::UnknownOnionKey
            | Self::SmallOrderKey
            | Self::Authentication
            | Self::LengthOutOfRange { .. }
            | Self::RequestMac
            | Self::SmallOrderOnionKey => true,
            Self::WeakKem(_)
            | Self::ShortSecret(_)
            | Self::KeyLength(_)
            | Self::MessageTooLong(_)
            | Self::Forked
            | Self::Randomness(_) => false,
            Self::Kem(error) => error.is_peer_fault(),
        }
    }

    /// Checks a request or a reply of `fixed` bytes and a message of up to `longest`. Gives that message's length.
    pub(crate) fn check_length(received: &[u8], fixed: usize, longest: usize) -> Result<usize, Self> {
        let (allowed, actual) = (fixed..=fixed + longest, received.len());
        if allowed.contains(&actual) { Ok(actual - fixed) } else { Err(Self::LengthOutOfRange { allowed, actual }) }
    }
}

fn in_words(lengths: &RangeInclusive<usize>) -> String {
    let (least, most) = (lengths.start(), lengths.end());
    if least == most { least.to_string() } else { format!("{least} to {most}") }
}

impl From<latkex::Error> for Error {
    fn from(error: latkex::Error) -> Self {
        match error {
            latkex::Error::Randomness(why) => Self::Randomness(why),
            other => Self::Kem(other),
        }
    }
}
