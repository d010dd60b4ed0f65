//! What can go wrong, and its way into OpenSSL's error queue.

use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::abi::Entry;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    Scheme(latkex::Error),
    ShareLength { expected: usize, given: usize },
    NoPublicKey,
    NoSecret,
    SecretSpent,
    SecretStaysHere,
    BufferTooSmall { needed: usize, given: usize },
    Parameter(String),
    Internal(&'static str),
}

/// The text that OpenSSL prints for each reason code of [`Failure::report`].
pub static REASONS: [Entry; 10] = [
    Entry { id: 1, pointer: c"key share refused".as_ptr().cast() },
    Entry { id: 2, pointer: c"key exchange failed".as_ptr().cast() },
    Entry { id: 3, pointer: c"no public key".as_ptr().cast() },
    Entry { id: 4, pointer: c"no secret key".as_ptr().cast() },
    Entry { id: 5, pointer: c"one-use secret already used".as_ptr().cast() },
    Entry { id: 6, pointer: c"secret keys cannot be copied, imported or exported".as_ptr().cast() },
    Entry { id: 7, pointer: c"buffer too small".as_ptr().cast() },
    Entry { id: 8, pointer: c"bad parameter".as_ptr().cast() },
    Entry { id: 9, pointer: c"internal error".as_ptr().cast() },
    Entry::END,
];

impl Failure {
    /// The reason code, and what there is to add to its text.
    fn report(self) -> (u32, String) {
        match self {
            Self::Scheme(error) => (if error.is_peer_fault() { 1 } else { 2 }, error.to_string()),
            Self::ShareLength { expected, given } => (1, format!("expected {expected} bytes, got {given}")),
            Self::NoPublicKey => (3, String::new()),
            Self::NoSecret => (4, String::new()),
            Self::SecretSpent => (5, "generate a new key for each exchange".into()),
            Self::SecretStaysHere => (6, String::new()),
            Self::BufferTooSmall { needed, given } => (7, format!("need {needed} bytes, got {given}")),
            Self::Parameter(detail) => (8, detail),
            Self::Internal(detail) => (9, detail.into()),
        }
    }
}

impl From<latkex::Error> for Failure {
    fn from(error: latkex::Error) -> Self {
        Self::Scheme(error)
    }
}

type NewError = unsafe extern "C" fn(handle: *const c_void);
type SetError = unsafe extern "C" fn(handle: *const c_void, reason: u32, format: *const c_char, list: *mut c_void);

/// The OpenSSL that loaded us. A process may hold several, so each object carries its own.
#[derive(Clone, Copy)]
pub struct Host {
    handle: *const c_void,
    new_error: Option<NewError>,
    set_error: Option<SetError>,
}

impl Host {
    /// # Safety
    ///
    /// The arguments must be the first two of `OSSL_provider_init`.
    pub unsafe fn new(handle: *const c_void, functions: *const Entry) -> Self {
        const NEW_ERROR: c_int = 5;
        const VSET_ERROR: c_int = 7;
        let find = |id| {
            // SAFETY: the walk stops at the entry that ends the table.
            let entries = (0..).map(|i| unsafe { *functions.add(i) });
            entries.take_while(|entry| entry.id != 0).find(|entry| entry.id == id).map(|entry| entry.pointer)
        };
        Self {
            handle,
            // SAFETY: the number fixes the function's type.
            new_error: find(NEW_ERROR).map(|function| unsafe { transmute::<*const c_void, NewError>(function) }),
            // SAFETY: likewise; `raise` explains the last argument.
            set_error: find(VSET_ERROR).map(|function| unsafe { transmute::<*const c_void, SetError>(function) }),
        }
    }

    /// Runs the body of a function that OpenSSL called. A failure or a panic goes to the error queue.
    pub fn guard<T>(self, body: impl FnOnce() -> Result<T>) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Failure::Internal("the provider panicked")));
        outcome.map_err(|failure| self.raise(failure)).ok()
    }

    /// [`Self::guard`] for the functions that return 1 or 0.
    pub fn status(self, body: impl FnOnce() -> Result<()>) -> c_int {
        self.guard(body).is_some().into()
    }

    #[cold]
    fn raise(self, failure: Failure) {
        let (Some(new_error), Some(set_error)) = (self.new_error, self.set_error) else { return };
        let (reason, detail) = failure.report();
        // Stable Rust can't make a `va_list`, so the text is a format that takes no arguments. The list is still
        // passed as a pointer on every Linux ABI, and may be copied (32 bytes at most), so it points to real memory.
        let format = CString::new(detail.replace('%', "%%")).unwrap_or_default();
        let mut unread_list = [0_u64; 8];
        // SAFETY: the handle came with these functions, and the format reads no argument.
        unsafe {
            new_error(self.handle);
            set_error(self.handle, reason, format.as_ptr(), unread_list.as_mut_ptr().cast());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::ffi::CStr;

    use super::*;
    use crate::abi::dispatch;

    type Queue = RefCell<Vec<(u32, String)>>;

    extern "C" fn new_error(_: &Queue) {}

    unsafe extern "C" fn set_error(queue: &Queue, reason: u32, format: *const c_char, _: *mut c_void) {
        // SAFETY: `raise` passes a C string.
        queue.borrow_mut().push((reason, unsafe { CStr::from_ptr(format) }.to_string_lossy().into()));
    }

    fn queue_after(body: fn() -> Result<()>) -> Vec<(u32, String)> {
        let queue = Queue::default();
        let functions = dispatch![5 => new_error, 7 => set_error];
        // SAFETY: the functions take the queue as their handle.
        let host = unsafe { Host::new((&raw const queue).cast(), functions.as_ptr()) };
        assert_eq!(host.status(body), 0);
        queue.into_inner()
    }

    #[test]
    fn a_panic_becomes_an_error() {
        assert_eq!(queue_after(|| panic!("on purpose")), [(9, "the provider panicked".into())]);
    }

    #[test]
    fn outside_text_is_no_format() {
        assert_eq!(queue_after(|| Err(Failure::Parameter("%s%n".into()))), [(8, "%%s%%n".into())]);
    }
}
