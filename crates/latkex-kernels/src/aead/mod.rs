//! The authenticated ciphers of sealed messages: ChaCha20-Poly1305 (RFC 8439) and AES-GCM (SP 800-38D).
//!
//! Both are a keystream, and a tag over the ciphertext. The two steps are apart here, so that a message is proved
//! authentic before any of it is decrypted. Run them inside [`guarded`](crate::guard::guarded), which wipes their state.

mod chacha20;

use crate::Backend;
use aes::cipher::consts::U16;
use aes::cipher::{BlockCipherEncrypt, KeyInit, KeyIvInit, StreamCipher};
use aes::{Aes128Enc, Aes256Enc};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use poly1305::Poly1305;

/// The length of a nonce.
pub const NONCE_LEN: usize = 12;
/// The length of a tag.
pub const TAG_LEN: usize = 16;

/// A cipher with its key.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Cipher<'a> {
    Aes128Gcm(&'a [u8; 16]),
    Aes256Gcm(&'a [u8; 32]),
    ChaCha20Poly1305(&'a [u8; 32]),
}

impl Cipher<'_> {
    /// Encrypts or decrypts less than 64 GiB.
    pub fn apply_keystream(self, backend: Backend, nonce: &[u8; NONCE_LEN], text: &mut [u8]) {
        match self {
            Self::Aes128Gcm(key) => apply_gcm_keystream::<Aes128Enc>(key.into(), nonce, text),
            Self::Aes256Gcm(key) => apply_gcm_keystream::<Aes256Enc>(key.into(), nonce, text),
            // Block 0 is for the tag.
            Self::ChaCha20Poly1305(key) => chacha20::apply_keystream(backend, key, nonce, 1, text),
        }
    }

    /// The tag of a ciphertext and of the data that goes with it.
    pub fn tag(self, backend: Backend, nonce: &[u8; NONCE_LEN], aad: &[u8], ciphertext: &[u8]) -> [u8; TAG_LEN] {
        match self {
            Self::Aes128Gcm(key) => gcm_tag(&Aes128Enc::new(key.into()), nonce, aad, ciphertext),
            Self::Aes256Gcm(key) => gcm_tag(&Aes256Enc::new(key.into()), nonce, aad, ciphertext),
            Self::ChaCha20Poly1305(key) => {
                let mut one_time_key = [0; 32];
                chacha20::apply_keystream(backend, key, nonce, 0, &mut one_time_key);
                let lengths = [aad, ciphertext].map(|part| (part.len() as u64).to_le_bytes());
                hash_padded(Poly1305::new(&one_time_key.into()), [aad, ciphertext, lengths.as_flattened()])
            }
        }
    }
}

/// Counter 1 is for the tag, and the text begins with 2.
fn counter_block(nonce: &[u8; NONCE_LEN], counter: u32) -> aes::Block {
    let mut block = aes::Block::default();
    block[..NONCE_LEN].copy_from_slice(nonce);
    block[NONCE_LEN..].copy_from_slice(&counter.to_be_bytes());
    block
}

fn apply_gcm_keystream<Aes>(key: &aes::cipher::Key<Aes>, nonce: &[u8; NONCE_LEN], text: &mut [u8])
where
    Aes: BlockCipherEncrypt<BlockSize = U16> + KeyInit,
{
    ctr::Ctr32BE::<Aes>::new(key, &counter_block(nonce, 2)).apply_keystream(text);
}

fn gcm_tag(
    aes: &impl BlockCipherEncrypt<BlockSize = U16>,
    nonce: &[u8; NONCE_LEN],
    aad: &[u8],
    ciphertext: &[u8],
) -> [u8; TAG_LEN] {
    let (mut hash_key, mut mask) = (aes::Block::default(), counter_block(nonce, 1));
    aes.encrypt_block(&mut hash_key);
    aes.encrypt_block(&mut mask);
    let bit_lengths = [aad, ciphertext].map(|part| (8 * part.len() as u64).to_be_bytes());
    let hash = hash_padded(GHash::new(&hash_key), [aad, ciphertext, bit_lengths.as_flattened()]);
    core::array::from_fn(|i| hash[i] ^ mask[i])
}

/// Each part is filled up with zeros to whole blocks.
fn hash_padded(mut hash: impl UniversalHash<BlockSize = U16>, parts: [&[u8]; 3]) -> [u8; TAG_LEN] {
    for part in parts {
        hash.update_padded(part);
    }
    hash.finalize().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use aes_gcm::{AeadInOut, Aes128Gcm, Aes256Gcm};
    use chacha20poly1305::ChaCha20Poly1305;
    use std::vec::Vec;

    fn assert_agrees<Peer: AeadInOut + KeyInit>(cipher: Cipher, key: &[u8]) {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = |length| Vec::from_iter((0..length).map(|_| rng.u8(..)));
        for length in (0..130).chain([511, 512, 513, 1023, 1024, 1025, 5000, 70_000]) {
            let (nonce, aad, text) = (random(NONCE_LEN), random(length % 37), random(length));
            let mut expected = text.clone();
            let peer = Peer::new_from_slice(key).unwrap();
            let tag = peer.encrypt_inout_detached(nonce[..].try_into().unwrap(), &aad, (&mut expected[..]).into());
            let tag = tag.unwrap();

            let nonce = nonce.try_into().unwrap();
            for backend in Backend::available() {
                let mut ciphertext = text.clone();
                cipher.apply_keystream(backend, &nonce, &mut ciphertext);
                assert_eq!(ciphertext, expected, "{length} bytes on {}", backend.name());
                assert_eq!(cipher.tag(backend, &nonce, &aad, &ciphertext), tag[..]);
            }
        }
    }

    #[test]
    fn each_cipher_agrees_with_rust_cryptos() {
        let key: [u8; 32] = core::array::from_fn(|i| 7 * i as u8);
        let short_key = key.first_chunk().unwrap();
        assert_agrees::<Aes128Gcm>(Cipher::Aes128Gcm(short_key), short_key);
        assert_agrees::<Aes256Gcm>(Cipher::Aes256Gcm(&key), &key);
        assert_agrees::<ChaCha20Poly1305>(Cipher::ChaCha20Poly1305(&key), &key);
    }
}
