//! wolfSSL, through `wolfssl.c`. It is under the GPL, so it is loaded at run time, and is nobody's dependency.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use libloading::Library;

use super::exchange::Exchange;

pub struct WolfSsl {
    scheme_named: unsafe extern "C" fn(*const c_char) -> *const Scheme,
}

/// The fields that `Scheme` starts with in C.
#[repr(C)]
struct Scheme {
    key_len: usize,
    public_len: usize,
    ciphertext_len: usize,
    shared_len: usize,
    generate: unsafe extern "C" fn(*const Self, key: *mut Block, public: *mut u8) -> c_int,
    encapsulate: unsafe extern "C" fn(*const Self, public: *const u8, ciphertext: *mut u8, shared: *mut u8) -> c_int,
    decapsulate: unsafe extern "C" fn(*const Self, key: *mut Block, ciphertext: *const u8, shared: *mut u8) -> c_int,
}

#[repr(align(64))]
pub struct CacheLine(#[allow(dead_code, reason = "C reads it")] [u8; 64]);

/// Keys lie in these.
type Block = MaybeUninit<CacheLine>;

/// A scheme of the loaded library. It is a pointer, because C reads more fields than Rust knows of.
#[derive(Clone, Copy)]
pub struct Loaded(*const Scheme);

impl WolfSsl {
    /// `driver` is what `cargo xtask bench` makes of `wolfssl.c`.
    pub fn load(driver: &Path) -> Result<Self> {
        // SAFETY: the library runs nothing as it loads.
        let library = Box::leak(Box::new(unsafe { Library::new(driver) }.context("cannot load wolfSSL")?));
        // SAFETY: that is the function's type, and the library is never unloaded.
        Ok(Self { scheme_named: *unsafe { library.get(b"scheme_named") }? })
    }

    pub fn scheme(&self, name: &str) -> Result<Loaded> {
        let name = CString::new(name)?;
        // SAFETY: it reads the string, and returns a row of a static table or null.
        let scheme = unsafe { (self.scheme_named)(name.as_ptr()) };
        ensure!(!scheme.is_null(), "wolfssl.c has no {name:?}");
        Ok(Loaded(scheme))
    }
}

impl Loaded {
    fn fields(&self) -> &Scheme {
        // SAFETY: it points to a row of a static table.
        unsafe { &*self.0 }
    }
}

impl Exchange for Loaded {
    type Secret = Box<[Block]>;

    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
        let scheme = self.fields();
        let mut key = Box::new_uninit_slice(scheme.key_len.div_ceil(size_of::<Block>()));
        let mut public = vec![0; scheme.public_len];
        // SAFETY: both have the scheme's lengths.
        let status = unsafe { (scheme.generate)(self.0, key.as_mut_ptr(), public.as_mut_ptr()) };
        ensure!(status == 0, "wolfSSL cannot generate a key");
        Ok((key, public))
    }

    fn encapsulate(&self, public: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
        let scheme = self.fields();
        ensure!(public.len() == scheme.public_len, "wolfSSL's public keys have another length");
        let (mut ciphertext, mut shared) = (vec![0; scheme.ciphertext_len], vec![0; scheme.shared_len]);
        // SAFETY: all three have the scheme's lengths.
        let status =
            unsafe { (scheme.encapsulate)(self.0, public.as_ptr(), ciphertext.as_mut_ptr(), shared.as_mut_ptr()) };
        ensure!(status == 0, "wolfSSL refused a public key");
        Ok((ciphertext, shared))
    }

    fn decapsulate(&self, mut key: Self::Secret, ciphertext: &[u8]) -> Result<Vec<u8>> {
        let scheme = self.fields();
        ensure!(ciphertext.len() == scheme.ciphertext_len, "wolfSSL's ciphertexts have another length");
        let mut shared = vec![0; scheme.shared_len];
        // SAFETY: the key is from this scheme's `generate`, and the others have the scheme's lengths.
        let status =
            unsafe { (scheme.decapsulate)(self.0, key.as_mut_ptr(), ciphertext.as_ptr(), shared.as_mut_ptr()) };
        ensure!(status == 0, "wolfSSL refused a ciphertext");
        Ok(shared)
    }
}
