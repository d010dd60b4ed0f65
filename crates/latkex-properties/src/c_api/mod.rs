//! The C API, with the Rust one as its peer and as its model.

#![allow(unsafe_code, reason = "this module calls a C boundary")]

mod caller;
mod keys;

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use latkex::SharedSecret;
use latkex_ffi::Status::*;
use latkex_ffi::*;
use latkex_onion::Relay;

use self::caller::{Buffer, succeeded, verdict};
use crate::choices::Choices;
use crate::{Reached, names, schemes};

/// Each call gives the result that Rust gives, or names a real mistake and leaves its outputs as they were.
pub fn c_api(bytes: &[u8]) -> Reached {
    let choices = &mut Choices(bytes);
    let calls = [look_up, encapsulate, decapsulate, derive_key, respond, finish, keys::private_key, keys::public_key];
    let call = choices.pick(&calls);
    call(choices).unwrap_or("failed")
}

/// A handle that is freed when dropped.
struct Handle<T>(*mut T, unsafe extern "C" fn(*mut T));

impl<T> Handle<T> {
    fn named(
        name: &[u8],
        new: unsafe extern "C" fn(*const c_char, *mut *mut T) -> Status,
        free: unsafe extern "C" fn(*mut T),
    ) -> Option<Self> {
        let (name, mut handle) = (CString::new(name).unwrap(), Self(null_mut(), free));
        // SAFETY: the name ends in a zero byte.
        let status = unsafe { new(name.as_ptr(), &mut handle.0) };
        assert_eq!(succeeded(status, &[LATKEX_OK, LATKEX_UNKNOWN_NAME], &[]), !handle.0.is_null());
        (status == LATKEX_OK).then_some(handle)
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: it is null, or live and of the kind that this function frees.
        unsafe { self.1(self.0) }
    }
}

fn kem(choices: &mut Choices) -> (latkex::Kem, Handle<Kem>) {
    let kem = schemes::any(choices);
    let handle = Handle::named(kem.name().as_bytes(), latkex_kem_new, latkex_kem_free).unwrap();
    (kem, handle)
}

fn handshake(choices: &mut Choices) -> (latkex_onion::Handshake, Handle<Handshake>, Relay, OnionKey) {
    let handshake = schemes::handshake(choices);
    let handle = Handle::named(handshake.name().as_bytes(), latkex_handshake_new, latkex_handshake_free).unwrap();
    let key = latkex_onion::OnionKey::generate_with_rng(&mut choices.rng()).unwrap();
    let key_in_c = OnionKey { secret_key: *key.secret(), public_key: *key.public() };
    (handshake, handle, Relay::new([7; LATKEX_RELAY_ID_LEN], key), key_in_c)
}

fn look_up(choices: &mut Choices) -> Option<Reached> {
    let mut name = choices.raw_text(255, &names::WORDS);
    name.retain(|&byte| byte != 0);
    let text = str::from_utf8(&name).unwrap_or_default();
    let handshake = Handle::named(&name, latkex_handshake_new, latkex_handshake_free);
    assert_eq!(handshake.is_some(), latkex_onion::Handshake::by_name(text).is_ok());
    let (handle, kem) = (Handle::named(&name, latkex_kem_new, latkex_kem_free), latkex::Kem::by_name(text).ok());
    assert_eq!(handle.is_some(), kem.is_some());

    let (handle, kem, mut info) = (handle?, kem?, MaybeUninit::uninit());
    // SAFETY: the handle is live, and success fills `info`, whose name lasts as long as the handle.
    let (name, info) = unsafe {
        assert_eq!(latkex_kem_describe(handle.0, info.as_mut_ptr()), LATKEX_OK);
        (CStr::from_ptr(info.assume_init_ref().name), info.assume_init())
    };
    assert_eq!((name.to_str(), info.shared_secret_len), (Ok(kem.name()), kem.shared_secret_len()));
    assert_eq!((info.public_key_len, info.ciphertext_len), (kem.public_key_len(), kem.ciphertext_len()));
    Some("described")
}

fn encapsulate(choices: &mut Choices) -> Option<Reached> {
    let ((kem, handle), mut rng) = (kem(choices), choices.rng());
    let (secret, sound) = kem.generate_with_rng(&mut rng).unwrap();
    let sent = choices.damage(&sound);
    let mut public = Buffer::input(choices, &sent, kem.public_key_len());
    let [mut reply, mut shared] =
        [kem.ciphertext_len(), kem.shared_secret_len()].map(|len| Buffer::output(choices, len));
    let (p, r, s) = (public.pointer(), reply.pointer(), shared.pointer());
    // SAFETY: the handle is live, and each buffer is null or has its length.
    let status = unsafe { latkex_encapsulate(handle.0, p, public.len, r, reply.len, s, shared.len) };
    let allowed = verdict(kem.encapsulate_with_rng(&sent, &mut rng).is_ok());
    succeeded(status, allowed, &[&public, &reply, &shared]).then_some(())?;
    if sent == sound.as_ref() && kem.status() != latkex::Status::Weak {
        assert_eq!(secret.decapsulate(reply.bytes()).unwrap().as_ref(), shared.bytes(), "{kem}");
    }
    Some("encapsulated")
}

