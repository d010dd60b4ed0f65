//! Exchanges that a bad message, a bad argument or a bad generator ends.

use latkex::hazmat::Replay;
use latkex::hpke::Context;
use latkex::{Kem, Secret, SecretKey, SharedSecret};
use latkex_kernels::secret::SecretVec;

use super::{filled, joined};
use crate::cases::CUSTOM_FRODO;
use crate::generators::Careless;
use crate::{Session, as_if_forked};

/// A scheme, and its errors for a public key and a ciphertext whose lattice part is all ones, if it has any.
pub struct Row {
    pub scheme: &'static str,
    public_key: Option<&'static str>,
    ciphertext: Option<&'static str>,
}

const fn row(scheme: &'static str, public_key: Option<&'static str>, ciphertext: Option<&'static str>) -> Row {
    Row { scheme, public_key, ciphertext }
}

/// Each family that can refuse a message of the right length, and each curve.
pub static ROWS: [Row; 10] = [
    row("ML-KEM-512", Some("Coefficient"), None),
    row("X-Wing", Some("Coefficient"), None),
    row("ees443ep1", Some("Header"), Some("Decryption")),
    row("newhope2015", Some("Padding"), Some("Coefficient")),
    row("newhope2016", Some("Coefficient"), Some("Coefficient")),
    row(CUSTOM_FRODO, None, Some("Padding")),
    row("X25519MLKEM768", Some("Coefficient"), None),
    row("SecP256r1MLKEM768", Some("Coefficient"), None),
    row("SecP384r1MLKEM1024", Some("Coefficient"), None),
    row("x25519_newhope2016", Some("Coefficient"), Some("Coefficient")),
];

impl Row {
    pub fn run(&self, kem: &Kem, session: &mut Session) {
        let (_, public) = generate(kem, session);
        for (bad, expected) in bad_messages(kem, &public, self.public_key) {
            session.refused("encapsulate", expected, || kem.encapsulate(&bad));
        }
        let ciphertext = encapsulate(kem, &public, session).0;
        for (bad, expected) in bad_messages(kem, &ciphertext, self.ciphertext) {
            let (secret, _) = generate(kem, session);
            session.refused("decapsulate", expected, || secret.decapsulate(&bad));
        }
    }
}

/// The message cut short, and with each of its halves spoiled.
fn bad_messages(kem: &Kem, sound: &[u8], lattice_error: Option<&'static str>) -> Vec<(SecretVec, &'static str)> {
    let (length, curve_len) = (sound.len(), kem.hybrid().map_or(0, |hybrid| hybrid.curve.share_len()));
    let (curve, lattice) = match kem.hybrid() {
        Some(hybrid) if hybrid.curve_first => (0..curve_len, curve_len..length),
        _ => (length - curve_len..length, 0..length - curve_len),
    };
    let mut messages = vec![(joined(&[&sound[1..]]), "Length")];
    messages.extend(lattice_error.map(|error| (filled(sound, lattice, 0xff), error)));
    messages.extend(kem.hybrid().map(|_| (filled(sound, curve, 0), "CurveShare")));
    messages
}

fn generate(kem: &Kem, session: &mut Session) -> (Secret, Vec<u8>) {
    let (secret, public) = session.unwatched(|| kem.generate()).unwrap();
    session.send_key(kem, public.as_ref());
    (secret, public.into())
}

fn encapsulate(kem: &Kem, public: &[u8], session: &mut Session) -> (Vec<u8>, SharedSecret) {
    let (ciphertext, shared) = session.drawing("encapsulate", || kem.encapsulate(public));
    session.send(ciphertext.as_ref());
    session.keep_secret(shared.as_ref());
    (ciphertext.into(), shared)
}

