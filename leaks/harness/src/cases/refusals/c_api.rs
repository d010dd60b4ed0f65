//! Each function of the C API that meets a secret, refused by its own checks and by the library behind them.
#![allow(unsafe_code, reason = "this calls a C boundary")]

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use latkex::Kem;
use latkex_ffi::*;
use latkex_kernels::secret::SecretVec;

use super::{filled, flipped, joined, key_of};
use crate::cases::c_api::{contents, step};
use crate::cases::circuits::{MESSAGE_LEN, send_request};
use crate::{Session, as_if_forked};

/// A handle, by its constructor and its name.
fn new<T>(constructor: unsafe extern "C" fn(*const std::ffi::c_char, *mut *mut T) -> Status, name: &CStr) -> *mut T {
    let mut handle = null_mut();
    // SAFETY: the name ends in a zero byte.
    assert_eq!(unsafe { constructor(name.as_ptr(), &mut handle) }, Status::LATKEX_OK);
    handle
}

pub fn exchange(session: &mut Session) {
    let (scheme, kem) = (Kem::by_name("x25519_newhope2016").unwrap(), new(latkex_kem_new, c"x25519_newhope2016"));
    let (mut public, mut ciphertext) = (vec![0; scheme.public_key_len()], vec![0; scheme.ciphertext_len()]);
    let (mut shared, mut short) = (SecretVec::zeroed(scheme.shared_secret_len()), [0; 1]);
    let mut secrets = [null_mut(); 4];
    step!(session, latkex_generate(kem, { &mut secrets[0] }, [short]) => LATKEX_WRONG_LENGTH);
    for secret in &mut secrets {
        step!(session, latkex_generate(kem, { secret }, [public]));
        session.send_key(&scheme, &public);
    }

    let mut bad = filled(&public, 0..32, 0);
    step!(session, latkex_encapsulate(kem, [bad], [ciphertext], [shared]) => LATKEX_REFUSED);
    step!(session, latkex_encapsulate(kem, [public], [ciphertext], [short]) => LATKEX_WRONG_LENGTH);
    step!(session, latkex_encapsulate(kem, [public], [ciphertext], [shared]));
    session.send(&ciphertext);
    session.keep_secret(&shared);

    let (mut bad, mut zeros) = (filled(&ciphertext, 0..32, 0), vec![0; shared.len()]);
    step!(session, latkex_decapsulate({ &mut secrets[3] }, [bad], [zeros]) => LATKEX_REFUSED);
    step!(session, latkex_decapsulate({ &mut secrets[3] }, [ciphertext], [zeros]) => LATKEX_NULL_POINTER);
    step!(session, latkex_decapsulate({ &mut secrets[2] }, [short], [zeros]) => LATKEX_WRONG_LENGTH);
    step!(session, latkex_decapsulate({ &mut secrets[1] }, [ciphertext], [short]) => LATKEX_WRONG_LENGTH);
    as_if_forked(|| step!(session, latkex_decapsulate({ &mut secrets[0] }, [ciphertext], [zeros]) => LATKEX_FAILED));

    let (mut context, mut key, mut no_key) = (*b"test", [0; 32], [0; 0]);
    step!(session, latkex_derive_key(kem, [shared], [public], [ciphertext], [context], [no_key]) => LATKEX_WRONG_LENGTH);
    step!(session, latkex_derive_key(kem, [zeros], [public], [ciphertext], [context], [key]) => LATKEX_BAD_KEY);
    // SAFETY: the handle is live, and freed once.
    unsafe { latkex_kem_free(kem) };
}

