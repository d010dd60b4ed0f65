//! Sealed messages: encryption to a stored key of X-Wing or ML-KEM.
//!
//! ```
//! use latkex::{Kem, SecretKey, hpke::Context};
//!
//! let key = SecretKey::generate(&Kem::default_for_stored_keys())?;
//! let context = Context::new(b"my protocol v1");
//!
//! let sealed = key.public_key().seal(b"attack at dawn", &context)?;
//! assert_eq!(&*key.open(&sealed, &context)?, b"attack at dawn");
//! assert!(key.open(&sealed, &Context::new(b"another protocol")).is_err());
//! # Ok::<(), latkex::Error>(())
//! ```
//!
//! This is HPKE (Barnes, Bhargavan, Lipp and Wood, *Hybrid Public Key Encryption*, RFC 9180) in base mode, for one
//! message, with the KEMs of draft-ietf-hpke-pq. A sealed message is enc ‖ ct, as other libraries write it.
//!
//! Anyone who has the public key can seal, so a message says nothing of its sender, and may be a replay. It does not
//! hide its length.
//!
//! A text may have up to 1 GiB, and so may `info` and `aad`. Opening checks the whole message before it decrypts any.

// Each module uses only those that are declared before it.

mod suite;
mod text;

mod layout;
mod schedule;

mod open;
mod seal;

use latkex_kernels::guard::Depth;

pub use layout::{LONGEST_TEXT, Layout};
pub use suite::{Aead, Context, Kdf};
pub use text::Text;

/// The stack that the schedule and the cipher take. The KEM has a guard of its own.
const DEPTH: Depth = latkex_kernels::depth!(10);
