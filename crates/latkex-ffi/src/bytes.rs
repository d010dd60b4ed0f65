//! Results whose length the caller cannot know beforehand.

use std::ptr;

use latkex::Error;
use latkex_kernels::buffer;
use latkex_kernels::secret::SecretVec;

use crate::arguments::{Slot, borrow, free};
use crate::status::{Result, Status, guard};

/// A key in some form, or a message, in memory that the library owns and wipes.
pub struct Bytes {
    /// The contents, and then a zero byte.
    terminated: SecretVec,
}

impl Bytes {
    pub(crate) fn copy_of(contents: &[u8]) -> Self {
        let mut terminated = SecretVec::zeroed(contents.len() + 1);
        terminated[..contents.len()].copy_from_slice(contents);
        Self { terminated }
    }

    /// For contents that may be very long.
    pub(crate) fn filled(len: usize, fill: impl FnOnce(&mut [u8]) -> std::result::Result<(), Error>) -> Result<Self> {
        let mut terminated = SecretVec(buffer::zeroed(len + 1).ok_or(Error::NoMemory(len))?);
        fill(&mut terminated[..len])?;
        Ok(Self { terminated })
    }
}

/// The body of every function that writes a key out. It relies on the contract in the crate's documentation.
pub(crate) unsafe fn export<Key, Form: AsRef<[u8]>>(
    key: *const Key,
    bytes: *mut *mut Bytes,
    name: &str,
    write: impl FnOnce(&Key) -> Result<Form>,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (bytes_out, key) = unsafe { (Slot::for_handle(bytes, name)?, borrow(key, "key")?) };
        bytes_out.give(Bytes::copy_of(write(key)?.as_ref()));
        Ok(())
    })
}

/// The contents, valid until the handle is freed; NULL for NULL. A zero byte follows them, so PEM is also a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_bytes_data(bytes: *const Bytes) -> *const u8 {
    // SAFETY: the caller keeps the contract.
    unsafe { bytes.as_ref() }.map_or(ptr::null(), |bytes| bytes.terminated.as_ptr())
}

/// The length of the contents, without the zero byte that follows them; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_bytes_len(bytes: *const Bytes) -> usize {
    // SAFETY: the caller keeps the contract.
    unsafe { bytes.as_ref() }.map_or(0, |bytes| bytes.terminated.len() - 1)
}

/// Wipes and frees the contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_bytes_free(bytes: *mut Bytes) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(bytes) }
}
