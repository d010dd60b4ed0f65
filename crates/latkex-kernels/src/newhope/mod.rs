//! The ring of NewHope: Z₁₂₂₈₉\[X\]/(X¹⁰²⁴ + 1).

mod reconcile;
#[cfg(test)]
mod tests;

use crate::keccak::SHAKE128;
use crate::rejection::keep_vartime;
use crate::ring::{field::Zq, ntt1024::Ntt12289 as Ntt};
use crate::simd::{Block, Vector};
use crate::{Backend, NoiseSource};

pub use reconcile::Hints;

/// The modulus.
pub const Q: i16 = 12289;
type F = Zq<Q>;

/// A polynomial with small coefficients.
pub struct Noise(Block<64>);

/// A polynomial with coefficients in [0, q).
pub struct Poly(Block<64>);

/// The NTT of a polynomial, in natural order, with values in [0, q): what travels.
#[derive(Clone)]
pub struct Transform(Block<64>);

/// The NTT of noise, with values reduced but of either sign.
pub struct NoiseTransform(Block<64>);

/// How 16-bit words of SHAKE128 output become values mod q.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParseRule {
    /// Take the low 14 bits if they are below q.
    Low14Bits,
    /// Take the word mod q if it is below 5q.
    Below5Q,
}

impl Noise {
    /// Draws from the centred binomial ψ_k, for k up to 16.
    pub fn sample(source: &mut NoiseSource, k: u32) -> Self {
        let mut words = Block::<128>::ZERO;
        source.fill(&mut words);
        Self::from_words(source.backend(), k, &words)
    }

    /// Each coefficient takes a lane of two neighbouring vectors: the ones among the top k bits of the first, less
    /// those of the second.
    fn from_words(backend: Backend, k: u32, words: &Block<128>) -> Self {
        let mut noise = Self(Block::ZERO);
        dispatch!(backend, |V| {
            let used = V::splat(-1) << (16 - k);
            for (sample, &[plus, minus]) in V::view_mut(&mut noise.0).iter_mut().zip(V::view(words).as_chunks().0) {
                // Counting the zeros of `minus` gives k too many, but keeps every field positive.
                let nibbles = ones_by_nibble(plus & used) + ones_by_nibble((minus & used) ^ used);
                let bytes = (nibbles & V::splat(0x0f0f)) + (nibbles >> 4 & V::splat(0x0f0f));
                *sample = ((bytes * V::splat(0x0101)) >> 8) - V::splat(k as i16);
            }
        });
        noise
    }

    /// Noise with the given coefficients.
    pub fn from_values(values: &[i8; 1024]) -> Self {
        let mut noise = Self(Block::ZERO);
        noise.0.values_mut::<i16>().iter_mut().zip(values).for_each(|(x, &value)| *x = value.into());
        noise
    }

    /// The coefficients.
    pub fn values(&self) -> &[i16] {
        self.0.values()
    }

    /// NTT(self).
    pub fn ntt(&self, backend: Backend) -> NoiseTransform {
        let mut transform = NoiseTransform(Block::ZERO);
        Ntt::forward(backend, &self.0, &mut transform.0);
        transform
    }
}

#[inline(always)]
fn ones_by_nibble<V: Vector>(x: V) -> V {
    let pairs = x - (x >> 1 & V::splat(0x5555));
    (pairs & V::splat(0x3333)) + (pairs >> 2 & V::splat(0x3333))
}

impl Transform {
    /// Parse: the public polynomial of a public seed.
    pub fn parse_vartime(backend: Backend, rule: ParseRule, seed: &[u8; 32]) -> Self {
        // A block is not a whole number of vectors; both rules skip the 0xFFFF words that fill it up.
        let (mut stream, mut block) = (SHAKE128.stream(backend, seed, &[]), [0xff; 192]);
        let (mut accepted, mut count) = ([0; 1024 + 96], 0);
        dispatch!(backend, |V| while count < 1024 {
            stream.read(&mut block[..168]);
            for &words in block.as_chunks::<32>().0 {
                let (value, accept) = match rule {
                    ParseRule::Low14Bits => {
                        let low = V::new(words) & V::splat(0x3fff);
                        (low, V::splat(Q).greater(low))
                    }
                    ParseRule::Below5Q => {
                        // Less 2¹⁵, the word fits a signed lane.
                        let signed = V::new(words) ^ V::splat(i16::MIN);
                        let value = F::canonical(F::reduce(signed) + V::splat(((1 << 15) % Q as i32) as i16));
                        (value, V::splat((5 * Q as i32 - (1 << 15)) as i16).greater(signed))
                    }
                };
                count += keep_vartime(value, accept, &mut accepted[count..]);
            }
        });
        let mut a = Self(Block::ZERO);
        a.0.values_mut().copy_from_slice(&accepted[..1024]);
        a
    }

    /// The values that `read` writes, which are public, unless one is outside [0, q).
    pub fn read_vartime(backend: Backend, read: impl FnOnce(&mut [i16])) -> Option<Self> {
        let mut transform = Self(Block::ZERO);
        read(transform.0.values_mut());
        transform.is_canonical(backend).then_some(transform)
    }

    fn is_canonical(&self, backend: Backend) -> bool {
        dispatch!(backend, |V| {
            let mut outside = V::zero();
            for &x in V::view(&self.0) {
                outside = outside | x | (V::splat(Q - 1) - x);
            }
            outside.signs() == [0, 0]
        })
    }

    /// The values.
    pub fn values(&self) -> &[i16] {
        self.0.values()
    }

    /// self ∘ s + NTT(e)
    pub fn mul_add(&self, backend: Backend, s: &NoiseTransform, e: &Noise) -> Self {
        let mut result = Self(Block::ZERO);
        Ntt::forward(backend, &e.0, &mut result.0);
        dispatch!(backend, |V| {
            let (a, s, sum) = (V::view(&self.0), V::view(&s.0), V::view_mut(&mut result.0));
            for i in 0..64 {
                sum[i] = F::canonical(sum[i] + F::mul_by(F::mul_over_r(a[i], s[i]), &const { F::factor(F::R) }));
            }
        });
        result
    }

    /// INTT(self ∘ s) + e
    pub fn inverse_of_product(&self, backend: Backend, s: &NoiseTransform, e: Option<&Noise>) -> Poly {
        let mut result = Poly(Block::ZERO);
        Ntt::inverse_of_product(backend, &self.0, &s.0, &mut result.0);
        dispatch!(backend, |V| for (i, x) in V::view_mut(&mut result.0).iter_mut().enumerate() {
            // 3q/4 and a byte of noise stay below q.
            *x = F::lift(if let Some(e) = e { *x + V::view(&e.0)[i] } else { *x });
        });
        result
    }
}
