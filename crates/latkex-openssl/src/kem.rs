//! Encapsulation and decapsulation. The key knows its scheme, so one table serves every group.

use std::ffi::c_int;
use std::slice;

use latkex_kernels::guard::try_undisturbed;

use crate::context::Provider;
use crate::dispatch::{Dispatch, free, slots};
use crate::error::{Failure, Result};
use crate::host::Host;
use crate::key::Key;
use crate::keymgmt::KeyData;
use crate::log::Log;
use crate::params::Param;

slots! {
    KEM_NEWCTX = 1: fn(&Provider) -> Box<Operation>;
    KEM_ENCAPSULATE_INIT = 2: fn(&mut Operation, *const KeyData, *const Param<'_>) -> c_int;
    KEM_ENCAPSULATE = 3: fn(&Operation, *mut u8, *mut usize, *mut u8, *mut usize) -> c_int;
    KEM_DECAPSULATE_INIT = 4: fn(&mut Operation, *const KeyData, *const Param<'_>) -> c_int;
    KEM_DECAPSULATE = 5: fn(&Operation, *mut u8, *mut usize, *const u8, usize) -> c_int;
    KEM_FREECTX = 6: fn(Option<Box<Operation>>);
    KEM_DUPCTX = 7: fn(&Operation) -> Box<Operation>;
}

pub static FUNCTIONS: &[Dispatch] = &[
    KEM_NEWCTX.is(new),
    KEM_ENCAPSULATE_INIT.is(init),
    KEM_ENCAPSULATE.is(encapsulate),
    KEM_DECAPSULATE_INIT.is(init),
    KEM_DECAPSULATE.is(decapsulate),
    KEM_FREECTX.is(free),
    KEM_DUPCTX.is(duplicate),
    Dispatch::END,
];

/// A KEM operation. The `EVP_PKEY_CTX` that owns it keeps the key alive.
#[derive(Clone)]
struct Operation {
    host: Host,
    log: Log,
    key: *const KeyData,
}

impl Operation {
    fn key(&self) -> Result<&Key> {
        // SAFETY: the pointer is null, or the key that `init` was given.
        unsafe { self.key.as_ref() }.map(|data| &data.key).ok_or(Failure::NoPublicKey)
    }
}

extern "C" fn new(provider: &Provider) -> Box<Operation> {
    Box::new(Operation { host: provider.host, log: provider.log, key: std::ptr::null() })
}

/// The copy shares the key, and so its one use.
extern "C" fn duplicate(operation: &Operation) -> Box<Operation> {
    Box::new(operation.clone())
}

extern "C" fn init(operation: &mut Operation, key: *const KeyData, _params: *const Param<'_>) -> c_int {
    operation.key = key;
    operation.host.status(|| operation.key().map(drop))
}

/// A caller's buffer, with a length that says how much fits, and afterwards how much was written.
struct Output {
    buffer: *mut u8,
    len: *mut usize,
}

impl Output {
    /// # Safety
    ///
    /// `len` must be null or writable.
    unsafe fn announce(&self, len: usize) {
        if !self.len.is_null() {
            // SAFETY: the caller's promise.
            unsafe { self.len.write(len) };
        }
    }

    /// # Safety
    ///
    /// Each pointer must be null or writable, `buffer` for as many bytes as `len` says.
    unsafe fn write(&self, bytes: &[u8]) -> Result<()> {
        if self.buffer.is_null() || self.len.is_null() {
            return Err(Failure::Parameter("an output buffer or its length is missing".into()));
        }
        // SAFETY: the caller's promise, and the bytes fit.
        unsafe {
            if *self.len < bytes.len() {
                return Err(Failure::BufferTooSmall { needed: bytes.len(), given: *self.len });
            }
            self.buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.announce(bytes.len());
        }
        Ok(())
    }
}

unsafe extern "C" fn encapsulate(
    operation: &Operation,
    ciphertext: *mut u8,
    ciphertext_len: *mut usize,
    secret: *mut u8,
    secret_len: *mut usize,
) -> c_int {
    let ciphertext = Output { buffer: ciphertext, len: ciphertext_len };
    let secret = Output { buffer: secret, len: secret_len };
    operation.host.status(|| {
        let key = operation.key()?;
        if ciphertext.buffer.is_null() {
            // SAFETY: with no buffer, the caller asks for the lengths.
            unsafe {
                ciphertext.announce(key.kem().ciphertext_len());
                secret.announce(key.kem().shared_secret_len());
            }
            return Ok(());
        }
        try_undisturbed(|| {
            let (message, shared) = key.encapsulate()?;
            // SAFETY: OpenSSL passes buffers with their lengths.
            unsafe { ciphertext.write(message.as_ref()).and_then(|()| secret.write(shared.as_ref())) }
        })?;
        operation.log.exchange("server", key.kem());
        Ok(())
    })
}

unsafe extern "C" fn decapsulate(
    operation: &Operation,
    secret: *mut u8,
    secret_len: *mut usize,
    ciphertext: *const u8,
    ciphertext_len: usize,
) -> c_int {
    let secret = Output { buffer: secret, len: secret_len };
    operation.host.status(|| {
        let key = operation.key()?;
        if secret.buffer.is_null() {
            // SAFETY: with no buffer, the caller asks for the length. That doesn't spend a one-use secret.
            unsafe { secret.announce(key.kem().shared_secret_len()) };
            return Ok(());
        }
        let message = if ciphertext.is_null() {
            &[]
        } else {
            // SAFETY: OpenSSL passes the ciphertext with its length.
            unsafe { slice::from_raw_parts(ciphertext, ciphertext_len) }
        };
        try_undisturbed(|| {
            let shared = key.decapsulate(message)?;
            // SAFETY: OpenSSL passes a buffer with its length.
            unsafe { secret.write(shared.as_ref()) }
        })?;
        operation.log.exchange("client", key.kem());
        Ok(())
    })
}
