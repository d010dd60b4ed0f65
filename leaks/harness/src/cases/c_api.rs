//! The C API, linked statically, as Tor links it.
#![allow(unsafe_code, reason = "this calls a C boundary")]

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::slice;

use latkex::Kem;
use latkex_ffi::*;
use latkex_kernels::secret::{SecretVec, declassify};

use super::circuits::{MESSAGE_LEN, send_request};
use super::sealed::TEXT_LEN;
use crate::Session;

/// Calls a function as a step, which must succeed, or else give the status that is named. A buffer in brackets stands for
/// its pointer and its length.
macro_rules! step {
    ($session:ident, $function:ident($($argument:tt),+)) => {
        $session.drawing(stringify!($function), step!(@call $function () $($argument)+))
    };
    ($session:ident, $function:ident($($argument:tt),+) => $status:ident) => {
        $session.refused(stringify!($function), stringify!($status), step!(@call $function () $($argument)+))
    };
    (@call $function:ident ($($done:expr,)*) [$buffer:ident] $($rest:tt)*) => {
        step!(@call $function ($($done,)* $buffer.as_mut_ptr(), $buffer.len(),) $($rest)*)
    };
    (@call $function:ident ($($done:expr,)*) $plain:tt $($rest:tt)*) => {
        step!(@call $function ($($done,)* $plain,) $($rest)*)
    };
    (@call $function:ident ($($done:expr,)*)) => {
        // SAFETY: each buffer comes with its length, and each handle is live or null.
        || match unsafe { $function($($done),*) } {
            Status::LATKEX_OK => Ok(()),
            refusal => Err(refusal),
        }
    };
}
pub(super) use step;

pub fn contents<'a>(bytes: *mut Bytes) -> &'a [u8] {
    // SAFETY: each case frees its handles at its end, when their contents are no longer used.
    unsafe { slice::from_raw_parts(latkex_bytes_data(bytes), latkex_bytes_len(bytes)) }
}

pub fn exchange(scheme: &Kem, session: &mut Session) {
    let (name, mut kem, mut secret) = (CString::new(scheme.name()).unwrap(), null_mut(), null_mut());
    let (mut public, mut ciphertext) = (vec![0; scheme.public_key_len()], vec![0; scheme.ciphertext_len()]);
    let [mut sent, mut received] = [(); 2].map(|()| SecretVec::zeroed(scheme.shared_secret_len()));
    let (mut context, mut key) = (*b"test", SecretVec::zeroed(48));

    // SAFETY: the name ends in a zero byte.
    assert_eq!(unsafe { latkex_kem_new(name.as_ptr(), &mut kem) }, Status::LATKEX_OK);
    step!(session, latkex_generate(kem, { &mut secret }, [public]));
    session.send_key(scheme, &public);
    step!(session, latkex_encapsulate(kem, [public], [ciphertext], [sent]));
    session.send(&ciphertext);
    step!(session, latkex_decapsulate({ &mut secret }, [ciphertext], [received]));
    assert!(session.same(&sent, &received));
    step!(session, latkex_derive_key(kem, [sent], [public], [ciphertext], [context], [key]));
    session.keep_secret(&key);
    // SAFETY: the handle is live, and freed once.
    unsafe { latkex_kem_free(kem) };
}

/// A key passes through each of its forms in turn, and what is read from the last decapsulates and opens. The scheme has
/// them all.
pub fn stored_key(scheme: &Kem, session: &mut Session) {
    let (name, mut kem, mut public) = (CString::new(scheme.name()).unwrap(), null_mut(), null_mut());
    let (mut keys, mut forms, mut raw) = ([null_mut(); 5], [null_mut(); 4], null_mut());
    let mut ciphertext = vec![0; scheme.ciphertext_len()];
    let [mut sent, mut received] = [(); 2].map(|()| SecretVec::zeroed(scheme.shared_secret_len()));

    // SAFETY: the name ends in a zero byte.
    assert_eq!(unsafe { latkex_kem_new(name.as_ptr(), &mut kem) }, Status::LATKEX_OK);
    step!(session, latkex_private_key_generate(kem, { &mut keys[0] }));
    step!(session, latkex_private_key_public({ keys[0] }, { &mut public }));
    step!(session, latkex_public_key_to_bytes(public, { &mut raw }));
    session.send_key(scheme, contents(raw));

    step!(session, latkex_private_key_to_pem({ keys[0] }, { &mut forms[0] }));
    // To Valgrind, PEM is public, for the reason that `key_files` gives.
    let mut pem = SecretVec(contents(forms[0]).to_vec());
    declassify(&mut pem);
    step!(session, latkex_private_key_from_file_contents([pem], { &mut keys[1] }));
    step!(session, latkex_private_key_to_der({ keys[1] }, { &mut forms[1] }));
    let der = contents(forms[1]);
    step!(session, latkex_private_key_from_file_contents({ der.as_ptr() }, { der.len() }, { &mut keys[2] }));
    step!(session, latkex_private_key_to_seed({ keys[2] }, { &mut forms[2] }));
    let seed = contents(forms[2]);
    step!(session, latkex_private_key_from_seed(kem, { seed.as_ptr() }, { seed.len() }, { &mut keys[3] }));
    step!(session, latkex_private_key_to_bytes({ keys[3] }, { &mut forms[3] }));
    let full = contents(forms[3]);
    step!(session, latkex_private_key_from_bytes(kem, { full.as_ptr() }, { full.len() }, { &mut keys[4] }));

    step!(session, latkex_public_key_encapsulate(public, [ciphertext], [sent]));
    session.send(&ciphertext);
    step!(session, latkex_private_key_decapsulate({ keys[4] }, [ciphertext], [received]));
    assert!(session.same(&sent, &received));

    let (mut text, mut info, [mut sealed, mut opened]) = (session.draw(TEXT_LEN), *b"test", [null_mut(); 2]);
    step!(session, latkex_public_key_seal(public, [text], [info], { null() }, { &mut sealed }));
    let mut message = contents(sealed).to_vec();
    session.send(&message);
    step!(session, latkex_private_key_open({ keys[4] }, [message], [info], { null() }, { &mut opened }));
    assert!(session.same(&text, contents(opened)));
    session.keep_secret(seed);
    session.keep_secret(full);

    // SAFETY: each handle is live, and freed once.
    unsafe {
        for form in forms.into_iter().chain([sealed, opened]) {
            session.step("latkex_bytes_free", || latkex_bytes_free(form));
        }
        for key in keys {
            session.step("latkex_private_key_free", || latkex_private_key_free(key));
        }
        latkex_bytes_free(raw);
        latkex_public_key_free(public);
        latkex_kem_free(kem);
    }
}

