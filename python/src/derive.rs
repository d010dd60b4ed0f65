//! From a shared secret to a key.

use latkex::Input;
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::buffer::Buffer;
use crate::errors::{InvalidValueError, exception};
use crate::public_key::PublicKeyArgument;
use crate::scheme::Scheme;
use crate::secrets::SharedSecret;

/// The limit of HKDF-SHA-256.
const LONGEST_KEY: usize = 8160;
const LONGEST_CONTEXT: usize = 16 << 20;

/// The length of a key to derive, checked before any room is taken for it.
pub struct KeyLength(usize);

impl KeyLength {
    pub const DEFAULT: Self = Self(32);
}

impl FromPyObject<'_, '_> for KeyLength {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract() {
            Ok(length @ 1..=LONGEST_KEY) => Ok(Self(length)),
            Err(error) if !error.is_instance_of::<PyOverflowError>(object.py()) => Err(error),
            _ => Err(InvalidValueError::new_err(format!("the length of a key must be 1 to {LONGEST_KEY} bytes"))),
        }
    }
}

/// The same as Kem.derive_key, for a Kem or a scheme's name.
#[pyfunction]
#[pyo3(signature = (kem, shared_secret, public_key, ciphertext, context, length = KeyLength::DEFAULT))]
#[pyo3(text_signature = "(kem, shared_secret, public_key, ciphertext, context, length=32)")]
pub fn derive_key<'py>(
    kem: Scheme,
    shared_secret: &Bound<'py, PyAny>,
    public_key: &Bound<'py, PyAny>,
    ciphertext: &Bound<'py, PyAny>,
    context: &Bound<'py, PyAny>,
    length: KeyLength,
) -> PyResult<Bound<'py, PyBytes>> {
    let py = shared_secret.py();
    let Scheme(kem) = kem;

    let from_bytes;
    let shared_secret = match shared_secret.cast::<SharedSecret>() {
        Ok(shared_secret) => &shared_secret.get().0,
        Err(_) => {
            let buffer = Buffer::new(shared_secret, "shared_secret")?;
            let bytes = buffer.exactly(kem.shared_secret_len(), Input::SharedSecret)?;
            from_bytes = latkex::SharedSecret::from_bytes(&bytes);
            &from_bytes
        }
    };

    let public_key = PublicKeyArgument::new(public_key)?;
    let public_key = public_key.contents(&kem)?;
    let ciphertext = Buffer::new(ciphertext, "ciphertext")?;
    let ciphertext = ciphertext.exactly(kem.ciphertext_len(), Input::Ciphertext)?;
    let context = Buffer::new(context, "context")?;
    if context.len()? > LONGEST_CONTEXT {
        return Err(InvalidValueError::new_err(format!(
            "the context is too long: the limit is {LONGEST_CONTEXT} bytes"
        )));
    }
    let context = context.contents()?;

    PyBytes::new_with(py, length.0, |key| {
        kem.derive_key(shared_secret, &public_key, &ciphertext, &context, key).map_err(exception)
    })
}
