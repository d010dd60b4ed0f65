//! The ring of ML-KEM (FIPS 203): Z₃₃₂₉\[X\]/(X²⁵⁶ + 1).

use crate::Backend;
use crate::keccak::SHAKE128;
use crate::pack::{BitOrder::LowFirst, pack, read_fields, unpack};
use crate::rejection::keep_vartime;
use crate::ring::butterfly::{Tree, gather, scatter};
use crate::ring::field::{Everywhere, Factor, Zq};
use crate::simd::{Block, Lanes, Vector, transpose32};

const Q: i16 = 3329;
type F = Zq<Q>;

/// The SHAKE128 output that is enough for [`Transform::sample_vartime`] 99 times in 100: three blocks.
pub const UNIFORM_BYTES: usize = 504;
/// The samplers read whole vectors, so their inputs go on for this many bytes, of any value.
pub const SLACK: usize = 16;

/// An element of R_q, with coefficients of at most q + 3 in magnitude.
#[derive(Clone)]
pub struct Poly(Block<16>);

/// An element of T_q, in the standard's order, with coefficients in [0, q).
#[derive(Clone)]
pub struct Transform(Block<16>);

/// An element of T_q laid out to multiply others: each pair (b₀, b₁) as R·(b₀, γ·b₁) and as R·(b₁, b₀).
#[derive(Clone)]
pub struct Multiplier(Block<32>);

struct Twiddles {
    across: [Factor<Everywhere>; 16],
    within: [[Factor<Lanes>; 8]; 2],
}

impl Twiddles {
    const fn new(tree: Tree<Q>) -> Self {
        let (mut roots, mut lane) = ([[0; 16]; 2], 0);
        while lane < 32 {
            roots[lane / 16][lane % 16] = 16 + lane / 2;
            lane += 1;
        }
        Self { across: tree.subtree(1), within: [tree.subtrees(roots[0]), tree.subtrees(roots[1])] }
    }
}

const TREE: Tree<Q> = Tree { gamma: 17, layers: 7 };
static FORWARD: Twiddles = Twiddles::new(TREE);
static INVERSE: Twiddles = Twiddles::new(TREE.inverse());

/// (R, γᵢ·R) for each pair i, whose modulus is X² − γᵢ.
static PAIR_FACTORS: [Factor<Lanes>; 16] = {
    let (mut table, mut lanes, mut pair) = ([Factor(Lanes::ZERO, Lanes::ZERO); 16], [F::R; 16], 0);
    while pair < 128 {
        let gamma = TREE.twiddle(64 + pair / 2, 1);
        lanes[pair % 8 * 2 + 1] = F::R * if pair % 2 == 0 { gamma } else { Q as i32 - gamma };
        if pair % 8 == 7 {
            table[pair / 8] = F::factors(lanes);
        }
        pair += 1;
    }
    table
};

impl Poly {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// SamplePolyCBD (Algorithm 8) for η = 2 or 3, from 64·η bytes and [`SLACK`].
    pub fn sample(&mut self, backend: Backend, eta: usize, bytes: &[u8]) {
        dispatch!(backend, |V| match eta {
            2 => binomial::<V, 4>(&bytes[..128 + SLACK], V::view_mut(&mut self.0)),
            _ => binomial::<V, 6>(&bytes[..192 + SLACK], V::view_mut(&mut self.0)),
        });
    }

    /// Decompress_d ∘ ByteDecode_d, from 32·d bytes.
    pub fn decompress(&mut self, backend: Backend, d: u32, bytes: &[u8]) {
        unpack(backend, LowFirst, d, bytes, self.0.values_mut());
        dispatch!(backend, |V| for y in V::view_mut(&mut self.0) {
            *y = (*y << (15 - d)).mul_round(V::splat(Q));
        });
    }

