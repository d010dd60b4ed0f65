//! Sealed messages, with damage to the message or to its context.

use latkex::hpke::{Aead, Context, Kdf};
use latkex::{Error, Kem, SecretKey};

use crate::Reached;
use crate::choices::Choices;

pub const SCHEMES: [&str; 4] = ["X-Wing", "ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"];

/// A message opens exactly when nothing was changed. A refusal is the peer's fault, and decrypts nothing.
pub fn sealed(bytes: &[u8]) -> Reached {
    let choices = &mut Choices(bytes);
    let kem = Kem::by_name(choices.pick(&SCHEMES)).unwrap();
    let (kdf, aead) = (choices.pick(Kdf::ALL), choices.pick(Aead::ALL));
    let key = SecretKey::generate_with_rng(&kem, &mut choices.rng()).unwrap();
    let text = choices.bytes(64).repeat(1 + choices.below(64));
    let context = Context { info: choices.bytes(40), aad: choices.bytes(40), kdf, aead };
    let sound = key.public_key().seal_with_rng(&text, &context, &mut choices.rng()).unwrap();

    let (mut message, mut info, mut aad) = (sound.clone(), context.info.to_vec(), context.aad.to_vec());
    let damaged = match choices.below(8) {
        0..6 => &mut message,
        6 => &mut info,
        _ => &mut aad,
    };
    *damaged = choices.damage(&damaged);
    let received_in = Context { info: &info, aad: &aad, ..context };

    let outcome = key.open(&message, &received_in).map(|text| text.to_vec());
    let mut in_place = message.clone();
    assert_eq!(key.open_in_place(&mut in_place, &received_in).map(|text| text.to_vec()), outcome, "{kem}");
    let is_sound = message == sound && received_in == context;
    assert_eq!(outcome.as_ref().ok(), is_sound.then_some(&text), "{kem}, {context:?}");
    let Err(error) = outcome else { return "opened" };
    assert!(error.is_peer_fault() && in_place == message, "{kem}: {error}");
    if error == Error::NotAuthentic { "not authentic" } else { "too short" }
}
