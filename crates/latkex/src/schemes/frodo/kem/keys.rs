//! FrodoKEM's three algorithms and its two keys.
//!
//! Each algorithm squeezes its noise from a long stream r, and hashes a long message: pk or the ciphertext. A [`Tandem`]
//! does both for the price of one. So each product comes before its error is sampled, and the hash follows close behind.

use super::parameters::{FrodoKem, NBAR, SEED_A_LEN};
use crate::contract::{Decapsulator, Encapsulator, Error, Random};
use alloc::{boxed::Box, vec, vec::Vec};
use latkex_kernels::Backend;
use latkex_kernels::frodo::Matrix;
use latkex_kernels::keccak::Tandem;
use latkex_kernels::secret::{Choice, SecretVec, copy_if, declassify, declassify_choice, equal};

/// The bytes that keep the noise of key generation apart from that of encapsulation.
const KEYGEN_DOMAIN: u8 = 0x5f;
const ENCAPS_DOMAIN: u8 = 0x96;

/// pk, unpacked and hashed. A is too large to keep.
#[derive(Clone)]
pub(super) struct PublicKey {
    set: FrodoKem,
    seed_a: [u8; SEED_A_LEN],
    /// The kernels take the right factor of a product by its columns.
    b_transposed: Matrix,
    pkh: Vec<u8>,
}

pub(super) struct SecretKey {
    /// s ‖ seedSE ‖ z, or only s if the key was imported.
    seed: SecretVec,
    pub(super) pk: Vec<u8>,
    public: PublicKey,
    s_transposed: Matrix,
}

impl PublicKey {
    pub(super) fn parse(set: &FrodoKem, backend: Backend, pk: &[u8]) -> Self {
        // pkh ← SHAKE(pk)
        let mut pkh = vec![0; set.secret_len()];
        set.shake.hash(backend, pk, &[], &mut pkh);
        Self::unpack(set, backend, pk, pkh)
    }

    fn unpack(set: &FrodoKem, backend: Backend, pk: &[u8], pkh: Vec<u8>) -> Self {
        // B ← Unpack(b)
        let (&seed_a, b) = pk.split_first_chunk().expect("the caller has checked the length");
        let b_transposed = set.unpack(backend, (set.lwe.n, NBAR), b).transposed(backend);
        Self { set: *set, seed_a, b_transposed, pkh }
    }

    /// seedSE ‖ k ← SHAKE(pkh ‖ u ‖ salt)
    fn seed_se_and_k(&self, backend: Backend, u: &[u8], salt: &[u8]) -> SecretVec {
        let pkh_and_u = SecretVec([&self.pkh, u].concat());
        let mut output = SecretVec::zeroed(self.set.seed_se_len() + self.set.secret_len());
        self.set.shake.hash(backend, &pkh_and_u, salt, &mut output);
        output
    }

    /// The steps of encapsulation that decapsulation repeats. They write c₁ and c₂, and leave the salt as it is.
    ///
    /// The result holds a hash that has begun on the `received` ciphertext, or else on this one.
    fn encrypt(
        &self,
        backend: Backend,
        u: &[u8],
        seed_se: &[u8],
        ciphertext: &mut [u8],
        received: Option<&[u8]>,
    ) -> Tandem {
        let set = &self.set;
        let [c1, c2, _salt] = set.split_ciphertext_mut(ciphertext);

        // S′, and later E′ and E″, from r ← SHAKE(0x96 ‖ seedSE)
        let mut r = Tandem::new(backend, set.shake, &[ENCAPS_DOMAIN], seed_se);
        let s_prime = set.sample_matrix(backend, &mut r, (NBAR, set.lwe.n), received.unwrap_or_default());

        // B′ ← S′·A + E′, and c₁ ← Pack(B′)
        let mut s_prime_a = Matrix::zeroed(NBAR, set.lwe.n);
        set.a(&self.seed_a).add_left_product(backend, &s_prime, &mut s_prime_a);
        set.add_noise_and_pack(backend, &mut r, &s_prime_a, (c1, 0), received);
        drop(s_prime_a);

        // C ← S′·B + E″ + Encode(u), and c₂ ← Pack(C)
        let mut c = set.sample_matrix(backend, &mut r, (NBAR, NBAR), &[]);
        c.add_product(backend, &s_prime, &self.b_transposed);
        set.add_encoded(backend, u, &mut c);
        set.pack(backend, &c, c2);
        r
    }
}

impl Encapsulator for PublicKey {
    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        ciphertext: &mut [u8],
        ss: &mut [u8],
    ) -> Result<(), Error> {
        let set = &self.set;
        let mut drawn = SecretVec::zeroed(set.secret_len() + set.salt_len());
        random.fill(&mut drawn)?;
        let (u, salt) = drawn.split_at(set.secret_len());

        let seed_se_and_k = self.seed_se_and_k(backend, u, salt);
        let (seed_se, k) = seed_se_and_k.split_at(set.seed_se_len());
        let r = self.encrypt(backend, u, seed_se, ciphertext, None);
        let [_c1, _c2, sent_salt] = set.split_ciphertext_mut(ciphertext);
        sent_salt.copy_from_slice(salt);

        // ss ← SHAKE(c₁ ‖ c₂ ‖ salt ‖ k)
        r.finish_hash(ciphertext, k, ss);
        Ok(())
    }
}