pub fn circuit(described: &latkex_onion::Handshake, session: &mut Session) {
    let (name, mut handshake, mut client) = (CString::new(described.name()).unwrap(), null_mut(), null_mut());
    let (mut request, mut reply) = (vec![0; described.request_len()], vec![0; described.reply_len()]);
    let [mut theirs, mut ours] = [(); 2].map(|()| SecretVec::zeroed(92));
    let mut id = [7; LATKEX_RELAY_ID_LEN];
    let mut onion_keys = [OnionKey { secret_key: [0; _], public_key: [0; _] }];

    // SAFETY: the name ends in a zero byte.
    assert_eq!(unsafe { latkex_handshake_new(name.as_ptr(), &mut handshake) }, Status::LATKEX_OK);
    step!(session, latkex_onion_key_generate({ &mut onion_keys[0] }));
    let mut onion_key = onion_keys[0].public_key;
    step!(session, latkex_handshake_start(handshake, [id], [onion_key], { &mut client }, [request]));
    send_request(described.kems(), &request, session);
    step!(session, latkex_handshake_respond(handshake, [id], [onion_keys], [request], [reply], [theirs]));
    session.send(&reply);
    step!(session, latkex_handshake_finish({ &mut client }, [reply], [ours]));
    assert!(session.same(&ours, &theirs));
    // SAFETY: the handle is live, and freed once.
    unsafe { latkex_handshake_free(handshake) };
}

pub fn circuit_with_messages(described: &latkex_onion::v2::Handshake, session: &mut Session) {
    let name = CString::new(described.name()).unwrap();
    let (mut handshake, mut client, mut responder) = (null_mut(), null_mut(), null_mut());
    let [mut heard, mut told] = [null_mut(); 2];
    let [mut question, mut answer] = [(); 2].map(|()| session.draw(MESSAGE_LEN));
    let mut request = vec![0; described.request_overhead() + MESSAGE_LEN];
    let mut reply = vec![0; described.reply_overhead() + MESSAGE_LEN];
    let [mut theirs, mut ours] = [(); 2].map(|()| SecretVec::zeroed(244));
    let mut id = [7; LATKEX_RELAY_ID_LEN];
    let mut onion_keys = [OnionKey { secret_key: [0; _], public_key: [0; _] }];

    // SAFETY: the name ends in a zero byte.
    assert_eq!(unsafe { latkex_handshake_v2_new(name.as_ptr(), &mut handshake) }, Status::LATKEX_OK);
    step!(session, latkex_onion_key_generate({ &mut onion_keys[0] }));
    let mut onion_key = onion_keys[0].public_key;
    step!(session, latkex_handshake_v2_start(handshake, [id], [onion_key], [question], { &mut client }, [request]));
    send_request(described.kems(), &request, session);
    step!(
        session,
        latkex_handshake_v2_open(handshake, [id], [onion_keys], [request], { &mut responder }, { &mut heard })
    );
    step!(session, latkex_handshake_v2_respond({ &mut responder }, [answer], [reply], [theirs]));
    session.send(&reply);
    step!(session, latkex_handshake_v2_finish({ &mut client }, [reply], { &mut told }, [ours]));
    assert!(session.same(&ours, &theirs));
    assert!(session.same(contents(heard), &question));
    assert!(session.same(contents(told), &answer));
    // SAFETY: each handle is live, and freed once.
    unsafe {
        session.step("latkex_bytes_free", || latkex_bytes_free(heard));
        session.step("latkex_bytes_free", || latkex_bytes_free(told));
        latkex_handshake_v2_free(handshake);
    }
}
