//! What can go wrong.

use std::fmt;

use crate::MAX_KEYS_LEN;
use crate::v2::MAX_MESSAGE_LEN;

/// Why a handshake could not be set up or completed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The KEM of this name is too weak for a handshake.
    WeakKem(String),
    /// The KEM of this name gives a secret of under 32 bytes.
    ShortSecret(String),
    /// A request or a reply has the wrong length.
    #[non_exhaustive]
    MessageLength {
        /// The length of this handshake's message.
        expected: usize,
        /// The length of the message given.
        actual: usize,
    },
    /// The request names another relay.
    WrongRelay,
    /// The request names an onion key that the relay doesn't hold.
    UnknownOnionKey,
    /// The client's X25519 key has small order.
    SmallOrderKey,
    /// The reply is not the relay's answer to this request. By design, this doesn't say which check failed.
    Authentication,
    /// No key material was asked for, or more than [`KeyStream::MAX_LEN`](crate::KeyStream::MAX_LEN).
    KeyLength(usize),
    /// The random source failed. The text is its own account.
    Randomness(String),
    /// A KEM's name is unknown, or the KEM refused the client's key.
    Kem(latkex::Error),
    /// A request or a reply of version 2 is too short for its fixed fields, or carries too long a message.
    #[non_exhaustive]
    LengthOutOfRange {
        /// The length that it has with an empty message.
        least: usize,
        /// The length of what was given.
        actual: usize,
    },
    /// The caller's message has this length, which is more than [`MAX_MESSAGE_LEN`].
    MessageTooLong(usize),
    /// A request of version 2 fails its MAC: it was altered, or is of another handshake.
    RequestMac,
    /// The relay's onion key has small order, so anyone could read a message to it.
    SmallOrderOnionKey,
}

impl Error {
    /// Whether a message was refused, as opposed to a fault at this end.
    pub fn is_peer_fault(&self) -> bool {
        match self {
            Self::MessageLength { .. }
            | Self::WrongRelay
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
            | Self::Randomness(_) => false,
            Self::Kem(error) => error.is_peer_fault(),
        }
    }

    pub(crate) fn check_length(message: &[u8], expected: usize) -> Result<(), Self> {
        if message.len() == expected { Ok(()) } else { Err(Self::MessageLength { expected, actual: message.len() }) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WeakKem(name) => write!(f, "{name} is too weak for a circuit handshake"),
            Self::ShortSecret(name) => write!(f, "{name} gives a secret of under 32 bytes, too short for a circuit"),
            Self::MessageLength { expected, actual } => {
                write!(f, "the handshake message has {actual} bytes, but should have {expected}")
            }
            Self::WrongRelay => f.write_str("the request is for another relay"),
            Self::UnknownOnionKey => f.write_str("the request is for an onion key that this relay doesn't hold"),
            Self::SmallOrderKey => f.write_str("the client's X25519 key has small order"),
            Self::Authentication => f.write_str("the reply does not authenticate the relay"),
            Self::KeyLength(len) => {
                write!(f, "{len} bytes of keys were asked for, but a handshake gives 1 to {MAX_KEYS_LEN}")
            }
            Self::Randomness(why) => write!(f, "the random source failed: {why}"),
            Self::Kem(error) => error.fmt(f),
            Self::LengthOutOfRange { least, actual } => {
                let most = least + MAX_MESSAGE_LEN;
                write!(f, "the handshake message has {actual} bytes, but should have {least} to {most}")
            }
            Self::MessageTooLong(len) => {
                write!(f, "the message has {len} bytes, but a handshake carries at most {MAX_MESSAGE_LEN}")
            }
            Self::RequestMac => f.write_str("the request fails its MAC: it was altered, or is of another handshake"),
            Self::SmallOrderOnionKey => f.write_str("the relay's onion key has small order"),
        }
    }
}

impl std::error::Error for Error {}

impl From<latkex::Error> for Error {
    fn from(error: latkex::Error) -> Self {
        match error {
            latkex::Error::Randomness(why) => Self::Randomness(why),
            other => Self::Kem(other),
        }
    }
}
