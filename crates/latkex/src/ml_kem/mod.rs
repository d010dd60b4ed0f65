//! ML-KEM (FIPS 203), sections 6 and 7. The encryption scheme under it is in [`pke`].
//!
//! The steps are the standard's, but hashes that do not depend on each other are computed side by side.

mod pke;

use crate::keys::{Storable, StoredKey};
use crate::scheme::{Key, Random, Scheme, Sizes};
use crate::{Error, Input, Parameters};
use alloc::{boxed::Box, vec, vec::Vec};
use latkex_kernels::Backend;
use latkex_kernels::keccak::{self, SHA3_256 as H, SHA3_512 as G, SHAKE256 as J};
use latkex_kernels::secret::{SecretBytes, copy_if, declassify, equal};
use pke::{DecryptionKey, EncryptionKey};

/// A row of the standard's table 2. η₂ is 2 in all.
#[derive(Clone, Copy)]
pub(crate) struct MlKem {
    k: usize,
    eta1: usize,
    du: u32,
    dv: u32,
}

pub(crate) const ML_KEM_512: MlKem = MlKem { k: 2, eta1: 3, du: 10, dv: 4 };
pub(crate) const ML_KEM_768: MlKem = MlKem { k: 3, eta1: 2, du: 10, dv: 4 };
pub(crate) const ML_KEM_1024: MlKem = MlKem { k: 4, eta1: 2, du: 11, dv: 5 };
const LONGEST_CIPHERTEXT: usize = 1568;

/// The decapsulation key, with the matrix kept as key generation expanded it.
struct DecapsulationKey {
    dk: DecryptionKey,
    ek: EncryptionKey,
    ek_bytes: Vec<u8>,
    /// H(ek). A one-use key leaves it to decapsulation, where it costs nothing beside J(z ‖ c).
    h: Option<[u8; 32]>,
    /// d ‖ z, with d zero if the key was imported in expanded form.
    seed: SecretBytes<64>,
    has_d: bool,
}

impl MlKem {
    /// Algorithm 16, ML-KEM.KeyGen_internal.
    fn generate_from(&self, backend: Backend, seed: SecretBytes<64>) -> Box<DecapsulationKey> {
        let mut ek_bytes = vec![0; self.sizes().public];
        let (ek, dk) = pke::generate(*self, backend, &seed[..32], &mut ek_bytes);
        // Public: it is the public key.
        declassify(&mut ek_bytes);
        Box::new(DecapsulationKey { dk, ek, ek_bytes, h: None, seed, has_d: true })
    }
}

/// (K, r) ← G(m ‖ h)
fn key_and_coins(backend: Backend, m: &[u8; 32], h: &[u8; 32]) -> SecretBytes<64> {
    let mut output = SecretBytes::ZERO;
    G.hash(backend, m, h, &mut *output);
    output
}

impl Scheme for MlKem {
    fn sizes(&self) -> Sizes {
        Sizes { public: 384 * self.k + 32, ciphertext: 32 * (self.du as usize * self.k + self.dv as usize), shared: 32 }
    }

    fn parameters(&self) -> Parameters {
        Parameters::MlKem { k: self.k, eta1: self.eta1 as u32, eta2: 2, du: self.du, dv: self.dv }
    }

    fn is_reusable(&self) -> bool {
        true
    }

    /// Algorithm 19.
    fn generate(&self, backend: Backend, random: &mut dyn Random, public: &mut [u8]) -> Result<Box<dyn Key>, Error> {
        let key = self.generate_from(backend, random.draw()?);
        public.copy_from_slice(&key.ek_bytes);
        Ok(key)
    }

    /// Algorithms 20 and 17, after the modulus check of section 7.2.
    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        let mut h = [0; 32];
        let ek = EncryptionKey::parse(*self, backend, Input::PublicKey, public, H.job(public, &[], &mut h))?;
        let m = random.draw()?;
        let key_and_coins = key_and_coins(backend, &m, &h);
        let (key, r) = key_and_coins.split_at(32);
        ek.encrypt(backend, &m, r, ciphertext, None);
        shared.copy_from_slice(key);
        Ok(())
    }
}

