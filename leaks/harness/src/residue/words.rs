//! The words to search for, and those that anybody may see.

use std::collections::BTreeSet;

use hkdf::Hkdf;
use latkex::{Kem, Parameters};
use latkex_kernels::Backend;
use latkex_kernels::keccak::{Function, SHA3_256, SHA3_512, SHAKE128, SHAKE256};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use crate::Session;

/// So many bytes in a row do not match by chance.
pub type Word = [u8; 8];

/// The word at every offset.
pub fn words(bytes: &[u8]) -> impl Iterator<Item = Word> {
    bytes.windows(size_of::<Word>()).map(|window| window.try_into().expect("a window is a word"))
}

pub struct Known {
    /// The messages and the public keys' hashes, end to end.
    pub transcript: Vec<u8>,
    /// Its words.
    pub public: FxHashSet<Word>,
    /// Each with the kind of secret that it is part of.
    pub secret: FxHashMap<Word, &'static str>,
}

impl Known {
    pub fn after(session: &Session) -> Self {
        let keys = || session.keys.iter().map(|(kem, place)| (kem, &session.sent[place.clone()]));
        let mut transcript = session.sent.clone();
        transcript.extend(keys().flat_map(|(kem, key)| hash_of_key(kem, key)));
        let mut known = Self { public: words(&transcript).collect(), transcript, secret: FxHashMap::default() };

        known.add("a result", &session.results);
        // A refused step and the next draw the same.
        for draw in BTreeSet::from_iter(session.source().draws()) {
            known.add("the randomness", draw);
            // Which draw served what is not known out here, so each is tried in every role.
            for (kem, key) in keys() {
                derived_seeds(kem, key, draw).iter().for_each(|seed| known.add("a derived seed", seed));
            }
        }
        if let Some(shared) = session.first_result() {
            known.add("HKDF's key", &Hkdf::<Sha256>::extract(Some(b"latkex derive_key v1"), shared).0);
        }
        known
    }

    fn add(&mut self, kind: &'static str, secret: &[u8]) {
        // A stored Frodo key has words of small numbers, which are everywhere.
        let is_distinctive = |word: &Word| word.iter().filter(|byte| !matches!(byte, 0 | 0xff)).count() > 4;
        let private = words(secret).filter(|word| is_distinctive(word) && !self.public.contains(word));
        self.secret.extend(private.map(|word| (word, kind)));
    }
}

fn hash(function: Function, first: &[u8], second: &[u8], length: usize) -> Vec<u8> {
    let mut output = vec![0; length];
    function.hash(Backend::PORTABLE, first, second, &mut output);
    output
}

fn frodo_hash(kem: &Kem) -> Function {
    if kem.shared_secret_len() == 16 { SHAKE128 } else { SHAKE256 }
}

fn hash_of_key(kem: &Kem, key: &[u8]) -> Vec<u8> {
    match kem.parameters() {
        Parameters::FrodoKem(_) => hash(frodo_hash(kem), key, &[], kem.shared_secret_len()),
        _ => hash(SHA3_256, key, &[], 32),
    }
}

/// What the scheme hashes out of a draw. The papers' schemes use theirs as it is, for a key of AES.
fn derived_seeds(kem: &Kem, key: &[u8], draw: &[u8]) -> Vec<Vec<u8>> {
    match kem.parameters() {
        // ρ ‖ σ, and K ‖ r
        Parameters::MlKem { k, .. } if draw.len() >= 32 => {
            let rho_and_sigma = |d: &[u8]| hash(SHA3_512, &d[..32], &[k as u8], 64);
            let key_and_coins = hash(SHA3_512, &draw[..32], &hash_of_key(kem, key), 64);
            // X-Wing first expands its draw into d, z and a scalar.
            let expanded = hash(SHAKE256, draw, &[], 96);
            vec![rho_and_sigma(draw), key_and_coins, rho_and_sigma(&expanded), expanded]
        }
        // seedSE ‖ k
        Parameters::FrodoKem(_) => vec![hash(frodo_hash(kem), &hash_of_key(kem, key), draw, 96)],
        // The hashed seed of F.
        Parameters::Ntru { .. } if draw.len() > 32 => vec![Sha256::digest(&draw[..draw.len() - 32]).to_vec()],
        _ => Vec::new(),
    }
}
