//! The ring of ML-KEM, Z₃₃₂₉\[X\]/(X²⁵⁶ + 1): sampling, compression, encoding and products.
//!
//! Polynomials and transforms are 256 signed 16-bit lanes, in the standard's order. Each type states its range.
//!
//! The definitions are those of FIPS 203, section 4, and algorithms go by their numbers there. The way that compression
//! avoids its division is our own.
//!
//! ```
//! use latkex_kernels::{Backend, ml_kem::Poly};
//!
//! let (mut poly, mut message) = (Poly::ZERO, [0; 32]);
//! poly.decompress(Backend::current(), 1, &[0x5a; 32]);
//! poly.compress(Backend::current(), 1, &mut message);
//! assert_eq!(message, [0x5a; 32]);
//! ```

mod check;
pub(crate) mod ntt;
#[cfg(test)]
mod tests;

use crate::Backend;
use crate::keccak::SHAKE128;
use crate::pack::{BitOrder::LowFirst, pack, read_fields, unpack};
use crate::rejection::keep_vartime;
use crate::ring::field::Zq;
use crate::simd::{Block, Wide};

const Q: i16 = 3329;
type F = Zq<Q>;
const N: usize = 256;
/// The vectors of a polynomial.
const VECTORS: usize = N / 16;
/// A transform is this many polynomials of degree one.
const PAIRS: usize = N / 2;
/// The bits of an uncompressed coefficient.
const FULL_WIDTH: u32 = 12;

/// The SHAKE128 output that is enough for [`Transform::sample_vartime`] 99 times in 100: three blocks.
const UNIFORM_BYTES: usize = 3 * XOF_BLOCK;
const XOF_BLOCK: usize = 168;
/// [`Poly::sample`] reads whole vectors, so its input goes on for this many bytes, of any value.
pub const SLACK: usize = 16;

/// An element of R_q, with coefficients of at most q + 3 in magnitude.
#[derive(Clone)]
pub struct Poly(pub(crate) Block<VECTORS>);

/// An element of T_q, in the standard's order, with coefficients in [0, q).
#[derive(Clone)]
pub struct Transform(pub(crate) Block<VECTORS>);

/// An element of T_q laid out to multiply others: each pair (b₀, b₁) as R·(b₀, γ·b₁), and then each as R·(b₁, b₀).
#[derive(Clone)]
pub struct Multiplier(pub(crate) Block<{ 2 * VECTORS }>);

impl Poly {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// SamplePolyCBD (Algorithm 8) for η = 2 or 3, from 64·η bytes and [`SLACK`].
    pub fn sample(&mut self, backend: Backend, eta: usize, bytes: &[u8]) {
        dispatch!(backend, |_V, W| match eta {
            2 => binomial::<W, 4>(&bytes[..64 * 2 + SLACK], W::view_mut(&mut self.0)),
            _ => binomial::<W, 6>(&bytes[..64 * 3 + SLACK], W::view_mut(&mut self.0)),
        });
    }

    /// ByteDecode_d (Algorithm 6) and then Decompress_d (equation 4.8), from 32·d bytes.
    pub fn decompress(&mut self, backend: Backend, d: u32, bytes: &[u8]) {
        unpack(backend, LowFirst, d, bytes, self.0.values_mut());
        dispatch!(backend, |_V, W| for y in W::view_mut(&mut self.0) {
            // round(y·q/2ᵈ). As y < 2ᵈ, the shifted value is below 2¹⁵.
            *y = (*y << (15 - d)).mul_round(W::splat(Q));
        });
    }

