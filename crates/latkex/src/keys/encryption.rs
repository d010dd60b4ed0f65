//! NTRUEncrypt as public-key encryption of short messages.

use super::sets::{Ees443ep1, Ees743ep1, ParameterSet};
use super::typed::{DecapsulationKey, EncapsulationKey};
use crate::contract::{Error, Generator, Input};
use crate::messages::Ciphertext;
use crate::schemes::ntru;
use alloc::{vec, vec::Vec};
use latkex_kernels::guard::try_guarded;
use latkex_kernels::secret::declassify;
use rand_core::TryCryptoRng;
use zeroize::Zeroizing;

const IS_NTRU: &str = "only the sets of NTRUEncrypt are `Encrypting`";

mod sealed {
    pub struct Description(pub(crate) &'static crate::schemes::ntru::Ntru);

    pub trait Described {
        const NTRU: Description;
    }
}

/// A parameter set of NTRUEncrypt, whose keys also encrypt short messages.
///
/// An encapsulation is an encryption, so `decrypt` opens it too. Do not use one key for both if what it decrypts is
/// shown to others.
///
/// ```
/// use latkex::keys::{DecapsulationKey, Ees443ep1};
///
/// let key = DecapsulationKey::<Ees443ep1>::generate()?;
/// let ciphertext = key.encapsulation_key().encrypt(b"at most 49 bytes")?;
/// assert_eq!(*key.decrypt(ciphertext.as_ref())?, b"at most 49 bytes");
/// # Ok::<(), latkex::Error>(())
/// ```
pub trait Encrypting: ParameterSet + sealed::Described {
    /// The length of the longest message: 49 bytes for `ees443ep1`, and 106 for `ees743ep1`.
    const MAX_MESSAGE_LEN: usize = Self::NTRU.0.max_message_len;
}

impl sealed::Described for Ees443ep1 {
    const NTRU: sealed::Description = sealed::Description(&ntru::EES443EP1);
}

impl sealed::Described for Ees743ep1 {
    const NTRU: sealed::Description = sealed::Description(&ntru::EES743EP1);
}

impl Encrypting for Ees443ep1 {}
impl Encrypting for Ees743ep1 {}

impl<S: Encrypting> EncapsulationKey<S> {
    /// Encrypts up to [`Encrypting::MAX_MESSAGE_LEN`] bytes. All ciphertexts have the same length.
    #[cfg(feature = "getrandom")]
    pub fn encrypt(&self, message: &[u8]) -> Result<Ciphertext, Error> {
        self.encrypt_with_rng(message, &mut getrandom::SysRng)
    }

    /// [`EncapsulationKey::encrypt`] with the caller's generator.
    pub fn encrypt_with_rng<R: TryCryptoRng + ?Sized>(&self, message: &[u8], rng: &mut R) -> Result<Ciphertext, Error> {
        if message.len() > S::MAX_MESSAGE_LEN {
            return Err(Error::TooLong { limit: S::MAX_MESSAGE_LEN, actual: message.len() });
        }
        let kem = self.kem();
        let key: &ntru::PublicKey = self.key.downcast().expect(IS_NTRU);
        let mut ciphertext = vec![0; kem.ciphertext_len()];
        let depth = kem.scheme().depth();
        try_guarded(depth, || key.encrypt(kem.backend(), &mut Generator(rng), message, &mut ciphertext))?;
        // Public: it goes to the peer.
        declassify(&mut ciphertext);
        Ok(Ciphertext(ciphertext))
    }
}

impl<S: Encrypting> DecapsulationKey<S> {
    /// Recovers a message. Every bad ciphertext of the right length gives [`Error::Decryption`].
    pub fn decrypt(&self, ciphertext: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        Input::Ciphertext.check_length(ciphertext, self.kem().ciphertext_len())?;
        let mut message = Zeroizing::new(vec![0; S::MAX_MESSAGE_LEN]);
        let key: &ntru::PrivateKey = self.key.downcast().expect(IS_NTRU);
        let length = self.key.with_key(|_, backend| key.decrypt(backend, ciphertext, &mut message))?;
        message.truncate(length);
        Ok(message)
    }
}
