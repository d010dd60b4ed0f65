//! Ciphertexts so near to a valid one that they decrypt to its message. Only the re-encryption check can refuse them.
//!
//! A flip of a high bit proves nothing about that check: it changes the message, and with it every byte of the
//! re-encryption.

use latkex::hazmat::Replay;
use latkex::{Kem, Parameters, SecretKey};
use latkex_kernels::Backend;
use latkex_kernels::keccak::{SHAKE128, SHAKE256};

/// A byte of a ciphertext, and the bits to flip in it.
pub type Flip = (usize, u8);

/// A key of ML-KEM, FrodoKEM or eFrodoKEM, and a valid ciphertext.
pub struct Exchange {
    kem: Kem,
    seed: Vec<u8>,
    /// The key, unless it is for one use only.
    pub lasting: Option<SecretKey>,
    ciphertext: Vec<u8>,
}

impl Exchange {
    pub fn new(kem: &Kem) -> Self {
        let seed = Vec::from_iter(0..=u8::MAX);
        let (secret, public) = kem.generate_with_rng(&mut Replay::new(&seed)).unwrap();
        let (ciphertext, sent) = kem.encapsulate_with_rng(public.as_ref(), &mut Replay::new(&seed[128..])).unwrap();
        assert_eq!(secret.decapsulate(ciphertext.as_ref()), Ok(sent));
        let lasting = SecretKey::generate_with_rng(kem, &mut Replay::new(&seed)).ok();
        Self { kem: kem.clone(), seed, lasting, ciphertext: ciphertext.into() }
    }

    /// For each part of the ciphertext, flips of each coefficient's lowest bit, and of that of any other byte.
    pub fn small_flips(&self) -> [Vec<Flip>; 2] {
        let (parts, is_high_first) = match self.kem.parameters() {
            Parameters::MlKem { k, du, dv, .. } => ([(256 * k, du), (256, dv)], false),
            Parameters::FrodoKem(set) => ([(8 * set.n(), set.log_q()), (64, set.log_q())], true),
            _ => panic!("{} rejects nothing implicitly", self.kem),
        };
        let mut start = 0;
        parts.map(|(count, width)| {
            let (width, mut lowest_bits) = (width as usize, vec![0_u8; count * width as usize / 8]);
            for first in (0..count).map(|index| index * width) {
                let last = first + width - 1;
                match is_high_first {
                    true => lowest_bits[last / 8] |= 0x80 >> (last % 8),
                    false => lowest_bits[first / 8] |= 1 << (first % 8),
                }
            }
            let places = start..start + lowest_bits.len();
            start = places.end;
            let each_bit = |(place, bits): (usize, u8)| (0..8).map(move |bit| (place, bits.max(1) & 1 << bit));
            places.zip(lowest_bits).flat_map(each_bit).filter(|&(_, bit)| bit != 0).collect()
        })
    }

    /// The ciphertext with these flips must give the standard's secret for a bad one.
    pub fn assert_rejected(&self, flips: &[Flip]) {
        let mut altered = self.ciphertext.clone();
        flips.iter().for_each(|&(place, bits)| altered[place] ^= bits);
        let received = match &self.lasting {
            Some(key) => key.decapsulate(&altered),
            None => self.kem.generate_with_rng(&mut Replay::new(&self.seed)).unwrap().0.decapsulate(&altered),
        };

        let mut expected = vec![0; self.kem.shared_secret_len()];
        let s = &self.seed[..expected.len()];
        match self.kem.parameters() {
            Parameters::MlKem { .. } => SHAKE256.hash(Backend::current(), &self.seed[32..64], &altered, &mut expected),
            _ if s.len() == 16 => SHAKE128.hash(Backend::current(), &altered, s, &mut expected),
            _ => SHAKE256.hash(Backend::current(), &altered, s, &mut expected),
        }
        assert!(received.unwrap().as_ref() == expected, "{} did not reject the flips {flips:?}", self.kem);
    }
}
