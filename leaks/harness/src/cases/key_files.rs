//! Secret keys written as files, and read back.
//!
//! A reader must branch on a file's framing, which Base64 mixes with the secret. Valgrind cannot tell them apart, so
//! to it a file is public, and the secret begins again where the reader has found it. The tracer follows every step.

use latkex::{Kem, SecretKey};
use latkex_kernels::secret::declassify;
use zeroize::Zeroizing;

use crate::Session;

pub fn seed(kem: &Kem, session: &mut Session) {
    let key = generate(kem, session);
    write_and_read(&key, session);
}

pub fn expanded(kem: &Kem, session: &mut Session) {
    let stored = generate(kem, session).to_bytes();
    write_and_read(&SecretKey::from_bytes(kem, &stored).unwrap(), session);
}

/// OpenSSL's form of an ML-KEM-768 key, which we read but do not write.
pub fn both(kem: &Kem, session: &mut Session) {
    const BEFORE_SEED: &[u8] =
        b"\x30\x82\x09\xbe\x02\x01\x00\x30\x0b\x06\x09\x60\x86\x48\x01\x65\x03\x04\x04\x02\x04\x82\x09\xaa\x30\x82\x09\xa6\x04\x40";
    const BEFORE_EXPANDED: &[u8] = b"\x04\x82\x09\x60";
    let key = generate(kem, session);
    let file = Zeroizing::new([BEFORE_SEED, &key.to_seed().unwrap(), BEFORE_EXPANDED, &key.to_bytes()].concat());
    let copy = session.step("from_der", || SecretKey::from_der(&file)).unwrap();
    assert_same(&key, &copy, session);
}

fn generate(kem: &Kem, session: &mut Session) -> SecretKey {
    let key = session.drawing("generate", || SecretKey::generate(kem));
    session.send_key(kem, key.public_key().as_ref());
    key
}

fn write_and_read(key: &SecretKey, session: &mut Session) {
    let text = session.step("to_pem", || key.to_pem());
    let mut file = Zeroizing::new(text.as_bytes().to_vec());
    declassify(&mut file);
    let copy = session.step("from_pem", || SecretKey::from_pem(&file)).unwrap();
    assert_same(key, &copy, session);

    let Ok(der) = session.step("to_der", || key.to_der()) else { return };
    let copy = session.step("from_der", || SecretKey::from_der(&der)).unwrap();
    assert_same(key, &copy, session);
}

fn assert_same(key: &SecretKey, copy: &SecretKey, session: &mut Session) {
    // A file's key is on the usual back end, which frees other blocks.
    session.send_key(copy.kem(), copy.public_key().as_ref());
    let (ciphertext, sent) = session.drawing("encapsulate", || key.public_key().encapsulate());
    session.send(ciphertext.as_ref());
    assert!(session.same(sent.as_ref(), copy.decapsulate(ciphertext.as_ref()).unwrap().as_ref()));
    session.keep_secret(&copy.to_bytes());
}
