//! Keys whose scheme is chosen at run time. Each test takes the whole catalogue, so a new row is tested too.

use crate::{Seeded, exchange, kem, on_every_backend};
use latkex::keys::{DecapsulationKey, MlKem768};
use latkex::{Error, Kem, Parameters, ParsedPublicKey, SecretKey};

fn generate(kem: &Kem, label: &str) -> SecretKey {
    SecretKey::generate_with_rng(kem, &mut Seeded::new(label)).unwrap()
}

#[test]
fn a_parsed_key_encapsulates_exactly_as_its_bytes_do() {
    for kem in Kem::all() {
        let (bytes, ..) = exchange(&kem, &mut Seeded::new("parsed"));
        let parsed = ParsedPublicKey::from_bytes(&kem, &bytes).unwrap();
        assert_eq!((parsed.as_ref(), parsed.kem()), (&bytes[..], &kem));
        for (key, label) in [(&parsed, "first"), (&parsed.clone(), "second")] {
            let expected = kem.encapsulate_with_rng(&bytes, &mut Seeded::new(label)).unwrap();
            assert_eq!(key.encapsulate_with_rng(&mut Seeded::new(label)).unwrap(), expected, "{kem}");
        }
    }
}

#[test]
fn every_reusable_scheme_has_keys_that_survive_storage() {
    for kem in Kem::all().filter(Kem::is_reusable) {
        let key = generate(&kem, "stored");
        let public = key.public_key();
        assert_eq!(public.as_ref(), exchange(&kem, &mut Seeded::new("stored")).0, "{kem}");

        let mut copies = vec![SecretKey::from_bytes(&kem, &key.to_bytes()).unwrap()];
        assert_eq!(copies[0].to_seed().is_some(), kem.name() == "X-Wing");
        match key.to_seed() {
            Some(seed) => copies.push(SecretKey::from_seed(&kem, &seed).unwrap()),
            None => assert!(matches!(SecretKey::from_seed(&kem, &[]), Err(Error::Unsupported(_))), "{kem}"),
        }
        for copy in copies {
            assert_eq!((copy.to_bytes(), &copy.public_key()), (key.to_bytes(), &public), "{kem}");
            let (ciphertext, sent) = copy.public_key().encapsulate().unwrap();
            assert_eq!(key.decapsulate(ciphertext.as_ref()).unwrap(), sent, "{kem}");
            assert_eq!(copy.decapsulate(ciphertext.as_ref()).unwrap(), sent, "{kem}");
        }
        assert!(matches!(SecretKey::from_bytes(&kem, &[]), Err(Error::Length { .. })));
    }
}

#[test]
fn no_way_leads_to_a_lasting_key_of_a_one_use_scheme() {
    let ephemeral = kem("eFrodoKEM-640-AES");
    let seed = [7; 48];
    let full = latkex::hazmat::frodo_kem_secret_key(&ephemeral, &seed).unwrap();
    for kem in Kem::all().filter(|kem| !kem.is_reusable()) {
        for outcome in
            [SecretKey::generate(&kem), SecretKey::from_seed(&kem, &seed), SecretKey::from_bytes(&kem, &full)]
        {
            assert!(matches!(outcome, Err(Error::Unsupported(_))), "{kem}");
        }
    }
}

#[test]
fn a_typed_key_is_a_view_of_the_run_time_one() {
    let typed = DecapsulationKey::<MlKem768>::generate_with_rng(&mut Seeded::new("view")).unwrap();
    let key = generate(typed.kem(), "view");
    assert_eq!(ParsedPublicKey::from(typed.encapsulation_key().clone()), key.public_key());
    assert_eq!(SecretKey::from(typed).to_bytes(), key.to_bytes());
    assert_eq!(format!("{key:?} {:?}", key.public_key()), "SecretKey(ML-KEM-768, ..) ParsedPublicKey(ML-KEM-768)");
}

/// Where the full form keeps ML-KEM's ŝ, FrodoKEM's Sᵀ, or NTRUEncrypt's lists.
fn secret_part(kem: &Kem, full_len: usize) -> std::ops::Range<usize> {
    match kem.parameters() {
        Parameters::MlKem { k, .. } => 0..384 * k,
        Parameters::FrodoKem(_) => kem.shared_secret_len() + kem.public_key_len()..full_len - kem.shared_secret_len(),
        _ => kem.public_key_len()..full_len,
    }
}

#[test]
fn the_secret_of_another_key_is_refused() {
    // X-Wing's stored key has only one part.
    for kem in Kem::all().filter(|kem| kem.is_reusable() && kem.name() != "X-Wing") {
        let mut mixed = generate(&kem, "one").to_bytes();
        let part = secret_part(&kem, mixed.len());
        mixed[part.clone()].copy_from_slice(&generate(&kem, "another").to_bytes()[part]);
        for kem in on_every_backend(&kem) {
            assert_eq!(SecretKey::from_bytes(&kem, &mixed).unwrap_err(), Error::InconsistentKey, "{kem}");
        }
    }
}

#[test]
fn one_changed_bit_in_the_secret_is_refused() {
    for (name, stride) in [("ML-KEM-512", 1), ("ML-KEM-768", 1), ("ML-KEM-1024", 1), ("FrodoKEM-640-AES", 202)] {
        let kem = kem(name);
        let sound = generate(&kem, "bit").to_bytes();
        for byte in secret_part(&kem, sound.len()).step_by(stride) {
            let mut altered = sound.clone();
            altered[byte] ^= 1;
            assert!(SecretKey::from_bytes(&kem, &altered).is_err(), "{kem}, byte {byte}");
        }
    }
}

/// With s + 1 in place of s, a trial encapsulation would still succeed. NTT(1) is the pair (1, 0), 128 times.
#[test]
fn an_ml_kem_secret_that_is_only_slightly_off_is_refused() {
    let kem = kem("ML-KEM-768");
    let mut altered = generate(&kem, "slightly").to_bytes();
    for pair in altered[..384].as_chunks_mut::<3>().0 {
        let first = (u16::from_le_bytes([pair[0], pair[1] & 0x0f]) + 1) % 3329;
        pair[0] = first as u8;
        pair[1] = pair[1] & 0xf0 | (first >> 8) as u8;
    }
    assert_eq!(SecretKey::from_bytes(&kem, &altered).unwrap_err(), Error::InconsistentKey);
}
