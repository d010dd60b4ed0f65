//! Which exception stands for which error. `_errors.py` defines them.

use pyo3::exceptions::PyTypeError;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(latkex._errors, Error);
import_exception!(latkex._errors, InvalidValueError);
import_exception!(latkex._errors, UnknownSchemeError);
import_exception!(latkex._errors, InvalidMessageError);
import_exception!(latkex._errors, InvalidKeyError);
import_exception!(latkex._errors, UnsupportedError);

/// The exception for an error that does not come from reading a stored key.
pub fn exception(error: latkex::Error) -> PyErr {
    let message = error.to_string();
    match error {
        latkex::Error::UnknownScheme { .. } | latkex::Error::InvalidParameters(_) => {
            UnknownSchemeError::new_err(message)
        }
        latkex::Error::Unsupported(_) => UnsupportedError::new_err(message),
        latkex::Error::Randomness(_) | latkex::Error::Forked => Error::new_err(message),
        _ if error.is_peer_fault() => InvalidMessageError::new_err(message),
        _ => InvalidValueError::new_err(message),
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
