//! The library as its users see it.

mod bad_input;
mod catalogue;
mod comparisons;
mod explicit_noise;
mod inconsistent_keys;
mod key_bounds;
mod key_files;
mod keys;
mod known_answers;
mod layers;
mod names;
mod near_misses;
mod ntru;
mod ntru_forgeries;
mod ntru_model;
mod options;
mod peers;
mod reencryption;
mod released_keys;
mod run_time_keys;
mod sealed;
mod transcript;
mod x_wing;

use latkex::{Kem, SharedSecret, hazmat::Backend};
use transcript::Seeded;

fn kem(name: &str) -> Kem {
    Kem::by_name(name).unwrap()
}

fn on_every_backend(kem: &Kem) -> impl Iterator<Item = Kem> {
    Backend::available().map(|backend| backend.run(kem))
}

/// The public key, the ciphertext, and what each side ends with.
fn exchange(kem: &Kem, rng: &mut Seeded) -> (Vec<u8>, Vec<u8>, SharedSecret, SharedSecret) {
    let (secret, public) = kem.generate_with_rng(rng).unwrap();
    let (ciphertext, sent) = kem.encapsulate_with_rng(public.as_ref(), rng).unwrap();
    let received = secret.decapsulate(ciphertext.as_ref()).unwrap();
    (public.into(), ciphertext.into(), sent, received)
}
