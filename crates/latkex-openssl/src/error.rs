//! What can go wrong, and the reasons under which OpenSSL reports it.

use std::ffi::{CStr, c_uint};

use crate::abi::Item;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    Scheme(latkex::Error),
    NoPublicKey,
    NoSecret,
    SecretSpent,
    SecretStaysHere,
    BufferTooSmall { needed: usize, given: usize },
    Parameter(String),
    Internal(&'static str),
}

/// Our reason codes. They show in OpenSSL's messages, so each keeps its number.
#[derive(Clone, Copy)]
pub enum Reason {
    ShareRefused = 1,
    ExchangeFailed = 2,
    NoPublicKey = 3,
    NoSecret = 4,
    SecretSpent = 5,
    SecretStaysHere = 6,
    BufferTooSmall = 7,
    BadParameter = 8,
    Internal = 9,
}

/// The text that OpenSSL prints for each reason.
pub static REASONS: &[Item] = &[
    Reason::ShareRefused.reads(c"key share refused"),
    Reason::ExchangeFailed.reads(c"key exchange failed"),
    Reason::NoPublicKey.reads(c"no public key"),
    Reason::NoSecret.reads(c"no secret key"),
    Reason::SecretSpent.reads(c"one-use secret already used"),
    Reason::SecretStaysHere.reads(c"secret keys cannot be copied, imported or exported"),
    Reason::BufferTooSmall.reads(c"buffer too small"),
    Reason::BadParameter.reads(c"bad parameter"),
    Reason::Internal.reads(c"internal error"),
    Item::END,
];

impl Reason {
    const fn reads(self, text: &'static CStr) -> Item {
        Item::new(self as c_uint, text)
    }
}

latkex_kernels::rebuild_by_variant! {
    Failure: Scheme(error), NoPublicKey, NoSecret, SecretSpent, SecretStaysHere, BufferTooSmall { needed, given },
    Parameter(detail), Internal(detail),
}

impl Failure {
    /// The reason, and what there is to add to its text.
    pub fn report(self) -> (Reason, String) {
        match self {
            Self::Scheme(error) if error.is_peer_fault() => (Reason::ShareRefused, error.to_string()),
            Self::Scheme(error) => (Reason::ExchangeFailed, error.to_string()),
            Self::NoPublicKey => (Reason::NoPublicKey, String::new()),
            Self::NoSecret => (Reason::NoSecret, String::new()),
            Self::SecretSpent => (Reason::SecretSpent, "generate a new key for each exchange".into()),
            Self::SecretStaysHere => (Reason::SecretStaysHere, String::new()),
            Self::BufferTooSmall { needed, given } => {
                (Reason::BufferTooSmall, format!("need {needed} bytes, got {given}"))
            }
            Self::Parameter(detail) => (Reason::BadParameter, detail),
            Self::Internal(detail) => (Reason::Internal, detail.into()),
        }
    }
}

impl From<latkex::Error> for Failure {
    fn from(error: latkex::Error) -> Self {
        Self::Scheme(error)
    }
}
