//! Where the parts of a sealed message lie.

use super::suite::kem_number;
use crate::contract::Error;
use crate::kem::Kem;
use core::ops::Range;
use latkex_kernels::aead::TAG_LEN;

/// The most bytes that a text may have: 1 GiB. Its `info` and its `aad` may each have as many.
pub const LONGEST_TEXT: usize = 1 << 30;

/// The shape of one sealed message: the KEM's ciphertext, the encrypted text, and a tag of 16 bytes.
///
/// It is for callers that bring their own buffers. Only a scheme that seals, and a length within the limit, have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub(super) kem_number: u16,
    ciphertext_len: usize,
    text_len: usize,
}

impl Layout {
    /// That of the message which a text of this length becomes.
    pub fn of_text(kem: &Kem, text_len: usize) -> Result<Self, Error> {
        let kem_number = kem_number(kem)?;
        check_limit(text_len)?;
        Ok(Self { kem_number, ciphertext_len: kem.ciphertext_len(), text_len })
    }

    /// That of a sealed message of this length.
    pub fn of_sealed(kem: &Kem, sealed_len: usize) -> Result<Self, Error> {
        let overhead = Self::of_text(kem, 0)?.sealed_len();
        match sealed_len.checked_sub(overhead) {
            None => Err(Error::SealedTooShort { least: overhead, actual: sealed_len }),
            Some(text_len @ ..=LONGEST_TEXT) => Self::of_text(kem, text_len),
            Some(_) => Err(Error::TooLong { limit: overhead + LONGEST_TEXT, actual: sealed_len }),
        }
    }

    /// The place of the text in the sealed message.
    pub fn text(self) -> Range<usize> {
        self.ciphertext_len..self.ciphertext_len + self.text_len
    }

    /// The length of the whole.
    pub fn sealed_len(self) -> usize {
        self.text().end + TAG_LEN
    }
}

pub(super) fn check_limit(actual: usize) -> Result<(), Error> {
    if actual <= LONGEST_TEXT { Ok(()) } else { Err(Error::TooLong { limit: LONGEST_TEXT, actual }) }
}
