//! Post-quantum key exchange from lattices: ML-KEM, FrodoKEM, NTRUEncrypt, NewHope, Frodo and BCNS15, alone or joined
//! with an elliptic curve. The code has not been audited. For production, use a scheme whose [`Status`] is
//! `Standard`, or `Private` where you control both ends. The default, `X25519MLKEM768`, is what browsers speak.
//!
//! ```
//! let kem = latkex::Kem::by_name("X25519MLKEM768")?;
//!
//! // The initiator sends `public`, and the responder answers with `ciphertext`.
//! let (secret, public) = kem.generate()?;
//! let (ciphertext, sent) = kem.encapsulate(public.as_ref())?;
//! let received = secret.decapsulate(ciphertext.as_ref())?;
//!
//! // A shared secret is not yet a key.
//! let (mut ours, mut theirs) = ([0; 32], [0; 32]);
//! kem.derive_key(&received, public.as_ref(), ciphertext.as_ref(), b"my protocol v1", &mut ours)?;
//! kem.derive_key(&sent, public.as_ref(), ciphertext.as_ref(), b"my protocol v1", &mut theirs)?;
//! assert_eq!(ours, theirs);
//! # Ok::<(), latkex::Error>(())
//! ```
//!
//! Nothing here authenticates the peer: the protocol around the exchange must. For a key that lasts, see [`SecretKey`]
//! and [`ParsedPublicKey`], or their typed views in [`keys`]. Its default scheme is X-Wing.
//!
//! | Feature | Default | Brings |
//! |---|---|---|
//! | `std` | yes | CPU detection, the fast curves, cached public parameters |
//! | `getrandom` | yes | the methods that take randomness from the operating system |
//! | `wasm_js` | yes | `getrandom`, which on `wasm32-unknown-unknown` asks JavaScript, through `wasm-bindgen` |
//! | `hpke` | no | `seal` and `open`, which encrypt a message to a stored key, in the module `hpke`; it needs no `std` |
//! | `key-files` | no | keys as PEM and DER, in the module `key_file`; it needs no `std` |
//! | `kem` | no | RustCrypto's `kem` traits for the reusable [`keys`] |

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// Each module uses only those that are declared before it, as `tests/suite/layers.rs` checks.

mod contract;

mod schemes;

mod catalogue;

mod kem;
mod messages;

mod public_key;

mod secret_key;

mod derive;
mod exchange;
pub mod frodo;
#[cfg(feature = "hpke")]
pub mod hpke;
#[cfg(feature = "key-files")]
pub mod key_file;
pub mod keys;
pub mod x25519;

#[cfg(feature = "std")]
mod cache;
pub mod hazmat;

#[cfg(test)]
mod noise_tests;

#[cfg(feature = "std")]
pub use cache::CachingInitiator;
pub use contract::{Claim, Curve, Error, Input, Parameters, Status, Strength, TlsGroup};
pub use exchange::{ReusableSecret, Secret};
pub use kem::{Hybrid, Kem};
#[cfg(feature = "std")]
#[doc(hidden)]
pub use latkex_kernels::environment;
pub use messages::{Ciphertext, PublicKey, SharedSecret};
pub use public_key::ParsedPublicKey;
pub use rand_core;
pub use secret_key::SecretKey;

/// The name of the back end in use: the fastest that the CPU has, unless `LATKEX_BACKEND` caps it.
pub fn backend() -> &'static str {
    latkex_kernels::Backend::current().name()
}

/// The values that `LATKEX_BACKEND` may take on this architecture, slowest first. Any other means `portable`.
pub fn backend_names() -> impl Iterator<Item = &'static str> {
    latkex_kernels::Backend::names()
}