    /// Compress_d (equation 4.7) and then ByteEncode_d (Algorithm 5), into 32·d bytes, for d up to 11. It leaves `self`
    /// meaningless.
    pub fn compress(&mut self, backend: Backend, d: u32, bytes: &mut [u8]) {
        // The result is round(x·2ᵈ/q), estimated as round(8x·m/2¹⁵) with m = ⌊2^(d+12)/q⌋. This is m for d = 11.
        const RECIPROCAL: i32 = (1 << 23) / Q as i32;
        dispatch!(backend, |_V, W| for value in W::view_mut(&mut self.0) {
            let x = F::canonical(*value);
            // m errs by less than 1, so before rounding the estimate is short by less than q/2¹² < 1.
            let estimate = (x << 3).mul_round(W::splat((RECIPROCAL >> (11 - d)) as i16));
            // Both terms wrap, but their difference is within 3q/2.
            let remainder = (x << d) - estimate * W::splat(Q);
            // A true comparison is −1. Packing takes the result mod 2ᵈ.
            *value = estimate - remainder.greater(W::splat(Q / 2));
        });
        pack(backend, LowFirst, d, self.0.values(), bytes);
    }

    /// Adds NTT⁻¹(Σ aᵢ ∘ bᵢ) (Algorithms 10 to 12), for up to four terms.
    pub fn add_product(&mut self, backend: Backend, a: &[&Transform], b: &[Multiplier]) {
        ntt::add_inverse_of_dot(backend, a, b, &const { F::factor(F::invert(PAIRS as i32)) }, &mut self.0);
    }

    /// Subtracts what [`Poly::add_product`] adds.
    pub fn sub_product(&mut self, backend: Backend, a: &[&Transform], b: &[Multiplier]) {
        ntt::add_inverse_of_dot(backend, a, b, &const { F::factor(-F::invert(PAIRS as i32)) }, &mut self.0);
    }

    /// Adds noise to a reduced or decompressed polynomial.
    pub fn add_noise(&mut self, backend: Backend, noise: &Self) {
        dispatch!(backend, |_V, W| for (x, &e) in W::view_mut(&mut self.0).iter_mut().zip(W::view(&noise.0)) {
            *x = *x + e;
        });
    }
}

/// Algorithm 8. Each coefficient takes a field of `WIDTH` = 2η bits: x counts the ones in its low half, and y the
/// others.
#[inline(always)]
fn binomial<W: Wide, const WIDTH: usize>(bytes: &[u8], output: &mut [W]) {
    let eta = WIDTH as u32 / 2;
    for i in 0..VECTORS / W::PARTS {
        let field = read_fields::<W, WIDTH>(&bytes[W::LANES * WIDTH / 8 * i..]);
        // Both halves are counted at once, each in its own place. A count is at most η < 2^η, so none carries.
        let lowest_bits = W::splat(1 | 1 << eta);
        let mut counts = field & lowest_bits;
        for bit in 1..eta {
            counts = counts + (field >> bit & lowest_bits);
        }
        let x = counts & W::splat((1 << eta) - 1);
        let y = counts >> eta;
        output[i] = x - y;
    }
}

impl Transform {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// Sets `self` to NTT(f) (Algorithm 9).
    pub fn ntt(&mut self, backend: Backend, f: &Poly) {
        ntt::forward(backend, &f.0, &mut self.0);
    }

    /// The place for the start of an entry's SHAKE128 output. Until it has been [sampled](Self::sample_vartime), `self`
    /// is then out of its range.
    #[inline]
    pub fn stream_mut(&mut self) -> &mut [u8] {
        &mut self.0.values_mut()[..UNIFORM_BYTES]
    }

    /// SampleNTT (Algorithm 7) of `rho ‖ index`, from the start of its output in [`Transform::stream_mut`].
    #[inline(never)]
    pub fn sample_vartime(&mut self, backend: Backend, rho: &[u8], index: &[u8]) {
        let count = self.accept_vartime(backend);
        if count < N {
            self.sample_rest_vartime(backend, rho, index, count);
        }
    }

    /// It is too rare to keep every entry's sponge for this: start it again, and pass over what was used.
    #[cold]
    fn sample_rest_vartime(&mut self, backend: Backend, rho: &[u8], index: &[u8], mut count: usize) {
        let mut stream = SHAKE128.stream(backend, rho, index);
        let mut more = Self::ZERO;
        stream.read(more.stream_mut());
        while count < N {
            // One block at a time, and after it only candidates that will be refused.
            more.stream_mut().fill(u8::MAX);
            stream.read(&mut more.stream_mut()[..XOF_BLOCK]);
            let taken = more.accept_vartime(backend).min(N - count);
            self.0.values_mut::<i16>()[count..][..taken].copy_from_slice(&more.0.values()[..taken]);
            count += taken;
        }
    }

