//! Keys: f = 1 + 3·(F₁·F₂ + F₃) and h = 3·g/f.
//!
//! ```text
//! public key  = 01 03 ‖ OID ‖ h
//! private key = 02 03 ‖ OID ‖ h ‖ the lists of F₁, F₂ and F₃
//! ```

use super::expand::Stream;
use super::{ATTEMPTS, Ntru};
use crate::keys::StoredKey;
use crate::scheme::{Random, Scheme};
use crate::{Error, Input};
use alloc::{boxed::Box, vec, vec::Vec};
use latkex_kernels::ntru::{LOG_Q, Poly, Positions, Ring};
use latkex_kernels::pack::{BitOrder::HighFirst, fill_bits_are_zero, pack, unpack};
use latkex_kernels::secret::{Choice, SecretBytes, declassify, declassify_choice};
use latkex_kernels::{Backend, NoiseSource};

pub(super) const HEADER_LEN: usize = 5;
/// 3 · 683 = 1 mod q.
const ONE_THIRD: i16 = 683;

pub(crate) struct PublicKey<'a> {
    pub(super) set: &'a Ntru,
    pub(super) h: Poly,
    pub(super) packed_h: &'a [u8],
}

pub(crate) struct PrivateKey {
    pub(super) set: Ntru,
    pub(super) f: Poly,
    lists: Positions,
    public: Vec<u8>,
}

impl Ntru {
    fn header(&self, kind: Input) -> [u8; HEADER_LEN] {
        let [a, b, c] = self.oid;
        [if kind == Input::PublicKey { 1 } else { 2 }, self.oid.len() as u8, a, b, c]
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

impl<'a> PublicKey<'a> {
    pub(crate) fn parse(set: &'a Ntru, ring: &Ring, bytes: &'a [u8]) -> Result<Self, Error> {
        Ok(Self::unpack(set, ring, set.packed_h(Input::PublicKey, bytes)?))
    }

    fn unpack(set: &'a Ntru, ring: &Ring, packed_h: &'a [u8]) -> Self {
        let mut key = Self { set, h: Poly::ZERO, packed_h };
        ring.decode(&mut key.h, packed_h);
        key
    }
}

impl PrivateKey {
    /// Draws the seed of F, and 32 bytes for g. No peer can tell that g comes from a quicker sampler than IGF-2.
    pub(super) fn generate(set: &Ntru, backend: Backend, random: &mut dyn Random) -> Result<Box<Self>, Error> {
        let (mut ring, mut seeds, mut g) = (set.ring(backend), SecretBytes::<{ 64 + 32 }>::ZERO, Poly::ZERO);
        for _ in 0..ATTEMPTS {
            random.fill(&mut seeds[..set.seed_len + 32])?;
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
        let (mut ring, mut f, mut g) = (set.ring(backend), Positions::ZERO, Positions::ZERO);
        let drawn = set.product_lists(&mut ring, &Stream::new(seed_f), &mut f)
            & set.g_list(&mut ring, &Stream::new(seed_g), &mut g);
        // Public: seeds that fail are refused.
        if !declassify_choice(drawn) {
            return Err(Error::Randomness("the seeds give no NTRUEncrypt key".into()));
        }
        Self::from_lists(set, backend, &f, &g)
    }

    pub(crate) fn from_lists(set: &Ntru, backend: Backend, f: &Positions, g: &Positions) -> Result<Box<Self>, Error> {
        let (mut ring, mut key, g_list) = (set.ring(backend), Self::blank(set), &g[..2 * set.dg + 1]);
        key.lists.copy_from_slice(f);
        let mut g = Poly::ZERO;
        ring.add_ternary(&mut g, g_list);
        let sound = key.lists_are_sound(&ring) & has_shape(&ring, &g, g_list.len()) & key.complete(&mut ring, &g);
        // Public: the caller is told.
        if declassify_choice(sound) { Ok(key) } else { Err(Error::Coefficient(Input::Noise)) }
    }

    /// Checks the encoding, and that f·h/3 has the shape of a g.
    pub(super) fn parse(set: &Ntru, backend: Backend, bytes: &[u8]) -> Result<Box<Self>, Error> {
        let (mut ring, mut key) = (set.ring(backend), Self::blank(set));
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
        let mut g = key.public_key(&ring).h;
        ring.mul(&mut g, &key.f);
        ring.scale_and_add(&mut g, ONE_THIRD, 0);
        // Public: it is true of every real key.
        if declassify_choice(has_shape(&ring, &g, 2 * set.dg + 1)) { Ok(key) } else { Err(Error::InconsistentKey) }
    }

    pub(super) fn public_key(&self, ring: &Ring) -> PublicKey<'_> {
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

impl StoredKey for PrivateKey {
    fn public(&self) -> &[u8] {
        &self.public
    }

    fn seed(&self) -> Option<&[u8]> {
        None
    }

    fn export(&self, backend: Backend, secret: &mut [u8]) {
        let (public, packed_lists) = secret.split_at_mut(self.public.len());
        public.copy_from_slice(&self.public);
        public[..HEADER_LEN].copy_from_slice(&self.set.header(Input::SecretKey));
        pack(backend, HighFirst, self.set.position_bits, &self.lists[..self.set.positions()], packed_lists);
    }
}
