//! Parsed public keys.

use std::hash::{Hash, Hasher};

use latkex::key_file::Encoding;
use latkex::{Input, ParsedPublicKey};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::buffer::{self, Buffer, Contents, read_key};
use crate::errors::{InvalidMessageError, exception};
use crate::gil;
use crate::hpke::{self, Keywords};
use crate::scheme::{Kem, Scheme, wanted};
use crate::secrets::{SharedSecret, encapsulate};

/// A public key, checked and ready to encapsulate. Unless its scheme is reusable, encapsulate to it only once.
///
/// It is a value, which compares, hashes and pickles.
#[pyclass(module = "latkex", frozen, eq, hash)]
#[derive(PartialEq)]
pub struct PublicKey(pub ParsedPublicKey);

impl Hash for PublicKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ref().hash(state);
    }
}

#[pymethods]
impl PublicKey {
    /// Reads a public key or a certificate from PEM, as bytes or as str. A certificate is not verified.
    ///
    /// If kem names a scheme, a key of any other is refused. A key of a research scheme is read only if kem names it.
    #[staticmethod]
    #[pyo3(signature = (data, kem = None))]
    fn from_pem(py: Python<'_>, data: &Bound<'_, PyAny>, kem: Option<Scheme>) -> PyResult<Self> {
        read_key(py, buffer::pem(data)?, |data| wanted(&kem, Some(Encoding::Pem)).public_key(data)).map(Self)
    }

    /// Reads a SubjectPublicKeyInfo or a certificate from DER. A certificate is not verified.
    #[staticmethod]
    #[pyo3(signature = (data, kem = None))]
    fn from_der(py: Python<'_>, data: &Bound<'_, PyAny>, kem: Option<Scheme>) -> PyResult<Self> {
        read_key(py, Buffer::new(data, "data")?, |data| wanted(&kem, Some(Encoding::Der)).public_key(data)).map(Self)
    }

    /// Reads a public key or a certificate from PEM or DER, whichever it is. A certificate is not verified.
    #[staticmethod]
    #[pyo3(signature = (data, kem = None))]
    fn from_file_contents(py: Python<'_>, data: &Bound<'_, PyAny>, kem: Option<Scheme>) -> PyResult<Self> {
        read_key(py, Buffer::new(data, "data")?, |data| wanted(&kem, None).public_key(data)).map(Self)
    }

    /// Reads a raw key. It refuses exactly those that Kem.encapsulate refuses.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, kem: Scheme, data: &Bound<'_, PyAny>) -> PyResult<Self> {
        let Scheme(kem) = kem;
        let data = Buffer::new(data, "data")?;
        let bytes = data.exactly(kem.public_key_len(), Input::PublicKey)?;
        gil::run(py, &kem, || ParsedPublicKey::from_bytes(&kem, &bytes)).map(Self).map_err(exception)
    }

    /// The key's scheme.
    #[getter]
    fn kem(&self) -> Kem {
        Kem(self.0.kem().clone())
    }

    /// The key as PEM. Only a reusable scheme has that form.
    fn to_pem<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, self.0.to_pem().map_err(exception)?.as_bytes()))
    }

    /// The key as a SubjectPublicKeyInfo in DER. FrodoKEM-640 and NTRUEncrypt lack that form.
    fn to_der<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.0.to_der().map_err(exception)?))
    }

    /// The raw key, as bytes() also gives it.
    fn to_bytes(&self) -> &[u8] {
        self.0.as_ref()
    }

    /// The SHA-256 of the key in DER for ML-KEM and X-Wing, and otherwise of the raw key.
    fn fingerprint<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.fingerprint())
    }

    /// Encrypts up to 1 GiB so that only this key's owner can open it, by HPKE. The scheme must be X-Wing or ML-KEM.
    ///
    /// info names the message's purpose, and aad is authenticated with it. kdf is "HKDF-SHA256", "HKDF-SHA384" or
    /// "HKDF-SHA512", and aead is "ChaCha20-Poly1305", "AES-128-GCM" or "AES-256-GCM". The first of each is the default.
    /// Both may also be given by HPKE's number.
    #[pyo3(signature = (text, info = None, *, aad = None, kdf = None, aead = None))]
    fn seal<'py>(
        &self,
        text: &Bound<'py, PyAny>,
        info: Option<&Bound<'py, PyAny>>,
        aad: Option<&Bound<'py, PyAny>>,
        kdf: Option<&Bound<'py, PyAny>>,
        aead: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        hpke::seal(&self.0, text, Keywords { info, aad, kdf, aead })
    }

    /// Returns a ciphertext to send, and the shared secret.
    fn encapsulate<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>, SharedSecret)> {
        encapsulate(py, self.0.kem(), || self.0.encapsulate())
    }

    fn __bytes__(&self) -> &[u8] {
        self.0.as_ref()
    }

    fn __repr__(&self) -> String {
        format!("<latkex.PublicKey for {}>", self.0.kem())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let from_bytes = py.get_type::<Self>().getattr("from_bytes")?;
        (from_bytes, (self.0.kem().name(), self.0.as_ref())).into_pyobject(py)
    }
}

/// An argument that is a `PublicKey` or a raw key.
pub enum PublicKeyArgument<'a, 'py> {
    Parsed(&'a ParsedPublicKey),
    Raw(Buffer<'py>),
}

impl<'a, 'py> PublicKeyArgument<'a, 'py> {
    pub fn new(object: &'a Bound<'py, PyAny>) -> PyResult<Self> {
        match object.cast::<PublicKey>() {
            Ok(key) => Ok(Self::Parsed(&key.get().0)),
            Err(_) => Buffer::new(object, "public_key").map(Self::Raw),
        }
    }

    /// The raw key, which must be one of `kem`. Two schemes may have keys of one length, as X-Wing and X25519MLKEM768 do.
    pub fn contents(&self, kem: &latkex::Kem) -> PyResult<Contents<'_>> {
        match self {
            Self::Raw(buffer) => buffer.exactly(kem.public_key_len(), Input::PublicKey),
            Self::Parsed(key) if key.kem() == kem => Ok(Contents::Borrowed(key.as_ref())),
            Self::Parsed(key) => {
                Err(InvalidMessageError::new_err(format!("the public key is for {}, not for {kem}", key.kem())))
            }
        }
    }
}
