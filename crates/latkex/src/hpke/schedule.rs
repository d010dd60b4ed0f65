//! From a shared secret to the cipher's key and nonce: RFC 9180's KeySchedule, in base mode.

use super::suite::{Aead, Context, Kdf};
use crate::messages::SharedSecret;
use hkdf::Hkdf;
use hkdf::hmac::{EagerHash, Hmac, KeyInit, Mac};
use latkex_kernels::aead::{Cipher, NONCE_LEN};
use sha2::{Sha256, Sha384, Sha512};

const VERSION: &[u8] = b"HPKE-v1";
const BASE_MODE: &[u8] = &[0];

/// The secrets of one message. They live on the stack, so they must not leave the guard that they were derived in.
pub(super) struct Keys {
    aead: Aead,
    /// AES-128 has only the first half.
    key: [u8; 32],
    /// The first message takes the base nonce as it is.
    pub(super) nonce: [u8; NONCE_LEN],
}

impl Keys {
    pub(super) fn derive(kem_number: u16, shared: &SharedSecret, context: &Context) -> Self {
        match context.kdf {
            Kdf::HkdfSha256 => Self::derive_with::<Sha256>(kem_number, shared, context),
            Kdf::HkdfSha384 => Self::derive_with::<Sha384>(kem_number, shared, context),
            Kdf::HkdfSha512 => Self::derive_with::<Sha512>(kem_number, shared, context),
        }
    }

    pub(super) fn cipher(&self) -> Cipher<'_> {
        match self.aead {
            Aead::Aes128Gcm => Cipher::Aes128Gcm(&self.key.as_chunks().0[0]),
            Aead::Aes256Gcm => Cipher::Aes256Gcm(&self.key),
            Aead::ChaCha20Poly1305 => Cipher::ChaCha20Poly1305(&self.key),
        }
    }

    fn derive_with<H: EagerHash>(kem_number: u16, shared: &SharedSecret, context: &Context) -> Self {
        let numbers = [kem_number, context.kdf as u16, context.aead as u16].map(u16::to_be_bytes);
        let numbers = numbers.as_flattened();
        // HKDF-Extract is one HMAC. The crate's own also prepares to expand, which only the secret needs.
        let salted = |salt: &[u8]| Hmac::<H>::new_from_slice(salt).expect("HMAC takes any key");
        let labeled_extract = |mut hmac: Hmac<H>, label: &[u8], input: &[u8]| {
            for part in [VERSION, b"HPKE", numbers, label, input] {
                hmac.update(part);
            }
            hmac.finalize().into_bytes()
        };

        let unsalted = salted(b"");
        let psk_id_hash = labeled_extract(unsalted.clone(), b"psk_id_hash", b"");
        let info_hash = labeled_extract(unsalted, b"info_hash", context.info);
        let secret = labeled_extract(salted(shared.as_ref()), b"secret", b"");
        let secret = Hkdf::<H>::from_prk(&secret).expect("it is as long as a hash");

        let labeled_expand = |label: &[u8], output: &mut [u8]| {
            let length = (output.len() as u16).to_be_bytes();
            let info = [&length, VERSION, b"HPKE", numbers, label, BASE_MODE, &psk_id_hash, &info_hash];
            secret.expand_multi_info(&info, output).expect("a key is far shorter than HKDF's limit");
        };
        let mut keys = Self { aead: context.aead, key: [0; 32], nonce: [0; NONCE_LEN] };
        let key_len = if context.aead == Aead::Aes128Gcm { 16 } else { 32 };
        labeled_expand(b"key", &mut keys.key[..key_len]);
        labeled_expand(b"base_nonce", &mut keys.nonce);
        keys
    }
}