    /// ByteEncode_d ∘ Compress_d, into 32·d bytes, for d up to 11. It leaves `self` meaningless.
    pub fn compress(&mut self, backend: Backend, d: u32, bytes: &mut [u8]) {
        // 2^(d+12)/q rounded down errs by less than 1, so the estimate errs by less than q/2¹², and always downwards.
        const RECIPROCAL: i32 = (1 << 23) / Q as i32;
        dispatch!(backend, |V| for value in V::view_mut(&mut self.0) {
            let x = F::canonical(*value);
            let estimate = (x << 3).mul_round(V::splat((RECIPROCAL >> (11 - d)) as i16));
            let remainder = (x << d) - estimate * V::splat(Q);
            *value = estimate - remainder.greater(V::splat(Q / 2));
        });
        pack(backend, LowFirst, d, self.0.values(), bytes);
    }

    /// Adds NTT⁻¹(Σ aᵢ ∘ bᵢ) (Algorithms 10 to 12), for up to four terms.
    pub fn add_product(&mut self, backend: Backend, a: &[&Transform], b: &[Multiplier]) {
        self.add_scaled_product(backend, a, b, &const { F::factor(F::invert(128)) });
    }

    /// Subtracts what [`Poly::add_product`] adds.
    pub fn sub_product(&mut self, backend: Backend, a: &[&Transform], b: &[Multiplier]) {
        self.add_scaled_product(backend, a, b, &const { F::factor(-F::invert(128)) });
    }

    fn add_scaled_product(&mut self, backend: Backend, a: &[&Transform], b: &[Multiplier], scale: &Factor<Everywhere>) {
        dispatch!(backend, |V| {
            let mut x = dot::<V>(a, b);
            for (half, twiddles) in x.as_chunks_mut().0.iter_mut().zip(&INVERSE.within) {
                transpose32(half);
                F::inverse_pass(half, 0, twiddles);
                transpose32(half);
            }
            F::inverse_pass(&mut x, 3, &INVERSE.across);
            let sum = V::view_mut(&mut self.0);
            for i in 0..16 {
                sum[i] = F::reduce(sum[i] + F::mul_by(x[i], scale));
            }
        });
    }

    /// Adds noise to a reduced or decompressed polynomial.
    pub fn add_noise(&mut self, backend: Backend, noise: &Self) {
        dispatch!(backend, |V| for (x, &e) in V::view_mut(&mut self.0).iter_mut().zip(V::view(&noise.0)) {
            *x = *x + e;
        });
    }
}

/// Each field of `WIDTH` = 2η bits gives the weight of its low half less that of its high half.
#[inline(always)]
fn binomial<V: Vector, const WIDTH: usize>(bytes: &[u8], output: &mut [V]) {
    let eta = WIDTH as u32 / 2;
    for i in 0..16 {
        let (field, ones) = (read_fields::<V, WIDTH>(&bytes[2 * WIDTH * i..]), V::splat(1 | 1 << eta));
        let mut weights = field & ones;
        for bit in 1..eta {
            weights = weights + (field >> bit & ones);
        }
        output[i] = (weights & V::splat((1 << eta) - 1)) - (weights >> eta);
    }
}

/// Σ aᵢ ∘ bᵢ. The 32-bit sums stay within 4·2·q·(3q/4) < 1016·R, so the result is within 1016 + q/2 + 1 < q.
#[inline(always)]
fn dot<V: Vector>(a: &[&Transform], b: &[Multiplier]) -> [V; 16] {
    assert!(a.len() == b.len() && a.len() <= 4);
    let (mut result, odd_lanes) = ([V::zero(); 16], V::splat32(0xffff_0000));
    for quarter in 0..4 {
        let mut sums = [[V::zero(); 2]; 4];
        for (a, b) in a.iter().zip(b) {
            let (a, b) = (V::view(&a.0), V::view(&b.0));
            for j in 0..4 {
                let (i, [even, odd]) = (4 * quarter + j, sums[j]);
                sums[j] = [even.add32(a[i].mul_pairs(b[2 * i])), odd.add32(a[i].mul_pairs(b[2 * i + 1]))];
            }
        }
        for j in 0..4 {
            let [even, odd] = sums[j];
            let (low, high) =
                (even.replace_where(odd_lanes, odd.shl32(16)), even.shr32(16).replace_where(odd_lanes, odd));
            result[4 * quarter + j] = F::divide_by_r(low, high);
        }
    }
    result
}