impl Key for DecapsulationKey {
    /// Algorithm 18, ML-KEM.Decaps_internal.
    fn decapsulate(&self, backend: Backend, c: &[u8], shared: &mut [u8]) -> Result<(), Error> {
        let m = self.dk.decrypt(backend, c);

        // K̄ ← J(z ‖ c) runs beside H(ek) if that is still owed, and otherwise beside the noise.
        let mut rejection = Some(J.job(&self.seed[32..], c, shared));
        let h = self.h.unwrap_or_else(|| {
            let mut h = [0; 32];
            keccak::run(backend, [rejection.take(), Some(H.job(&self.ek_bytes, &[], &mut h))].into_iter().flatten());
            h
        });
        let key_and_coins = key_and_coins(backend, &m, &h);
        let (key, r) = key_and_coins.split_at(32);
        let mut again = SecretBytes::<LONGEST_CIPHERTEXT>::ZERO;
        self.ek.encrypt(backend, &m, r, &mut again[..c.len()], rejection);

        copy_if(equal(c, &again[..c.len()]), key, shared);
        Ok(())
    }
}

impl Storable for MlKem {
    fn seed_len(&self) -> usize {
        64
    }

    fn secret_len(&self) -> usize {
        768 * self.k + 96
    }

    fn check_public(&self, backend: Backend, public: &[u8]) -> Result<(), Error> {
        pke::decode_vector(backend, Input::PublicKey, &public[..384 * self.k]).map(drop)
    }

    fn generate_stored(&self, backend: Backend, random: &mut dyn Random) -> Result<Box<dyn StoredKey>, Error> {
        let mut key = self.generate_from(backend, random.draw()?);
        H.hash(backend, &key.ek_bytes, &[], key.h.insert([0; 32]));
        Ok(key)
    }

    /// dk_PKE ‖ ek ‖ H(ek) ‖ z, with the hash check of section 7.3 and the modulus check on both keys.
    fn import(&self, backend: Backend, secret: &[u8]) -> Result<Box<dyn StoredKey>, Error> {
        let (dk_bytes, rest) = secret.split_at(384 * self.k);
        let (public_part, z) = rest.split_at(rest.len() - 32);
        let mut ek_bytes = public_part.to_vec();
        // Public: it is the public key and its hash.
        declassify(&mut ek_bytes);
        let (stored_h, mut h) = (ek_bytes.split_off(self.sizes().public), [0; 32]);
        let ek = EncryptionKey::parse(*self, backend, Input::SecretKey, &ek_bytes, H.job(&ek_bytes, &[], &mut h))?;
        if stored_h != h {
            return Err(Error::InconsistentKey);
        }
        let (dk, mut seed) = (DecryptionKey::parse(*self, backend, dk_bytes)?, SecretBytes::ZERO);
        seed[32..].copy_from_slice(z);
        Ok(Box::new(DecapsulationKey { dk, ek, ek_bytes, h: Some(h), seed, has_d: false }))
    }
}

impl StoredKey for DecapsulationKey {
    fn public(&self) -> &[u8] {
        &self.ek_bytes
    }

    fn seed(&self) -> Option<&[u8]> {
        self.has_d.then_some(&self.seed[..])
    }

    fn export(&self, backend: Backend, secret: &mut [u8]) {
        let (dk, rest) = secret.split_at_mut(self.ek_bytes.len() - 32);
        let (ek, rest) = rest.split_at_mut(self.ek_bytes.len());
        self.dk.encode(backend, dk);
        ek.copy_from_slice(&self.ek_bytes);
        H.hash(backend, ek, &[], &mut rest[..32]);
        rest[32..].copy_from_slice(&self.seed[32..]);
    }
}
