//! Keys as files: PKCS #8 and SubjectPublicKeyInfo, in PEM or DER, and the public key of a certificate.
//!
//! ```
//! use latkex::{Kem, ParsedPublicKey, SecretKey};
//!
//! let key = SecretKey::generate(&Kem::default_for_stored_keys())?;
//! let secret_file = key.to_pem();
//! let public_file = key.public_key().to_pem()?;
//!
//! let public = ParsedPublicKey::from_pem(public_file.as_bytes())?;
//! let (ciphertext, sent) = public.encapsulate()?;
//! let received = SecretKey::from_pem(secret_file.as_bytes())?.decapsulate(ciphertext.as_ref())?;
//! assert_eq!(sent, received);
//!
//! let mut session_key = [0; 32];
//! key.kem().derive_key(&received, public.as_ref(), ciphertext.as_ref(), b"my protocol v1", &mut session_key)?;
//! # Ok::<(), latkex::Error>(())
//! ```
//!
//! ML-KEM's files are those of RFC 9935, and X-Wing's those of its draft. The PEM of FrodoKEM and NTRUEncrypt is
//! the raw key under a label such as `LATKEX FRODOKEM-976-AES PRIVATE KEY`. FrodoKEM-976 and -1344 also have DER, under
//! the identifiers of ISO/IEC 18033-2, which is read as PEM too.
//!
//! These older forms are read too: an ML-KEM key that is the bare seed, the bare expanded key, an octet string of the
//! seed (Bouncy Castle 1.79) or of the expanded and the public key (oqs-provider), and the labels `X-WING PRIVATE KEY`
//! and `X-WING PUBLIC KEY`.
//!
//! PEM may have any line ends, line lengths, indentation and letter case in its labels, and text before and after. It
//! is UTF-8, or UTF-16 with a byte order mark.
//!
//! A certificate is only a wrapper here. Its signature, dates, names and key usage are **not checked**.

// Each module uses only those that are declared before it.

mod algorithm;
mod found;
mod label;
mod pem;

mod public;
mod secret;

mod read;

mod wanted;

pub use crate::contract::{LONGEST_FILE, Problem};
pub use found::{Encoding, Form, Key, KeyFile};
pub use wanted::{Wanted, read};
