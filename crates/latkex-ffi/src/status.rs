//! How a failure crosses into C.

use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use latkex_kernels::guard::undisturbed;

/// How a call went. Later versions may add failures.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(non_camel_case_types, reason = "these are the names in C")]
pub enum Status {
    /// Success.
    LATKEX_OK = 0,
    /// A pointer was null, or a secret or a client was used twice.
    LATKEX_NULL_POINTER = 1,
    /// A buffer or a message had the wrong length, a stored key was over 1 MiB, or a text was over 1 GiB.
    LATKEX_WRONG_LENGTH = 2,
    /// No scheme or handshake has this name or number, or the scheme is not allowed in a handshake.
    LATKEX_UNKNOWN_NAME = 3,
    /// The peer's message was malformed, or did not authenticate.
    LATKEX_REFUSED = 4,
    /// The system gave no randomness or no memory, a one-use secret came through a fork, or the library met a bug.
    LATKEX_FAILED = 5,
    /// A key file, a seed, a raw secret key or a shared secret was refused.
    LATKEX_BAD_KEY = 6,
    /// The scheme or the key does not offer this operation, or the KDF or AEAD is unknown.
    LATKEX_UNSUPPORTED = 7,
}

pub(crate) struct Failure(Status, String);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl Status {
    pub(crate) fn because(self, cause: impl Display) -> Failure {
        Failure(self, cause.to_string())
    }
}

impl From<latkex::Error> for Failure {
    fn from(error: latkex::Error) -> Self {
        match error {
            latkex::Error::Unsupported(_) => Status::LATKEX_UNSUPPORTED.because(error),
            latkex::Error::TooLong { .. } | latkex::Error::SealedTooShort { .. } => {
                Status::LATKEX_WRONG_LENGTH.because(error)
            }
            latkex::Error::ZeroSecret => Status::LATKEX_BAD_KEY.because(error),
            _ => latkex_onion::Error::from(error).into(),
        }
    }
}

/// The failure for an error in reading a stored key.
pub(crate) fn key_failure(error: latkex::Error) -> Failure {
    match error {
        latkex::Error::Unsupported(_) => error.into(),
        _ => Status::LATKEX_BAD_KEY.because(error),
    }
}

impl From<latkex_onion::Error> for Failure {
    fn from(error: latkex_onion::Error) -> Self {
        let status = if error.is_peer_fault() { Status::LATKEX_REFUSED } else { Status::LATKEX_FAILED };
        status.because(error)
    }
}

const MESSAGE_ROOM: usize = 512;

thread_local! {
    /// An array needs no destructor, so nothing of ours runs when a thread ends, perhaps after `dlclose`.
    static LAST_ERROR: Cell<[u8; MESSAGE_ROOM]> = const { Cell::new([0; MESSAGE_ROOM]) };
}

/// Why this thread's latest failed call failed, in one line; empty if none has. Never null. The text is valid until the
/// thread's next failure, or its end.
#[unsafe(no_mangle)]
pub extern "C" fn latkex_last_error() -> *const c_char {
    LAST_ERROR.with(|message| message.as_ptr().cast_const().cast())
}

/// Runs a function's body. Neither its error, nor a panic, nor a trace of the secrets that it copied gets past here.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> Status {
    // Only a status comes out, since the gaps in a `Result` may hold anything.
    let run = || undisturbed(|| body().map_or_else(report, |()| Status::LATKEX_OK));
    panic::catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|_| report(Status::LATKEX_FAILED.because("no memory for a stack, or a bug in latkex")))
}

/// Keeps the cause for [`latkex_last_error`].
fn report(Failure(status, cause): Failure) -> Status {
    // A cause may quote the caller's text.
    let mut cause = cause.replace(char::is_control, "?");
    while cause.len() >= MESSAGE_ROOM {
        cause.pop();
    }
    let mut message = [0; MESSAGE_ROOM];
    message[..cause.len()].copy_from_slice(cause.as_bytes());
    LAST_ERROR.set(message);
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_error() -> String {
        // SAFETY: the text ends in a zero byte, and is copied before the next call.
        unsafe { std::ffi::CStr::from_ptr(latkex_last_error()) }.to_str().unwrap().into()
    }

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("on purpose")), Status::LATKEX_FAILED);
        assert_eq!(last_error(), "no memory for a stack, or a bug in latkex");
    }

    #[test]
    fn a_message_is_one_bounded_line_of_its_own_thread() {
        guard(|| Err(Status::LATKEX_REFUSED.because(format!("\n\0{}", "é".repeat(300)))));
        assert_eq!(last_error(), format!("??{}", "é".repeat(254)));
        assert_eq!(std::thread::spawn(last_error).join().unwrap(), "");
    }
}
