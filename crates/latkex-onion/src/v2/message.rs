//! What a handshake carries.

use std::fmt;

use latkex_kernels::secret::SecretVec;

use crate::Error;

/// The most that a message may hold, in either direction.
pub const MAX_MESSAGE_LEN: usize = 4096;

/// The other end's message, authenticated and decrypted. It is wiped when dropped, and never printed.
pub struct Message(pub(super) SecretVec);

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Message").field("len", &self.0.len()).finish_non_exhaustive()
    }
}

/// Checks a message that the caller wants to send.
pub(super) fn check_outgoing(message: &[u8]) -> Result<(), Error> {
    if message.len() > MAX_MESSAGE_LEN { Err(Error::MessageTooLong(message.len())) } else { Ok(()) }
}

/// The length of the message in a request or a reply whose other fields take `overhead` bytes.
pub(super) fn incoming_len(received: &[u8], overhead: usize) -> Result<usize, Error> {
    let len = received.len().checked_sub(overhead).filter(|len| *len <= MAX_MESSAGE_LEN);
    len.ok_or(Error::LengthOutOfRange { least: overhead, actual: received.len() })
}
