//! Entry points for test vectors and for protocol designers. Misused, they give no security at all.
//! Those that take explicit noise make no claim to constant time.
//!
//! ML-KEM and FrodoKEM take their seeds from the generator in the order of their standards, so [`Replay`] makes any
//! operation deterministic:
//!
//! ```
//! use latkex::{Kem, hazmat::Replay};
//!
//! let kem = Kem::by_name("ML-KEM-768")?;
//! let d_and_z = [7; 64];
//! let (_, first) = kem.generate_with_rng(&mut Replay::new(&d_and_z))?;
//! let (_, second) = kem.generate_with_rng(&mut Replay::new(&d_and_z))?;
//! assert_eq!(first, second);
//! # Ok::<(), latkex::Error>(())
//! ```

mod noise;
pub mod ntru;

use crate::contract::{Error, Input, Parameters};
use crate::kem::Kem;
use crate::keys::{DecapsulationKey, ParameterSet};
use crate::secret_key::SecretKey;
use alloc::vec::Vec;
use rand_core::TryCryptoRng;
use zeroize::Zeroizing;

pub use crate::contract::Replay;
pub use noise::{InitiatorNoise, ResponderNoise, encapsulate_with_noise, generate_with_noise};

/// One way of running the kernels. All give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend(pub(crate) latkex_kernels::Backend);

impl Backend {
    /// Every back end that this CPU has, slowest first, whatever `LATKEX_BACKEND` says.
    pub fn available() -> impl Iterator<Item = Self> {
        latkex_kernels::Backend::available().map(Self)
    }

    /// The back end's name, as [`backend`](crate::backend) would give it.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The same scheme, with all its operations and those of its keys on this back end.
    pub fn run(self, kem: &Kem) -> Kem {
        kem.clone().on(self.0)
    }

    /// [`DecapsulationKey::generate_with_rng`], for a key that lives on this back end.
    pub fn generate_key<S: ParameterSet>(self, rng: &mut impl TryCryptoRng) -> Result<DecapsulationKey<S>, Error> {
        SecretKey::generate_with_rng(&self.run(&S::kem()), rng).map(DecapsulationKey::new)
    }

    /// [`DecapsulationKey::from_bytes`], for a key that lives on this back end.
    pub fn import_key<S: ParameterSet>(self, bytes: &[u8]) -> Result<DecapsulationKey<S>, Error> {
        SecretKey::from_bytes(&self.run(&S::kem()), bytes).map(DecapsulationKey::new)
    }
}

/// The full secret key that a FrodoKEM or eFrodoKEM set makes from the seed s ‖ seedSE ‖ z, for comparing with known
/// answers. Nothing reads an eFrodoKEM key back in.
pub fn frodo_kem_secret_key(kem: &Kem, seed: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
    let is_frodo_kem = matches!(kem.parameters(), Parameters::FrodoKem(_));
    let seed_len = kem.scheme().stored_sizes().and_then(|sizes| sizes.seed).filter(|_| is_frodo_kem);
    let seed_len = seed_len.ok_or(Error::Unsupported("the scheme is not FrodoKEM or eFrodoKEM"))?;
    Input::SecretKey.check_length(seed, seed_len)?;
    let (secret, _public) = kem.generate_with_rng(&mut Replay::new(seed))?;
    Ok(secret.key.to_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Back ends give the same results, so no test of those would notice that one of them had run in place of all.
    #[test]
    fn a_scheme_and_its_lattice_part_run_on_the_back_end_that_was_chosen() {
        for backend in Backend::available() {
            let kem = backend.run(&Kem::default());
            assert_eq!(kem.backend().name(), backend.name());
            assert_eq!(kem.hybrid().unwrap().lattice.backend().name(), backend.name());
        }
    }
}
