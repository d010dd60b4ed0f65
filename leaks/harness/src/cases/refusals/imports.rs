//! Secret keys as raw bytes: of the wrong length, and spoiled in each of their parts.

use std::ops::Range;

use kem::KeyInit;
use latkex::keys::{DecapsulationKey, MlKem512, ParameterSet};
use latkex::{Kem, Parameters, SecretKey};
use latkex_kernels::checker::classify;
use latkex_kernels::secret::{SecretVec, declassify};

use super::{filled, flipped, joined, key_of};
use crate::Session;

/// The step's name, the key, and the error that it must give.
type Spoiled = (&'static str, SecretVec, &'static str);

pub fn raw(kem: &Kem, session: &mut Session) {
    let key = key_of(kem, session);
    let full = key.to_bytes();
    let longer = joined(&[&full, &[0]]);
    session.refused("from_bytes", "Length", || SecretKey::from_bytes(kem, &full[1..]));
    session.refused("from_bytes", "Length", || SecretKey::from_bytes(kem, &longer));
    session.refused("from_bytes", "Unsupported", || SecretKey::from_bytes(&Kem::default(), &full));
    match key.to_seed() {
        None => session.refused("from_seed", "Unsupported", || SecretKey::from_seed(kem, &full)),
        Some(seed) => {
            session.refused("from_seed", "Length", || SecretKey::from_seed(kem, &seed[1..]));
            session.refused("from_seed", "Length", || SecretKey::from_seed(kem, &longer));
            session.refused("from_seed", "Unsupported", || SecretKey::from_seed(&Kem::default(), &seed));
            if seed.len() == full.len() {
                // X-Wing's key is its seed, and any seed is sound.
                return;
            }
            session.refused("from_seed", "ExpandedNotSeed", || SecretKey::from_seed(kem, &full));
            session.refused("from_bytes", "SeedNotExpanded", || SecretKey::from_bytes(kem, &seed));
        }
    }

    let (public, spoiled_keys) = spoil(kem, &full, session.run);
    for (name, mut spoiled, expected) in spoiled_keys {
        declassify(&mut spoiled[public.clone()]);
        session.send_key(kem, &spoiled[public.clone()]);
        classify(&mut spoiled);
        session.refused(name, expected, || SecretKey::from_bytes(kem, &spoiled));
    }
}

/// Gives the place of the public key too. Where a secret part is spoiled must not show, so that depends on the run.
fn spoil(kem: &Kem, key: &[u8], run: usize) -> (Range<usize>, Vec<Spoiled>) {
    let at = |start: usize| start..start + kem.public_key_len();
    let three_bytes = |start: usize| start..start + 3;
    match kem.parameters() {
        Parameters::MlKem { k, .. } => {
            let public = at(384 * k);
            let spoiled = vec![
                ("from_bytes, with ŝ too large,", filled(key, three_bytes(3 * run), 0xff), "Coefficient"),
                ("from_bytes, with another ŝ,", filled(key, three_bytes(3 * run), 0), "InconsistentKey"),
                ("from_bytes, with t̂ too large,", filled(key, three_bytes(public.start), 0xff), "Coefficient"),
                ("from_bytes, with another ρ,", flipped(key, public.end - 1), "InconsistentKey"),
                ("from_bytes, with another hash,", flipped(key, public.end + run), "InconsistentKey"),
            ];
            (public, spoiled)
        }
        Parameters::FrodoKem(_) => {
            let public = at(kem.shared_secret_len());
            let spoiled = vec![
                ("from_bytes, with another B,", flipped(key, public.end - 2), "InconsistentKey"),
                ("from_bytes, with another S,", flipped(key, public.end + 2 * run), "InconsistentKey"),
                ("from_bytes, with another hash,", flipped(key, key.len() - 1 - run), "InconsistentKey"),
            ];
            (public, spoiled)
        }
        Parameters::Ntru { .. } => {
            let public = at(0);
            let spoiled = vec![
                ("from_bytes, with another header,", flipped(key, 0), "Header"),
                ("from_bytes, with another h,", flipped(key, 100), "InconsistentKey"),
                ("from_bytes, with a bit after h,", flipped(key, public.end - 1), "Padding"),
                (
                    "from_bytes, with a position too large,",
                    filled(key, three_bytes(public.end + run), 0xff),
                    "Coefficient",
                ),
                ("from_bytes, with a bit after the lists,", flipped(key, key.len() - 1), "Padding"),
            ];
            (public, spoiled)
        }
        _ => panic!("the parts of a key of {kem} are not known here"),
    }
}

/// The typed keys only pass each call on, so one set stands for all.
pub fn typed(session: &mut Session) {
    type Key = DecapsulationKey<MlKem512>;
    let key = key_of(&MlKem512::kem(), session);
    let (seed, spoiled) = (key.to_seed().unwrap(), filled(&key.to_bytes(), 0..3, 0));
    session.refused("from_seed", "Length", || Key::from_seed(&seed[1..]));
    session.refused("from_bytes", "InconsistentKey", || Key::from_bytes(&spoiled));
    session.refused("new_from_slice", "InvalidLength", || Key::new_from_slice(&spoiled));
}
