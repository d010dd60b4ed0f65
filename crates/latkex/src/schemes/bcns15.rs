//! BCNS15: Bos, Costello, Naehrig and Stebila, *Post-quantum key exchange for the TLS protocol from the ring learning
//! with errors problem*.
//!
//! The names are those of the paper's Figure 2. Alice runs `keygen` and then `decapsulate`, and Bob runs `respond`.
//! Every product has one public factor, held as a [`Transform`], and one small factor, held as [`Residues`].
//!
//! No exchange can fail: the two sides' values differ by less than 2²³, and about 2²⁹ is tolerated.
//!
//! We differ from the paper or its software in these ways:
//!
//! - The paper's rule for a sample's magnitude is off by one. We count the table's entries that are at most the random
//!   number.
//! - The software negates samples mod 2³², which moves negative values up by one. We negate mod q; no peer can tell.
//! - The software's responder departs from the paper on six values of v, and fails about once in 2²² exchanges. We
//!   follow the paper, as the software's initiator does.
//! - The software can write zero as the word 0xFFFFFFFF. We read that as zero, and never write it.

use crate::contract::{Decapsulator, Error, Input, Parameters, Random, Scheme, Sizes};
use alloc::boxed::Box;
use latkex_kernels::bcns::{Noise, Poly, Residues, Transform};
use latkex_kernels::guard::Depth;
use latkex_kernels::keccak::SHAKE128;
use latkex_kernels::secret::SecretBytes;
use latkex_kernels::{Backend, NoiseSource, depth};

const DEGREE: usize = 1024;
/// A coefficient is a little-endian 32-bit word.
const POLY_LEN: usize = 4 * DEGREE;
/// One bit for each coefficient: the length of c, and of the key.
const BITS_LEN: usize = DEGREE / 8;

pub(crate) struct Bcns15 {
    /// The caller's own a, in place of ours.
    own_a: Option<Box<Transform>>,
}

pub(crate) static BCNS15: Bcns15 = Bcns15 { own_a: None };

/// What Bob draws: s′, e′, e″, and the two random bits that dbl takes for each coefficient.
pub(crate) struct ResponderNoise {
    pub(crate) s_prime: Noise,
    pub(crate) e_prime: Noise,
    pub(crate) e_double_prime: Noise,
    pub(crate) doubling_bits: SecretBytes<{ 2 * BITS_LEN }>,
}

struct SecretKey {
    s: Residues,
}

/// Our a, which hides nothing: the start of SHAKE128 on a fixed text.
fn default_polynomial(backend: Backend) -> [u8; POLY_LEN] {
    let mut bytes = [0; POLY_LEN];
    SHAKE128.hash(backend, b"BCNS15 public polynomial a", &[], &mut bytes);
    bytes
}

/// Computed once, and in place: anything on the heap would leak when the OpenSSL provider is unloaded.
#[cfg(feature = "std")]
fn default_a(backend: Backend) -> std::sync::RwLockReadGuard<'static, Transform> {
    use std::sync::{Once, PoisonError, RwLock};
    static A: RwLock<Transform> = RwLock::new(Transform::ZERO);
    static FILLED: Once = Once::new();
    FILLED.call_once(|| A.write().unwrap_or_else(PoisonError::into_inner).set(backend, &default_polynomial(backend)));
    A.read().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(not(feature = "std"))]
fn default_a(backend: Backend) -> Box<Transform> {
    Transform::decode(backend, &default_polynomial(backend))
}

fn decode(backend: Backend, bytes: &[u8]) -> Box<Transform> {
    Transform::decode(backend, bytes.try_into().expect("the caller has checked the length"))
}

impl ResponderNoise {
    pub(crate) fn draw(source: &mut NoiseSource) -> Self {
        Self {
            s_prime: Noise::sample(source),
            e_prime: Noise::sample(source),
            e_double_prime: Noise::sample(source),
            doubling_bits: source.bytes(),
        }
    }
}

impl Bcns15 {
    pub(crate) fn with_polynomial(backend: Backend, a: &[u8]) -> Result<Self, Error> {
        Input::Parameter.check_length(a, POLY_LEN)?;
        Ok(Self { own_a: Some(decode(backend, a)) })
    }

    /// a·s + e
    fn a_mul_add(&self, backend: Backend, s: &Residues, e: &Noise) -> Poly {
        match &self.own_a {
            Some(a) => a.mul_add(backend, s, e),
            None => default_a(backend).mul_add(backend, s, e),
        }
    }

    /// Alice's first step.
    pub(crate) fn keygen(&self, backend: Backend, s: &Noise, e: &Noise, msg1: &mut [u8]) -> Box<dyn Decapsulator> {
        let key = Box::new(SecretKey { s: s.ntt(backend) });

        // b ← a·s + e
        msg1.copy_from_slice(self.a_mul_add(backend, &key.s, e).bytes());
        key
    }

    /// Bob's step.
    pub(crate) fn respond(
        &self,
        backend: Backend,
        noise: &ResponderNoise,
        msg1: &[u8],
        msg2: &mut [u8],
        k_b: &mut [u8],
    ) {
        let b = decode(backend, msg1);
        let s_prime = noise.s_prime.ntt(backend);
        let (b_prime, c) = msg2.split_at_mut(POLY_LEN);

        // b′ ← a·s′ + e′
        b_prime.copy_from_slice(self.a_mul_add(backend, &s_prime, &noise.e_prime).bytes());

        // v ← b·s′ + e″
        let v = b.mul_add(backend, &s_prime, &noise.e_double_prime);

        // v̄ ← dbl(v), c ← ⟨v̄⟩, and k_B ← ⌊v̄⌉
        v.round(backend, &noise.doubling_bits, k_b, c);
    }
}

impl Decapsulator for SecretKey {
    /// Alice's second step.
    fn decapsulate(&self, backend: Backend, msg2: &[u8], k_a: &mut [u8]) -> Result<(), Error> {
        let (b_prime, c) = msg2.split_at(POLY_LEN);

        // k_A ← rec(2·b′·s, c), with the doubling left to the kernel
        let b_prime_s = decode(backend, b_prime).mul_add(backend, &self.s, &Noise::ZERO);
        b_prime_s.rec(backend, c, k_a);
        Ok(())
    }
}

impl Scheme for Bcns15 {
    fn sizes(&self) -> Sizes {
        Sizes { public: POLY_LEN, ciphertext: POLY_LEN + BITS_LEN, shared: BITS_LEN }
    }

    fn parameters(&self) -> Parameters {
        Parameters::Bcns15
    }

    fn depth(&self) -> Depth {
        depth!(53)
    }

    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &mut [u8],
    ) -> Result<Box<dyn Decapsulator>, Error> {
        let source = &mut random.noise_source(backend)?;
        let s = Noise::sample(source);
        let e = Noise::sample(source);
        Ok(self.keygen(backend, &s, &e, public))
    }

    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        let noise = ResponderNoise::draw(&mut random.noise_source(backend)?);
        self.respond(backend, &noise, public, ciphertext, shared);
        Ok(())
    }

    /// Every string of the right length is a public key.
    fn check_public(&self, _: Backend, _: &[u8]) -> Result<(), Error> {
        Ok(())
    }
}
