//! Finds secrets in freed memory, whatever form the arithmetic has given them.
//!
//! A case runs twice with different randomness. A freed word that differs between the runs came from that randomness,
//! so it is a secret, unless it is a pointer or an eavesdropper could have made it too.
//!
//! So this finds a secret in any form, such as a transformed polynomial, but not a scrap shorter than eight bytes.

use latkex::ParsedPublicKey;
use latkex_kernels::Backend;
use latkex_kernels::keccak::{SHA3_256, SHAKE128, SHAKE256};
use leak_harness::{Seeded, Session};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::allocator::{Record, record};

/// So many bytes in a row do not match by chance.
type Word = [u8; 8];

/// One run of a case.
pub struct Run {
    pub heap: Record,
    session: Session<'static>,
}

impl Run {
    pub fn new(case: &(dyn Fn(&mut Session) + Sync), seed: usize) -> Self {
        let mut session = Session::new(seed).failing_each_draw();
        Self { heap: record(|| case(&mut session)), session }
    }

    /// The messages, the hashes of the public keys, and whatever a stranger frees in parsing and answering them.
    fn harmless_words(&self) -> FxHashSet<Word> {
        let mut harmless = FxHashSet::with_capacity_and_hasher(2 * self.session.sent.len(), FxBuildHasher);
        harmless.extend(self.session.sent.windows(size_of::<Word>()).map(|window| words(window)[0]));
        for (kem, place) in &self.session.keys {
            let (public, mut hash) = (&self.session.sent[place.clone()], [0; 32]);
            for function in [SHA3_256, SHAKE128, SHAKE256] {
                function.hash(Backend::current(), public, &[], &mut hash);
                harmless.extend(words(&hash));
            }
            let stranger = record(|| {
                // The key may be one that is refused.
                _ = kem.encapsulate_with_rng(public, &mut Seeded(u64::MAX));
                _ = ParsedPublicKey::from_bytes(kem, public);
            });
            harmless.extend(stranger.freed.iter().flat_map(|block| words(block)).filter(|&&word| word != [0; 8]));
        }
        harmless
    }
}

fn words(bytes: &[u8]) -> &[Word] {
    bytes.as_chunks().0
}

/// Describes each freed block that still held a secret.
pub fn secrets_left(runs: &[Run; 2]) -> Vec<String> {
    let lengths = runs.each_ref().map(|run| run.heap.freed.iter().map(Vec::len).collect::<Vec<_>>());
    assert_eq!(lengths[0], lengths[1], "the runs freed different blocks");
    let harmless = runs.each_ref().map(Run::harmless_words);
    let is_harmless = |run: usize, word: &Word| {
        harmless[run].contains(word) || runs[run].heap.is_pointer(u64::from_le_bytes(*word) as usize)
    };
    // A word's first byte decides, because its others may be the padding after a flag, which holds anything.
    let is_secret = |(a, b): (&Word, &Word)| a[0] != b[0] && !is_harmless(0, a) && !is_harmless(1, b);
    let describe = |(number, (a, b)): (usize, (&Vec<u8>, &Vec<u8>))| {
        let first = words(a).iter().zip(words(b)).position(is_secret)?;
        Some(format!("freed block {number}, of {} bytes, held secrets from word {first}", a.len()))
    };
    runs[0].heap.freed.iter().zip(&runs[1].heap.freed).enumerate().filter_map(describe).collect()
}
