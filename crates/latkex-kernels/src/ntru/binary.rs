//! The ring modulo 2: products and inverses.
//!
//! Bit i of a string of little-endian words is the coefficient of xⁱ.
//!
//! Products are schoolbook, on 64-bit words. The inverse follows Itoh and Tsujii, *A fast algorithm for computing
//! multiplicative inverses in GF(2^m) using normal bases*: here too, squaring only permutes the coefficients.

use super::{Degree, Poly, Ring, VECTORS};
use crate::secret::{Choice, equal};
use crate::simd::{Block, Carryless, Software, Vector};
use bytemuck::{must_cast_slice, must_cast_slice_mut};

/// The vectors that hold a bit for each coefficient of the larger ring.
pub(super) const BIT_VECTORS: usize = VECTORS / 16;

/// A polynomial modulo 2. The bits from N on are zero.
#[derive(Clone)]
pub(super) struct Bits(pub(super) Block<BIT_VECTORS>);

impl Bits {
    pub(super) const ZERO: Self = Self(Block::ZERO);

    /// All ones in the lanes of a polynomial's vector whose bits are set.
    #[inline(always)]
    pub(super) fn lanes<V: Vector>(&self, vector: usize) -> V {
        V::from_bits(self.0.values()[vector])
    }
}

impl Ring {
    /// Sets `bits` to one bit of each coefficient.
    pub(super) fn take_bit(&self, bits: &mut Bits, a: &Poly, place: u32) {
        dispatch!(self.backend, |V| for (bits, &a) in bits.0.values_mut().iter_mut().zip(self.view::<V>(a)) {
            *bits = (a << (15 - place)).signs();
        });
    }

    /// a ← a + factor·bits.
    pub(super) fn add_bits(&self, a: &mut Poly, factor: i16, bits: &Bits) {
        dispatch!(self.backend, |V| for (i, a) in self.view_mut::<V>(a).iter_mut().enumerate() {
            *a = *a + (bits.lanes::<V>(i) & V::splat(factor));
        });
    }

    /// Sets `inverse` to 1/f, and tells whether there is one.
    ///
    /// x^N − 1 splits into x − 1 and factors of degree k, so 1/f = f^(2^k − 2). Itoh and Tsujii's chain reaches that
    /// through the powers f^(2^j − 1), doubling j or adding one to it.
    pub(super) fn invert_bits(&mut self, inverse: &mut Bits, f: &Bits) -> Choice {
        // k − 1: the chain ends at f^(2^(k−1) − 1), whose square is the inverse.
        let goal: u32 = match self.degree {
            Degree::N443 => 442 - 1,
            Degree::N743 => 371 - 1,
        };
        // `stride` is 2^(−j) mod N. Raising to the power 2^j moves coefficient i·`stride` to place i.
        let half = self.n().div_ceil(2);
        let power = inverse;
        let mut stride = half;
        let mut earlier = Bits::ZERO;
        power.clone_from(f);
        for place in (0..goal.ilog2()).rev() {
            // j ← 2j.
            earlier.clone_from(power);
            self.permute(power, stride);
            self.mul_bits(power, &earlier);
            stride = self.reduce_public(stride * stride);
            if goal >> place & 1 == 1 {
                // j ← j + 1.
                self.permute(power, half);
                self.mul_bits(power, f);
                stride = self.reduce_public(stride * half);
            }
        }
        self.permute(power, half);

        // There is an inverse exactly if this is one.
        earlier.clone_from(power);
        self.mul_bits(&mut earlier, f);
        earlier.0.values_mut::<u8>()[0] ^= 1;
        equal(earlier.0.values(), &[0; 2 * VECTORS])
    }

    /// a ← a·b.
    pub(super) fn mul_bits(&self, a: &mut Bits, b: &Bits) {
        dispatch_aes!(self.backend, |V| self.mul_bits_by::<V>(a, b))
            .unwrap_or_else(|| self.mul_bits_by::<Software>(a, b));
    }

    #[inline(always)]
    fn mul_bits_by<C: Carryless>(&self, a: &mut Bits, b: &Bits) {
        match self.degree {
            Degree::N443 => convolve::<C, 443, 7>(a.0.values_mut(), b.0.values()),
            Degree::N743 => convolve::<C, 743, 12>(a.0.values_mut(), b.0.values()),
        }
    }

