//! The arithmetic behind the `latkex` crate. Use that one: this interface may change in any release.
//!
//! Each kernel is written once, in safe code, over an abstract vector type, and compiled for every [`Backend`]. All
//! kernels take time independent of the values that they work on, except those whose names end in `_vartime`.
//!
//! ```
//! use latkex_kernels::{Backend, pack::{BitOrder, pack}};
//!
//! for backend in Backend::available() {
//!     let mut bytes = [0; 3];
//!     pack(backend, BitOrder::HighFirst, 12, &[0xABC, 0x123], &mut bytes);
//!     assert_eq!(bytes, [0xAB, 0xC1, 0x23]);
//! }
//! ```

#![no_std]
// Kernels index several arrays in step, and iterator adaptors that fail to inline would lose the CPU features.
#![allow(clippy::needless_range_loop)]
// Only the vector back ends have AES instructions.
#![cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(dead_code, unused_variables))]

#[cfg(target_endian = "big")]
compile_error!("latkex supports little-endian targets only");

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[macro_use]
mod backend;
#[macro_use]
mod simd;
mod aes;
#[cfg(any(target_arch = "x86_64", test))]
mod divide;
#[cfg(target_arch = "x86_64")]
mod nist;
mod rejection;
mod ring;
#[cfg(any(target_arch = "x86_64", test))]
mod x25519;

#[cfg(feature = "aead")]
pub mod aead;
pub mod bcns;
pub mod buffer;
pub mod checker;
pub mod curve;
#[cfg(feature = "std")]
pub mod environment;
pub mod frodo;
pub mod guard;
pub mod keccak;
pub mod ml_kem;
pub mod newhope;
pub mod ntru;
pub mod pack;
pub mod process;
pub mod secret;
#[cfg(feature = "yardstick")]
pub mod yardstick;

pub use aes::NoiseSource;
pub use backend::Backend;
