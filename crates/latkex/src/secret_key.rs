//! The initiator's side: a secret key of any scheme. Every other type of secret is a view of this one.

use crate::contract::{Decapsulator, Error, Generator, Input, Replay, StoredSizes};
use crate::kem::Kem;
use crate::messages::{PublicKey, SharedSecret};
use crate::public_key::ParsedPublicKey;
use alloc::{boxed::Box, vec, vec::Vec};
use core::{any::Any, fmt};
use latkex_kernels::Backend;
use latkex_kernels::guard::{Depth, guarded, try_guarded};
use latkex_kernels::secret::{WipedBox, declassify};
use rand_core::TryCryptoRng;
use zeroize::Zeroizing;

/// The key of a one-use scheme leaves this crate only inside a `Secret`, which offers none of the stored forms.
const IS_STORABLE: &str = "a key that callers can hold is of a scheme with stored keys";

/// A secret key of a scheme chosen at run time, for any number of ciphertexts. It is wiped when dropped.
///
/// Only a scheme that [is reusable](Kem::is_reusable) has one. Any other gives [`Error::Unsupported`].
///
/// ```
/// use latkex::{Kem, SecretKey};
///
/// let kem = Kem::by_name("ML-KEM-768")?;
/// let key = SecretKey::generate(&kem)?;
/// let stored = key.to_seed().expect("a generated ML-KEM key has its seed");
/// let public = key.public_key();
///
/// let (ciphertext, sent) = public.encapsulate()?;
/// let received = SecretKey::from_seed(&kem, &stored)?.decapsulate(ciphertext.as_ref())?;
/// assert_eq!(sent, received);
///
/// let mut session_key = [0; 32];
/// kem.derive_key(&received, public.as_ref(), ciphertext.as_ref(), b"my protocol v1", &mut session_key)?;
/// # Ok::<(), latkex::Error>(())
/// ```
pub struct SecretKey {
    kem: Kem,
    key: WipedBox<dyn Decapsulator>,
}

impl SecretKey {
    /// Makes a new key.
    #[cfg(feature = "getrandom")]
    pub fn generate(kem: &Kem) -> Result<Self, Error> {
        Self::generate_with_rng(kem, &mut getrandom::SysRng)
    }

    /// [`SecretKey::generate`] with the caller's generator.
    pub fn generate_with_rng<R: TryCryptoRng + ?Sized>(kem: &Kem, rng: &mut R) -> Result<Self, Error> {
        stored_sizes(kem)?;
        let (key, _public) = Self::generate_by(kem, |backend, public| {
            let mut key = kem.scheme().generate(backend, &mut Generator(rng), public)?;
            key.prepare_for_reuse(backend);
            Ok(key)
        })?;
        Ok(key)
    }

    /// Expands a seed: 32 bytes for X-Wing, d ‖ z for ML-KEM, and s ‖ seedSE ‖ z for FrodoKEM. NTRUEncrypt has none.
    pub fn from_seed(kem: &Kem, seed: &[u8]) -> Result<Self, Error> {
        let sizes = stored_sizes(kem)?;
        let seed_len = sizes.seed.ok_or(Error::Unsupported("this scheme's keys have no seed"))?;
        if seed.len() != seed_len && seed.len() == sizes.full {
            return Err(Error::ExpandedNotSeed(seed.len()));
        }
        Input::SecretKey.check_length(seed, seed_len)?;
        Self::generate_with_rng(kem, &mut Replay::new(seed))
    }

    /// Parses a key in its standard's full form, which FIPS 203 calls expanded. A secret that does not belong to the
    /// public key inside it gives [`Error::InconsistentKey`]. X-Wing's only form is its seed.
    ///
    /// Nothing can check the value that only answers altered ciphertexts: ML-KEM's z, or FrodoKEM's s.
    pub fn from_bytes(kem: &Kem, bytes: &[u8]) -> Result<Self, Error> {
        let sizes = stored_sizes(kem)?;
        if bytes.len() != sizes.full && Some(bytes.len()) == sizes.seed {
            return Err(Error::SeedNotExpanded(bytes.len()));
        }
        Input::SecretKey.check_length(bytes, sizes.full)?;
        Self::make(kem, |backend| kem.scheme().import(backend, bytes))
    }