/// A hybrid's secret, which is for one use, meets a bad classical half, or finds itself in a fork.
pub fn finish(kem: &Kem, session: &mut Session) {
    let [short, small, forked, forked_half] = [(); 4].map(|()| generate(kem, session).0);
    let (plain, _) = generate(&kem.hybrid().unwrap().lattice, session);
    let (ciphertext, share) = (vec![0; kem.ciphertext_len()], [9; 32]);
    session.refused("decapsulate_classical", "Length", || short.decapsulate_classical(&share[1..]));
    session.refused("decapsulate_classical", "CurveShare", || small.decapsulate_classical(&[0; 32]));
    session.refused("decapsulate_classical", "Unsupported", || plain.decapsulate_classical(&share));
    as_if_forked(|| {
        session.refused("decapsulate", "Forked", || forked.decapsulate(&ciphertext));
        session.refused("decapsulate_classical", "Forked", || forked_half.decapsulate_classical(&share));
    });
}

pub fn derive_key(kem: &Kem, session: &mut Session) {
    let (_, public) = generate(kem, session);
    let (ciphertext, shared) = encapsulate(kem, &public, session);
    let [short, zeros] = [&shared.as_ref()[1..], &[0; 32]].map(SharedSecret::from_bytes);
    let calls: [(_, &[u8], &[u8], _, _); 6] = [
        (&short, &public, &ciphertext, 32, "SharedSecret"),
        (&shared, &public[1..], &ciphertext, 32, "PublicKey"),
        (&shared, &public, &ciphertext[1..], 32, "Ciphertext"),
        (&shared, &public, &ciphertext, 0, "EmptyKey"),
        (&shared, &public, &ciphertext, 255 * 32 + 1, "TooLong"),
        (&zeros, &public, &ciphertext, 32, "ZeroSecret"),
    ];
    for (shared, public, ciphertext, key_len, expected) in calls {
        // It is not wiped, since nothing may be written to it.
        let mut key = vec![0; key_len];
        session.refused("derive_key", expected, || kem.derive_key(shared, public, ciphertext, b"test", &mut key));
    }
}

/// After the lattice's half is made, the generator gives only scalars that are too large, or nothing.
pub fn stuck_generator(kem: &Kem, session: &mut Session) {
    let seed = session.draw(96);
    let (_, public) = kem.generate_with_rng(&mut Replay::new(&seed)).unwrap();
    session.send_key(kem, public.as_ref());
    let coins = session.draw(64);
    let (ciphertext, _) = kem.encapsulate_with_rng(public.as_ref(), &mut Replay::new(&coins)).unwrap();
    session.send(ciphertext.as_ref());

    for (rest, expected) in [(&[0xff; 8 * 32][..], "no usable curve scalar"), (&[], "no bytes are left")] {
        let [seed, coins] = [&seed[..64], &coins[..32]].map(|lattice_part| joined(&[lattice_part, rest]));
        session.refused("generate_with_rng", expected, || kem.generate_with_rng(&mut Replay::new(&seed)));
        let rng = &mut Replay::new(&coins);
        session.refused("encapsulate_with_rng", expected, || kem.encapsulate_with_rng(public.as_ref(), rng));
    }
}

pub fn callers_generator(kem: &Kem, session: &mut Session) {
    let (_, public) = session.drawing("generate_with_rng", || kem.generate_with_rng(&mut Careless));
    session.send_key(kem, public.as_ref());
    let (_, public) = session.drawing("generate_reusable_with_rng", || kem.generate_reusable_with_rng(&mut Careless));
    session.send_key(kem, public.as_ref());
    let (sent, _) =
        session.drawing("encapsulate_with_rng", || kem.encapsulate_with_rng(public.as_ref(), &mut Careless));
    session.send(sent.as_ref());

    let public = session.drawing("generate_with_rng", || SecretKey::generate_with_rng(kem, &mut Careless)).public_key();
    session.send_key(kem, public.as_ref());
    let (sent, _) = session.drawing("encapsulate_with_rng", || public.encapsulate_with_rng(&mut Careless));
    session.send(sent.as_ref());
    let text = session.draw(40);
    let sealed = session.drawing("seal_with_rng", || public.seal_with_rng(&text, &Context::default(), &mut Careless));
    session.send(&sealed);
}
