//! A sound file of each form, and one as plain bytes.

use latkex::key_file::Form;
use latkex::{Kem, SecretKey};

use super::Seed;
use super::script::Script;
use crate::key_files::{FORMS, SCHEMES};

const PEM: usize = 0;
const DER: usize = 1;
const PLAIN_BYTES: u8 = 7;

pub fn seeds() -> Vec<Seed> {
    let mut seeds = Vec::new();
    for (scheme, name) in SCHEMES.into_iter().enumerate() {
        let has_der = !["ees443ep1", "FrodoKEM-640-AES"].contains(&name);
        for (index, form) in FORMS.into_iter().enumerate() {
            let is_public = matches!(form, Form::Public | Form::Certificate);
            let ending = if is_public { "public key accepted" } else { "secret key accepted" };
            for &encoding in if has_der { &[PEM, DER][..] } else { &[PEM] } {
                seeds.push(Script::new().pick(0).pick(scheme).pick(index).pick(encoding).rng().reaching(ending));
            }
        }
    }
    let key = SecretKey::from_seed(&Kem::default_for_stored_keys(), &[7; 32]).expect("that is a seed");
    for file in [key.to_pem().as_bytes(), &key.to_der().expect("X-Wing has DER")] {
        seeds.push(Seed { input: [&[PLAIN_BYTES], file].concat(), ending: "secret key accepted" });
    }
    seeds
}
