//! Arguments that may be any bytes-like object.
//!
//! Only `bytes` can be trusted not to change while it is read, so anything else is copied first. A length is always
//! checked before that, since a view can claim gigabytes.

use std::ops::Deref;

use latkex::Input;
use latkex_kernels::secret::wipe;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PyString};

use crate::errors::{InvalidKeyError, exception, key_exception};

/// A bytes-like object that has not been read yet.
pub enum Buffer<'py> {
    Bytes(Bound<'py, PyBytes>),
    /// While the view lives, its object cannot be resized.
    View(Bound<'py, PyMemoryView>),
}

/// Bytes that no other thread can change.
pub enum Contents<'a> {
    Borrowed(&'a [u8]),
    /// They lie in the bytearray, which no other code has, and are wiped when dropped.
    Copied {
        bytes: &'a mut [u8],
        _owner: Py<PyByteArray>,
    },
}

impl<'py> Buffer<'py> {
    /// `name` is the argument's, for the message of a `TypeError`.
    pub fn new(object: &Bound<'py, PyAny>, name: &str) -> PyResult<Self> {
        if let Ok(bytes) = object.cast::<PyBytes>() {
            return Ok(Self::Bytes(bytes.clone()));
        }
        match PyMemoryView::from(object) {
            Ok(view) => Ok(Self::View(view)),
            Err(error) if error.is_instance_of::<PyTypeError>(object.py()) => {
                let given = object.get_type().name()?;
                Err(PyTypeError::new_err(format!("{name} must be a bytes-like object, not {given}")))
            }
            Err(error) => Err(error),
        }
    }

    /// A message or a secret that has only one right length.
    pub fn exactly(&self, expected: usize, input: Input) -> PyResult<Contents<'_>> {
        let actual = self.len()?;
        if actual != expected {
            return Err(exception(latkex::Error::Length { input, expected, actual }));
        }
        self.contents()
    }

    pub fn len(&self) -> PyResult<usize> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.as_bytes().len()),
            Self::View(view) => view.getattr(intern!(view.py(), "nbytes"))?.extract(),
        }
    }

    /// What `bytes(memoryview(object))` would hold, whatever its shape and strides. Check the length first.
    pub fn contents(&self) -> PyResult<Contents<'_>> {
        let view = match self {
            Self::Bytes(bytes) => return Ok(Contents::Borrowed(bytes.as_bytes())),
            Self::View(view) => view,
        };
        // Before Python 3.11, the stable ABI cannot read a view. A bytearray can, and can be wiped afterwards.
        let flat = PyByteArray::from(view)?;
        #[allow(unsafe_code, reason = "a C boundary")]
        // SAFETY: the bytearray is new and never shared, so nothing resizes or reads it. It lives as long as the slice.
        let bytes = unsafe { std::slice::from_raw_parts_mut(flat.data(), flat.len()) };
        Ok(Contents::Copied { bytes, _owner: flat.unbind() })
    }
}

/// Parses a stored key, secret or public. That releases the GIL, because a file's scheme may turn out to be slow.
pub fn read_key<Key: Send>(
    py: Python<'_>,
    data: Buffer<'_>,
    parse: impl Send + FnOnce(&[u8]) -> Result<Key, latkex::Error>,
) -> PyResult<Key> {
    check_stored_key_len(data.len()?)?;
    let contents = data.contents()?;
    py.detach(|| parse(&contents)).map_err(key_exception)
}

/// PEM is text, so it may also be a `str`.
pub fn pem<'py>(data: &Bound<'py, PyAny>) -> PyResult<Buffer<'py>> {
    let Ok(text) = data.cast::<PyString>() else { return Buffer::new(data, "data") };
    check_stored_key_len(text.len()?)?;
    // Text around the key may hold lone surrogates, which UTF-8 cannot.
    let encoded = text.call_method1(intern!(data.py(), "encode"), ("utf-8", "replace"))?;
    Buffer::new(&encoded, "data")
}

fn check_stored_key_len(len: usize) -> PyResult<()> {
    let limit = latkex::key_file::LONGEST_FILE;
    if len > limit {
        return Err(InvalidKeyError::new_err(format!("this is too long for a key: the limit is {limit} bytes")));
    }
    Ok(())
}

impl Drop for Contents<'_> {
    fn drop(&mut self) {
        if let Self::Copied { bytes, .. } = self {
            wipe(bytes);
        }
    }
}

impl Deref for Contents<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Copied { bytes, .. } => bytes,
        }
    }
}
