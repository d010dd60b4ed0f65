//! The secrets of one exchange.

use std::ffi::CString;
use std::process;
use std::sync::{Mutex, PoisonError};

use latkex::{Input, Status};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::buffer::Buffer;
use crate::errors::{Error, exception, refusal_to_copy};
use crate::gil;
use crate::scheme::Kem;

/// The initiator's secret, from Kem.generate. It is good for one ciphertext, in the process that made it.
#[pyclass(module = "latkex", frozen)]
pub struct Secret {
    kem: latkex::Kem,
    /// The library refuses a `fork` only where a second use does harm. Here no scheme allows one.
    maker: u32,
    unused: Mutex<Option<latkex::Secret>>,
}

impl Secret {
    pub fn new(secret: latkex::Secret) -> Self {
        Self { kem: secret.kem().clone(), maker: process::id(), unused: Mutex::new(Some(secret)) }
    }

    /// Gives the secret to the first caller, and to no other.
    fn take(&self) -> PyResult<latkex::Secret> {
        if process::id() != self.maker {
            return Err(exception(latkex::Error::Forked));
        }
        let secret = self.unused.lock().unwrap_or_else(PoisonError::into_inner).take();
        secret.ok_or_else(|| Error::new_err("this secret was used already, and is good for only one ciphertext"))
    }
}

#[pymethods]
impl Secret {
    /// The scheme that this secret belongs to.
    #[getter]
    fn kem(&self) -> Kem {
        Kem(self.kem.clone())
    }

    /// Finishes the exchange, and wipes this secret, even if the ciphertext is refused. A TypeError leaves it unused.
    ///
    /// Except in NTRUEncrypt, an altered ciphertext that is well-formed raises nothing, and gives another secret.
    fn decapsulate(&self, py: Python<'_>, ciphertext: &Bound<'_, PyAny>) -> PyResult<SharedSecret> {
        let ciphertext = Buffer::new(ciphertext, "ciphertext")?;
        let secret = self.take()?;
        let ciphertext = ciphertext.exactly(self.kem.ciphertext_len(), Input::Ciphertext)?;
        gil::run(py, &self.kem, || secret.decapsulate(&ciphertext)).map(SharedSecret).map_err(exception)
    }

    fn __repr__(&self) -> String {
        format!("<latkex.Secret for {}>", self.kem)
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(refusal_to_copy("Secret"))
    }
}

/// The raw result of an exchange. It is not a key: give it to derive_key.
///
/// == takes constant time, with another SharedSecret or with a bytes-like object. bytes() gives a copy, which nothing
/// can wipe. It has no hash.
#[pyclass(module = "latkex", frozen)]
pub struct SharedSecret(pub latkex::SharedSecret);

#[pymethods]
impl SharedSecret {
    fn __bytes__(&self) -> &[u8] {
        self.0.as_ref()
    }

    fn __len__(&self) -> usize {
        self.0.as_ref().len()
    }

    // With `__eq__` and no `__hash__`, Python makes the class unhashable. A hash would tell something of the secret.
    fn __eq__(&self, py: Python<'_>, other: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        let is_equal = if let Ok(other) = other.cast::<Self>() {
            self.0 == other.get().0
        } else if let Ok(other) = Buffer::new(other, "other") {
            other.len()? == self.__len__() && self.0 == latkex::SharedSecret::from_bytes(&other.contents()?)
        } else {
            return Ok(py.NotImplemented());
        };
        is_equal.into_py_any(py)
    }

    fn __repr__(&self) -> String {
        format!("<latkex.SharedSecret of {} bytes>", self.__len__())
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(refusal_to_copy("SharedSecret"))
    }
}

/// Runs an encapsulation of `kem`, and gives its results as Python has them.
pub fn encapsulate<'py>(
    py: Python<'py>,
    kem: &latkex::Kem,
    operation: impl Send + FnOnce() -> Result<(latkex::Ciphertext, latkex::SharedSecret), latkex::Error>,
) -> PyResult<(Bound<'py, PyBytes>, SharedSecret)> {
    warn_if_weak(py, kem)?;
    let (ciphertext, shared) = gil::run(py, kem, operation).map_err(exception)?;
    Ok((PyBytes::new(py, ciphertext.as_ref()), SharedSecret(shared)))
}

pub fn warn_if_weak(py: Python<'_>, kem: &latkex::Kem) -> PyResult<()> {
    if kem.status() != Status::Weak {
        return Ok(());
    }
    let message = CString::new(format!("{kem} is weak or has not been analysed: use it only for experiments"))?;
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 1)
}
