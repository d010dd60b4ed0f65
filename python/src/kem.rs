//! The catalogue, and the first two steps of an exchange.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::derive::{self, KeyLength};
use crate::errors::exception;
use crate::gil;
use crate::public_key::PublicKeyArgument;
use crate::scheme::{Kem, Scheme};
use crate::secrets::{Secret, SharedSecret, encapsulate, warn_if_weak};

#[pymethods]
impl Kem {
    #[new]
    #[pyo3(signature = (name = None))]
    fn new(name: Option<Scheme>) -> Self {
        Self(name.map_or_else(latkex::Kem::default, |scheme| scheme.0))
    }

    /// Every scheme of the catalogue, weak ones included, the default first.
    #[staticmethod]
    fn all() -> Vec<Self> {
        latkex::Kem::all().map(Self).collect()
    }

    /// The scheme's name.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// How far the scheme can be trusted: "standard", "private", "research" or "weak".
    ///
    /// The first is for production, and the second only where you control both ends.
    #[getter]
    fn status(&self) -> String {
        self.0.status().to_string()
    }

    /// Whether one secret may decapsulate many ciphertexts, and so be a PrivateKey.
    #[getter]
    fn is_reusable(&self) -> bool {
        self.0.is_reusable()
    }

    /// The length of a raw public key in bytes.
    #[getter]
    fn public_key_len(&self) -> usize {
        self.0.public_key_len()
    }

    /// The length of a ciphertext in bytes.
    #[getter]
    fn ciphertext_len(&self) -> usize {
        self.0.ciphertext_len()
    }

    /// The length of a shared secret in bytes.
    #[getter]
    fn shared_secret_len(&self) -> usize {
        self.0.shared_secret_len()
    }

    /// The security against a classical attacker, in bits, as `latkex estimate` gives it, or None.
    #[getter]
    fn classical_bits(&self) -> Option<u16> {
        Some(self.0.strength()?.classical_bits)
    }

    /// The same for a quantum attacker.
    #[getter]
    fn quantum_bits(&self) -> Option<u16> {
        Some(self.0.strength()?.quantum_bits)
    }

    /// Whose figures those two costs are, or None. Figures of different bases do not compare.
    #[getter]
    fn strength_basis(&self) -> Option<&str> {
        Some(self.0.strength()?.basis)
    }

    /// The name of the scheme's TLS group, or None.
    #[getter]
    fn tls_name(&self) -> Option<&str> {
        Some(self.0.tls_group()?.name)
    }

    /// The code point of the scheme's TLS group, or None.
    #[getter]
    fn tls_code(&self) -> Option<u16> {
        Some(self.0.tls_group()?.code)
    }

    /// Starts an exchange: returns the one-use secret to keep, and the public key to send.
    fn generate<'py>(&self, py: Python<'py>) -> PyResult<(Secret, Bound<'py, PyBytes>)> {
        warn_if_weak(py, &self.0)?;
        let (secret, public) = gil::run(py, &self.0, || self.0.generate()).map_err(exception)?;
        Ok((Secret::new(secret), PyBytes::new(py, public.as_ref())))
    }

    /// Answers a public key: returns the ciphertext to send, and the shared secret.
    fn encapsulate<'py>(&self, public_key: &Bound<'py, PyAny>) -> PyResult<(Bound<'py, PyBytes>, SharedSecret)> {
        let py = public_key.py();
        let argument = PublicKeyArgument::new(public_key)?;
        let public_key = argument.contents(&self.0)?;
        encapsulate(py, &self.0, || self.0.encapsulate(&public_key))
    }

    /// Turns a shared secret into a key of 1 to 8160 bytes.
    ///
    /// The key is bound to this scheme, to both messages, and to a context that names the key's purpose. The context
    /// may have up to 16 MiB. A shared secret of all zeros is refused.
    #[pyo3(signature = (shared_secret, public_key, ciphertext, context, length = KeyLength::DEFAULT))]
    #[pyo3(text_signature = "($self, shared_secret, public_key, ciphertext, context, length=32)")]
    fn derive_key<'py>(
        &self,
        shared_secret: &Bound<'py, PyAny>,
        public_key: &Bound<'py, PyAny>,
        ciphertext: &Bound<'py, PyAny>,
        context: &Bound<'py, PyAny>,
        length: KeyLength,
    ) -> PyResult<Bound<'py, PyBytes>> {
        derive::derive_key(Scheme(self.0.clone()), shared_secret, public_key, ciphertext, context, length)
    }

    fn __str__(&self) -> &str {
        self.0.name()
    }

    fn __repr__(&self) -> String {
        format!("latkex.Kem('{}')", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (&str,)) {
        (py.get_type::<Self>(), (self.0.name(),))
    }
}
