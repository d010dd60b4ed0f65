//! Key files: sound ones with damage to their DER or their text, and files of any bytes or words.

use base64ct::{Base64, Encoding as _};
use latkex::key_file::{self, Encoding, Form, Key, KeyFile, Problem, Wanted};
use latkex::{Error, Kem, ParsedPublicKey, SecretKey, Status};

use crate::Reached;
use crate::choices::Choices;

pub const SCHEMES: [&str; 6] =
    ["X-Wing", "ML-KEM-512", "ML-KEM-1024", "ees443ep1", "FrodoKEM-640-AES", "FrodoKEM-976-AES"];
/// Only ML-KEM has all of them. Another scheme takes the nearest that it has.
pub const FORMS: [Form; 5] = [Form::Seed, Form::Expanded, Form::Both, Form::Public, Form::Certificate];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "-----BEGIN ", "-----END ", "-----", "-----\n", "\r\n", "PRIVATE KEY", "PUBLIC KEY", "CERTIFICATE", "ENCRYPTED ",
    "LATKEX ", "EES443EP1 ", "RSA ", "\u{feff}", "é", "==", "AAAA", "-----BEGIN PRIVATE KEY-----\n",
    "\n-----END PRIVATE KEY-----\n", "MDQCAQAwDQYLKwYBBAGD5i2ByHoEIAAB", "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
];

/// A refusal is one printable line. An accepted key works, and is written in a form that gives the same key.
pub fn key_files(bytes: &[u8]) -> Reached {
    let choices = &mut Choices(bytes);
    let contents = match choices.below(8) {
        0..6 => damaged_file(choices),
        6 => choices.raw_text(255, WORDS),
        _ => choices.0.to_vec(),
    };
    let outcome = key_file::read(&contents);
    check_narrower_readers(&contents, &outcome);
    let outcome = outcome.or_else(|error| match error {
        Error::KeyFile(Problem::SchemeNotNamed(name)) => Wanted::scheme(&name.parse()?).any_key(&contents),
        other => Err(other),
    });
    match outcome {
        Ok(file) => check_accepted(&file),
        Err(error) => {
            let message = error.to_string();
            assert!(message.len() < 400 && !message.contains(char::is_control), "{message:?}");
            if matches!(error, Error::KeyFile(_)) { "file refused" } else { "key refused" }
        }
    }
}

fn check_narrower_readers(contents: &[u8], outcome: &Result<KeyFile, Error>) {
    let secret = SecretKey::from_file_contents(contents).map(|key| key.public_key()).ok();
    let public = ParsedPublicKey::from_file_contents(contents).ok();
    assert!(public.iter().all(|key| key.kem().status() == Status::Standard));
    match outcome.as_ref().map(|file| &file.key) {
        Ok(Key::Secret(key)) => assert_eq!(secret, Some(key.public_key())),
        Ok(Key::Public(key)) => assert_eq!((secret, public.as_ref()), (None, Some(key))),
        Err(_) => assert_eq!(secret, None),
    }
}

fn check_accepted(file: &KeyFile) -> Reached {
    let public = file.key.public_key();
    assert_eq!(Wanted::scheme(public.kem()).public_key(public.to_pem().unwrap().as_bytes()).as_ref(), Ok(&public));
    let Key::Secret(key) = &file.key else { return "public key accepted" };

    assert_eq!(key.to_seed().is_some(), file.form != Form::Expanded);
    let copy = SecretKey::from_pem(key.to_pem().as_bytes()).unwrap();
    assert_eq!(copy.to_bytes(), key.to_bytes());
    let (ciphertext, sent) = public.encapsulate_with_rng(&mut Choices(&[]).rng()).unwrap();
    assert_eq!(copy.decapsulate(ciphertext.as_ref()), Ok(sent));
    "secret key accepted"
}

fn damaged_file(choices: &mut Choices) -> Vec<u8> {
    let kem = Kem::by_name(choices.pick(&SCHEMES)).unwrap();
    let form = choices.pick(&FORMS);
    let encoding = choices.pick(&[Encoding::Pem, Encoding::Der]);
    let key = SecretKey::generate_with_rng(&kem, &mut choices.rng()).unwrap();

    let (label, sound) = label_and_bytes(&key, form);
    let bytes = choices.damage(sound);
    if encoding == Encoding::Der {
        return bytes;
    }
    let body = Base64::encode_string(&bytes);
    let block = choices.damage(format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n"));
    [choices.raw_text(20, WORDS), block, choices.raw_text(20, WORDS)].concat()
}

/// A DER field, of under 64 KiB.
fn field(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let value = parts.concat();
    let length = match value.len() {
        short @ ..0x80 => vec![short as u8],
        byte @ ..0x100 => vec![0x81, byte as u8],
        long => vec![0x82, (long >> 8) as u8, long as u8],
    };
    [&[tag][..], &length, &value].concat()
}

fn label_and_bytes(key: &SecretKey, form: Form) -> (String, Vec<u8>) {
    let public = key.public_key();
    let Ok(spki) = public.to_der() else {
        let own = |kind| format!("LATKEX {} {kind} KEY", key.kem());
        return match (form, key.to_seed()) {
            (Form::Public | Form::Certificate, _) => (own("PUBLIC"), public.as_ref().into()),
            (Form::Seed, Some(seed)) => (own("PRIVATE"), seed.to_vec()),
            _ => (own("PRIVATE"), key.to_bytes().to_vec()),
        };
    };
    // It follows the four bytes of the outer header, and its own length is short.
    let algorithm = &spki[4..][..2 + usize::from(spki[5])];
    match form {
        Form::Public => ("PUBLIC KEY".into(), spki),
        Form::Certificate => {
            let empty = field(0x30, &[]);
            let signed = field(0x30, &[&[0xa0, 3, 2, 1, 2], &[2, 1, 1], algorithm, &empty, &empty, &empty, &spki]);
            ("CERTIFICATE".into(), field(0x30, &[&signed, algorithm, &[3, 1, 0]]))
        }
        Form::Both if key.kem().name().starts_with("ML-KEM") => {
            let both = field(0x30, &[&field(4, &[&key.to_seed().unwrap()]), &field(4, &[&key.to_bytes()])]);
            let attached = field(0x81, &[&[0], public.as_ref()]);
            ("PRIVATE KEY".into(), field(0x30, &[&[2, 1, 1], algorithm, &field(4, &[&both]), &attached]))
        }
        Form::Expanded => {
            let imported = SecretKey::from_bytes(key.kem(), &key.to_bytes()).unwrap();
            ("PRIVATE KEY".into(), imported.to_der().unwrap().to_vec())
        }
        _ => ("PRIVATE KEY".into(), key.to_der().unwrap().to_vec()),
    }
}
