//! Seeded runs folded into one digest. It needs no `std`, so that other targets can check the same answers.

use core::convert::Infallible;
use latkex::Kem;
use latkex::rand_core::{Rng, TryCryptoRng, TryRng, utils::next_word_via_fill};
use sha2::{Digest, Sha256};

/// One line for each scheme: its name, the digest of one run, and the digest of [`long_runs`] runs.
pub const KNOWN_ANSWERS: &str = include_str!("known_answers.txt");

/// SHA-256 of a label and a counter.
#[derive(Clone)]
pub struct Seeded(Sha256, u64);

impl Seeded {
    pub fn new(label: &str) -> Self {
        Self(Sha256::new_with_prefix(label), 0)
    }
}

impl TryRng for Seeded {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        for chunk in bytes.chunks_mut(32) {
            self.1 += 1;
            chunk.copy_from_slice(&self.0.clone().chain_update(self.1.to_le_bytes()).finalize()[..chunk.len()]);
        }
        Ok(())
    }
}

impl TryCryptoRng for Seeded {}

/// Many runs of the quick schemes, and a few of the slow ones.
pub fn long_runs(kem: &Kem) -> usize {
    match (kem.hybrid().is_some(), kem.public_key_len()) {
        (true, _) => 2,
        (false, ..3000) => 500,
        (false, ..5000) => 100,
        (false, _) => 4,
    }
}

/// Each run is an exchange, and then the same secret given the ciphertext with one bit flipped.
pub fn digest(kem: &Kem, runs: usize) -> u128 {
    let (mut rng, mut all) = (Seeded::new(kem.name()), Sha256::new());
    for _ in 0..runs {
        let (twin, _) = kem.generate_with_rng(&mut rng.clone()).unwrap();
        let (secret, public) = kem.generate_with_rng(&mut rng).unwrap();
        let (ciphertext, sent) = kem.encapsulate_with_rng(public.as_ref(), &mut rng).unwrap();
        assert_eq!(secret.decapsulate(ciphertext.as_ref()).unwrap(), sent, "{kem}");
        for part in [public.as_ref(), ciphertext.as_ref(), sent.as_ref()] {
            all.update(part);
        }
        let mut altered = ciphertext.as_ref().to_vec();
        let bit = rng.next_u32() as usize % (8 * altered.len());
        altered[bit / 8] ^= 1 << (bit % 8);
        all.update(twin.decapsulate(&altered).as_ref().map_or(&b"refused"[..], AsRef::as_ref));
    }
    u128::from_be_bytes(all.finalize()[..16].try_into().unwrap())
}

/// The pinned digests of one run and of [`long_runs`] runs.
pub fn pinned(kem: &Kem) -> Option<[u128; 2]> {
    let mut fields = KNOWN_ANSWERS.lines().map(str::split_whitespace).find(|f| f.clone().next() == Some(kem.name()))?;
    let mut next = |skip| u128::from_str_radix(fields.nth(skip)?, 16).ok();
    Some([next(1)?, next(0)?])
}
