//! Checks that the wiping reaches as deep as each operation, in a build that has no private stack.

#![no_std]
#![no_main]

use core::fmt::Write;
use core::hint::black_box;

use cortex_m_semihosting::hio;
use firmware::exchange::{Counter, or_panic};
use firmware::stack::words_left_by;
use latkex::hpke::{Aead, Context, Kdf};
use latkex::{Kem, Parameters, SecretKey};

/// The routine that writes the zeros saves a few registers below them.
const MOST_WORDS_LEFT: usize = 16;

#[cortex_m_rt::entry]
fn main() -> ! {
    firmware::board::measure(|| {
        let ((), injected) = words_left_by(|| _ = black_box(&[7_u8; 2048].map(black_box)));
        assert!(injected > MOST_WORDS_LEFT);

        for kem in Kem::all().filter(stands_for_others) {
            check_exchange(&kem);
            if kem.is_reusable() {
                check_stored_key(&kem);
            }
        }
        check_sealing(&Kem::default_for_stored_keys());
        [0; 4]
    })
}

/// The sets of Frodo share their frames and are slow here, and a hybrid goes as deep as the deeper of its parts.
fn stands_for_others(kem: &Kem) -> bool {
    match kem.parameters() {
        Parameters::MlKem { .. } => true,
        _ if kem.hybrid().is_some() => false,
        Parameters::Frodo(_) => kem.name() == "frodo-challenge",
        Parameters::FrodoKem(_) => kem.name().starts_with("FrodoKEM-640"),
        _ => true,
    }
}

fn check_exchange(kem: &Kem) {
    let rng = &mut Counter::default();
    let (secret, public) = wiped(kem, "generate", || or_panic(kem.generate_with_rng(rng)));
    let (ciphertext, _) = wiped(kem, "encapsulate", || or_panic(kem.encapsulate_with_rng(public.as_ref(), rng)));
    wiped(kem, "decapsulate", || or_panic(secret.decapsulate(ciphertext.as_ref())));
}

fn check_stored_key(kem: &Kem) {
    let rng = &mut Counter::default();
    let key = wiped(kem, "generate a stored key", || or_panic(SecretKey::generate_with_rng(kem, rng)));
    let bytes = wiped(kem, "export", || key.to_bytes());
    let key = wiped(kem, "import", || or_panic(SecretKey::from_bytes(kem, &bytes)));
    let public = wiped(kem, "take the public key", || key.public_key());
    let (ciphertext, _) = wiped(kem, "encapsulate to a parsed key", || or_panic(public.encapsulate_with_rng(rng)));
    wiped(kem, "decapsulate with a stored key", || or_panic(key.decapsulate(ciphertext.as_ref())));
}

fn check_sealing(kem: &Kem) {
    let (rng, text) = (&mut Counter::default(), [7; 100]);
    let key = or_panic(SecretKey::generate_with_rng(kem, rng));
    let public = key.public_key();
    for (&kdf, &aead) in Kdf::ALL.iter().zip(Aead::ALL) {
        let context = Context { kdf, aead, ..Context::default() };
        let sealed = wiped(kem, "seal", || or_panic(public.seal_with_rng(&text, &context, rng)));
        assert!(*wiped(kem, "open", || or_panic(key.open(&sealed, &context))) == text);
    }
}

fn wiped<R>(kem: &Kem, step: &str, operation: impl FnOnce() -> R) -> R {
    let (result, left) = words_left_by(operation);
    or_panic(writeln!(or_panic(hio::hstderr()), "{kem}, {step}: {left} words left on the stack"));
    assert!(left <= MOST_WORDS_LEFT);
    result
}