pub fn stored_key(session: &mut Session) {
    let [kem, ntru, one_use] = [c"ML-KEM-512", c"ees443ep1", c"newhope2016"].map(|name| new(latkex_kem_new, name));
    let original = key_of(&Kem::by_name("ML-KEM-512").unwrap(), session);
    let (mut seed, mut full) = (original.to_seed().unwrap(), original.to_bytes());
    let (mut spoiled, mut pem) = (filled(&full, 0..3, 0), joined(&[original.to_pem().as_bytes()]));
    let mut cut = joined(&[&pem[..pem.len() - 10]]);
    let (mut key, mut ntru_key, mut public, mut bytes) = (null_mut(), null_mut(), null_mut(), null_mut());

    step!(session, latkex_private_key_generate(one_use, { &mut key }) => LATKEX_UNSUPPORTED);
    step!(session, latkex_private_key_from_seed(kem, [full], { &mut key }) => LATKEX_BAD_KEY);
    step!(session, latkex_private_key_from_seed(ntru, [seed], { &mut key }) => LATKEX_UNSUPPORTED);
    step!(session, latkex_private_key_from_seed(kem, [seed], { null_mut() }) => LATKEX_NULL_POINTER);
    step!(session, latkex_private_key_from_bytes(kem, [seed], { &mut key }) => LATKEX_BAD_KEY);
    step!(session, latkex_private_key_from_bytes(kem, [spoiled], { &mut key }) => LATKEX_BAD_KEY);
    step!(session, latkex_private_key_from_bytes(one_use, [full], { &mut key }) => LATKEX_UNSUPPORTED);
    step!(session, latkex_private_key_from_bytes(kem, [full], { null_mut() }) => LATKEX_NULL_POINTER);
    step!(session, latkex_private_key_from_file_contents([cut], { &mut key }) => LATKEX_BAD_KEY);
    step!(session, latkex_private_key_from_file_contents([pem], { null_mut() }) => LATKEX_NULL_POINTER);
    step!(session, latkex_private_key_from_file_contents_for(ntru, [pem], { &mut key }) => LATKEX_BAD_KEY);
    step!(session, latkex_public_key_from_file_contents([pem], { &mut public }) => LATKEX_BAD_KEY);
    step!(session, latkex_public_key_from_file_contents_for(kem, [pem], { &mut public }) => LATKEX_BAD_KEY);

    step!(session, latkex_private_key_from_bytes(kem, [full], { &mut key }));
    step!(session, latkex_private_key_to_seed(key, { &mut bytes }) => LATKEX_UNSUPPORTED);
    step!(session, latkex_private_key_to_bytes(key, { null_mut() }) => LATKEX_NULL_POINTER);
    step!(session, latkex_private_key_to_pem(key, { null_mut() }) => LATKEX_NULL_POINTER);
    step!(session, latkex_private_key_kem(key, { null_mut() }) => LATKEX_NULL_POINTER);
    step!(session, latkex_private_key_public(key, { null_mut() }) => LATKEX_NULL_POINTER);
    step!(session, latkex_private_key_public(key, { &mut public }));

    let (mut ciphertext, mut short) = (vec![0; original.kem().ciphertext_len()], [0; 1]);
    step!(session, latkex_public_key_encapsulate(public, [ciphertext], [short]) => LATKEX_WRONG_LENGTH);
    step!(session, latkex_private_key_decapsulate(key, [ciphertext], [short]) => LATKEX_WRONG_LENGTH);

    let (mut text, mut info, mut sealed) = (session.draw(40), *b"test", null_mut());
    let unknown = &SealOptions { aad: null(), aad_len: 0, kdf: 0, aead: 99 };
    step!(session, latkex_public_key_seal(public, [text], [info], unknown, { &mut sealed }) => LATKEX_UNSUPPORTED);
    step!(session, latkex_public_key_seal(public, [text], [info], { null() }, { &mut sealed }));
    session.send(contents(sealed));
    let mut altered = flipped(contents(sealed), contents(sealed).len() - 1);
    step!(session, latkex_private_key_open(key, [altered], [info], { null() }, { &mut bytes }) => LATKEX_REFUSED);
    step!(session, latkex_private_key_open(key, [short], [info], { null() }, { &mut bytes }) => LATKEX_WRONG_LENGTH);

    let original = key_of(&Kem::by_name("ees443ep1").unwrap(), session);
    let (mut full, mut ones, mut shared) = (original.to_bytes(), vec![1; original.kem().ciphertext_len()], [0; 32]);
    step!(session, latkex_private_key_from_bytes(ntru, [full], { &mut ntru_key }));
    step!(session, latkex_private_key_to_der(ntru_key, { &mut bytes }) => LATKEX_UNSUPPORTED);
    step!(session, latkex_private_key_decapsulate(ntru_key, [ones], [shared]) => LATKEX_REFUSED);

    // SAFETY: each handle is live, and freed once.
    unsafe {
        latkex_bytes_free(sealed);
        latkex_public_key_free(public);
        [key, ntru_key].into_iter().for_each(|key| latkex_private_key_free(key));
        [kem, ntru, one_use].into_iter().for_each(|kem| latkex_kem_free(kem));
    }
}

/// A relay's keys, and its identity.
fn relay(session: &mut Session) -> ([OnionKey; 1], [u8; LATKEX_RELAY_ID_LEN]) {
    let mut keys = [OnionKey { secret_key: [0; _], public_key: [0; _] }];
    step!(session, latkex_onion_key_generate({ &mut keys[0] }));
    (keys, [7; _])
}

