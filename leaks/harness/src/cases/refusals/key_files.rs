//! Files that hold a real secret, and are refused.

use std::sync::Mutex;

use base64ct::{Base64, Encoding};
use latkex::key_file::{self, LONGEST_FILE, Wanted};
use latkex::{Kem, ParsedPublicKey, SecretKey};
use latkex_kernels::secret::{SecretVec, wipe};

use super::{filled, flipped, joined, key_of};
use crate::Session;

const INTEGER: u8 = 0x02;
const OCTETS: u8 = 0x04;
const SEQUENCE: u8 = 0x30;
/// The context-specific tags of ML-KEM's seed, and of PKCS #8's public key.
const SEED: u8 = 0x80;
const PUBLIC_KEY: u8 = 0x81;
const NULL: &[u8] = b"\x05\x00";

// Object identifiers, with their tags and lengths.
const ML_KEM_512: &[u8] = b"\x06\x09\x60\x86\x48\x01\x65\x03\x04\x04\x01";
const X_WING: &[u8] = b"\x06\x0b\x2b\x06\x01\x04\x01\x83\xe6\x2d\x81\xc8\x7a";
const FRODO_KEM: &[u8] = b"\x06\x08\x28\x81\x8c\x71\x02\x02\x07\x01";
const E_FRODO_KEM: &[u8] = b"\x06\x08\x28\x81\x8c\x71\x02\x02\x07\x03";
const X25519: &[u8] = b"\x06\x03\x2b\x65\x6e";

fn field(tag: u8, parts: &[&[u8]]) -> SecretVec {
    let value = joined(parts);
    let [high, low] = u16::try_from(value.len()).unwrap().to_be_bytes();
    match value.len() {
        ..0x80 => joined(&[&[tag, low], &value]),
        0x80..0x100 => joined(&[&[tag, 0x81, low], &value]),
        _ => joined(&[&[tag, 0x82, high, low], &value]),
    }
}

fn key_info(version: u8, algorithm: &[u8], private_key: &[u8], rest: &[u8]) -> SecretVec {
    let [algorithm, private_key] = [field(SEQUENCE, &[algorithm]), field(OCTETS, &[private_key])];
    field(SEQUENCE, &[&[INTEGER, 1, version], &algorithm, &private_key, rest])
}

fn block(label: &str, contents: &[u8]) -> SecretVec {
    let mut digits = SecretVec::zeroed(Base64::encoded_len(contents));
    Base64::encode(contents, &mut digits).unwrap();
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} {label}-----\n"));
    joined(&[begin.as_bytes(), &digits, b"\n", end.as_bytes()])
}

/// A file's key is on the usual back end.
fn ml_kem_key(session: &mut Session) -> SecretKey {
    key_of(&Kem::by_name("ML-KEM-512").unwrap(), session)
}

/// The raw key under a label of ours.
pub fn own_label(name: &str, session: &mut Session) {
    let key = key_of(&Kem::by_name(name).unwrap(), session);
    let (full, label) = (key.to_bytes(), format!("LATKEX {} PRIVATE KEY", name.to_uppercase()));
    let [short, spoiled] = [&full[1..], &flipped(&full, full.len() - 1)].map(|raw| block(&label, raw));
    session.refused("from_pem", "Length", || SecretKey::from_pem(&short));
    let expected = if name.starts_with("FrodoKEM") { "InconsistentKey" } else { "Padding" };
    session.refused("from_pem", expected, || SecretKey::from_pem(&spoiled));
    session.refused("to_der", "Unsupported", || key.to_der());
}

