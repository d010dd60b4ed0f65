//! A scheme as a class and as an argument. Its methods, which need most other classes, are in `kem`.

use latkex::key_file::{Encoding, Wanted};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::exception;

/// A scheme, by its name. Letter case, "-" and "_" do not matter. The default is X25519MLKEM768.
///
/// It is a value, which compares, hashes and pickles.
#[pyclass(module = "latkex", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct Kem(pub latkex::Kem);

/// An argument that is a `Kem` or a scheme's name.
pub struct Scheme(pub latkex::Kem);

/// What the readers of key files ask of a file.
pub fn wanted(kem: &Option<Scheme>, encoding: Option<Encoding>) -> Wanted<'_> {
    Wanted { scheme: kem.as_ref().map(|scheme| &scheme.0), encoding }
}

impl FromPyObject<'_, '_> for Scheme {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(kem) = object.cast::<Kem>() {
            Ok(Self(kem.get().0.clone()))
        } else if let Ok(name) = object.cast::<PyString>() {
            latkex::Kem::by_name(&name.to_string_lossy()).map(Self).map_err(exception)
        } else {
            let given = object.get_type().name()?;
            Err(PyTypeError::new_err(format!("a scheme must be a str or a Kem, not {given}")))
        }
    }
}
