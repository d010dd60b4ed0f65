//! Keys: f = 1 + 3·(F₁·F₂ + F₃) and h = 3·g/f.
//!
//! ```text
//! public key  = 01 03 ‖ OID ‖ h
//! private key = 02 03 ‖ OID ‖ h ‖ the lists of F₁, F₂ and F₃
//! ```
//!
//! A polynomial is packed high bit first, 11 bits to a coefficient.

use super::expand::Stream;
use super::{ATTEMPTS, Ntru};
use crate::contract::{Error, Input, Random, Scheme};
use alloc::{boxed::Box, vec, vec::Vec};
use latkex_kernels::ntru::{LOG_Q, Poly, Positions, Ring};
use latkex_kernels::pack::{BitOrder::HighFirst, fill_bits_are_zero, pack, unpack};
use latkex_kernels::secret::{Choice, SecretBytes, declassify, declassify_choice};
use latkex_kernels::{Backend, NoiseSource};

pub(super) const HEADER_LEN: usize = 5;
/// The first byte of each kind of key.
const PUBLIC_TAG: u8 = 1;
const PRIVATE_TAG: u8 = 2;
/// The most that any set has for `seed_len`, and for `hlen`.
const LONGEST_SEED_F: usize = 64;
const LONGEST_START_OF_H: usize = 32;
const SEED_G_LEN: usize = 32;
/// 3 · 683 = 1 mod q.
const ONE_THIRD: i16 = 683;

pub(crate) struct PublicKey {
    pub(super) set: Ntru,
    pub(super) h: Poly,
    start_of_packed_h: [u8; LONGEST_START_OF_H],
}

pub(crate) struct PrivateKey {
    pub(super) set: Ntru,
    pub(super) f: Poly,
    lists: Positions,
    pub(super) public: Vec<u8>,
}

impl Ntru {
    fn header(&self, kind: Input) -> [u8; HEADER_LEN] {
        let tag = if kind == Input::PublicKey { PUBLIC_TAG } else { PRIVATE_TAG };
        let [a, b, c] = self.oid;
        [tag, self.oid.len() as u8, a, b, c]
    }

    /// Checks the header and h with which either kind of key begins.
    pub(super) fn packed_h<'a>(&self, kind: Input, bytes: &'a [u8]) -> Result<&'a [u8], Error> {
        let (header, packed_h) = bytes.split_at(HEADER_LEN);
        if header != self.header(kind) {
            return Err(Error::Header(kind));
        }
        if fill_bits_are_zero(HighFirst, LOG_Q, self.n(), packed_h) { Ok(packed_h) } else { Err(Error::Padding(kind)) }
    }
}

impl PublicKey {
    pub(super) fn unpack(set: &Ntru, ring: &Ring, packed_h: &[u8]) -> Self {
        let &start_of_packed_h = packed_h.first_chunk().expect("the caller has checked the length");
        let mut key = Self { set: *set, h: Poly::ZERO, start_of_packed_h };
        ring.decode(&mut key.h, packed_h);
        key
    }

    /// The bytes of h that the blinding polynomial depends on.
    pub(super) fn start_of_h(&self) -> &[u8] {
        &self.start_of_packed_h[..self.set.hlen]
    }
}

impl PrivateKey {
    /// Draws the seed of F, and 32 bytes for g. No peer can tell that g comes from a quicker sampler than IGF-2.
    /// That sampler makes no g more likely than IGF-2 does by a factor of over 1 + 2⁻¹³.
    pub(super) fn generate(set: &Ntru, backend: Backend, random: &mut dyn Random) -> Result<Box<Self>, Error> {
        let mut ring = set.ring(backend);
        let mut seeds = SecretBytes::<{ LONGEST_SEED_F + SEED_G_LEN }>::ZERO;
        let mut g = Poly::ZERO;
        for _ in 0..ATTEMPTS {
            random.fill(&mut seeds[..set.seed_len + SEED_G_LEN])?;
            let (seed_f, seed_g) = seeds.split_at(set.seed_len);
            let mut key = Self::blank(set);
            let drawn = set.product_lists(&mut ring, &Stream::new(seed_f), &mut key.lists);
            ring.sample_ternary(&mut g, set.dg + 1, set.dg, &mut NoiseSource::new(backend, &seed_g.as_chunks().0[0]));
            // Public: a key that fails is thrown away.
            if declassify_choice(drawn & key.complete(&mut ring, &g)) {
                return Ok(key);
            }
        }
        Err(Error::Randomness("it gave no usable NTRUEncrypt key".into()))
    }

    /// The key that libntruencrypt makes of two seeds.
    pub(crate) fn from_seeds(set: &Ntru, backend: Backend, seed_f: &[u8], seed_g: &[u8]) -> Result<Box<Self>, Error> {
        let mut ring = set.ring(backend);
        let mut f = Positions::ZERO;
        let mut g = Positions::ZERO;
        let drawn = set.product_lists(&mut ring, &Stream::new(seed_f), &mut f)
            & set.g_list(&mut ring, &Stream::new(seed_g), &mut g);
        // Public: seeds that fail are refused.
        if !declassify_choice(drawn) {
            return Err(Error::Randomness("the seeds give no NTRUEncrypt key".into()));
        }
        Self::from_lists(set, backend, &f, &g)
    }

