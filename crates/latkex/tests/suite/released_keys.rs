//! Keys that earlier releases stored. Those releases wrote every file in these folders, so never write them again.
//!
//! | Folder | Written by | Each scheme has a `ciphertext` with its `shared` secret, and |
//! |---|---|---|
//! | `format-1` | 0e06a1c | raw bytes: its `expanded` key, and its `seed` if it has one |
//! | `format-2` | ce593dd | key files from `latkex key`: `key` and `pub` |

use latkex::keys::{self, DecapsulationKey, ParameterSet};
use latkex::{Kem, SecretKey, key_file::Wanted};
use std::{fs, path::Path};

fn stored(format: u8, kem: &Kem, part: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/format-{format}/{kem}.{part}"))).unwrap()
}

fn assert_decapsulates(format: u8, key: &SecretKey) {
    let [ciphertext, shared] = ["ciphertext", "shared"].map(|part| stored(format, key.kem(), part));
    assert_eq!(key.decapsulate(&ciphertext).unwrap().as_ref(), shared, "{}", key.kem());
}

fn assert_whole(key: SecretKey) {
    let from_a_file = SecretKey::from_pem(key.to_pem().as_bytes()).unwrap();
    for key in [key, from_a_file] {
        assert_eq!(*key.to_bytes(), stored(1, key.kem(), "expanded"), "{}", key.kem());
        assert_decapsulates(1, &key);
    }
}

fn expanded<S: ParameterSet>() {
    assert_whole(DecapsulationKey::<S>::from_bytes(&stored(1, &S::kem(), "expanded")).unwrap().into());
}

fn seed_and_expanded<S: keys::Seeded>() {
    assert_whole(DecapsulationKey::<S>::from_seed(&stored(1, &S::kem(), "seed")).unwrap().into());
    expanded::<S>();
}

#[test]
fn raw_keys_load_decapsulate_and_move_into_key_files() {
    seed_and_expanded::<keys::MlKem512>();
    seed_and_expanded::<keys::MlKem768>();
    seed_and_expanded::<keys::MlKem1024>();
    seed_and_expanded::<keys::FrodoKem640Aes>();
    seed_and_expanded::<keys::FrodoKem976Shake>();
    seed_and_expanded::<keys::FrodoKem1344Aes>();
    expanded::<keys::Ees443ep1>();
    expanded::<keys::Ees743ep1>();
}

#[test]
fn key_files_open_whole() {
    for (name, is_der) in [("X-Wing", false), ("ML-KEM-768", true), ("FrodoKEM-640-AES", false), ("ees443ep1", false)] {
        let kem = crate::kem(name);
        let [secret_file, public_file] = ["key", "pub"].map(|part| stored(2, &kem, part));
        let key = SecretKey::from_file_contents(&secret_file).unwrap();
        assert_eq!(key.kem(), &kem);
        assert_eq!(key.public_key(), Wanted::scheme(&kem).public_key(&public_file).unwrap());
        assert_decapsulates(2, &key);

        let written_again = if is_der { key.to_der().unwrap().to_vec() } else { key.to_pem().as_bytes().to_vec() };
        assert!(written_again == secret_file, "{kem} lost a part of its file");
    }
}
