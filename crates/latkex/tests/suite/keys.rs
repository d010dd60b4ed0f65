//! Reusable ML-KEM and FrodoKEM keys.

use crate::Seeded;
use crate::bad_input::with_field;
use latkex::hazmat::Backend;
use latkex::keys::{self, *};
use latkex::{Error, Input, Kem};

fn key<S: ParameterSet>() -> DecapsulationKey<S> {
    DecapsulationKey::generate_with_rng(&mut Seeded::new("keys")).unwrap()
}

fn survives_storage<S: keys::Seeded>() {
    let key = key::<S>();
    let (full, seed) = (key.to_bytes(), key.to_seed().unwrap());
    let copies = [DecapsulationKey::<S>::from_bytes(&full).unwrap(), DecapsulationKey::from_seed(&seed).unwrap()];
    assert_eq!((copies[0].to_seed(), copies[1].to_seed()), (None, Some(seed.clone())));
    let public = EncapsulationKey::<S>::from_bytes(key.encapsulation_key().as_ref()).unwrap();
    for _ in 0..2 {
        let (ciphertext, sent) = public.encapsulate().unwrap();
        for copy in &copies {
            assert_eq!((copy.to_bytes(), copy.encapsulation_key()), (full.clone(), &public));
            assert_eq!(copy.decapsulate(ciphertext.as_ref()).unwrap(), sent);
        }
    }
    assert!(DecapsulationKey::<S>::from_bytes(&seed).unwrap_err().to_string().ends_with("try from_seed"));
    assert!(DecapsulationKey::<S>::from_seed(&full).unwrap_err().to_string().ends_with("try from_bytes"));
    assert!(matches!(DecapsulationKey::<S>::from_bytes(&seed[1..]), Err(Error::Length { .. })));
    assert!(matches!(EncapsulationKey::<S>::from_bytes(&full), Err(Error::Length { .. })));

    let is_ml_kem = S::kem().name().starts_with("ML");
    let mut wrong_hash = full.to_vec();
    wrong_hash[full.len() - if is_ml_kem { 33 } else { 1 }] ^= 1;
    assert_eq!(DecapsulationKey::<S>::from_bytes(&wrong_hash).unwrap_err(), Error::InconsistentKey);
}

fn speaks_the_kem_traits<S: ParameterSet + kem::FromSeed>() {
    use kem::{Encapsulate, KeyExport, TryDecapsulate, TryKeyInit};
    let (secret, public) = S::generate_keypair_from_rng(&mut Seeded::new("traits"));
    let public = kem::EncapsulationKey::<S>::new(&public.to_bytes()).unwrap();
    let (ciphertext, sent) = public.encapsulate_with_rng(&mut Seeded::new("coins"));
    assert_eq!(secret.try_decapsulate(&ciphertext).ok(), Some(sent));
    assert_ne!(S::from_seed(&Default::default()).1, public);
}

fn round_trips_through_the_kem_traits<S: keys::Seeded>()
where
    DecapsulationKey<S>: kem::KeyExport + kem::KeyInit,
{
    use kem::{KeyExport, KeyInit};
    let key = key::<S>();
    let seed = KeyExport::to_bytes(&key);
    assert_eq!(seed[..], key.to_seed().unwrap()[..]);
    let from_slices = [&seed[..], &key.to_bytes()].map(|bytes| DecapsulationKey::<S>::new_from_slice(bytes).unwrap());
    for copy in from_slices.into_iter().chain([KeyInit::new(&seed)]) {
        assert_eq!(copy.to_bytes(), key.to_bytes());
    }
    assert!(DecapsulationKey::<S>::new_from_slice(&seed[1..]).is_err());
}

#[test]
fn an_exported_key_is_the_ml_kem_crates_and_back() {
    use kem::{KeyExport, KeyInit};
    let ours = key::<MlKem768>();
    let theirs = ml_kem::DecapsulationKey::<ml_kem::MlKem768>::new(&KeyExport::to_bytes(&ours));
    assert_eq!(theirs.encapsulation_key().to_bytes(), ours.encapsulation_key().to_bytes());
    assert_eq!(<DecapsulationKey<MlKem768> as KeyInit>::new(&theirs.to_bytes()).to_bytes(), ours.to_bytes());
    round_trips_through_the_kem_traits::<XWing>();
}

#[test]
fn keys_survive_storage_and_speak_the_kem_traits() {
    macro_rules! check {
        ($($set:ty),+) => {$(
            survives_storage::<$set>();
            speaks_the_kem_traits::<$set>();
            round_trips_through_the_kem_traits::<$set>();
        )+};
    }
    check!(MlKem512, MlKem768, MlKem1024, FrodoKem640Aes, FrodoKem640Shake);
    check!(FrodoKem976Aes, FrodoKem976Shake, FrodoKem1344Aes, FrodoKem1344Shake);
}

fn refuses_large_coefficients<S: ParameterSet>() {
    let key = key::<S>();
    let (public, secret) = (key.encapsulation_key().as_ref(), key.to_bytes());
    let count = (public.len() - 32) / 384 * 256;
    for (position, value) in (0..count).flat_map(|position| [(position, 3329), (position, 4095)]) {
        let bad = with_field(public, 12 * position, 12, value);
        assert_eq!(EncapsulationKey::<S>::from_bytes(&bad), Err(Error::Coefficient(Input::PublicKey)));
        assert!(EncapsulationKey::<S>::from_bytes(&with_field(public, 12 * position, 12, 3328)).is_ok());
        for backend in Backend::available() {
            assert_eq!(backend.run(key.kem()).encapsulate(&bad), Err(Error::Coefficient(Input::PublicKey)));
            let bad = with_field(&secret, 12 * (position + if value == 3329 { 0 } else { count }), 12, value);
            assert_eq!(backend.import_key::<S>(&bad).unwrap_err(), Error::Coefficient(Input::SecretKey));
        }
    }
}

#[test]
fn an_ml_kem_coefficient_of_q_or_more_is_refused_at_every_position() {
    refuses_large_coefficients::<MlKem512>();
    refuses_large_coefficients::<MlKem768>();
    refuses_large_coefficients::<MlKem1024>();
}

#[test]
fn only_schemes_built_for_reuse_give_reusable_secrets() {
    for kem in Kem::all() {
        let built_for_reuse =
            ["X-Wing", "ML-KEM", "FrodoKEM", "ees"].iter().any(|family| kem.name().starts_with(family));
        assert_eq!(kem.is_reusable(), built_for_reuse, "{kem}");
        let Ok((secret, public)) = kem.generate_reusable() else {
            assert!(!built_for_reuse);
            continue;
        };
        assert!(built_for_reuse);
        for (ciphertext, sent) in [0, 1].map(|_| kem.encapsulate(public.as_ref()).unwrap()) {
            assert_eq!(secret.decapsulate(ciphertext.as_ref()).unwrap(), sent);
        }
    }
}
