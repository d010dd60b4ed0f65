//! The memory of messages.

use crate::contract::Error;
use alloc::vec::Vec;
use core::{fmt, ops::Deref};
use latkex_kernels::buffer;
use latkex_kernels::secret::SecretVec;

/// What a sealed message held. It reads as a slice of bytes, and is wiped when dropped.
pub struct Text(pub(super) SecretVec);

impl Text {
    pub(super) fn zeroed(length: usize) -> Result<Self, Error> {
        zeroed(length).map(SecretVec).map(Self)
    }
}

pub(super) fn zeroed(length: usize) -> Result<Vec<u8>, Error> {
    buffer::zeroed(length).ok_or(Error::NoMemory(length))
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Text({} bytes)", self.len())
    }
}

impl zeroize::ZeroizeOnDrop for Text {}
