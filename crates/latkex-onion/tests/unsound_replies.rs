//! Replies whose AUTH is right for a secret that anyone knows. Only the client's checks of each secret refuse them.

use hkdf::Hkdf;
use latkex::{Kem, x25519};
use latkex_onion::{Descriptor, Error, Handshake};
use sha2::{Digest, Sha256};

const ONION_SECRET: [u8; 32] = [1; 32];
const ONE_TIME_SECRET: [u8; 32] = [2; 32];
/// A point of small order, and what X25519 makes of it.
const ZEROS: [u8; 32] = [0; 32];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unsound {
    OnionKey,
    OneTimeKey,
    Ciphertext,
}

/// Plays the relay of the first version, from the handshake's text.
fn finish(unsound: Option<Unsound>) -> Result<(), Error> {
    let handshake = Handshake::by_name("ees443ep1")?;
    let kem = Kem::by_name("ees443ep1")?;
    let onion_key = if unsound == Some(Unsound::OnionKey) { ZEROS } else { x25519::public_key(&ONION_SECRET) };
    let (client, request) = handshake.start(&Descriptor { id: [7; 20], onion_key })?;
    let (id_a_x, epk) = request.split_at(84);
    let x = id_a_x.last_chunk().unwrap();

    let static_secret = match unsound {
        Some(Unsound::OnionKey) => ZEROS,
        _ => *x25519::agree(&ONION_SECRET, x).0,
    };
    let (y, one_time_secret) = match unsound {
        Some(Unsound::OneTimeKey) => (ZEROS, ZEROS),
        _ => (x25519::public_key(&ONE_TIME_SECRET), *x25519::agree(&ONE_TIME_SECRET, x).0),
    };
    let (ciphertext, kem_secret) = match unsound {
        Some(Unsound::Ciphertext) => (vec![0; kem.ciphertext_len()], ZEROS.to_vec()),
        _ => kem.encapsulate(epk).map(|(ciphertext, secret)| (ciphertext.into(), secret.as_ref().into()))?,
    };

    let transcript = [id_a_x, &y, epk, &ciphertext].concat();
    let premaster_secret = [&Sha256::digest(static_secret)[..], &one_time_secret, &kem_secret].concat();
    let info = format!("{}:auth", handshake.protocol_id());
    let mut auth = [0; 32];
    Hkdf::<Sha256>::new(Some(&transcript), &premaster_secret).expand(info.as_bytes(), &mut auth).unwrap();
    client.finish(&[&y[..], &ciphertext, &auth].concat()).map(drop)
}

#[test]
fn one_unsound_secret_spoils_a_reply_that_is_otherwise_right() {
    finish(None).unwrap();
    for part in [Unsound::OnionKey, Unsound::OneTimeKey, Unsound::Ciphertext] {
        assert!(matches!(finish(Some(part)), Err(Error::Authentication)), "{part:?}");
    }
}
