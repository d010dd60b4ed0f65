//! Keys that release 0.1.0 stored. That release wrote every file in `keys-0.1.0`, so never write them again.
//!
//! Each scheme has its `expanded` key, its `seed` if it has one, and a `ciphertext` with its `shared` secret.

use latkex::keys::{self, DecapsulationKey, ParameterSet};
use latkex::{Kem, SecretKey};
use std::{fs, path::Path};

fn stored(kem: &Kem, part: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/keys-0.1.0/{kem}.{part}"))).unwrap()
}

fn assert_whole(key: SecretKey) {
    let kem = key.kem().clone();
    let from_a_file = SecretKey::from_pem(key.to_pem().as_bytes()).unwrap();
    for key in [key, from_a_file] {
        assert_eq!(*key.to_bytes(), stored(&kem, "expanded"), "{kem}");
        assert_eq!(key.decapsulate(&stored(&kem, "ciphertext")).unwrap().as_ref(), stored(&kem, "shared"), "{kem}");
    }
}

fn expanded<S: ParameterSet>() {
    assert_whole(DecapsulationKey::<S>::from_bytes(&stored(&S::kem(), "expanded")).unwrap().into());
}

fn seed_and_expanded<S: keys::Seeded>() {
    assert_whole(DecapsulationKey::<S>::from_seed(&stored(&S::kem(), "seed")).unwrap().into());
    expanded::<S>();
}

#[test]
fn they_load_decapsulate_and_move_into_key_files() {
    seed_and_expanded::<keys::MlKem512>();
    seed_and_expanded::<keys::MlKem768>();
    seed_and_expanded::<keys::MlKem1024>();
    seed_and_expanded::<keys::FrodoKem640Aes>();
    seed_and_expanded::<keys::FrodoKem976Shake>();
    seed_and_expanded::<keys::FrodoKem1344Aes>();
    expanded::<keys::Ees443ep1>();
    expanded::<keys::Ees743ep1>();
}
