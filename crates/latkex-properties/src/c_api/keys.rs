//! Keys that last: C reads what Rust wrote, damaged or not, and both must then hold the same key.

use std::ptr::null_mut;
use std::slice;

use latkex::key_file::Wanted;
use latkex::{Error, ParsedPublicKey, SecretKey};
use latkex_ffi::Status::*;
use latkex_ffi::*;

use super::Handle;
use super::caller::{Buffer, succeeded, verdict};
use crate::choices::Choices;
use crate::{Reached, schemes};

/// A key of the first reusable scheme at or after the chosen one.
fn secret_key(choices: &mut Choices) -> (SecretKey, Handle<Kem>) {
    let chosen = schemes::listed(choices);
    let reusable = latkex::Kem::all().skip_while(|kem| *kem != chosen).find(latkex::Kem::is_reusable);
    let kem = reusable.unwrap_or_else(latkex::Kem::default_for_stored_keys);
    let handle = Handle::named(kem.name().as_bytes(), latkex_kem_new, latkex_kem_free).unwrap();
    (SecretKey::generate_with_rng(&kem, &mut choices.rng()).unwrap(), handle)
}

/// The status for a stored key that Rust read with this result.
fn key_verdict<Key>(model: &Result<Key, Error>) -> &'static [Status] {
    match model {
        Ok(_) => &[LATKEX_OK],
        Err(Error::Unsupported(_)) => &[LATKEX_UNSUPPORTED],
        Err(_) => &[LATKEX_BAD_KEY],
    }
}

/// What `write` gives for a key, unless the key lacks that form.
fn written<Key>(
    key: &Handle<Key>,
    write: unsafe extern "C" fn(*const Key, *mut *mut Bytes) -> Status,
) -> Option<Vec<u8>> {
    let mut bytes = Handle(null_mut(), latkex_bytes_free);
    // SAFETY: the key is live.
    let status = unsafe { write(key.0, &mut bytes.0) };
    assert_eq!(bytes.0.is_null(), status != LATKEX_OK);
    succeeded(status, &[LATKEX_OK, LATKEX_UNSUPPORTED], &[]).then_some(())?;
    // SAFETY: the handle is live, and one more byte follows its contents.
    let terminated = unsafe { slice::from_raw_parts(latkex_bytes_data(bytes.0), latkex_bytes_len(bytes.0) + 1) };
    Some(terminated.strip_suffix(&[0]).expect("a zero byte follows the contents").to_vec())
}

pub fn private_key(choices: &mut Choices) -> Option<Reached> {
    let (original, kem) = secret_key(choices);
    let (form, mut key) = (choices.below(4), Handle(null_mut(), latkex_private_key_free));
    let stored = match form {
        0 => choices.damage(original.to_pem()),
        1 => choices.damage(original.to_der().unwrap_or_default()),
        2 => choices.damage(original.to_seed().unwrap_or_default()),
        _ => choices.damage(original.to_bytes()),
    };
    let mut input = Buffer::input(choices, &stored, stored.len());
    let (pointer, len) = (input.pointer(), input.len);
    // SAFETY: the scheme is live, and the buffer is null or has its length.
    let (status, model) = unsafe {
        match form {
            0 | 1 => (
                latkex_private_key_from_file_contents(pointer, len, &mut key.0),
                SecretKey::from_file_contents(&stored),
            ),
            2 => (
                latkex_private_key_from_seed(kem.0, pointer, len, &mut key.0),
                SecretKey::from_seed(original.kem(), &stored),
            ),
            _ => (
                latkex_private_key_from_bytes(kem.0, pointer, len, &mut key.0),
                SecretKey::from_bytes(original.kem(), &stored),
            ),
        }
    };
    assert_eq!(key.0.is_null(), status != LATKEX_OK);
    succeeded(status, key_verdict(&model), &[&input]).then_some(())?;

    let model = model.unwrap();
    assert_eq!(written(&key, latkex_private_key_to_pem).unwrap(), model.to_pem().as_bytes());
    assert_eq!(written(&key, latkex_private_key_to_der).as_ref(), model.to_der().ok().as_deref());
    assert_eq!(written(&key, latkex_private_key_to_seed).as_ref(), model.to_seed().as_deref());
    assert_eq!(written(&key, latkex_private_key_to_bytes).unwrap(), *model.to_bytes());
    decapsulate(choices, &key, &model)
}

