//! ML-KEM (FIPS 203). This file only joins it to the catalogue; read the others beside the standard.
//!
//! | File | Sections | Algorithms |
//! |---|---|---|
//! | [`keys`] | 6 and 7, the KEM | 16 to 21 |
//! | [`pke`] | 5, K-PKE | 13 to 15 |
//! | [`sample`] | 4.1 and 4.2.2, hashing for the samplers | |
//! | [`parameters`] | 8 | |
//! | [`latkex_kernels::ml_kem`] | 4.2 and 4.3, the ring | 5 to 12 |

mod keys;
mod parameters;
mod pke;
mod sample;

use crate::contract::{Decapsulator, Encapsulator, Error, Input, Parameters, Random};
use crate::contract::{Draws, Scheme, Sizes, StoredSizes};
use alloc::boxed::Box;
use keys::{DecapsulationKey, EncapsulationKey};
use latkex_kernels::guard::Depth;
use latkex_kernels::ml_kem::Transform;
use latkex_kernels::{Backend, depth};
use parameters::{MlKem, SEED_LEN};

pub(crate) use parameters::{ML_KEM_512, ML_KEM_768, ML_KEM_1024};

impl<const K: usize> Scheme for MlKem<K> {
    fn sizes(&self) -> Sizes {
        Sizes { public: Self::EK_LEN, ciphertext: Self::CIPHERTEXT_LEN, shared: SEED_LEN }
    }

    fn parameters(&self) -> Parameters {
        Parameters::MlKem { k: K, eta1: Self::ETA1 as u32, eta2: Self::ETA2 as u32, du: Self::DU, dv: Self::DV }
    }

    fn depth(&self) -> Depth {
        match K {
            2 => depth!(18),
            3 => depth!(25, cortex_m4: 20),
            _ => depth!(33),
        }
    }

    fn draws(&self) -> Option<Draws> {
        Some(Draws { generate: 2 * SEED_LEN, encapsulate: SEED_LEN })
    }

    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &mut [u8],
    ) -> Result<Box<dyn Decapsulator>, Error> {
        let key = DecapsulationKey::<K>::generate(backend, random)?;
        public.copy_from_slice(&key.ek);
        Ok(key)
    }

    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        let mut key = EncapsulationKey::<K>::EMPTY;
        key.parse(backend, public)?;
        key.encapsulate(backend, random, ciphertext, shared)
    }

    fn check_public(&self, backend: Backend, public: &[u8]) -> Result<(), Error> {
        pke::decode_vector(backend, Input::PublicKey, public, &mut [Transform::ZERO; K])
    }

    fn parse_public(&self, backend: Backend, public: &[u8]) -> Result<Option<Box<dyn Encapsulator>>, Error> {
        let mut key = Box::new(EncapsulationKey::<K>::EMPTY);
        key.parse(backend, public)?;
        Ok(Some(key))
    }

    fn stored_sizes(&self) -> Option<StoredSizes> {
        Some(StoredSizes { seed: Some(2 * SEED_LEN), full: Self::DK_LEN })
    }

    fn is_reusable(&self) -> bool {
        true
    }

    fn import(&self, backend: Backend, secret: &[u8]) -> Result<Box<dyn Decapsulator>, Error> {
        Ok(DecapsulationKey::<K>::import(backend, secret)?)
    }
}
