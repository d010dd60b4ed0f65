//! Each comparison of secrets sees every bit.

use crate::{Seeded, kem};
use latkex::hpke::{Aead, Context};
use latkex::{Error, Kem, SecretKey, SharedSecret};
use latkex_kernels::secret::{Choice, copy_if, equal};
use std::collections::BTreeSet;

/// The bytes with each one bit flipped, and with the same bit flipped in all, which cancels in a sum.
pub fn neighbours(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let with_one = |bit: usize| {
        let mut altered = bytes.to_vec();
        altered[bit / 8] ^= 1 << (bit % 8);
        altered
    };
    let with_all = |bit: u32| bytes.iter().map(|byte| byte ^ 1 << bit).collect();
    (0..8 * bytes.len()).map(with_one).chain((0..8).map(with_all))
}

#[test]
fn the_comparison_sees_each_byte_of_each_ciphertext_that_is_encrypted_again() {
    let is_checked = |kem: &Kem| kem.name().starts_with("ML-KEM") || kem.name().contains("FrodoKEM");
    let plain = Kem::all().filter(|kem| kem.hybrid().is_none() && is_checked(kem));
    for length in BTreeSet::from_iter(plain.map(|kem| kem.ciphertext_len())) {
        let (a, mut b) = (vec![7; length], vec![7; length]);
        for place in 0..length {
            b[place] ^= 1 << (place % 8);
            assert!(!equal(&a, &b).to_bool(), "byte {place} of {length}");
            b[place] = 7;
        }
        assert!(equal(&a, &b).to_bool());
    }
}

#[test]
fn the_comparison_and_the_choice_see_each_bit_of_a_short_string() {
    for length in (1..=80).chain([511, 512, 513, 1024]) {
        let a = vec![0x5a; length];
        for b in neighbours(&a) {
            assert!(!equal(&a, &b).to_bool(), "{b:x?}");
            let mut chosen = a.clone();
            copy_if(Choice::FALSE, &b, &mut chosen);
            assert!(chosen == a);
            copy_if(Choice::TRUE, &b, &mut chosen);
            assert!(chosen == b);
        }
    }
}

#[test]
fn shared_secrets_differ_in_any_bit() {
    let bytes = [0x5a; 80];
    assert!(neighbours(&bytes).all(|other| SharedSecret::from_bytes(&other) != SharedSecret::from_bytes(&bytes)));
}

#[test]
fn a_sealed_message_is_refused_for_any_bit_of_its_tag() {
    let rng = &mut Seeded::new("tags");
    let key = SecretKey::generate_with_rng(&kem("ML-KEM-512"), rng).unwrap();
    for &aead in Aead::ALL {
        let context = Context { aead, ..Context::default() };
        let sealed = key.public_key().seal_with_rng(b"text", &context, rng).unwrap();
        let (body, tag) = sealed.split_at(sealed.len() - 16);
        for tag in neighbours(tag) {
            assert_eq!(key.open(&[body, &tag].concat(), &context).err(), Some(Error::NotAuthentic), "{aead}");
        }
    }
}
