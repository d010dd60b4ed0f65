//! Exchanges with one-use secrets.

use latkex::{CachingInitiator, Kem, ParsedPublicKey, PublicKey, Secret, SharedSecret};
use latkex_kernels::secret::SecretVec;

use crate::Session;

/// The three steps, and then all that can be done with a shared secret.
pub fn whole(kem: &Kem, session: &mut Session) {
    let (secret, public) = session.drawing("generate", || kem.generate());
    let (ciphertext, [sent, received]) = answer_and_finish(secret, &public, session);
    let copy = session.step("from_bytes", || SharedSecret::from_bytes(received.as_ref()));
    assert!(session.step("compare", || sent == copy));

    let [ours, theirs] = [&sent, &received].map(|shared| {
        let mut key = SecretVec::zeroed(48);
        session.step("derive_key", || kem.derive_key(shared, public.as_ref(), &ciphertext, b"test", &mut key)).unwrap();
        key
    });
    assert!(session.same(&ours, &theirs));
}

/// Two initiators of a hybrid finish with each other's curve share.
pub fn classical_half(kem: &Kem, session: &mut Session) {
    let hybrid = kem.hybrid().expect("the scheme is a hybrid");
    let start = if hybrid.curve_first { 0 } else { hybrid.lattice.public_key_len() };
    let [(first, first_public), (second, second_public)] =
        [(); 2].map(|()| session.drawing("generate", || kem.generate()));
    let [ours, theirs] = [(first, second_public), (second, first_public)].map(|(secret, public)| {
        session.send_key(kem, public.as_ref());
        let share = &public.as_ref()[start..][..hybrid.curve.share_len()];
        session.step("decapsulate_classical", || secret.decapsulate_classical(share)).unwrap()
    });
    assert!(session.same(ours.as_ref(), theirs.as_ref()));
}

pub fn parsed_key(kem: &Kem, session: &mut Session) {
    let (secret, public) = session.drawing("generate", || kem.generate());
    session.send_key(kem, public.as_ref());
    let parsed = ParsedPublicKey::from_bytes(kem, public.as_ref()).unwrap();
    let (ciphertext, sent) = session.drawing("encapsulate", || parsed.encapsulate());
    session.send(ciphertext.as_ref());
    let received = session.step("decapsulate", || secret.decapsulate(ciphertext.as_ref())).unwrap();
    assert!(session.same(sent.as_ref(), received.as_ref()));
}

pub fn cached_parameter(kem: &Kem, session: &mut Session) {
    // A new one for each attempt, which then draws the same as the last.
    let (_initiator, (secret, public)) = session.drawing("generate", || {
        let mut initiator = CachingInitiator::new(kem, CachingInitiator::LONGEST_LIFETIME)?;
        initiator.generate().map(|pair| (initiator, pair))
    });
    answer_and_finish(secret, &public, session);
}

/// Gives the ciphertext, and each side's shared secret.
fn answer_and_finish(secret: Secret, public: &PublicKey, session: &mut Session) -> (Vec<u8>, [SharedSecret; 2]) {
    let kem = secret.kem().clone();
    session.send_key(&kem, public.as_ref());
    let (ciphertext, sent) = session.drawing("encapsulate", || kem.encapsulate(public.as_ref()));
    session.send(ciphertext.as_ref());
    let received = session.step("decapsulate", || secret.decapsulate(ciphertext.as_ref())).unwrap();
    assert!(session.same(sent.as_ref(), received.as_ref()));
    (ciphertext.into(), [sent, received])
}