pub fn circuit(session: &mut Session) {
    let described = latkex_onion::Handshake::by_name("mlkem768").unwrap();
    let (handshake, (mut onion_keys, mut id)) = (new(latkex_handshake_new, c"mlkem768"), relay(session));
    let (mut request, mut reply) = (vec![0; described.request_len()], vec![0; described.reply_len()]);
    let (mut onion_key, mut keys, mut none) = (onion_keys[0].public_key, SecretVec::zeroed(92), [0; 0]);
    let mut clients = [null_mut(); 3];
    step!(session, latkex_handshake_start(handshake, [id], [onion_key], { &mut clients[0] }, [none]) => LATKEX_WRONG_LENGTH);
    for client in &mut clients {
        step!(session, latkex_handshake_start(handshake, [id], [onion_key], { client }, [request]));
        send_request(described.kems(), &request, session);
    }

    let mut bad = filled(&request, 100..108, 0xff);
    step!(session, latkex_handshake_respond(handshake, [id], [onion_keys], [bad], [reply], [keys]) => LATKEX_REFUSED);
    step!(session, latkex_handshake_respond(handshake, [id], [onion_keys], [request], [reply], [none]) => LATKEX_WRONG_LENGTH);
    step!(session, latkex_handshake_respond(handshake, [id], [onion_keys], [request], [reply], [keys]));
    session.send(&reply);
    session.keep_secret(&keys);

    let mut bad = flipped(&reply, reply.len() - 1);
    step!(session, latkex_handshake_finish({ &mut clients[2] }, [bad], [keys]) => LATKEX_REFUSED);
    step!(session, latkex_handshake_finish({ &mut clients[1] }, [none], [keys]) => LATKEX_WRONG_LENGTH);
    step!(session, latkex_handshake_finish({ &mut clients[0] }, [reply], [none]) => LATKEX_WRONG_LENGTH);
    // SAFETY: the handle is live, and freed once.
    unsafe { latkex_handshake_free(handshake) };
}

pub fn circuit_with_messages(session: &mut Session) {
    let described = latkex_onion::v2::Handshake::by_name("mlkem768").unwrap();
    let (handshake, (mut onion_keys, mut id)) = (new(latkex_handshake_v2_new, c"mlkem768"), relay(session));
    let mut request = vec![0; described.request_overhead() + MESSAGE_LEN];
    let mut reply = vec![0; described.reply_overhead() + MESSAGE_LEN];
    let (mut onion_key, mut keys, mut none) = (onion_keys[0].public_key, SecretVec::zeroed(92), [0; 0]);
    let (mut text, mut small_order) = (session.draw(MESSAGE_LEN), [0; LATKEX_ONION_KEY_LEN]);
    let (mut clients, mut responders, mut heard) = ([null_mut(); 2], [null_mut(); 3], null_mut());
    step!(session, latkex_handshake_v2_start(handshake, [id], [small_order], [text], { &mut clients[0] }, [request]) => LATKEX_REFUSED);
    for client in &mut clients {
        step!(session, latkex_handshake_v2_start(handshake, [id], [onion_key], [text], { client }, [request]));
        send_request(described.kems(), &request, session);
    }

    let (mut bad, first) = (flipped(&request, request.len() - 1), &raw mut responders[0]);
    step!(session, latkex_handshake_v2_open(handshake, [id], [onion_keys], [bad], first, { &mut heard }) => LATKEX_REFUSED);
    step!(session, latkex_handshake_v2_open(handshake, [id], [onion_keys], [none], first, { &mut heard }) => LATKEX_WRONG_LENGTH);
    // Each responder draws the same, so the last one's reply shows the shares of the others to be public.
    let start = session.source().rng.clone();
    for responder in &mut responders {
        session.draw_again_from(start.clone());
        step!(
            session,
            latkex_handshake_v2_open(handshake, [id], [onion_keys], [request], { responder }, { &mut heard })
        );
        // SAFETY: the handle is live, and freed once.
        unsafe { latkex_bytes_free(heard) };
    }
    let [first, second, last] = &mut responders;
    step!(session, latkex_handshake_v2_respond(first, [text], [reply], [none]) => LATKEX_WRONG_LENGTH);
    as_if_forked(|| step!(session, latkex_handshake_v2_respond(second, [text], [reply], [keys]) => LATKEX_FAILED));
    step!(session, latkex_handshake_v2_respond(last, [text], [reply], [keys]));
    session.send(&reply);
    session.keep_secret(&keys);

    let mut bad = flipped(&reply, reply.len() - 1);
    step!(session, latkex_handshake_v2_finish({ &mut clients[1] }, [bad], { &mut heard }, [keys]) => LATKEX_REFUSED);
    step!(session, latkex_handshake_v2_finish({ &mut clients[0] }, [reply], { &mut heard }, [none]) => LATKEX_WRONG_LENGTH);
    // SAFETY: the handle is live, and freed once.
    unsafe { latkex_handshake_v2_free(handshake) };
}
