//! From a shared secret to a key.

use crate::contract::{Error, Input};
use crate::kem::Kem;
use crate::messages::SharedSecret;
use hkdf::Hkdf;
use latkex_kernels::guard::{Depth, try_guarded};
use sha2::{Digest, Sha256};

const SALT: &[u8] = b"latkex derive_key v1";
/// HKDF's own limit: 255 blocks.
const LONGEST_KEY: usize = 255 * 32;

impl Kem {
    /// Fills `key`, of 1 to 8160 bytes, with key material bound to this scheme, both messages and `context`.
    ///
    /// `context` names the application and the key's purpose. Keys for different contexts or of different lengths are
    /// unrelated. A shared secret of all zeros is refused.
    ///
    /// This is HKDF-SHA-256 with the salt `latkex derive_key v1` and the shared secret as input. Its info is the
    /// SHA-256 of the scheme's name, the public key, the ciphertext and the context, each after its length, and then
    /// the key's length. Lengths are eight bytes, big-endian.
    pub fn derive_key(
        &self,
        shared_secret: &SharedSecret,
        public_key: &[u8],
        ciphertext: &[u8],
        context: &[u8],
        key: &mut [u8],
    ) -> Result<(), Error> {
        Input::SharedSecret.check_length(shared_secret.as_ref(), self.shared_secret_len())?;
        Input::PublicKey.check_length(public_key, self.public_key_len())?;
        Input::Ciphertext.check_length(ciphertext, self.ciphertext_len())?;
        if key.is_empty() {
            return Err(Error::EmptyKey);
        }
        if *shared_secret == SharedSecret::zeroed(self.shared_secret_len()) {
            return Err(Error::ZeroSecret);
        }
        try_guarded(Depth::GLUE, || self.derive(shared_secret, [public_key, ciphertext, context], key))
    }

    fn derive(&self, shared_secret: &SharedSecret, bound: [&[u8]; 3], key: &mut [u8]) -> Result<(), Error> {
        let mut info = Sha256::new();
        for field in [self.name().as_bytes()].into_iter().chain(bound) {
            info.update((field.len() as u64).to_be_bytes());
            info.update(field);
        }
        let actual = key.len();
        info.update((actual as u64).to_be_bytes());
        Hkdf::<Sha256>::new(Some(SALT), shared_secret.as_ref())
            .expand(&info.finalize(), key)
            .map_err(|_| Error::TooLong { limit: LONGEST_KEY, actual })
    }
}
