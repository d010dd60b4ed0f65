//! What must hold for any input. Each function here turns bytes into a case, and panics if a property fails on it.
//!
//! The fuzz targets in `fuzz/` call these functions, and so do this crate's seeded tests. Each function says how far
//! its case got, so that a test can tell when inputs stop reaching a parser.
//!
//! The fuzzers have debug assertions and overflow checks, but no sanitizer; `cargo +nightly fuzz run TARGET` adds
//! AddressSanitizer. `backends` compares only what the CPU has, so NEON needs a run on ARM. Nothing here reaches the
//! parsers of OpenSSL, rustls or httparse, the C code in `tor/`, the provider's handling of OpenSSL's parameters, or
//! command-line arguments.
//!
//! ```
//! // No bytes make the plainest case: an exchange in which nothing is damaged.
//! assert_eq!(latkex_properties::messages(&[]), "public key accepted");
//! ```
#![cfg(unix)]

mod backends;
mod c_api;
mod choices;
mod circuits;
mod key_files;
mod messages;
mod names;
mod openssl_config;
mod probe;
mod schemes;
mod sealed;
pub mod seeds;
mod stored_keys;
mod tls;

pub use backends::backends;
pub use c_api::c_api;
pub use circuits::{circuits, circuits_v2};
pub use key_files::key_files;
pub use messages::messages;
pub use names::names;
pub use openssl_config::openssl_config;
pub use probe::probe;
pub use sealed::sealed;
pub use stored_keys::stored_keys;

/// How far a case got, in a few words.
pub type Reached = &'static str;
