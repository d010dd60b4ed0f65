//! ML-KEM's three algorithms and its two keys (FIPS 203, sections 6 and 7).
//!
//! The numbers in comments are the lines of the standard's algorithms. A hash that is [`Deferred`] costs less: it is
//! computed during the step that is handed the list, and its result is there afterwards.

use super::parameters::{LONGEST_CIPHERTEXT, MlKem, SEED_LEN};
use super::pke::{self, DecryptionKey, EncryptionKey};
use crate::contract::{Decapsulator, Encapsulator, Error, Input, Random};
use alloc::{boxed::Box, vec, vec::Vec};
use latkex_kernels::Backend;
use latkex_kernels::keccak::{Deferred, SHA3_256 as H, SHA3_512 as G, SHAKE256 as J};
use latkex_kernels::secret::{SecretBytes, WipedBox, copy_if, declassify, declassify_choice, equal};

type Hash = [u8; SEED_LEN];

/// ek, with all that can be computed from it beforehand.
pub(super) struct EncapsulationKey<const K: usize> {
    ek_pke: EncryptionKey<K>,
    /// H(ek)
    h: Hash,
}

/// dk, in its four parts.
pub(super) struct DecapsulationKey<const K: usize> {
    dk_pke: DecryptionKey<K>,
    ek_pke: EncryptionKey<K>,
    pub(super) ek: Vec<u8>,
    /// H(ek). A key for one use leaves it to decapsulation, where it costs nothing beside J(z ‖ c).
    h: Option<Hash>,
    /// d ‖ z. The standard's dk has no d, so an imported key has zeros there.
    seed: SecretBytes<{ 2 * SEED_LEN }>,
    has_d: bool,
}

/// K ‖ r ← G(m ‖ h)
fn key_and_coins(backend: Backend, m: &[u8; SEED_LEN], h: &Hash) -> SecretBytes<{ 2 * SEED_LEN }> {
    let mut output = SecretBytes::ZERO;
    G.hash(backend, m, h, &mut *output);
    output
}

impl<const K: usize> EncapsulationKey<K> {
    pub(super) const EMPTY: Self = Self { ek_pke: EncryptionKey::EMPTY, h: [0; SEED_LEN] };

    pub(super) fn parse(&mut self, backend: Backend, ek: &[u8]) -> Result<(), Error> {
        let mut deferred = Deferred::new(backend);
        deferred.push(H.job(ek, &[], &mut self.h));
        self.ek_pke.parse(backend, Input::PublicKey, ek, deferred)
    }
}

impl<const K: usize> Encapsulator for EncapsulationKey<K> {
    /// Algorithm 20, ML-KEM.Encaps, which draws m and then runs Algorithm 17.
    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        c: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        let m = random.draw()?;

        // 1: (K, r) ← G(m ‖ H(ek))
        let key_and_coins = key_and_coins(backend, &m, &self.h);
        let (key, r) = key_and_coins.split_at(SEED_LEN);

        // 2: c ← K-PKE.Encrypt(ek, m, r)
        self.ek_pke.encrypt(backend, &m, r, c, Deferred::new(backend));
        shared.copy_from_slice(key);
        Ok(())
    }
}

impl<const K: usize> DecapsulationKey<K> {
    /// The key may be built on the stack and then copied. In a frame of its own, that does not deepen the caller's. Its
    /// gaps come from there too, so a key that is refused must be wiped whole.
    #[inline(never)]
    fn empty() -> WipedBox<Self> {
        let block = Box::new_uninit();
        let key = Self {
            dk_pke: DecryptionKey::EMPTY,
            ek_pke: EncryptionKey::EMPTY,
            ek: Vec::new(),
            h: None,
            seed: SecretBytes::ZERO,
            has_d: false,
        };
        WipedBox::new(Box::write(block, key))
    }

    /// Algorithm 19, ML-KEM.KeyGen, which draws d and z and then runs Algorithm 16.
    pub(super) fn generate(backend: Backend, random: &mut dyn Random) -> Result<Box<Self>, Error> {
        let mut boxed = Self::empty();
        let key = &mut *boxed;
        random.fill(&mut *key.seed)?;
        key.has_d = true;

        // 1, 2: (ek, dk_PKE) ← K-PKE.KeyGen(d)
        let d = &key.seed[..SEED_LEN];
        key.ek = vec![0; MlKem::<K>::EK_LEN];
        pke::key_gen(backend, d, &mut key.ek_pke, &mut key.dk_pke, &mut key.ek);
        // Public: it is the public key.
        declassify(&mut key.ek);
        Ok(boxed.into_box())
    }