    /// Algorithm 7's loop: replaces the stream with those of its 12-bit fields that are below q, as far as they go or
    /// fit. Returns how many there were.
    fn accept_vartime(&mut self, backend: Backend) -> usize {
        const BYTES_PER_VECTOR: usize = 16 * FULL_WIDTH as usize / 8;
        const CANDIDATE_VECTORS: usize = UNIFORM_BYTES / BYTES_PER_VECTOR;
        /// The vectors that are read before any is written. A load may have to wait for the address of every earlier
        /// store.
        const BATCH: usize = 10;
        // They are odd in number, so the last is never part of a wide one.
        const LAST: usize = CANDIDATE_VECTORS - 1;
        const { assert!(UNIFORM_BYTES.is_multiple_of(BYTES_PER_VECTOR) && LAST.is_multiple_of(2 * BATCH)) };
        dispatch!(backend, |V, W| {
            let bytes: &[u8] = self.0.values();
            let mut accepted = [0; 16 * CANDIDATE_VECTORS];
            let mut count = 0;
            // Stopping at enough values would save only a vector or two, at a branch that is hard to predict.
            for first in (0..LAST).step_by(BATCH * W::PARTS) {
                let mut batch = [W::zero(); BATCH];
                for i in 0..BATCH {
                    let start = BYTES_PER_VECTOR * (first + i * W::PARTS);
                    batch[i] = read_fields::<W, { FULL_WIDTH as usize }>(&bytes[start..]);
                }
                for candidates in batch {
                    count += keep_vartime::<V, W>(candidates, is_below_q(candidates), &mut accepted[count..]);
                }
            }
            let last = read_fields::<V, { FULL_WIDTH as usize }>(&bytes[BYTES_PER_VECTOR * LAST..]);
            count += keep_vartime::<V, V>(last, is_below_q(last), &mut accepted[count..]);
            self.0.values_mut().copy_from_slice(&accepted[..N]);
            count
        })
    }

    /// Adds Σ aᵢ ∘ bᵢ (Algorithms 11 and 12), for up to four terms.
    pub fn add_product(&mut self, backend: Backend, a: &[&Self], b: &[Multiplier]) {
        dispatch!(backend, |_V, W| {
            let product = ntt::dot::<W>(a, b);
            for (sum, &term) in W::view_mut(&mut self.0).iter_mut().zip(W::view(&product.0)) {
                *sum = F::canonical(*sum + term);
            }
        });
    }

    /// ByteEncode₁₂ (Algorithm 5), into 384 bytes.
    pub fn encode(&self, backend: Backend, bytes: &mut [u8]) {
        pack(backend, LowFirst, FULL_WIDTH, self.0.values(), bytes);
    }

    /// ByteDecode₁₂ (Algorithm 6), from 384 bytes. Returns 0 if every coefficient was below q already, which is the
    /// modulus check of section 7.2.
    #[must_use]
    pub fn decode(&mut self, backend: Backend, bytes: &[u8]) -> u8 {
        unpack(backend, LowFirst, FULL_WIDTH, bytes, self.0.values_mut());
        dispatch!(backend, |V| {
            let mut any_too_large = V::zero();
            for x in V::view_mut(&mut self.0) {
                let too_large = x.greater(V::splat(Q - 1));
                any_too_large = any_too_large | too_large;
                // x < 2¹² < 2q, so one subtraction is enough.
                *x = *x - (too_large & V::splat(Q));
            }
            let [low, high] = any_too_large.signs();
            low | high
        })
    }
}

#[inline(always)]
fn is_below_q<W: Wide>(x: W) -> W {
    W::splat(Q).greater(x)
}

impl Multiplier {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// Sets `self` to b.
    pub fn prepare(&mut self, backend: Backend, b: &Transform) {
        ntt::prepare(backend, &b.0, &mut self.0);
    }
}
