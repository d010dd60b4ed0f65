//! The C API of latkex: `liblatkex_ffi.a`, `liblatkex_ffi.so` and `include/latkex.h`, whose first lines give the rules
//! that all functions follow. The programs in `examples/` show it in use. Rust programs should use the crates `latkex`
//! and `latkex-onion` instead.
//!
//! # Safety
//!
//! Every function has the same contract. A pointer is null, or is valid for its type and for the length that comes with
//! it. A name ends in a zero byte. A handle came from this library, and has been neither freed nor consumed.
//!
//! ```
//! use latkex_ffi::{Status, latkex_kem_free, latkex_kem_new};
//!
//! let mut kem = std::ptr::null_mut();
//! // SAFETY: the name ends in a zero byte, and the handle is freed once.
//! unsafe {
//!     assert_eq!(latkex_kem_new(c"ML-KEM-768".as_ptr(), &mut kem), Status::LATKEX_OK);
//!     latkex_kem_free(kem);
//! }
//! ```

#![allow(unsafe_code, reason = "this crate is a C boundary")]
#![allow(clippy::missing_safety_doc, reason = "the contract is stated once, above")]

mod arguments;
mod bytes;
mod handshake;
mod handshake_v2;
mod hpke;
mod kem;
mod private_key;
mod public_key;
mod status;

pub use bytes::*;
pub use handshake::*;
pub use handshake_v2::*;
pub use hpke::*;
pub use kem::*;
pub use private_key::*;
pub use public_key::*;
pub use status::{Status, latkex_last_error};

/// The library's version, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn latkex_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