    /// Lines 1 to 4 of Algorithm 18. Beyond the hash check of section 7.3, both keys get the modulus check, and the
    /// secret must be that of the public key. Nothing can check z.
    pub(super) fn import(backend: Backend, dk: &[u8]) -> Result<Box<Self>, Error> {
        let (dk_pke, rest) = dk.split_at(MlKem::<K>::VECTOR_LEN);
        let (ek, rest) = rest.split_at(MlKem::<K>::EK_LEN);
        let (stored_h, z) = rest.split_at(SEED_LEN);

        let mut boxed = Self::empty();
        let key = &mut *boxed;
        key.ek = ek.into();
        // Public: it is the public key.
        declassify(&mut key.ek);
        let h = key.h.insert([0; SEED_LEN]);
        let mut deferred = Deferred::new(backend);
        deferred.push(H.job(&key.ek, &[], h));
        key.ek_pke.parse(backend, Input::SecretKey, &key.ek, deferred)?;
        key.dk_pke.parse(backend, dk_pke)?;
        key.seed[SEED_LEN..].copy_from_slice(z);

        let is_consistent = equal(stored_h, h) & key.dk_pke.belongs_to(backend, &key.ek_pke);
        // Public: it is true of every real key.
        if declassify_choice(is_consistent) { Ok(boxed.into_box()) } else { Err(Error::InconsistentKey) }
    }

    fn z(&self) -> &[u8] {
        &self.seed[SEED_LEN..]
    }

    /// H(ek). If it has yet to be computed, the deferred hashes are computed with it.
    fn h(&self, deferred: &mut Deferred) -> Hash {
        self.h.unwrap_or_else(|| {
            let mut h = [0; SEED_LEN];
            deferred.run_with([H.job(&self.ek, &[], &mut h)]);
            h
        })
    }
}

impl<const K: usize> Decapsulator for DecapsulationKey<K> {
    /// Algorithm 18, ML-KEM.Decaps_internal, which is all that Algorithm 21 does. The caller has checked c's length.
    fn decapsulate(&self, backend: Backend, c: &[u8], shared: &mut [u8]) -> Result<(), Error> {
        // 5: m′ ← K-PKE.Decrypt(dk_PKE, c)
        let m = self.dk_pke.decrypt(backend, c);

        // 7: K̄ ← J(z ‖ c), which is the result unless c proves good
        let mut deferred = Deferred::new(backend);
        deferred.push(J.job(self.z(), c, shared));

        // 6: (K′, r′) ← G(m′ ‖ h)
        let key_and_coins = key_and_coins(backend, &m, &self.h(&mut deferred));
        let (key, r) = key_and_coins.split_at(SEED_LEN);

        // 8: c′ ← K-PKE.Encrypt(ek_PKE, m′, r′)
        let mut room = SecretBytes::<LONGEST_CIPHERTEXT>::ZERO;
        let c_again = &mut room[..c.len()];
        self.ek_pke.encrypt(backend, &m, r, c_again, deferred);

        // 9 to 12: K′ if c = c′, and otherwise K̄
        copy_if(equal(c, c_again), key, shared);
        Ok(())
    }

    fn prepare_for_reuse(&mut self, backend: Backend) {
        self.h = Some(self.h(&mut Deferred::new(backend)));
    }

    fn public_key(&self, backend: Backend) -> Result<(&[u8], Box<dyn Encapsulator>), Error> {
        let mut parsed = Box::new(EncapsulationKey::EMPTY);
        parsed.ek_pke.clone_from(&self.ek_pke);
        parsed.h = self.h(&mut Deferred::new(backend));
        Ok((&self.ek, parsed))
    }

    fn seed(&self) -> Option<&[u8]> {
        self.has_d.then_some(&self.seed[..])
    }

    /// Line 3 of Algorithm 16: dk ← dk_PKE ‖ ek ‖ H(ek) ‖ z.
    fn export(&self, backend: Backend, dk: &mut [u8]) -> Result<(), Error> {
        let (dk_pke, rest) = dk.split_at_mut(MlKem::<K>::VECTOR_LEN);
        let (ek, rest) = rest.split_at_mut(MlKem::<K>::EK_LEN);
        let (h, z) = rest.split_at_mut(SEED_LEN);
        self.dk_pke.encode(backend, dk_pke);
        ek.copy_from_slice(&self.ek);
        h.copy_from_slice(&self.h(&mut Deferred::new(backend)));
        z.copy_from_slice(self.z());
        Ok(())
    }
}
