//! Secret keys that last.

use latkex::key_file::Encoding;
use latkex::{Input, SecretKey};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::buffer::{self, Buffer, read_key};
use crate::errors::{exception, refusal_to_copy};
use crate::gil;
use crate::hpke::{self, Keywords};
use crate::public_key::PublicKey;
use crate::scheme::{Kem, Scheme, wanted};
use crate::secrets::SharedSecret;

/// A secret key for any number of ciphertexts. Only a scheme that is reusable has one.
///
/// The key is wiped when this object is freed. The bytes that the to_ methods return cannot be.
///
/// It equals only itself, so compare public keys.
#[pyclass(module = "latkex", frozen)]
pub struct PrivateKey(SecretKey);

#[pymethods]
impl PrivateKey {
    /// Makes a new key. The default scheme is X-Wing.
    #[staticmethod]
    #[pyo3(signature = (kem = None))]
    fn generate(py: Python<'_>, kem: Option<Scheme>) -> PyResult<Self> {
        let kem = kem.map_or_else(latkex::Kem::default_for_stored_keys, |scheme| scheme.0);
        gil::run(py, &kem, || SecretKey::generate(&kem)).map(Self).map_err(exception)
    }

    /// Reads a key from PEM, as bytes or as str. If kem names a scheme, a key of any other is refused.
    #[staticmethod]
    #[pyo3(signature = (data, kem = None))]
    fn from_pem(py: Python<'_>, data: &Bound<'_, PyAny>, kem: Option<Scheme>) -> PyResult<Self> {
        read_key(py, buffer::pem(data)?, |data| wanted(&kem, Some(Encoding::Pem)).secret_key(data)).map(Self)
    }

    /// Reads a key from PKCS #8 in DER.
    #[staticmethod]
    #[pyo3(signature = (data, kem = None))]
    fn from_der(py: Python<'_>, data: &Bound<'_, PyAny>, kem: Option<Scheme>) -> PyResult<Self> {
        read_key(py, Buffer::new(data, "data")?, |data| wanted(&kem, Some(Encoding::Der)).secret_key(data)).map(Self)
    }

    /// Reads a key from PEM or DER, whichever it is.
    #[staticmethod]
    #[pyo3(signature = (data, kem = None))]
    fn from_file_contents(py: Python<'_>, data: &Bound<'_, PyAny>, kem: Option<Scheme>) -> PyResult<Self> {
        read_key(py, Buffer::new(data, "data")?, |data| wanted(&kem, None).secret_key(data)).map(Self)
    }

    /// Expands what to_seed returned.
    #[staticmethod]
    fn from_seed(py: Python<'_>, kem: Scheme, seed: &Bound<'_, PyAny>) -> PyResult<Self> {
        read_key(py, Buffer::new(seed, "seed")?, |seed| SecretKey::from_seed(&kem.0, seed)).map(Self)
    }

    /// Reads what to_bytes returned.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, kem: Scheme, data: &Bound<'_, PyAny>) -> PyResult<Self> {
        read_key(py, Buffer::new(data, "data")?, |bytes| SecretKey::from_bytes(&kem.0, bytes)).map(Self)
    }

    /// The key's scheme.
    #[getter]
    fn kem(&self) -> Kem {
        Kem(self.0.kem().clone())
    }

    /// The key as PEM, not encrypted.
    fn to_pem<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.to_pem().as_bytes())
    }

    /// The key as PKCS #8 in DER, not encrypted. FrodoKEM-640 and NTRUEncrypt lack that form.
    fn to_der<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.0.to_der().map_err(exception)?))
    }

    /// The key's seed, or None if it is NTRUEncrypt's or was read in an expanded form.
    fn to_seed<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyBytes>> {
        Some(PyBytes::new(py, &self.0.to_seed()?))
    }

    /// The raw key in its standard's full form, which FIPS 203 calls expanded.
    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }

    /// The public key.
    fn public_key(&self) -> PublicKey {
        PublicKey(self.0.public_key())
    }

    /// Decrypts what was sealed to this key with the same info, aad, kdf and aead.
    ///
    /// Anything else raises InvalidMessageError, and gives none of the text.
    #[pyo3(signature = (sealed, info = None, *, aad = None, kdf = None, aead = None))]
    fn open<'py>(
        &self,
        sealed: &Bound<'py, PyAny>,
        info: Option<&Bound<'py, PyAny>>,
        aad: Option<&Bound<'py, PyAny>>,
        kdf: Option<&Bound<'py, PyAny>>,
        aead: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        hpke::open(&self.0, sealed, Keywords { info, aad, kdf, aead })
    }

    /// Recovers the shared secret.
    ///
    /// Except in NTRUEncrypt, an altered ciphertext of the right length raises nothing, and gives another secret.
    fn decapsulate(&self, py: Python<'_>, ciphertext: &Bound<'_, PyAny>) -> PyResult<SharedSecret> {
        let kem = self.0.kem();
        let ciphertext = Buffer::new(ciphertext, "ciphertext")?;
        let ciphertext = ciphertext.exactly(kem.ciphertext_len(), Input::Ciphertext)?;
        gil::run(py, kem, || self.0.decapsulate(&ciphertext)).map(SharedSecret).map_err(exception)
    }

    fn __repr__(&self) -> String {
        format!("<latkex.PrivateKey for {}>", self.0.kem())
    }

    fn __reduce__(&self) -> PyResult<()> {
        Err(refusal_to_copy("PrivateKey"))
    }
}