impl Transform {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// Sets `self` to NTT(f) (Algorithm 9).
    pub fn ntt(&mut self, backend: Backend, f: &Poly) {
        dispatch!(backend, |V| {
            let output = V::view_mut(&mut self.0);
            let mut x: [V; 16] = gather(V::view(&f.0), 0, 1);
            F::forward_pass(&mut x, 0, &FORWARD.across);
            scatter(x, output, 0, 1);
            // The last three layers keep neighbours together, so it is pairs that are transposed.
            for (half, twiddles) in output.as_chunks_mut().0.iter_mut().zip(&FORWARD.within) {
                let mut x = *half;
                transpose32(&mut x);
                F::forward_pass(&mut x, 4, twiddles);
                transpose32(&mut x);
                for i in 0..8 {
                    half[i] = F::canonical(x[i]);
                }
            }
        });
    }

    /// SampleNTT (Algorithm 7) of `rho ‖ index`. `start` is the start of its SHAKE128 output, and [`SLACK`].
    pub fn sample_vartime(&mut self, backend: Backend, rho: &[u8], index: &[u8], start: &[u8; UNIFORM_BYTES + SLACK]) {
        let mut accepted = [0; 256 + 16];
        let mut count = accept_vartime(backend, start, &mut accepted, 0);
        if count < 256 {
            // Too rare to keep every entry's sponge for: start it again, and pass over what was used.
            let (mut stream, mut bytes) = (SHAKE128.stream(backend, rho, index), [0; UNIFORM_BYTES + SLACK]);
            stream.read(&mut bytes[..UNIFORM_BYTES]);
            while count < 256 {
                stream.read(&mut bytes[..UNIFORM_BYTES]);
                count = accept_vartime(backend, &bytes, &mut accepted, count);
            }
        }
        self.0.values_mut().copy_from_slice(&accepted[..256]);
    }

    /// Adds Σ aᵢ ∘ bᵢ, for up to four terms.
    pub fn add_product(&mut self, backend: Backend, a: &[&Self], b: &[Multiplier]) {
        dispatch!(backend, |V| {
            let (product, sum) = (dot::<V>(a, b), V::view_mut(&mut self.0));
            for i in 0..16 {
                sum[i] = F::canonical(sum[i] + product[i]);
            }
        });
    }

    /// ByteEncode₁₂, into 384 bytes.
    pub fn encode(&self, backend: Backend, bytes: &mut [u8]) {
        pack(backend, LowFirst, 12, self.0.values(), bytes);
    }

    /// ByteDecode₁₂, from 384 bytes. Returns 0 if every coefficient was below q already.
    #[must_use]
    pub fn decode(&mut self, backend: Backend, bytes: &[u8]) -> u8 {
        unpack(backend, LowFirst, 12, bytes, self.0.values_mut());
        dispatch!(backend, |V| {
            let mut any = V::zero();
            for x in V::view_mut(&mut self.0) {
                let too_large = x.greater(V::splat(Q - 1));
                (*x, any) = (*x - (too_large & V::splat(Q)), any | too_large);
            }
            let [low, high] = any.signs();
            low | high
        })
    }
}

fn accept_vartime(backend: Backend, bytes: &[u8; UNIFORM_BYTES + SLACK], out: &mut [i16; 272], start: usize) -> usize {
    dispatch!(backend, |V| {
        let (mut count, mut at) = (start, 0);
        while count < 256 && at < UNIFORM_BYTES {
            let candidates = read_fields::<V, 12>(&bytes[at..]);
            count += keep_vartime(candidates, V::splat(Q).greater(candidates), &mut out[count..]);
            at += 24;
        }
        count
    })
}

impl Multiplier {
    /// Zero, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// Sets `self` to b.
    pub fn prepare(&mut self, backend: Backend, b: &Transform) {
        dispatch!(backend, |V| {
            let (b, output) = (V::view(&b.0), V::view_mut(&mut self.0));
            for i in 0..16 {
                let scaled = F::mul_by(b[i], &const { F::factor(F::R) });
                output[2 * i] = F::mul_by(b[i], &PAIR_FACTORS[i]);
                output[2 * i + 1] = scaled.shl32(16) | scaled.shr32(16);
            }
        });
    }
}

#[cfg(test)]
mod tests;