/// Each is read as DER and as PEM.
pub fn pkcs8(session: &mut Session) {
    let key = ml_kem_key(session);
    let (seed, full) = (key.to_seed().unwrap(), key.to_bytes());
    let (spoiled, other_public) = (filled(&full, 0..3, 0), flipped(key.public_key().as_ref(), 0));
    let [seed_form, seed_string, spoiled_string] =
        [(SEED, &seed[..]), (OCTETS, &seed), (OCTETS, &spoiled)].map(|(tag, value)| field(tag, &[value]));
    let of = |algorithm: &[u8], private_key: &[u8]| key_info(0, algorithm, private_key, &[]);
    let files = [
        (of(ML_KEM_512, &field(SEED, &[&seed[1..]])), "Length"),
        (of(ML_KEM_512, &field(SEED, &[&full])), "ExpandedNotSeed"),
        (of(ML_KEM_512, &field(OCTETS, &[&full[1..]])), "Length"),
        (of(ML_KEM_512, &spoiled_string), "InconsistentKey"),
        (of(ML_KEM_512, &spoiled), "InconsistentKey"),
        (of(ML_KEM_512, &field(OCTETS, &[&spoiled, &other_public])), "InconsistentKey"),
        (of(ML_KEM_512, &field(OCTETS, &[&full, &other_public])), "InconsistentKey"),
        (of(ML_KEM_512, &field(SEQUENCE, &[&seed_string, &spoiled_string])), "SeedOfAnotherKey"),
        (of(ML_KEM_512, &field(SEQUENCE, &[&spoiled_string, &seed_string])), "ExpandedNotSeed"),
        (of(ML_KEM_512, &field(SEQUENCE, &[&seed_string])), "three forms"),
        (of(ML_KEM_512, &field(PUBLIC_KEY, &[&seed])), "three forms"),
        (of(ML_KEM_512, &joined(&[&seed_form, NULL])), "three forms"),
        (key_info(1, ML_KEM_512, &seed_form, &field(PUBLIC_KEY, &[&[0], &other_public])), "InconsistentKey"),
        (key_info(9, ML_KEM_512, &seed_form, &[]), "not valid PKCS #8"),
        (of(&[ML_KEM_512, NULL].concat(), &seed_form), "has parameters"),
        (of(X_WING, &seed), "Length"),
        (of(FRODO_KEM, &seed_form), "not an octet string"),
        (of(FRODO_KEM, &seed_string), "Length"),
        (of(E_FRODO_KEM, &seed_string), "OneUseKey"),
        (of(X25519, &seed_string), "OtherAlgorithm"),
    ];
    for (der, expected) in files {
        let pem = block("PRIVATE KEY", &der);
        session.refused("from_der", expected, || SecretKey::from_der(&der));
        session.refused("from_pem", expected, || SecretKey::from_pem(&pem));
    }
}

pub fn der(session: &mut Session) {
    let key = ml_kem_key(session);
    let (sound, seed) = (key.to_der().unwrap(), key.to_seed().unwrap());
    let (one, secret) = (&[INTEGER, 1, 1], &field(OCTETS, &[&seed]));
    let files = [
        (joined(&[&sound[..sound.len() - 1]]), "cut short"),
        (field(SEQUENCE, &[&field(SEQUENCE, &[X25519]), secret]), "Encrypted"),
        (field(SEQUENCE, &[one, secret]), "OtherLabel"),
        (field(SEQUENCE, &[one, one, secret]), "OtherAlgorithm"),
        (field(SEQUENCE, &[one, NULL, secret]), "not that of a key"),
    ];
    for (file, expected) in files {
        session.refused("from_file_contents", expected, || SecretKey::from_file_contents(&file));
    }
    session.refused("from_pem", "NotPem", || SecretKey::from_pem(&sound));
    session.refused("from_der", "NotPublic", || ParsedPublicKey::from_der(&sound));
    session.refused("secret_key", "OtherScheme", || Wanted::scheme(&Kem::default()).secret_key(&sound));
}

pub fn pem(session: &mut Session) {
    let der = ml_kem_key(session).to_der().unwrap();
    let sound = block("PRIVATE KEY", &der);
    let end = sound.len() - "-----END PRIVATE KEY-----\n".len();
    let files = [
        (joined(&[&sound[1..]]), "NoKey"),
        (joined(&[&sound[..end]]), "none says END"),
        (flipped(&sound, end + "-----END ".len()), "different labels"),
        (filled(&sound, end - 8..end - 7, b'?'), "not Base64"),
        (joined(&[&sound, &sound]), "SeveralKeys"),
        (block("X-WING PRIVATE KEY", &der), "says X-Wing"),
        (block("ENCRYPTED PRIVATE KEY", &der), "Encrypted"),
        (block("OTHER PRIVATE KEY", &der), "OtherLabel"),
        (block("OTHER", &der), "OtherLabel"),
        (block("PUBLIC KEY", &der), "SubjectPublicKeyInfo"),
        (block("CERTIFICATE", &der), "X.509"),
    ];
    for (file, expected) in files {
        session.refused("read", expected, || key_file::read(&file));
    }
    let mislabelled = block("PUBLIC KEY", &der);
    session.refused("from_pem", "NotSecret", || SecretKey::from_pem(&mislabelled));
    session.refused("from_pem", "NotPublic", || ParsedPublicKey::from_pem(&sound));
    session.refused("from_der", "NotDer", || SecretKey::from_der(&sound));
}

/// The room for the file is taken here, so that it does not count as the case's own memory.
pub fn too_long() -> impl Fn(&mut Session) + Sync {
    let room = Mutex::new(vec![0; LONGEST_FILE + 1]);
    move |session| {
        let (der, mut file) = (ml_kem_key(session).to_der().unwrap(), room.lock().unwrap());
        file[..der.len()].copy_from_slice(&der);
        session.refused("from_der", "TooLong", || SecretKey::from_der(&file));
        wipe(&mut file[..der.len()]);
    }
}