    pub(crate) fn from_lists(set: &Ntru, backend: Backend, f: &Positions, g: &Positions) -> Result<Box<Self>, Error> {
        let mut ring = set.ring(backend);
        let mut key = Self::blank(set);
        key.lists.copy_from_slice(f);
        let g_list = &g[..set.g_weight()];
        let mut g = Poly::ZERO;
        ring.add_ternary(&mut g, g_list);
        let are_sound = key.lists_are_sound(&ring) & has_shape(&ring, &g, g_list.len());
        // Public: the caller is told. Bad lists get no h, which would be freed as if it had been published.
        let is_key = declassify_choice(are_sound) && declassify_choice(key.complete(&mut ring, &g));
        if is_key { Ok(key) } else { Err(Error::Coefficient(Input::Noise)) }
    }

    /// Checks the encoding, and that f·h/3 has the shape of a g.
    pub(super) fn parse(set: &Ntru, backend: Backend, bytes: &[u8]) -> Result<Box<Self>, Error> {
        let mut ring = set.ring(backend);
        let mut key = Self::blank(set);
        let (public, packed_lists) = bytes.split_at(key.public.len());
        key.public.copy_from_slice(public);
        // Public: but for its first byte, it is the public key.
        declassify(&mut key.public);
        set.packed_h(Input::SecretKey, &key.public)?;
        key.public[..HEADER_LEN].copy_from_slice(&set.header(Input::PublicKey));

        let fill_bits = 8 * packed_lists.len() - set.positions() * set.position_bits as usize;
        let fill = packed_lists[packed_lists.len() - 1] & ((1 << fill_bits) - 1);
        // Public: these bits are no part of the key.
        if declassify_choice(Choice::from_u8_nz(fill)) {
            return Err(Error::Padding(Input::SecretKey));
        }
        unpack(backend, HighFirst, set.position_bits, packed_lists, &mut key.lists[..set.positions()]);
        // Public: it is true of every real key.
        if !declassify_choice(key.lists_are_sound(&ring)) {
            return Err(Error::Coefficient(Input::SecretKey));
        }

        key.expand_f(&mut ring);
        let mut g = key.unpack_public(&ring).h;
        ring.mul(&mut g, &key.f);
        ring.scale_and_add(&mut g, ONE_THIRD, 0);
        // Public: it is true of every real key.
        if declassify_choice(has_shape(&ring, &g, set.g_weight())) { Ok(key) } else { Err(Error::InconsistentKey) }
    }

    /// The form that [`PrivateKey::parse`] reads.
    pub(super) fn encode(&self, backend: Backend, bytes: &mut [u8]) {
        let (public, packed_lists) = bytes.split_at_mut(self.public.len());
        public.copy_from_slice(&self.public);
        public[..HEADER_LEN].copy_from_slice(&self.set.header(Input::SecretKey));
        pack(backend, HighFirst, self.set.position_bits, &self.lists[..self.set.positions()], packed_lists);
    }

    pub(super) fn unpack_public(&self, ring: &Ring) -> PublicKey {
        PublicKey::unpack(&self.set, ring, &self.public[HEADER_LEN..])
    }

    /// Boxed before any secret is in it, so that no move leaves a copy.
    fn blank(set: &Ntru) -> Box<Self> {
        Box::new(Self { set: *set, f: Poly::ZERO, lists: Positions::ZERO, public: vec![0; set.sizes().public] })
    }

    fn expand_f(&mut self, ring: &mut Ring) {
        self.set.multiply_out(ring, &self.lists, &mut self.f);
        ring.scale_and_add(&mut self.f, 3, 1);
    }

    /// Computes f and h from the lists, and tells whether f is invertible.
    fn complete(&mut self, ring: &mut Ring, g: &Poly) -> Choice {
        self.expand_f(ring);
        let mut h = Poly::ZERO;
        let invertible = ring.invert(&mut h, &self.f);
        ring.mul(&mut h, g);
        ring.scale_and_add(&mut h, 3, 0);

        let (header, packed_h) = self.public.split_at_mut(HEADER_LEN);
        header.copy_from_slice(&self.set.header(Input::PublicKey));
        ring.encode(LOG_Q, &h, packed_h);
        // Public: it is the public key.
        declassify(packed_h);
        invertible
    }

    /// Whether each list holds distinct positions below N.
    fn lists_are_sound(&self, ring: &Ring) -> Choice {
        self.set.split_lists(&self.lists).into_iter().fold(Choice::TRUE, |sound, list| {
            let mut ternary = Poly::ZERO;
            ring.add_ternary(&mut ternary, list);
            sound & has_shape(ring, &ternary, list.len())
        })
    }
}

/// Whether a sound list of this length stands for the polynomial.
fn has_shape(ring: &Ring, a: &Poly, length: usize) -> Choice {
    let expected = [ring.n() - length, length.div_ceil(2), length >> 1];
    let counts = ring.census(a).into_iter().zip(expected);
    counts.fold(Choice::TRUE, |same, (count, expected)| same & Choice::from_u16_eq(count, expected as u16))
}
