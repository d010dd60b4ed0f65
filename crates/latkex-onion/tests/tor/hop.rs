//! One hop's state in Tor's classic relay encryption, with 128-bit or 256-bit keys.

use aes::{Aes128, Aes256};
use ctr::Ctr128BE;
use ctr::cipher::{KeyIvInit, StreamCipher};
use latkex_onion::KeyStream;
use sha1::Sha1;
use sha1::digest::DynDigest;
use sha3::Sha3_256;

pub struct Direction {
    pub cipher: Box<dyn StreamCipher>,
    hash: Box<dyn DynDigest>,
}

impl Direction {
    /// The first `len` bytes of the running digest after `body`, whose own digest field is zero.
    pub fn absorb(&mut self, body: &[u8], len: usize) -> Vec<u8> {
        self.hash.update(body);
        self.hash.box_clone().finalize()[..len].to_vec()
    }
}

pub struct Hop {
    pub forward: Direction,
    pub backward: Direction,
}

impl Hop {
    pub fn with_short_keys(keys: KeyStream) -> Self {
        Self::new::<Ctr128BE<Aes128>, Sha1>(&keys.take::<72>()[..])
    }

    pub fn with_long_keys(keys: KeyStream) -> Self {
        Self::new::<Ctr128BE<Aes256>, Sha3_256>(&keys.take::<128>()[..])
    }

    /// `keys` is `Df || Db || Kf || Kb`.
    fn new<Cipher, Hash>(keys: &[u8]) -> Self
    where
        Cipher: KeyIvInit + StreamCipher + 'static,
        Hash: Default + DynDigest + 'static,
    {
        let direction = |hash_seed: &[u8], key: &[u8]| {
            let mut hash = Hash::default();
            hash.update(hash_seed);
            Direction { cipher: Box::new(Cipher::new_from_slices(key, &[0; 16]).unwrap()), hash: Box::new(hash) }
        };
        let (seeds, cipher_keys) = keys.split_at(2 * Hash::default().output_size());
        let (forward_seed, backward_seed) = seeds.split_at(seeds.len() / 2);
        let (forward_key, backward_key) = cipher_keys.split_at(cipher_keys.len() / 2);
        Self { forward: direction(forward_seed, forward_key), backward: direction(backward_seed, backward_key) }
    }
}
