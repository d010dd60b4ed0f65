//! Sealed messages and NTRUEncrypt's, with a secret text.

use latkex::hazmat::{Backend, ntru};
use latkex::hpke::{Context, Layout};
use latkex::keys::{Ees443ep1, Encrypting};
use latkex::{Kem, SecretKey};
use latkex_kernels::secret::SecretVec;

use super::{flipped, joined, key_of};
use crate::Session;
use crate::generators::Careless;

pub fn sealed(kem: &Kem, session: &mut Session) {
    let (key, mut text, context) = (key_of(kem, session), session.draw(40), &Context::default());
    let public = key.public_key();
    let mut sealed = SecretVec::zeroed(Layout::of_text(kem, text.len()).unwrap().sealed_len());
    session.refused("seal_into", "Buffer", || public.seal_into(&text, context, &mut sealed[1..]));
    session.refused("seal_in_place", "SealedTooShort", || public.seal_in_place(&mut text, context));
    session.drawing("seal_into", || public.seal_into(&text, context, &mut sealed));
    session.send(&sealed);

    let mut altered = flipped(&sealed, sealed.len() - 1);
    session.refused("open", "SealedTooShort", || key.open(&sealed[..100], context));
    session.refused("open", "NotAuthentic", || key.open(&sealed, &Context::new(b"another")));
    session.refused("open_into", "Buffer", || key.open_into(&sealed, context, &mut text[1..]));
    session.refused("open_into", "NotAuthentic", || key.open_into(&altered, context, &mut text));
    session.refused("open_in_place", "SealedTooShort", || key.open_in_place(&mut altered[..100], context).map(drop));
    session.refused("open_in_place", "NotAuthentic", || key.open_in_place(&mut altered, context).map(drop));
    session.refused("decapsulate", "Length", || key.decapsulate(&sealed));
}

pub fn encrypted(backend: Backend, session: &mut Session) {
    let key = session.drawing("generate", || backend.generate_key::<Ees443ep1>(&mut Careless));
    let (public, long) = (key.encapsulation_key(), session.draw(Ees443ep1::MAX_MESSAGE_LEN + 1));
    session.send_key(key.kem(), public.as_ref());
    let text = &long[1..];
    session.refused("encrypt", "TooLong", || public.encrypt(&long));
    session.refused("encrypt", "Randomness", || ntru::encrypt(public, text, &[]));
    let ciphertext = session.drawing("encrypt_with_rng", || public.encrypt_with_rng(text, &mut Careless));
    session.send(ciphertext.as_ref());

    let longer = joined(&[ciphertext.as_ref(), &[0]]);
    session.refused("decrypt", "Length", || key.decrypt(&longer));
    // It decrypts to the text, which has not the length of a shared secret.
    session.refused("decapsulate", "Decryption", || key.decapsulate(ciphertext.as_ref()));

    let (key, context) = (SecretKey::from(key), &Context::default());
    let public = key.public_key();
    session.refused("seal", "Unsupported", || public.seal(text, context));
    session.refused("open", "Unsupported", || key.open(&longer, context));
}
