//! The ring of BCNS15, Z_q\[X\]/(X¹⁰²⁴ + 1) with q = 2³² − 1: noise, products and reconciliation.
//!
//! A polynomial is 1024 unsigned 32-bit lanes, and noise is 1024 signed 16-bit lanes, both in natural order.
//!
//! The definitions are those of Bos, Costello, Naehrig and Stebila, *Post-quantum key exchange for the TLS protocol
//! from the ring learning with errors problem*. They multiply by Nussbaumer's algorithm. We use the textbook NTTs
//! modulo several primes instead, with limbs and primes of our own choice.
//!
//! This modulus has no NTT, but one factor of every product is noise. The other is cut into three limbs of 11 bits.
//! A limb's product with noise is at most 2047·51·1024 < 8700·12289 in magnitude, so its residues mod p₁ = 12289 and
//! p₂ = 18433 determine it, and both primes have a 16-bit NTT.
//!
//! ```
//! use latkex_kernels::{Backend, bcns::{Noise, Transform}};
//!
//! let (backend, a) = (Backend::current(), [0x42; 4096]);
//! let one = Noise::from_values_vartime(&std::array::from_fn(|i| (i == 0).into())).unwrap();
//! assert_eq!(Transform::decode(backend, &a).mul_add(backend, &one.ntt(backend), &Noise::ZERO).bytes(), a);
//! ```

mod reconcile;
mod sample;
mod table;
#[cfg(test)]
mod tests;

use crate::Backend;
use crate::ring::field::Zq;
use crate::ring::ntt1024::{Ntt12289, Ntt18433, VECTORS};
use crate::simd::{Block, Wide, narrow};
use alloc::boxed::Box;

/// The greatest magnitude of noise.
pub const NOISE_BOUND: i8 = 51;
const P1: i16 = 12289;
const P2: i16 = 18433;
/// A coefficient is cut into its bits 0 to 10, 11 to 21, and 22 to 31.
const LIMBS: usize = 3;
const LIMB_MASK: i16 = (1 << 11) - 1;

/// A polynomial with coefficients within [`NOISE_BOUND`].
pub struct Noise(pub(crate) Block<VECTORS>);

/// A polynomial with coefficients in [0, q).
pub struct Poly(pub(crate) Block<{ 2 * VECTORS }>);

/// The transforms of a small polynomial, modulo both primes.
pub struct Residues(pub(crate) [Block<VECTORS>; 2]);

/// The transforms of the three limbs of a polynomial.
pub struct Transform(pub(crate) [Residues; LIMBS]);

impl Noise {
    /// Zero.
    pub const ZERO: Self = Self(Block::ZERO);

    /// Noise with the given coefficients, unless one is beyond [`NOISE_BOUND`].
    pub fn from_values_vartime(values: &[i8; 1024]) -> Option<Self> {
        let mut noise = Self::ZERO;
        noise.0.values_mut::<i16>().iter_mut().zip(values).for_each(|(x, &value)| *x = value.into());
        values.iter().all(|value| (-NOISE_BOUND..=NOISE_BOUND).contains(value)).then_some(noise)
    }

    /// The coefficients.
    pub fn values(&self) -> &[i16] {
        self.0.values()
    }

    /// Prepares the noise to be a factor.
    pub fn ntt(&self, backend: Backend) -> Residues {
        let mut residues = Residues::ZERO;
        residues.set(backend, &self.0);
        residues
    }
}

impl Residues {
    const ZERO: Self = Self([Block::ZERO; 2]);

    fn set(&mut self, backend: Backend, small: &Block<VECTORS>) {
        Ntt12289::forward(backend, small, &mut self.0[0]);
        Ntt18433::forward(backend, small, &mut self.0[1]);
    }
}

impl Transform {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self([Residues::ZERO; LIMBS]);

    /// [`Transform::set`] on the heap, to spare small stacks. Inlined, its frame would add to the caller's.
    #[inline(never)]
    pub fn decode(backend: Backend, bytes: &[u8; 4096]) -> Box<Self> {
        let mut transform = Box::new(Self::ZERO);
        transform.set(backend, bytes);
        transform
    }

