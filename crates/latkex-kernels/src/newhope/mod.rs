//! The ring of NewHope, Z₁₂₂₈₉\[X\]/(X¹⁰²⁴ + 1): noise, Parse, products and reconciliation.
//!
//! Every type is 1024 signed 16-bit lanes in natural order, with no Montgomery factor, and states its range. Below, ∘
//! is the product of transforms, value by value.
//!
//! The definitions are those of Alkim, Ducas, Pöppelmann and Schwabe, *Post-quantum key exchange – a new hope*.
//!
//! ```
//! use latkex_kernels::{Backend, newhope::{ParseRule, Q, Transform}};
//!
//! let mut a = Transform::ZERO;
//! a.parse_vartime(Backend::current(), ParseRule::Below5Q, &[7; 32]);
//! assert!(a.values().iter().all(|value| (0..Q).contains(value)));
//! ```

mod reconcile;
#[cfg(test)]
mod tests;

use crate::keccak::SHAKE128;
use crate::rejection::keep_vartime;
use crate::ring::field::Zq;
use crate::ring::ntt1024::{Ntt12289 as Ntt, VECTORS};
use crate::simd::Block;
use crate::{Backend, NoiseSource};

pub use reconcile::Hints;

/// The modulus.
pub const Q: i16 = 12289;
type F = Zq<Q>;
const N: usize = 1024;
/// The bytes of a block of SHAKE128's output.
const BLOCK_BYTES: usize = 168;
/// Room for the values that Parse accepts: the last block's six vectors of candidates may pass the end.
const ACCEPTED_ROOM: usize = N + 6 * 16;

/// A polynomial with small coefficients: within k if sampled, and always in [−128, 127].
pub struct Noise(pub(crate) Block<VECTORS>);

/// A polynomial with coefficients in [0, q).
pub struct Poly(pub(crate) Block<VECTORS>);

/// The NTT of a polynomial, in natural order, with values in [0, q). Messages carry polynomials in this form.
#[derive(Clone)]
pub struct Transform(pub(crate) Block<VECTORS>);

/// The NTT of noise, with values of either sign and below q in magnitude.
pub struct NoiseTransform(pub(crate) Block<VECTORS>);

/// How 16-bit words of SHAKE128 output become values mod q.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseRule {
    /// Take the low 14 bits if they are below q. This is the rule of the 2015 preprint.
    Low14Bits,
    /// Take the word mod q if it is below 5q. This is the rule of the authors' final software.
    Below5Q,
}

impl Noise {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// Draws from the centred binomial ψ_k, for k up to 16: the ones among k random bits, less those among k others.
    pub fn sample(&mut self, source: &mut NoiseSource, k: u32) {
        let mut minus = Block::ZERO;
        source.fill(&mut self.0);
        source.fill(&mut minus);
        self.subtract_bit_counts(source.backend(), k, &minus);
    }

    /// Replaces each word by the ones among its top k bits, less those of the word in `minus`.
    fn subtract_bit_counts(&mut self, backend: Backend, k: u32, minus: &Block<VECTORS>) {
        dispatch!(backend, |_V, W| {
            let top_bits = W::splat(-1) << (16 - k);
            for (plus, &minus) in W::view_mut(&mut self.0).iter_mut().zip(W::view(minus)) {
                *plus = (*plus & top_bits).count_ones() - (minus & top_bits).count_ones();
            }
        });
    }

    /// Noise with the given coefficients.
    pub fn from_values(values: &[i8; 1024]) -> Self {
        let mut noise = Self::ZERO;
        noise.0.values_mut::<i16>().iter_mut().zip(values).for_each(|(x, &value)| *x = value.into());
        noise
    }

    /// The coefficients.
    pub fn values(&self) -> &[i16] {
        self.0.values()
    }
}

impl NoiseTransform {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// Sets `self` to NTT(noise).
    pub fn ntt(&mut self, backend: Backend, noise: &Noise) {
        Ntt::forward(backend, &noise.0, &mut self.0);
    }
}