    /// The seed, which is the best form to store. A key that was read from an expanded form has none, and nor has
    /// one of NTRUEncrypt.
    pub fn to_seed(&self) -> Option<Zeroizing<Vec<u8>>> {
        guarded(Depth::GLUE, || self.key.seed().map(|seed| Zeroizing::new(seed.into())))
    }

    /// The form that [`SecretKey::from_bytes`] reads.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let sizes = self.kem.scheme().stored_sizes().expect(IS_STORABLE);
        let mut bytes = Zeroizing::new(vec![0; sizes.full]);
        self.with_key(|key, backend| key.export(backend, &mut bytes)).expect(IS_STORABLE);
        bytes
    }

    /// The public key. It is a copy, which outlives the secret.
    pub fn public_key(&self) -> ParsedPublicKey {
        let (bytes, expanded) = self.with_key(|key, backend| key.public_key(backend)).expect(IS_STORABLE);
        ParsedPublicKey::new(&self.kem, bytes, Some(expanded))
    }

    /// Recovers the shared secret. Except in NTRUEncrypt, an altered ciphertext gives an unrelated secret, not an error.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        let sizes = self.kem.scheme().sizes();
        Input::Ciphertext.check_length(ciphertext, sizes.ciphertext)?;
        let mut shared = SharedSecret::zeroed(sizes.shared);
        self.with_key(|key, backend| key.decapsulate(backend, ciphertext, &mut shared.0))?;
        Ok(shared)
    }

    /// The key's scheme, for its sizes and for [`Kem::derive_key`].
    pub fn kem(&self) -> &Kem {
        &self.kem
    }

    /// Every key generation passes through here, whatever its scheme. `generate` writes the public key.
    pub(crate) fn generate_by(
        kem: &Kem,
        generate: impl FnOnce(Backend, &mut [u8]) -> Result<Box<dyn Decapsulator>, Error>,
    ) -> Result<(Self, PublicKey), Error> {
        let mut public = vec![0; kem.public_key_len()];
        let key = Self::make(kem, |backend| generate(backend, &mut public))?;
        // Public: it goes to the peer.
        declassify(&mut public);
        Ok((key, PublicKey(public)))
    }

    /// Takes the key that `make` gives, and wipes the stack after it.
    pub(crate) fn make(
        kem: &Kem,
        make: impl FnOnce(Backend) -> Result<Box<dyn Decapsulator>, Error>,
    ) -> Result<Self, Error> {
        let key = WipedBox::new(try_guarded(kem.scheme().depth(), || make(kem.backend()))?);
        Ok(Self { kem: kem.clone(), key })
    }

    /// The key in its scheme's own type, if that is `Key`. Operations on it must still run inside [`Self::with_key`].
    pub(crate) fn downcast<Key: Decapsulator>(&self) -> Option<&Key> {
        (&*self.key as &dyn Any).downcast_ref()
    }

    /// Runs an operation of the key, and wipes the stack after it.
    pub(crate) fn with_key<'a, T>(
        &'a self,
        operation: impl FnOnce(&'a dyn Decapsulator, Backend) -> Result<T, Error>,
    ) -> Result<T, Error> {
        try_guarded(self.kem.scheme().depth(), || operation(&*self.key, self.kem.backend()))
    }
}

/// The lengths of the scheme's stored keys, if it is safe to store them.
fn stored_sizes(kem: &Kem) -> Result<StoredSizes, Error> {
    kem.scheme().stored_sizes().filter(|_| kem.is_reusable()).ok_or(Error::ONE_USE_ONLY)
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey({}, ..)", self.kem)
    }
}

impl zeroize::ZeroizeOnDrop for SecretKey {}
