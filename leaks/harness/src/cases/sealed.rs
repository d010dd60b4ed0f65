//! Sealed messages. The text is as secret as the keys.

use latkex::hpke::{Context, Layout};
use latkex::{Kem, SecretKey};
use latkex_kernels::secret::SecretVec;

use crate::Session;

/// More than one pass of the widest ChaCha20, and no whole number of blocks.
pub const TEXT_LEN: usize = 1100;

pub fn seal_and_open(kem: &Kem, context: &Context, session: &mut Session) {
    let key = session.drawing("generate", || SecretKey::generate(kem));
    let public = key.public_key();
    session.send_key(kem, public.as_ref());
    let text = session.draw(TEXT_LEN);

    let sealed = session.drawing("seal", || public.seal(&text, context));
    session.send(&sealed);
    let opened = session.step("open", || key.open(&sealed, context)).unwrap();
    assert!(session.same(&text, &opened));
    session.step("drop", || drop(opened));

    // Nothing may show whether it was the KEM's ciphertext or the tag that was altered.
    let mut altered = sealed.clone();
    altered[[0, sealed.len() - 1][session.run % 2]] ^= 1;
    session.send(&altered);
    session.refused("open", "NotAuthentic", || key.open(&altered, context));

    let layout = Layout::of_text(kem, TEXT_LEN).unwrap();
    let mut message = SecretVec::zeroed(layout.sealed_len());
    message[layout.text()].copy_from_slice(&text);
    session.drawing("seal_in_place", || public.seal_in_place(&mut message, context));
    session.send(&message);
    session.step("open_in_place", || key.open_in_place(&mut message, context).map(drop)).unwrap();
    assert!(session.same(&text, &message[layout.text()]));
}