fn decapsulate(choices: &mut Choices, key: &Handle<PrivateKey>, model: &SecretKey) -> Option<Reached> {
    let (sound, _) = model.public_key().encapsulate_with_rng(&mut choices.rng()).unwrap();
    let sent = choices.damage(&sound);
    let mut reply = Buffer::input(choices, &sent, model.kem().ciphertext_len());
    let mut shared = Buffer::output(choices, model.kem().shared_secret_len());
    // SAFETY: the key is live, and each buffer is null or has its length.
    let status =
        unsafe { latkex_private_key_decapsulate(key.0, reply.pointer(), reply.len, shared.pointer(), shared.len) };
    let expected = model.decapsulate(&sent);
    succeeded(status, verdict(expected.is_ok()), &[&reply, &shared]).then_some(())?;
    assert_eq!(shared.bytes(), expected.unwrap().as_ref());
    Some("private key used")
}

pub fn public_key(choices: &mut Choices) -> Option<Reached> {
    let (secret, kem) = secret_key(choices);
    let original = secret.public_key();
    let (form, mut key) = (choices.below(3), Handle(null_mut(), latkex_public_key_free));
    let stored = match form {
        0 => choices.damage(original.to_pem().unwrap()),
        1 => choices.damage(original.to_der().unwrap_or_default()),
        _ => choices.damage(&original),
    };
    let is_file = form < 2;
    let mut input = Buffer::input(choices, &stored, if is_file { stored.len() } else { original.as_ref().len() });
    let (status, allowed, model) = if is_file {
        let is_named = !choices.flag();
        let model = Wanted { scheme: is_named.then_some(original.kem()), encoding: None }.public_key(&stored);
        // SAFETY: the scheme is live, and the buffer is null or has its length.
        let status = unsafe {
            match is_named {
                true => latkex_public_key_from_file_contents_for(kem.0, input.pointer(), input.len, &mut key.0),
                false => latkex_public_key_from_file_contents(input.pointer(), input.len, &mut key.0),
            }
        };
        (status, key_verdict(&model), model)
    } else {
        let model = ParsedPublicKey::from_bytes(original.kem(), &stored);
        // SAFETY: the scheme is live, and the buffer is null or has its length.
        let status = unsafe { latkex_public_key_from_bytes(kem.0, input.pointer(), input.len, &mut key.0) };
        (status, verdict(model.is_ok()), model)
    };
    assert_eq!(key.0.is_null(), status != LATKEX_OK);
    succeeded(status, allowed, &[&input]).then_some(())?;

    let model = model.unwrap();
    assert_eq!(written(&key, latkex_public_key_to_pem).unwrap(), model.to_pem().unwrap().as_bytes());
    assert_eq!(written(&key, latkex_public_key_to_der), model.to_der().ok());
    assert_eq!(written(&key, latkex_public_key_to_bytes).unwrap(), model.as_ref());
    let mut fingerprint = Buffer::output(choices, LATKEX_FINGERPRINT_LEN);
    // SAFETY: the key is live, and the buffer is null or has its length.
    let status = unsafe { latkex_public_key_fingerprint(key.0, fingerprint.pointer(), fingerprint.len) };
    succeeded(status, &[LATKEX_OK], &[&fingerprint]).then_some(())?;
    assert_eq!(fingerprint.bytes(), model.fingerprint());

    let [mut reply, mut shared] =
        [model.kem().ciphertext_len(), model.kem().shared_secret_len()].map(|len| Buffer::output(choices, len));
    // SAFETY: the key is live, and each buffer is null or has its length.
    let status =
        unsafe { latkex_public_key_encapsulate(key.0, reply.pointer(), reply.len, shared.pointer(), shared.len) };
    succeeded(status, &[LATKEX_OK], &[&reply, &shared]).then_some(())?;
    if model == original {
        assert_eq!(secret.decapsulate(reply.bytes()).unwrap().as_ref(), shared.bytes());
    }
    Some("public key used")
}
