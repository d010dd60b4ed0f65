//! NewHope: Alkim, Ducas, Pöppelmann and Schwabe, *Post-quantum key exchange – a new hope*, as of 2015 and 2016.
//!
//! The names are those of the paper's Protocol 2. Alice runs `keygen` and then `decapsulate`, and Bob runs `respond`.
//! The polynomials a, b and u exist only as transforms, and travel as such, so the paper's a·s is a ∘ NTT(s) here.
//! Transforms are in natural order: NTT(g)ᵢ = Σⱼ gⱼ·7^((2i+1)j). The seed comes from the noise's AES-256-CTR, so it
//! reveals nothing of the system's generator.
//!
//! Where the text of 2015 is wrong, we follow the authors' repaired software:
//!
//! - The two outcomes of its closest-vector step are swapped, and its dither is scaled q times too large.
//! - Its NTT formula has a bit reversal that its inverse does not undo.

mod layout;

use crate::contract::{Decapsulator, Error, Initiator, Parameters, Random, Scheme, Sizes};
use alloc::boxed::Box;
use latkex_kernels::guard::Depth;
use latkex_kernels::keccak::SHA3_256;
use latkex_kernels::newhope::{Hints, Noise, NoiseTransform, ParseRule, Poly, Transform};
use latkex_kernels::secret::SecretBytes;
use latkex_kernels::{Backend, NoiseSource, depth};
use layout::{Layout, MSG2_LEN, SEED_LEN};

/// One bit for each group of four coefficients: the length of ν, of μ and of the dither.
const KEY_LEN: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct NewHope {
    /// The noise is ψ_k.
    pub(crate) k: u32,
    rule: ParseRule,
    layout: Layout,
}

pub(crate) const NEWHOPE_2015: NewHope = NewHope { k: 12, rule: ParseRule::Low14Bits, layout: Layout::Interleaved };
pub(crate) const NEWHOPE_2016: NewHope = NewHope { k: 16, rule: ParseRule::Below5Q, layout: Layout::Appended };

/// A seed and its polynomial a.
pub(crate) struct Parameter {
    set: NewHope,
    seed: [u8; SEED_LEN],
    a: Transform,
}

/// What Bob draws: s′, e′, e″, and the random bits of HelpRec.
pub(crate) struct ResponderNoise {
    pub(crate) s_prime: Noise,
    pub(crate) e_prime: Noise,
    pub(crate) e_double_prime: Noise,
    pub(crate) dither: SecretBytes<KEY_LEN>,
}

struct SecretKey {
    layout: Layout,
    s: NoiseTransform,
}

impl ResponderNoise {
    pub(crate) const ZERO: Self =
        Self { s_prime: Noise::ZERO, e_prime: Noise::ZERO, e_double_prime: Noise::ZERO, dither: SecretBytes::ZERO };

    pub(crate) fn draw(&mut self, source: &mut NoiseSource, k: u32) {
        self.s_prime.sample(source, k);
        self.e_prime.sample(source, k);
        self.e_double_prime.sample(source, k);
        self.dither = source.bytes();
    }
}

impl Parameter {
    /// Alice's first step.
    pub(crate) fn keygen(&self, backend: Backend, s: &Noise, e: &Noise, msg1: &mut [u8]) -> Box<dyn Decapsulator> {
        let mut key = Box::new(SecretKey { layout: self.set.layout, s: NoiseTransform::ZERO });
        key.s.ntt(backend, s);

        // b ← a·s + e
        let mut b = Transform::ZERO;
        b.mul_add(backend, &self.a, &key.s, e);
        self.set.layout.encode_msg1(backend, &b, &self.seed, msg1);
        key
    }

    fn draw_and_keygen(&self, backend: Backend, source: &mut NoiseSource, msg1: &mut [u8]) -> Box<dyn Decapsulator> {
        let mut s = Noise::ZERO;
        let mut e = Noise::ZERO;
        s.sample(source, self.set.k);
        e.sample(source, self.set.k);
        self.keygen(backend, &s, &e, msg1)
    }
}

