//! The entry points for test vectors, whose last argument is bad. All before it has been taken in by then.

use latkex::Parameters;
use latkex::hazmat::{self, Backend, InitiatorNoise, ResponderNoise, ntru};
use latkex::keys::Ees443ep1;
use zeroize::Zeroizing;

use crate::cases::named;
use crate::{Seeded, Session};

pub fn run(backend: Backend, session: &mut Session) {
    let seed = session.draw(48);
    let [frodo_kem, other] = ["eFrodoKEM-640-AES", "ML-KEM-512"].map(|name| named(backend, name));
    session.refused("frodo_kem_secret_key", "Length", || hazmat::frodo_kem_secret_key(&frodo_kem, &seed[1..]));
    session.refused("frodo_kem_secret_key", "Unsupported", || hazmat::frodo_kem_secret_key(&other, &seed));
    session.refused("key_from_seeds", "Length", || ntru::key_from_seeds::<Ees443ep1>(backend, &seed[..32], &seed));

    // Of so many bytes, some are the same.
    let g = Zeroizing::new(Vec::from_iter(session.draw(297).iter().map(|&byte| u16::from(byte))));
    let f = [&g[..18], &g[18..34], &g[34..44]];
    session.refused("key_from_lists", "Length", || ntru::key_from_lists::<Ees443ep1>(backend, f, &g[1..]));
    session.refused("key_from_lists", "Coefficient", || ntru::key_from_lists::<Ees443ep1>(backend, f, &g));

    for name in ["bcns15", "newhope2016", "frodo-challenge", "ML-KEM-512"] {
        explicit_noise(&named(backend, name), session);
    }
}

fn explicit_noise(kem: &latkex::Kem, session: &mut Session) {
    let (seed_len, count, bits_len, expected) = match kem.parameters() {
        Parameters::Bcns15 => (0, 1024, 256, "Length"),
        Parameters::NewHope { .. } => (32, 1024, 32, "Length"),
        Parameters::Frodo(frodo) => (16, frodo.n() * frodo.nbar(), 0, "Length"),
        _ => (32, 1024, 32, "Unsupported"),
    };
    let s = &Zeroizing::new(Vec::from_iter(session.draw(count).iter().map(|byte| (byte & 3) as i8 - 2)));
    let (seed, bits, short) = (&[7; 32][..seed_len], &session.draw(bits_len), &s[1..]);
    let initiator = InitiatorNoise { seed, s, e: short };
    session.refused("generate_with_noise", expected, || hazmat::generate_with_noise(kem, initiator));

    // The key is the same in every run.
    let (_, public) = kem.generate_with_rng(&mut Seeded(0)).unwrap();
    let responder = ResponderNoise { s1: s, e1: s, e2: short, bits };
    session.refused("encapsulate_with_noise", expected, || {
        hazmat::encapsulate_with_noise(kem, public.as_ref(), responder)
    });
}
