//! The responder's side: a public key of any scheme, and encapsulation.

use crate::contract::{Encapsulator, Error, Generator, Input};
use crate::kem::{Kem, Shared};
use crate::messages::{Ciphertext, SharedSecret};
use alloc::{boxed::Box, vec, vec::Vec};
use core::{any::Any, fmt};
use latkex_kernels::Backend;
use latkex_kernels::guard::try_guarded;
use latkex_kernels::secret::declassify;
use rand_core::TryCryptoRng;

/// A public key of a scheme chosen at run time, checked and ready to encapsulate.
///
/// It keeps what [`Kem::encapsulate`] would compute from the bytes each time: ML-KEM's matrix and the key's hash, for
/// one. Clones share that. `as_ref` gives the bytes back.
///
/// Unless its scheme [is reusable](Kem::is_reusable), encapsulate to a key only once. The peer's secret is good for one
/// ciphertext, and eFrodoKEM is unsafe if a key receives many.
///
/// ```
/// use latkex::{Kem, ParsedPublicKey, SecretKey};
///
/// let kem = Kem::by_name("ML-KEM-768")?;
/// let key = SecretKey::generate(&kem)?;
/// let published = key.public_key().as_ref().to_vec();
///
/// let public = ParsedPublicKey::from_bytes(&kem, &published)?;
/// for _ in 0..3 {
///     let (ciphertext, sent) = public.encapsulate()?;
///     assert_eq!(key.decapsulate(ciphertext.as_ref())?, sent);
///
///     let mut session_key = [0; 32];
///     kem.derive_key(&sent, &published, ciphertext.as_ref(), b"my protocol v1", &mut session_key)?;
/// }
/// # Ok::<(), latkex::Error>(())
/// ```
#[derive(Clone)]
pub struct ParsedPublicKey {
    kem: Kem,
    bytes: Vec<u8>,
    /// `None` for a scheme that has nothing to keep. The box stays, so that its kilobytes are never copied.
    expanded: Option<Shared<Box<dyn Encapsulator>>>,
}

impl ParsedPublicKey {
    /// Parses and checks a public key. It refuses exactly those that [`Kem::encapsulate`] refuses.
    pub fn from_bytes(kem: &Kem, bytes: &[u8]) -> Result<Self, Error> {
        Input::PublicKey.check_length(bytes, kem.public_key_len())?;
        // Nothing here is secret, but a matrix is too large for the caller's stack.
        let expanded = try_guarded(kem.scheme().depth(), || kem.scheme().parse_public(kem.backend(), bytes))?;
        Ok(Self::new(kem, bytes, expanded))
    }

    /// Gives a ciphertext to send and the shared secret.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self) -> Result<(Ciphertext, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut getrandom::SysRng)
    }

    /// [`ParsedPublicKey::encapsulate`] with the caller's generator.
    pub fn encapsulate_with_rng<R>(&self, rng: &mut R) -> Result<(Ciphertext, SharedSecret), Error>
    where
        R: TryCryptoRng + ?Sized,
    {
        let Some(key) = &self.expanded else { return self.kem.encapsulate_with_rng(&self.bytes, rng) };
        self.kem.encapsulate_by(&self.bytes, |backend, ciphertext, shared| {
            key.encapsulate(backend, &mut Generator(rng), ciphertext, shared)
        })
    }

    /// The key's scheme, for its sizes and for [`Kem::derive_key`].
    pub fn kem(&self) -> &Kem {
        &self.kem
    }

    pub(crate) fn new(kem: &Kem, bytes: &[u8], expanded: Option<Box<dyn Encapsulator>>) -> Self {
        Self { kem: kem.clone(), bytes: bytes.into(), expanded: expanded.map(Shared::new) }
    }

    /// The key in its scheme's own type, if that is `Key`.
    pub(crate) fn downcast<Key: Encapsulator>(&self) -> Option<&Key> {
        let key: &dyn Encapsulator = self.expanded.as_deref()?.as_ref();
        (key as &dyn Any).downcast_ref()
    }
}

impl Kem {
    /// Answers a public key: gives the ciphertext to send and the shared secret. For a key that will be answered often,
    /// a [`ParsedPublicKey`] is quicker.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self, public_key: &[u8]) -> Result<(Ciphertext, SharedSecret), Error> {
        self.encapsulate_with_rng(public_key, &mut getrandom::SysRng)
    }

    /// [`Kem::encapsulate`] with the caller's generator.
    pub fn encapsulate_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        public_key: &[u8],
        rng: &mut R,
    ) -> Result<(Ciphertext, SharedSecret), Error> {
        self.encapsulate_by(public_key, |backend, ciphertext, shared| {
            self.scheme().encapsulate(backend, &mut Generator(rng), public_key, ciphertext, shared)
        })
    }

    /// Gives the error that [`Kem::encapsulate`] would give for this public key, if any. It is for our adapters, and is
    /// not a stable interface.
    #[doc(hidden)]
    pub fn check_public_key(&self, public_key: &[u8]) -> Result<(), Error> {
        Input::PublicKey.check_length(public_key, self.public_key_len())?;
        try_guarded(self.scheme().depth(), || self.scheme().check_public(self.backend(), public_key))
    }

    /// Every encapsulation passes through here. `encapsulate` writes the ciphertext and the shared secret.
    pub(crate) fn encapsulate_by(
        &self,
        public_key: &[u8],
        encapsulate: impl FnOnce(Backend, &mut [u8], &mut [u8]) -> Result<(), Error>,
    ) -> Result<(Ciphertext, SharedSecret), Error> {
        let sizes = self.scheme().sizes();
        Input::PublicKey.check_length(public_key, sizes.public)?;
        let mut ciphertext = vec![0; sizes.ciphertext];
        let mut shared = SharedSecret::zeroed(sizes.shared);
        try_guarded(self.scheme().depth(), || encapsulate(self.backend(), &mut ciphertext, &mut shared.0))?;
        // Public: it goes to the peer.
        declassify(&mut ciphertext);
        Ok((Ciphertext(ciphertext), shared))
    }
}

impl AsRef<[u8]> for ParsedPublicKey {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl PartialEq for ParsedPublicKey {
    fn eq(&self, other: &Self) -> bool {
        self.kem == other.kem && self.bytes == other.bytes
    }
}

impl Eq for ParsedPublicKey {}

impl fmt::Debug for ParsedPublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParsedPublicKey({})", self.kem)
    }
}
