//! The example files of RFC 9935 and of X-Wing's draft.

use latkex::key_file::{self, Form, Key, Problem};
use latkex::{Error, ParsedPublicKey, SecretKey};

fn file(name: &str) -> Vec<u8> {
    crate::read(&format!("key-files/{name}"))
}

/// The examples differ in whether their last line is ended.
fn is_file(written: &str, name: &str) -> bool {
    written.trim_end().as_bytes() == file(name).trim_ascii_end()
}

fn check_secret_key(scheme: &str, form: Form) {
    let name = format!("{scheme}-{form}.priv");
    let read = key_file::read(&file(&name)).unwrap();
    let Key::Secret(key) = read.key else { panic!("{name} is not a secret key") };
    assert_eq!((key.kem().name(), read.form), (scheme, form));

    let public = ParsedPublicKey::from_pem(&file(&format!("{scheme}.pub"))).unwrap();
    assert!(is_file(&key.public_key().to_pem().unwrap(), &format!("{scheme}.pub")), "{name}");
    let (ciphertext, sent) = public.encapsulate().unwrap();
    assert_eq!(key.decapsulate(ciphertext.as_ref()).unwrap(), sent, "{name}");

    let written_form = if form == Form::Expanded { form } else { Form::Seed };
    assert!(is_file(&key.to_pem(), &format!("{scheme}-{written_form}.priv")), "{name}");
    assert!(key.to_seed().is_none_or(|seed| seed.iter().copied().eq(0..seed.len() as u8)), "{name}");
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn the_examples_are_read_and_written_byte_for_byte() {
    check_secret_key("X-Wing", Form::Seed);
    for scheme in ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"] {
        for form in [Form::Seed, Form::Expanded, Form::Both] {
            check_secret_key(scheme, form);
        }
        let certified = ParsedPublicKey::from_pem(&file(&format!("{scheme}.crt"))).unwrap();
        assert!(is_file(&certified.to_pem().unwrap(), &format!("{scheme}.pub")));
    }
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn the_four_bad_examples_are_refused_for_their_own_faults() {
    let another_seed = Error::KeyFile(Problem::SeedOfAnotherKey);
    let faults = [(1, &another_seed), (2, &Error::InconsistentKey), (3, &Error::InconsistentKey), (4, &another_seed)];
    for (number, fault) in faults {
        let error = SecretKey::from_pem(&file(&format!("bad-ML-KEM-512-{number}.priv"))).unwrap_err();
        assert_eq!(&error, fault, "file {number}");
    }
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn bouncy_castles_frodo_kem_files_are_read_and_written_byte_for_byte() {
    for scheme in ["FrodoKEM-976-AES", "FrodoKEM-1344-SHAKE"] {
        let [secret, certificate, ciphertext, shared] = ["priv.der", "ee.der", "ciphertext.bin", "ss.bin"]
            .map(|ending| crate::read(&format!("frodokem-iso/{scheme}.{ending}")));
        let key = SecretKey::from_der(&secret).unwrap();
        assert_eq!(key.kem().name(), scheme);
        assert!(*key.to_der().unwrap() == secret, "{scheme}");
        assert_eq!(ParsedPublicKey::from_der(&certificate).unwrap(), key.public_key());
        let spki = key.public_key().to_der().unwrap();
        assert!(certificate.windows(spki.len()).any(|part| part == spki), "{scheme}");
        crate::on_every_backend(|backend| {
            let key = SecretKey::from_bytes(&backend.run(key.kem()), &key.to_bytes()).unwrap();
            assert_eq!(key.decapsulate(&ciphertext).unwrap().as_ref(), shared, "{scheme}");
        });
    }
}
