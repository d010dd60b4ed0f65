//! Secrets that are never stored: two views of a [`SecretKey`] that offer decapsulation and nothing else.

use crate::contract::{Error, Generator, Input};
use crate::kem::Kem;
use crate::messages::{PublicKey, SharedSecret};
use crate::schemes::hybrid;
use crate::secret_key::SecretKey;
use core::fmt;
use latkex_kernels::process::Process;
use rand_core::TryCryptoRng;

/// The initiator's secret, good for one ciphertext. It is wiped when dropped.
///
/// It cannot be cloned, printed or stored, because a BCNS15, NewHope or Frodo secret that is used twice can be
/// recovered by the peer. For the same reason, such a secret or one of eFrodoKEM gives [`Error::Forked`] in the child
/// of a `fork`. That check needs Unix and `std`, and goes by the process ID: it does not see a restored snapshot, or a
/// child that has its parent's ID in another namespace. For keys that last, see [`SecretKey`].
///
/// ```compile_fail,E0382
/// let (secret, _) = latkex::Kem::default().generate().unwrap();
/// let _ = secret.decapsulate(&[]);
/// let _ = secret.decapsulate(&[]);
/// ```
pub struct Secret {
    pub(crate) key: SecretKey,
    /// The only process that may use it, if a second use would do harm.
    owner: Option<Process>,
}

/// A secret that may decapsulate any number of ciphertexts. It is wiped when dropped. A [`SecretKey`] can do the same,
/// and can be stored.
pub struct ReusableSecret(SecretKey);

impl Kem {
    /// Starts an exchange: gives the secret to keep and the public key to send.
    #[cfg(feature = "getrandom")]
    pub fn generate(&self) -> Result<(Secret, PublicKey), Error> {
        self.generate_with_rng(&mut getrandom::SysRng)
    }

    /// [`Kem::generate`] with the caller's generator. One that repeats its output, as a clone does, repeats the secret.
    pub fn generate_with_rng<R: TryCryptoRng + ?Sized>(&self, rng: &mut R) -> Result<(Secret, PublicKey), Error> {
        let random = &mut Generator(rng);
        let (key, public) =
            SecretKey::generate_by(self, |backend, public| self.scheme().generate(backend, random, public))?;
        Ok((Secret::new(key), public))
    }

    /// Like [`Kem::generate`], for the schemes of which [`Kem::is_reusable`] holds.
    #[cfg(feature = "getrandom")]
    pub fn generate_reusable(&self) -> Result<(ReusableSecret, PublicKey), Error> {
        self.generate_reusable_with_rng(&mut getrandom::SysRng)
    }

    /// [`Kem::generate_reusable`] with the caller's generator.
    pub fn generate_reusable_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
    ) -> Result<(ReusableSecret, PublicKey), Error> {
        if !self.is_reusable() {
            return Err(Error::ONE_USE_ONLY);
        }
        // Not prepared for reuse, because the provider's keys come this way and get one ciphertext each.
        self.generate_with_rng(rng).map(|(secret, public)| (ReusableSecret(secret.key), public))
    }
}

impl Secret {
    /// Finishes the exchange. Except in NTRUEncrypt, a well-formed but altered ciphertext gives no error, only a shared
    /// secret that differs from the peer's.
    pub fn decapsulate(self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.into_key()?.decapsulate(ciphertext)
    }

    /// Finishes with a hybrid's curve alone, for a TLS server that chose the classical group. The result is not
    /// post-quantum.
    pub fn decapsulate_classical(self, curve_share: &[u8]) -> Result<SharedSecret, Error> {
        let secret = self.into_key()?;
        let key: &hybrid::SecretKey =
            secret.downcast().ok_or(Error::Unsupported("only a TLS hybrid has a classical half"))?;
        let curve = key.pairing.curve;
        Input::Ciphertext.check_length(curve_share, curve.share_len())?;
        let mut shared = SharedSecret::zeroed(curve.kernel().secret_len());
        secret.with_key(|_, backend| key.curve.agree(backend, curve_share, &mut shared.0))?;
        Ok(shared)
    }

    /// The scheme that this secret belongs to.
    pub fn kem(&self) -> &Kem {
        self.key.kem()
    }

    pub(crate) fn new(key: SecretKey) -> Self {
        let kem = key.kem();
        let withstands_reuse = kem.hybrid().map_or(kem.is_reusable(), |hybrid| hybrid.lattice.is_reusable());
        Self { owner: (!withstands_reuse).then(Process::current), key }
    }

    fn into_key(self) -> Result<SecretKey, Error> {
        let is_fork = self.owner.is_some_and(|owner| owner != Process::current());
        if is_fork { Err(Error::Forked) } else { Ok(self.key) }
    }
}

impl ReusableSecret {
    /// As [`Secret::decapsulate`], but the secret lives on.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.0.decapsulate(ciphertext)
    }

    /// The scheme that this secret belongs to.
    pub fn kem(&self) -> &Kem {
        self.0.kem()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secret({}, ..)", self.kem())
    }
}

impl fmt::Debug for ReusableSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ReusableSecret({}, ..)", self.kem())
    }
}

impl zeroize::ZeroizeOnDrop for Secret {}
impl zeroize::ZeroizeOnDrop for ReusableSecret {}