    /// Sets `self` to the polynomial whose coefficients are these little-endian words. q itself counts as 0.
    pub fn set(&mut self, backend: Backend, bytes: &[u8; 4096]) {
        let mut limbs = [Block::<VECTORS>::ZERO; LIMBS];
        dispatch!(backend, |V| for (i, words) in bytes.as_chunks::<32>().0.as_chunks::<2>().0.iter().enumerate() {
            // Bits 0 to 15 of sixteen coefficients, and bits 16 to 31.
            let [low, high] = narrow([V::new(words[0]), V::new(words[1])]);
            limbs[0][i] = (low & V::splat(LIMB_MASK)).get();
            limbs[1][i] = ((low >> 11 | high << 5) & V::splat(LIMB_MASK)).get();
            limbs[2][i] = (high >> 6).get();
        });
        self.0.iter_mut().zip(&limbs).for_each(|(residues, limb)| residues.set(backend, limb));
    }

    /// self·s + e.
    pub fn mul_add(&self, backend: Backend, s: &Residues, e: &Noise) -> Poly {
        // Each limb's product with s, as coefficients modulo both primes.
        let mut products = [Residues::ZERO; LIMBS];
        let mut result = Poly(Block::ZERO);
        for (product, limb) in products.iter_mut().zip(&self.0) {
            Ntt12289::inverse_of_product(backend, &limb.0[0], &s.0[0], &mut product.0[0]);
            Ntt18433::inverse_of_product(backend, &limb.0[1], &s.0[1], &mut product.0[1]);
        }
        dispatch!(backend, |_V, W| for (i, &e) in W::view(&e.0).iter().enumerate() {
            let x0 = from_residues(&products[0], i, e);
            let x1 = from_residues(&products[1], i, W::zero());
            let x2 = from_residues(&products[2], i, W::zero());
            // `zip128` puts the coefficients of each part back in order.
            let [first, second] = join_limbs(x0[0], x1[0], x2[0]).zip128(join_limbs(x0[1], x1[1], x2[1]));
            first.store_parts(&mut result.0, 2 * W::PARTS * i, 2);
            second.store_parts(&mut result.0, 2 * W::PARTS * i + 1, 2);
        });
        result
    }
}

/// The integers that vector i of the residues stands for, plus e, as 32-bit lanes in the order that `zip` leaves them.
///
/// By Garner's form of the Chinese remainder theorem, each is r₁ + p₁·t with t = (r₂ − r₁)/p₁ mod p₂.
#[inline(always)]
fn from_residues<W: Wide>(residues: &Residues, i: usize, e: W) -> [W; 2] {
    let r1 = W::view(&residues.0[0])[i];
    let r2 = W::view(&residues.0[1])[i];
    let half = W::splat(P2 / 2);
    // r₂ − r₁ is within 3·(p₁ + p₂)/4 + 2 < 2¹⁵.
    let t = Zq::<P2>::mul_by(r2 - r1, &const { Zq::<P2>::factor(Zq::<P2>::invert(P1 as i32)) });
    // The true t is at most 8701 in magnitude, so it is the centred residue mod p₂.
    let [low, high] = (r1 + e).zip(Zq::<P2>::canonical(t + half) - half);
    let weights = W::splat32(bytemuck::must_cast([1, P1]));
    [low.mul_pairs(weights), high.mul_pairs(weights)]
}

/// x₀ + 2¹¹·x₁ + 2²²·x₂ mod q, in [0, q), for 32-bit lanes below 2²⁷ in magnitude. Whatever passes 2³² comes back at
/// 2⁰.
#[inline(always)]
fn join_limbs<W: Wide>(x0: W, x1: W, x2: W) -> W {
    // The sum is low + 2¹⁶·high, with high brought into [0, 2¹⁶) and low within 2²⁸.
    // 2¹¹·x₁ splits at bit 5 of x₁. Of 2²²·x₂, the low ten bits of x₂ stay below 2³², and the others come back at 2⁰.
    let high = x1.shr_signed32(5).add32((x2 & W::splat32(1023)).shl32(6));
    let low = x0.add32((x1 & W::splat32(31)).shl32(11)).add32(x2.shr_signed32(10)).add32(high.shr_signed32(16));
    let high = high & W::splat32(0xffff);
    // −1, 0 or 1 times 2³², which the next sum loses by wrapping.
    let carry = high.add32(low.shr_signed32(16)).shr_signed32(16);
    let sum = high.shl32(16).add32(low).add32(carry);
    // q itself becomes 0.
    sum.sub32(sum.equal32(W::splat32(u32::MAX)))
}

impl Poly {
    /// The coefficients as little-endian words.
    pub fn bytes(&self) -> &[u8] {
        self.0.values()
    }
}
