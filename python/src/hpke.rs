//! Sealed messages.

use std::mem::MaybeUninit;
use std::{ptr, slice};

use latkex::hpke::{Context, LONGEST_TEXT, Layout};
use latkex::{Error, ParsedPublicKey, SecretKey};
use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyString};

use crate::buffer::Buffer;
use crate::errors::{InvalidMessageError, exception};

/// From this many bytes on, the cipher takes longer than it can cost to take the GIL back.
const LONG_MESSAGE: usize = 256 << 10;

/// The keyword arguments that `seal` and `open` share.
pub struct Keywords<'a, 'py> {
    pub info: Option<&'a Bound<'py, PyAny>>,
    pub aad: Option<&'a Bound<'py, PyAny>>,
    pub kdf: Option<&'a Bound<'py, PyAny>>,
    pub aead: Option<&'a Bound<'py, PyAny>>,
}

pub fn seal<'py>(key: &ParsedPublicKey, text: &Bound<'py, PyAny>, keywords: Keywords) -> PyResult<Bound<'py, PyBytes>> {
    let (py, text) = (text.py(), Buffer::new(text, "text")?);
    let layout = Layout::of_text(key.kem(), text.len()?).map_err(exception)?;
    let text = text.contents()?;
    keywords.fill(py, layout.sealed_len(), |context, sealed| key.seal_into(&text, context, sealed))
}

pub fn open<'py>(key: &SecretKey, sealed: &Bound<'py, PyAny>, keywords: Keywords) -> PyResult<Bound<'py, PyBytes>> {
    let (py, sealed) = (sealed.py(), Buffer::new(sealed, "sealed")?);
    let layout = Layout::of_sealed(key.kem(), sealed.len()?).map_err(|error| match error {
        Error::TooLong { .. } => InvalidMessageError::new_err(error.to_string()),
        other => exception(other),
    })?;
    let sealed = sealed.contents()?;
    keywords.fill(py, layout.text().len(), |context, text| key.open_into(&sealed, context, text))
}

impl Keywords<'_, '_> {
    /// New bytes, which `write` fills in this context.
    fn fill<'py>(
        &self,
        py: Python<'py>,
        length: usize,
        write: impl Send + FnOnce(&Context, &mut [u8]) -> Result<(), Error>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (info, aad) = (limited(self.info, "info")?, limited(self.aad, "aad")?);
        let info = info.as_ref().map(Buffer::contents).transpose()?;
        let aad = aad.as_ref().map(Buffer::contents).transpose()?;
        let context = Context {
            info: info.as_deref().unwrap_or_default(),
            aad: aad.as_deref().unwrap_or_default(),
            kdf: algorithm(self.kdf, "kdf")?,
            aead: algorithm(self.aead, "aead")?,
        };
        let is_long = length.max(context.info.len()).max(context.aad.len()) >= LONG_MESSAGE;
        long_bytes(py, length, |bytes| {
            let write = || write(&context, bytes);
            if is_long { py.detach(write) } else { write() }.map_err(exception)
        })
    }
}

/// `PyBytes::new_with`, in huge pages. That halves the time of a long message.
#[allow(unsafe_code, reason = "a C boundary")]
fn long_bytes<'py>(
    py: Python<'py>,
    length: usize,
    fill: impl FnOnce(&mut [u8]) -> PyResult<()>,
) -> PyResult<Bound<'py, PyBytes>> {
    // SAFETY: without contents, Python makes an object with room for `length` bytes, which may be written until it is
    // shared. They are read only once they are zeros.
    let (object, contents) = unsafe {
        let object = Bound::from_owned_ptr_or_err(py, ffi::PyBytes_FromStringAndSize(ptr::null(), length.try_into()?))?;
        let start = ffi::PyBytes_AsString(object.as_ptr()).cast::<u8>();
        latkex_kernels::buffer::ask_for_huge_pages(slice::from_raw_parts_mut(start.cast::<MaybeUninit<u8>>(), length));
        start.write_bytes(0, length);
        (object, slice::from_raw_parts_mut(start, length))
    };
    fill(contents)?;
    Ok(object.cast_into()?)
}

fn limited<'py>(argument: Option<&Bound<'py, PyAny>>, name: &str) -> PyResult<Option<Buffer<'py>>> {
    let Some(argument) = argument else { return Ok(None) };
    let buffer = Buffer::new(argument, name)?;
    match buffer.len()? {
        ..=LONGEST_TEXT => Ok(Some(buffer)),
        actual => Err(exception(Error::TooLong { limit: LONGEST_TEXT, actual })),
    }
}

/// A KDF or an AEAD, by its name or its number.
fn algorithm<A>(argument: Option<&Bound<'_, PyAny>>, name: &str) -> PyResult<A>
where
    A: Default + std::str::FromStr<Err = Error>,
{
    let Some(argument) = argument else { return Ok(A::default()) };
    if !argument.is_instance_of::<PyString>() && !argument.is_instance_of::<PyInt>() {
        let given = argument.get_type().name()?;
        return Err(PyTypeError::new_err(format!("{name} must be a str or an int, not {given}")));
    }
    argument.str()?.to_string_lossy().parse().map_err(exception)
}