    /// Moves coefficient i·`stride` mod N to place i. The stride is public.
    ///
    /// Each byte of the result is eight bits that lie a stride apart. Vectors collect those for every start at once,
    /// which leaves one look-up for each byte.
    fn permute(&mut self, a: &mut Bits, stride: usize) {
        let n = self.n();
        // The vectors that hold a byte for each coefficient.
        let len = self.vectors() >> 1;
        let offsets: [usize; 8] = core::array::from_fn(|bit| self.reduce_public(bit * stride));
        // The start of a byte, as a 32-bit fraction of N, so that it wraps by itself.
        let step = (self.reduce_public(8 * stride) as u32).wrapping_mul(self.degree.reciprocal());
        let (spread, collected) = self.scratch.take(3 * len).split_at_mut(2 * len);
        dispatch!(self.backend, |V| {
            // A byte for each bit, twice over, so that an offset needs no reduction.
            let spread = must_cast_slice_mut::<_, u8>(spread);
            let collected = V::view_mut(collected);
            for (once, &word) in collected.iter_mut().zip(a.0.values()) {
                *once = spread_bits(word);
            }
            for start in [0, n] {
                for (bytes, once) in spread[start..].as_chunks_mut::<32>().0.iter_mut().zip(&*collected) {
                    *bytes = once.get();
                }
            }
            let rows = offsets.map(|offset| &spread[offset..].as_chunks::<32>().0[..len]);
            for i in 0..len {
                let mut bytes = V::zero();
                for bit in (0..8).rev() {
                    bytes = bytes + bytes + V::new(rows[bit][i]);
                }
                collected[i] = bytes;
            }
        });
        let collected = must_cast_slice::<_, u8>(collected);
        let bytes = &mut a.0.values_mut()[..n.div_ceil(8)];
        let mut start = 0_u32;
        for byte in bytes.iter_mut() {
            *byte = collected[((u64::from(start) * n as u64) >> 32) as usize];
            start = start.wrapping_add(step);
        }
        bytes[n >> 3] &= (1 << (n & 7)) - 1;
    }

    /// x mod N, for x below 2²⁰.
    fn reduce_public(&self, x: usize) -> usize {
        x - self.n() * ((x as u64 * u64::from(self.degree.reciprocal())) >> 32) as usize
    }
}

impl Degree {
    /// ⌈2³²/N⌉.
    pub(super) fn reciprocal(self) -> u32 {
        match self {
            Self::N443 => const { u32::MAX / 443 + 1 },
            Self::N743 => const { u32::MAX / 743 + 1 },
        }
    }
}

/// The 32 bits of a word as bytes of 0 or 1.
#[inline(always)]
fn spread_bits<V: Vector>(word: u32) -> V {
    let copies = V::splat32(word).shuffle8(V::new([[0_u8; 8], [1; 8], [2; 8], [3; 8]]));
    // Each byte keeps one bit, which then carries into its top bit.
    let kept = copies & V::splat64(0x8040_2010_0804_0201);
    (kept + V::splat(0x7f7f)) >> 7 & V::splat(0x0101)
}

/// a ← a·b for `WORDS` = ⌈N/64⌉ words. With b written twice, end to end, the middle of the product is the cyclic one.
#[inline(always)]
fn convolve<C: Carryless, const N: usize, const WORDS: usize>(a: &mut [u64], b: &[u64]) {
    // The unused bits of the last word. The first copy of b is shifted up by them, so that it meets the second.
    let gap = 64 * WORDS - N;
    let mut scratch = Block::<{ 3 * BIT_VECTORS }>::ZERO;
    let (twice, reversed) = scratch.values_mut::<u64>().split_at_mut(2 * WORDS);
    for i in 0..WORDS {
        twice[i] = b[i] << gap | if i > 0 { b[i - 1] >> (64 - gap) } else { 0 };
        twice[WORDS + i] = b[i];
        reversed[i] = a[WORDS - 1 - i];
    }
    let mut column = C::carryless_dot(&reversed[..WORDS], &twice[..WORDS]);
    for i in 0..WORDS {
        column = column >> 64 ^ C::carryless_dot(&reversed[..WORDS], &twice[i + 1..][..WORDS]);
        a[i] = column as u64;
    }
    a[WORDS - 1] &= u64::MAX >> gap;
}