impl Transform {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// Parse: sets `self` to the public polynomial of a public seed. The values count as already transformed.
    #[inline(never)]
    pub fn parse_vartime(&mut self, backend: Backend, rule: ParseRule, seed: &[u8; 32]) {
        let mut stream = SHAKE128.stream(backend, seed, &[]);
        let mut accepted = [0; ACCEPTED_ROOM];
        let mut count = 0;
        dispatch!(backend, |V| while count < N {
            // A block is five vectors and a quarter. Both rules skip the 0xFFFF words that fill up the last.
            let (whole, quarter) = stream.next_block()[..BLOCK_BYTES].as_chunks::<32>();
            let mut last = [0xff; 32];
            last[..8].copy_from_slice(quarter);
            for words in [whole[0], whole[1], whole[2], whole[3], whole[4], last] {
                let (value, accept) = match rule {
                    ParseRule::Low14Bits => {
                        let low = V::new(words) & V::splat(0x3fff);
                        (low, V::splat(Q).greater(low))
                    }
                    ParseRule::Below5Q => {
                        // 5/2¹⁶ falls short of 1/q by so little that the remainder is in [0, 2q).
                        let quotient = (V::new(words) >> 1).mul_high(V::splat(2 * 5));
                        let value = F::lift(V::new(words) - quotient * V::splat(Q) - V::splat(Q));
                        // Lanes are signed, so this compares the word less 2¹⁵.
                        let lowered = V::new(words) ^ V::splat(i16::MIN);
                        (value, V::splat((5 * Q as i32 - (1 << 15)) as i16).greater(lowered))
                    }
                };
                count += keep_vartime::<V, V>(value, accept, &mut accepted[count..]);
            }
        });
        self.0.values_mut().copy_from_slice(&accepted[..N]);
    }

    /// Takes the values that `read` writes, which are public. Returns whether all are in [0, q), as they must be.
    #[must_use]
    pub fn read_vartime(&mut self, backend: Backend, read: impl FnOnce(&mut [i16])) -> bool {
        read(self.0.values_mut());
        self.is_canonical(backend)
    }

    fn is_canonical(&self, backend: Backend) -> bool {
        dispatch!(backend, |V| {
            let mut outside = V::zero();
            for &x in V::view(&self.0) {
                // One of the two is negative exactly if x is outside [0, q).
                outside = outside | x | (V::splat(Q - 1) - x);
            }
            outside.signs() == [0, 0]
        })
    }

    /// The values.
    pub fn values(&self) -> &[i16] {
        self.0.values()
    }

    /// Sets `self` to a ∘ s + NTT(e).
    pub fn mul_add(&mut self, backend: Backend, a: &Self, s: &NoiseTransform, e: &Noise) {
        Ntt::forward(backend, &e.0, &mut self.0);
        dispatch!(backend, |_V, W| {
            let a = W::view(&a.0);
            let s = W::view(&s.0);
            for (i, sum) in W::view_mut(&mut self.0).iter_mut().enumerate() {
                // Neither factor is a constant, so their product comes divided by R. Below q and 3q/4, the sum fits.
                *sum = F::canonical(*sum + F::mul_by(F::mul_over_r(a[i], s[i]), &const { F::factor(F::R) }));
            }
        });
    }
}

impl Poly {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// Sets `self` to INTT(a ∘ s) + e. The responder's v has an e, and the initiator's has none.
    pub fn inverse_of_product(&mut self, backend: Backend, a: &Transform, s: &NoiseTransform, e: Option<&Noise>) {
        Ntt::inverse_of_product(backend, &a.0, &s.0, &mut self.0);
        dispatch!(backend, |_V, W| for (i, x) in W::view_mut(&mut self.0).iter_mut().enumerate() {
            // 3q/4 + 128 < q, so the sum needs no reduction before it is lifted.
            *x = F::lift(if let Some(e) = e { *x + W::view(&e.0)[i] } else { *x });
        });
    }
}