impl SecretKey {
    pub(super) fn generate(set: &FrodoKem, backend: Backend, random: &mut dyn Random) -> Result<Box<Self>, Error> {
        let mut seed = SecretVec::zeroed(set.seed_len());
        random.fill(&mut seed)?;
        let (_s, rest) = seed.split_at(set.secret_len());
        let (seed_se, z) = rest.split_at(set.seed_se_len());

        // seedA ← SHAKE(z)
        let mut seed_a = [0; SEED_A_LEN];
        set.shake.hash(backend, z, &[], &mut seed_a);
        // Public: it is the start of the public key.
        declassify(&mut seed_a);

        // Sᵀ, and later E, from r ← SHAKE(0x5F ‖ seedSE)
        let mut r = Tandem::new(backend, set.shake, &[KEYGEN_DOMAIN], seed_se);
        let s_transposed = set.sample_matrix(backend, &mut r, (NBAR, set.lwe.n), &[]);

        // B ← A·S + E, and pk ← seedA ‖ Pack(B)
        let mut a_s = Matrix::zeroed(set.lwe.n, NBAR);
        set.a(&seed_a).add_right_product(backend, &s_transposed, &mut a_s);
        let mut pk = vec![0; set.pk_len()];
        pk[..SEED_A_LEN].copy_from_slice(&seed_a);
        set.add_noise_and_pack(backend, &mut r, &a_s, (&mut pk, SEED_A_LEN), None);
        drop(a_s);

        // pkh ← SHAKE(pk)
        let mut pkh = vec![0; set.secret_len()];
        r.finish_hash(&pk, &[], &mut pkh);
        // Public: they are the public key and its hash.
        declassify(&mut pk);
        declassify(&mut pkh);

        let public = PublicKey::unpack(set, backend, &pk, pkh);
        Ok(Box::new(Self { seed, pk, public, s_transposed }))
    }

    /// Reads s ‖ pk ‖ Sᵀ ‖ pkh. Both pkh and S must be those of pk. Nothing can check s.
    pub(super) fn import(set: &FrodoKem, backend: Backend, sk: &[u8]) -> Result<Box<Self>, Error> {
        let (s, rest) = sk.split_at(set.secret_len());
        let (pk, rest) = rest.split_at(set.pk_len());
        let (s_transposed, stored_pkh) = rest.split_at(set.s_transposed_len());

        let mut pk = pk.to_vec();
        // Public: it is the public key.
        declassify(&mut pk);
        let public = PublicKey::parse(set, backend, &pk);
        let s_transposed = Matrix::from_bytes(NBAR, set.lwe.n, s_transposed);
        let key = Self { seed: SecretVec(s.into()), pk, public, s_transposed };

        let is_consistent = equal(stored_pkh, &key.public.pkh) & key.belongs_to_its_public_key(backend);
        // Public: it is true of every real key.
        if declassify_choice(is_consistent) { Ok(Box::new(key)) } else { Err(Error::InconsistentKey) }
    }

    /// Whether S and E = B − A·S could both be noise.
    fn belongs_to_its_public_key(&self, backend: Backend) -> Choice {
        let set = &self.public.set;
        let mut a_s = Matrix::zeroed(set.lwe.n, NBAR);
        set.a(&self.public.seed_a).add_right_product(backend, &self.s_transposed, &mut a_s);
        let mut e = self.public.b_transposed.transposed(backend);
        e.add(backend, -1, &a_s);
        set.could_be_noise(backend, &self.s_transposed) & set.could_be_noise(backend, &e)
    }

    /// What stands in for k when a ciphertext is refused.
    fn s(&self) -> &[u8] {
        &self.seed[..self.public.set.secret_len()]
    }

    /// u′ ← Decode(C − B′·S)
    fn decrypt(&self, backend: Backend, c1: &[u8], c2: &[u8]) -> SecretVec {
        let set = &self.public.set;
        let b_prime = set.unpack(backend, (NBAR, set.lwe.n), c1);
        let mut b_prime_s = Matrix::zeroed(NBAR, NBAR);
        b_prime_s.add_product(backend, &b_prime, &self.s_transposed);

        let mut m = set.unpack(backend, (NBAR, NBAR), c2);
        m.add(backend, -1, &b_prime_s);
        set.decode(backend, m)
    }
}

impl Decapsulator for SecretKey {
    fn decapsulate(&self, backend: Backend, ciphertext: &[u8], ss: &mut [u8]) -> Result<(), Error> {
        let set = &self.public.set;
        let [c1, c2, salt] = set.split_ciphertext(ciphertext);
        let u = self.decrypt(backend, c1, c2);

        // seedSE′ ‖ k′ ← SHAKE(pkh ‖ u′ ‖ salt)
        let seed_se_and_k = self.public.seed_se_and_k(backend, &u, salt);
        let (seed_se, k) = seed_se_and_k.split_at(set.seed_se_len());

        // k̄ ← k′ if encrypting u′ gives the ciphertext again, and s if not
        let mut again = SecretVec(ciphertext.into());
        let r = self.public.encrypt(backend, &u, seed_se, &mut again, Some(ciphertext));
        let mut k_bar = SecretVec(self.s().into());
        copy_if(equal(ciphertext, &again), k, &mut k_bar);

        // ss ← SHAKE(c₁ ‖ c₂ ‖ salt ‖ k̄)
        r.finish_hash(ciphertext, &k_bar, ss);
        Ok(())
    }

    fn public_key(&self, _: Backend) -> Result<(&[u8], Box<dyn Encapsulator>), Error> {
        Ok((&self.pk, Box::new(self.public.clone())))
    }

    fn seed(&self) -> Option<&[u8]> {
        (self.seed.len() == self.public.set.seed_len()).then_some(&self.seed)
    }

    /// sk ← s ‖ pk ‖ Sᵀ ‖ pkh
    fn export(&self, _: Backend, mut sk: &mut [u8]) -> Result<(), Error> {
        for part in [self.s(), &self.pk, self.s_transposed.bytes(), &self.public.pkh] {
            let room = sk.split_off_mut(..part.len()).expect("the caller has checked the length");
            room.copy_from_slice(part);
        }
        Ok(())
    }
}
