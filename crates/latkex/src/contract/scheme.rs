//! What a scheme must provide to join the catalogue: itself, its secret key, and perhaps a parsed public key.
//!
//! A method with a default is an ability that several schemes have, though not all. What only one can do is a method of
//! its own key's type, which the caller reaches through [`Any`]. The callers check every length beforehand, and wipe
//! the stack afterwards, so a scheme does neither.

use super::description::Parameters;
use super::error::Error;
use super::random::Random;
use alloc::boxed::Box;
use core::any::Any;
use latkex_kernels::Backend;
use latkex_kernels::guard::Depth;

/// The lengths of a scheme's messages and of its shared secret.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub(crate) public: usize,
    pub(crate) ciphertext: usize,
    pub(crate) shared: usize,
}

/// The lengths of the forms in which a secret key can be stored.
#[derive(Clone, Copy)]
pub(crate) struct StoredSizes {
    /// All that [`Scheme::generate`] draws, if the scheme's standard lets those bytes stand for the key.
    pub(crate) seed: Option<usize>,
    /// What [`Decapsulator::export`] writes and [`Scheme::import`] reads.
    pub(crate) full: usize,
}

/// The random bytes that each operation takes.
#[derive(Clone, Copy)]
pub(crate) struct Draws {
    pub(crate) generate: usize,
    pub(crate) encapsulate: usize,
}

/// A key encapsulation mechanism with its parameters.
pub(crate) trait Scheme: Any + Send + Sync {
    fn sizes(&self) -> Sizes;

    fn parameters(&self) -> Parameters;

    /// The stack that its deepest operation takes.
    fn depth(&self) -> Depth;

    /// For a scheme whose operations always draw the same few bytes, so that a hybrid can draw its own with them.
    fn draws(&self) -> Option<Draws> {
        None
    }

    /// Writes a new public key, and gives its secret.
    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &mut [u8],
    ) -> Result<Box<dyn Decapsulator>, Error>;

    /// Parses a public key, encapsulates to it once, and keeps nothing.
    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error>;

    /// Refuses exactly the public keys that [`Scheme::encapsulate`] refuses, at a small part of its cost.
    fn check_public(&self, backend: Backend, public: &[u8]) -> Result<(), Error>;

    /// Checks a public key, and does the part of encapsulation that depends on it alone.
    ///
    /// A scheme whose keys can receive only one ciphertext has nothing to gain by that, and gives `None`.
    fn parse_public(&self, backend: Backend, public: &[u8]) -> Result<Option<Box<dyn Encapsulator>>, Error> {
        self.check_public(backend, public)?;
        Ok(None)
    }

    /// For a scheme whose standard gives its secret keys a format. Such a scheme implements [`Scheme::import`], and its
    /// keys [`Decapsulator::public_key`] and [`Decapsulator::export`].
    fn stored_sizes(&self) -> Option<StoredSizes> {
        None
    }

    /// Whether a key is safe to use for any number of ciphertexts, and so to store. That needs a format too.
    fn is_reusable(&self) -> bool {
        false
    }

    /// Parses a secret key in its full form, and checks that its parts belong together.
    fn import(&self, _: Backend, _secret: &[u8]) -> Result<Box<dyn Decapsulator>, Error> {
        Err(Error::ONE_USE_ONLY)
    }

    /// Draws and expands a public parameter for many exchanges to share.
    #[cfg_attr(not(feature = "std"), allow(dead_code))]
    fn fix_parameter(&self, _: Backend, _: &mut dyn Random) -> Result<Box<dyn Initiator>, Error> {
        Err(Error::NOTHING_TO_CACHE)
    }
}

/// A public key, checked and expanded.
pub(crate) trait Encapsulator: Any + Send + Sync {
    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error>;
}

/// A secret key, which wipes itself when dropped.
pub(crate) trait Decapsulator: Any + Send + Sync {
    fn decapsulate(&self, backend: Backend, ciphertext: &[u8], shared: &mut [u8]) -> Result<(), Error>;

    /// Does now what a new key would otherwise do in each decapsulation.
    fn prepare_for_reuse(&mut self, _: Backend) {}

    /// The public key, as bytes and as [`Scheme::parse_public`] would give it.
    fn public_key(&self, _: Backend) -> Result<(&[u8], Box<dyn Encapsulator>), Error> {
        Err(Error::ONE_USE_ONLY)
    }

    /// The seed that the key was made from, unless it was imported.
    fn seed(&self) -> Option<&[u8]> {
        None
    }

    /// Writes the key in its full form.
    fn export(&self, _: Backend, _secret: &mut [u8]) -> Result<(), Error> {
        Err(Error::ONE_USE_ONLY)
    }
}

/// [`Scheme::generate`] with a fixed public parameter.
#[cfg_attr(not(feature = "std"), allow(dead_code))]
pub(crate) trait Initiator: Send + Sync {
    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &mut [u8],
    ) -> Result<Box<dyn Decapsulator>, Error>;
}