fn decapsulate(choices: &mut Choices) -> Option<Reached> {
    let (kem, handle) = kem(choices);
    let (mut secret, mut public) =
        (Handle(null_mut(), latkex_secret_free), Buffer::output(choices, kem.public_key_len()));
    // SAFETY: the handle is live, and the buffer is null or has its length.
    let status = unsafe { latkex_generate(handle.0, &mut secret.0, public.pointer(), public.len) };
    assert_eq!(secret.0.is_null(), status != LATKEX_OK);
    succeeded(status, &[LATKEX_OK], &[&public]).then_some(())?;

    let (sound, expected) = kem.encapsulate_with_rng(public.bytes(), &mut choices.rng()).unwrap();
    let sent = choices.damage(&sound);
    let mut reply = Buffer::input(choices, &sent, kem.ciphertext_len());
    let mut shared = Buffer::output(choices, kem.shared_secret_len());
    // SAFETY: the secret is live, and each buffer is null or has its length.
    let status = unsafe { latkex_decapsulate(&mut secret.0, reply.pointer(), reply.len, shared.pointer(), shared.len) };
    assert!(secret.0.is_null(), "a secret outlived its one use");
    let is_sound = sent == sound.as_ref();
    succeeded(status, if is_sound { &[LATKEX_OK] } else { &[LATKEX_OK, LATKEX_REFUSED] }, &[&reply, &shared])
        .then_some(())?;
    assert!(!is_sound || kem.status() == latkex::Status::Weak || shared.bytes() == expected.as_ref(), "{kem}");
    Some("decapsulated")
}

fn derive_key(choices: &mut Choices) -> Option<Reached> {
    let (kem, handle) = kem(choices);
    let inputs = [kem.shared_secret_len(), kem.public_key_len(), kem.ciphertext_len()]
        .map(|len| (choices.damage(vec![1; len]), len));
    let verdict = if inputs[0].0.iter().all(|&byte| byte == 0) { LATKEX_BAD_KEY } else { LATKEX_OK };
    let [mut shared, mut public, mut reply] = inputs.map(|(bytes, len)| Buffer::input(choices, &bytes, len));
    let (context, mut key) = (choices.bytes(32), Buffer::keys(choices));
    let (s, p, r, c, k) = (shared.pointer(), public.pointer(), reply.pointer(), context.as_ptr(), key.pointer());
    // SAFETY: the handle is live, and each buffer is null or has its length.
    let status = unsafe {
        latkex_derive_key(handle.0, s, shared.len, p, public.len, r, reply.len, c, context.len(), k, key.len)
    };
    succeeded(status, &[verdict], &[&shared, &public, &reply, &key]).then_some(())?;
    let (shared, mut expected) = (SharedSecret::from_bytes(shared.bytes()), vec![0; key.len]);
    kem.derive_key(&shared, public.bytes(), reply.bytes(), context, &mut expected).unwrap();
    assert_eq!(key.bytes(), expected);
    Some("derived")
}

fn respond(choices: &mut Choices) -> Option<Reached> {
    let ((handshake, handle, relay, key), mut rng) = (handshake(choices), choices.rng());
    let (client, sound) = handshake.start_with_rng(&relay.descriptor(), &mut rng).unwrap();
    let sent = choices.damage(&sound);
    let mut id = Buffer::input(choices, &relay.descriptor().id, LATKEX_RELAY_ID_LEN);
    let mut request = Buffer::input(choices, &sent, handshake.request_len());
    let (mut reply, mut keys) = (Buffer::output(choices, handshake.reply_len()), Buffer::keys(choices));
    let (i, q, r, k) = (id.pointer(), request.pointer(), reply.pointer(), keys.pointer());
    // SAFETY: the handle is live, there is one onion key, and each buffer is null or has its length.
    let status =
        unsafe { latkex_handshake_respond(handle.0, i, id.len, &key, 1, q, request.len, r, reply.len, k, keys.len) };
    let allowed = verdict(handshake.respond_with_rng(&relay, &sent, &mut rng).is_ok());
    succeeded(status, allowed, &[&id, &request, &reply, &keys]).then_some(())?;
    let stream = client.finish(reply.bytes());
    assert_eq!(stream.is_ok(), sent == sound, "{handshake}");
    assert!(stream.ok()?.take::<LATKEX_MAX_KEYS_LEN>().starts_with(keys.bytes()), "{handshake}");
    Some("responded")
}

fn finish(choices: &mut Choices) -> Option<Reached> {
    let (handshake, handle, relay, key) = handshake(choices);
    let mut id = Buffer::input(choices, &relay.descriptor().id, LATKEX_RELAY_ID_LEN);
    let mut onion_key = Buffer::input(choices, &key.public_key, LATKEX_ONION_KEY_LEN);
    let mut request = Buffer::output(choices, handshake.request_len());
    let mut client = Handle(null_mut(), latkex_client_free);
    let (i, o, q) = (id.pointer(), onion_key.pointer(), request.pointer());
    // SAFETY: the handle is live, and each buffer is null or has its length.
    let status =
        unsafe { latkex_handshake_start(handle.0, i, id.len, o, onion_key.len, &mut client.0, q, request.len) };
    assert_eq!(client.0.is_null(), status != LATKEX_OK);
    succeeded(status, &[LATKEX_OK], &[&id, &onion_key, &request]).then_some(())?;

    let (sound, stream) = handshake.respond_with_rng(&relay, request.bytes(), &mut choices.rng()).unwrap();
    let sent = choices.damage(&sound);
    let (mut reply, mut keys) = (Buffer::input(choices, &sent, handshake.reply_len()), Buffer::keys(choices));
    // SAFETY: the client is live, and each buffer is null or has its length.
    let status =
        unsafe { latkex_handshake_finish(&mut client.0, reply.pointer(), reply.len, keys.pointer(), keys.len) };
    assert!(client.0.is_null(), "a client outlived its one reply");
    succeeded(status, verdict(sent == sound), &[&reply, &keys]).then_some(())?;
    assert!(stream.take::<LATKEX_MAX_KEYS_LEN>().starts_with(keys.bytes()), "{handshake}");
    Some("finished")
}