impl NewHope {
    /// a ← Parse(SHAKE-128(seed))
    pub(crate) fn parse(self, backend: Backend, seed: [u8; SEED_LEN]) -> Parameter {
        let mut parameter = Parameter { set: self, seed, a: Transform::ZERO };
        parameter.a.parse_vartime(backend, self.rule, &seed);
        parameter
    }

    /// Bob's step.
    pub(crate) fn respond(
        self,
        backend: Backend,
        noise: &ResponderNoise,
        msg1: &[u8],
        msg2: &mut [u8],
        mu: &mut [u8],
    ) -> Result<(), Error> {
        let mut b = Transform::ZERO;
        let seed = self.layout.decode_msg1(backend, msg1, &mut b)?;
        let mut s_prime = NoiseTransform::ZERO;
        s_prime.ntt(backend, &noise.s_prime);

        // v ← b·s′ + e″
        let mut v = Poly::ZERO;
        v.inverse_of_product(backend, &b, &s_prime, Some(&noise.e_double_prime));

        // a ← Parse(SHAKE-128(seed)). The paper has it first; after v, it can take the room of b.
        let a = &mut b;
        a.parse_vartime(backend, self.rule, &seed);

        // u ← a·s′ + e′
        let mut u = Transform::ZERO;
        u.mul_add(backend, a, &s_prime, &noise.e_prime);

        // r ← HelpRec(v)
        let mut r = Hints::ZERO;
        v.help_rec(backend, &noise.dither, &mut r);
        self.layout.encode_msg2(backend, &u, &r, msg2);

        // ν ← Rec(v, r), and μ ← SHA3-256(ν)
        let nu = v.rec(backend, &r);
        SHA3_256.hash(backend, &*nu, &[], mu);
        Ok(())
    }
}

impl Decapsulator for SecretKey {
    /// Alice's second step.
    fn decapsulate(&self, backend: Backend, msg2: &[u8], mu: &mut [u8]) -> Result<(), Error> {
        let mut u = Transform::ZERO;
        let mut r = Hints::ZERO;
        self.layout.decode_msg2(backend, msg2, &mut u, &mut r)?;

        // v′ ← u·s
        let mut v_prime = Poly::ZERO;
        v_prime.inverse_of_product(backend, &u, &self.s, None);

        // ν ← Rec(v′, r), and μ ← SHA3-256(ν)
        let nu = v_prime.rec(backend, &r);
        SHA3_256.hash(backend, &*nu, &[], mu);
        Ok(())
    }
}

impl Scheme for NewHope {
    fn sizes(&self) -> Sizes {
        Sizes { public: self.layout.msg1_len(), ciphertext: MSG2_LEN, shared: KEY_LEN }
    }

    fn parameters(&self) -> Parameters {
        Parameters::NewHope { k: self.k }
    }

    fn depth(&self) -> Depth {
        depth!(26)
    }

    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &mut [u8],
    ) -> Result<Box<dyn Decapsulator>, Error> {
        let source = &mut random.noise_source(backend)?;
        let parameter = self.parse(backend, source.public_seed());
        Ok(parameter.draw_and_keygen(backend, source, public))
    }

    fn encapsulate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Error> {
        let mut noise = ResponderNoise::ZERO;
        noise.draw(&mut random.noise_source(backend)?, self.k);
        self.respond(backend, &noise, public, ciphertext, shared)
    }

    fn check_public(&self, backend: Backend, public: &[u8]) -> Result<(), Error> {
        let mut b = Transform::ZERO;
        self.layout.decode_msg1(backend, public, &mut b).map(drop)
    }

    fn fix_parameter(&self, backend: Backend, random: &mut dyn Random) -> Result<Box<dyn Initiator>, Error> {
        let seed = random.noise_source(backend)?.public_seed();
        Ok(Box::new(self.parse(backend, seed)))
    }
}

impl Initiator for Parameter {
    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
        public: &mut [u8],
    ) -> Result<Box<dyn Decapsulator>, Error> {
        Ok(self.draw_and_keygen(backend, &mut random.noise_source(backend)?, public))
    }
}
