//! Keys that last, for a scheme that is known when compiling: typed views of [`SecretKey`](crate::SecretKey) and
//! [`ParsedPublicKey`](crate::ParsedPublicKey). Only the schemes built for reuse have them.
//!
//! A program links only the schemes whose types it names, for these keys or for [`ParameterSet::kem`]. One that calls
//! [`Kem::by_name`](crate::Kem::by_name) or reads key files links them all.
//!
//! ```
//! use latkex::keys::{DecapsulationKey, EncapsulationKey, MlKem768};
//!
//! let key = DecapsulationKey::<MlKem768>::generate()?;
//! let stored = key.to_seed().expect("a generated key has its seed");
//! let published = key.encapsulation_key().as_ref();
//!
//! let (ciphertext, sent) = EncapsulationKey::<MlKem768>::from_bytes(published)?.encapsulate()?;
//! let received = DecapsulationKey::<MlKem768>::from_seed(&stored)?.decapsulate(ciphertext.as_ref())?;
//! assert_eq!(sent, received);
//!
//! let mut session_key = [0; 32];
//! key.kem().derive_key(&received, published, ciphertext.as_ref(), b"my protocol v1", &mut session_key)?;
//! # Ok::<(), latkex::Error>(())
//! ```
//!
//! With the `kem` feature, the keys implement RustCrypto's `kem` traits, except those of NTRUEncrypt, which
//! cannot: the traits need sizes that `hybrid-array` has, and it has none of theirs.

mod encryption;
#[cfg(feature = "kem")]
mod rust_crypto;
#[cfg(feature = "hpke")]
mod sealing;
mod sets;
mod typed;

pub use encryption::Encrypting;
#[cfg(feature = "hpke")]
pub use sealing::Sealing;
pub use sets::*;
pub use typed::{DecapsulationKey, EncapsulationKey};
