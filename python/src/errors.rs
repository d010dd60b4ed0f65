//! The family of exceptions.

use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;

create_exception!(latkex, Error, PyException, "Whatever latkex refuses, except an argument of the wrong type.");
create_exception!(latkex, UnknownSchemeError, Error, "No scheme has this name, or these parameters.");
create_exception!(latkex, InvalidMessageError, Error, "A peer's raw public key or ciphertext was refused.");
create_exception!(latkex, InvalidKeyError, Error, "A key file, a seed or a raw private key was refused.");
create_exception!(latkex, UnsupportedError, Error, "The scheme does not offer this operation.");

/// The exception for an error that does not come from reading a stored key.
pub fn exception(error: latkex::Error) -> PyErr {
    let message = error.to_string();
    match error {
        latkex::Error::UnknownScheme { .. } | latkex::Error::InvalidParameters(_) => {
            UnknownSchemeError::new_err(message)
        }
        latkex::Error::Unsupported(_) => UnsupportedError::new_err(message),
        _ if error.is_peer_fault() => InvalidMessageError::new_err(message),
        _ => Error::new_err(message),
    }
}

/// The exception for an error in reading a stored key.
pub fn key_exception(error: latkex::Error) -> PyErr {
    match error {
        latkex::Error::Unsupported(_) => exception(error),
        _ => InvalidKeyError::new_err(error.to_string()),
    }
}

/// What `__reduce__` raises for a secret. Both `pickle` and `copy` go through that method.
pub fn refusal_to_copy(class: &str) -> PyErr {
    PyTypeError::new_err(format!("a {class} cannot be pickled or copied"))
}
