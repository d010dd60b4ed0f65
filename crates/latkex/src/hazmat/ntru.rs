//! NTRUEncrypt with nothing left to chance.
//!
//! A key made here runs on the back end given, and so does its public half. Encapsulation takes the shared secret from
//! its generator, and then one b for each attempt, 32 bytes each; about one attempt in a thousand is thrown away.
//!
//! ```
//! use latkex::hazmat::{Backend, Replay, ntru};
//! use latkex::keys::Ees443ep1;
//!
//! let backend = Backend::available().last().expect("there is always one");
//! let key = ntru::key_from_seeds::<Ees443ep1>(backend, &[1; 32], &[2; 32])?;
//! let (s, b) = ([3; 32], [4; 32]);
//! let (ciphertext, _) = key.encapsulation_key().encapsulate_with_rng(&mut Replay::new(&[s, b].concat()))?;
//! assert_eq!(ciphertext, ntru::encrypt(key.encapsulation_key(), &s, &[b])?);
//! assert_eq!(ntru::into_secret(key).0.decapsulate(ciphertext.as_ref())?.as_ref(), s);
//! # Ok::<(), latkex::Error>(())
//! ```

use super::{Backend, Replay};
use crate::contract::{Decapsulator, Error, Input};
use crate::exchange::Secret;
use crate::keys::{DecapsulationKey, EncapsulationKey, Encrypting};
use crate::messages::{Ciphertext, PublicKey};
use crate::schemes::ntru::PrivateKey;
use crate::secret_key::SecretKey;
use alloc::boxed::Box;
use latkex_kernels::ntru::Positions;

/// The key that libntruencrypt derives from these seeds: 32 bytes each for `ees443ep1`, and 64 for `ees743ep1`.
pub fn key_from_seeds<S: Encrypting>(
    backend: Backend,
    seed_f: &[u8],
    seed_g: &[u8],
) -> Result<DecapsulationKey<S>, Error> {
    Input::Noise.check_length(seed_f, S::NTRU.0.seed_len)?;
    Input::Noise.check_length(seed_g, S::NTRU.0.seed_len)?;
    make_key(backend, || PrivateKey::from_seeds(S::NTRU.0, backend.0, seed_f, seed_g))
}

/// The key with these F₁, F₂, F₃ and g. Each list has the positions of the coefficients 1, then those of −1.
pub fn key_from_lists<S: Encrypting>(
    backend: Backend,
    f: [&[u16]; 3],
    g: &[u16],
) -> Result<DecapsulationKey<S>, Error> {
    let set = S::NTRU.0;
    for (list, length) in f.into_iter().zip(set.lists).chain([(g, set.g_weight())]) {
        Input::Noise.check_length(list, length)?;
    }
    make_key(backend, || {
        let f_lists = positions(f.into_iter().flatten());
        PrivateKey::from_lists(set, backend.0, &f_lists, &positions(g))
    })
}

fn positions<'a>(list: impl IntoIterator<Item = &'a u16>) -> Positions {
    let mut positions = Positions::ZERO;
    for (slot, &position) in positions.iter_mut().zip(list) {
        *slot = position as i16;
    }
    positions
}

fn make_key<S: Encrypting>(
    backend: Backend,
    make: impl FnOnce() -> Result<Box<PrivateKey>, Error>,
) -> Result<DecapsulationKey<S>, Error> {
    let kem = backend.run(&S::kem());
    let key = SecretKey::make(&kem, |_| Ok(make()? as Box<dyn Decapsulator>))?;
    Ok(DecapsulationKey::new(key))
}

/// The key as [`Kem::generate`](crate::Kem::generate) would have given it.
pub fn into_secret<S: Encrypting>(key: DecapsulationKey<S>) -> (Secret, PublicKey) {
    let public = PublicKey(key.encapsulation_key().as_ref().into());
    (Secret::new(key.into()), public)
}

/// Encrypts with the first b that is not thrown away, and fails if all are.
pub fn encrypt<S: Encrypting>(key: &EncapsulationKey<S>, message: &[u8], b: &[[u8; 32]]) -> Result<Ciphertext, Error> {
    key.encrypt_with_rng(message, &mut Replay::new(b.as_flattened()))
}
