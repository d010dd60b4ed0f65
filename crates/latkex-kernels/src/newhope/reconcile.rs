//! NewHope's reconciliation: HelpRec makes hints, and Rec makes 256 bits from a polynomial and the hints.
//!
//! Bit i comes from a *group* of four coefficients v₀ to v₃, at i, i + 256, i + 512 and i + 768. Its hints r₀ to r₃ are
//! at the same places. So four vectors, one from each quarter of the polynomial, hold a group in each lane.
//!
//! The method is that of Alkim, Ducas, Pöppelmann and Schwabe, *Post-quantum key exchange – a new hope*, in the
//! integers of their software. Later versions of the paper invert Rec's bit; the software never did, and nor do we.
//!
//! The definitions work with 8v, which does not fit a lane. Its quotient by q does, and so does each distance, so
//! products that wrap on the way still come out exact. That arrangement is our own.

use super::{Poly, Q, VECTORS};
use crate::Backend;
use crate::secret::SecretBytes;
use crate::simd::{Block, Wide};
use bytemuck::must_cast_slice;

/// The vectors from one coefficient of a group to the next.
const QUARTER: usize = VECTORS / 4;

/// The 1024 hints, of which only the low two bits count.
pub struct Hints(pub(crate) Block<VECTORS>);

impl Hints {
    /// Zeros, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);

    /// The hints.
    pub fn values(&self) -> &[i16] {
        self.0.values()
    }

    /// The hints.
    pub fn values_mut(&mut self) -> &mut [i16] {
        self.0.values_mut()
    }
}

/// ⌊x/q⌋, from 0 to 7, for x = 4u and u in [0, 2q).
#[inline(always)]
fn quotient_of_4u<W: Wide>(u: W) -> W {
    // ⌊2¹⁸/q⌋ = 21, and 21u/2¹⁶ falls short of 4u/q by at most 2q·(2¹⁸/q − 21)/2¹⁶ < 1.
    let estimate = u.mul_high(W::splat(((1 << 18) / Q as i32) as i16));
    // So this is in [0, 2q). A true comparison is −1.
    let remainder = (u << 2) - estimate * W::splat(Q);
    estimate - remainder.greater(W::splat(Q - 1))
}

impl Poly {
    /// HelpRec, with one dither bit d for each group.
    ///
    /// ```text
    /// xⱼ = 8·vⱼ + 4·d
    /// pⱼ = ⌊(xⱼ + q)/2q⌋
    /// k  = 0 if Σ |xⱼ − 2q·pⱼ| < 2q, else 1
    /// yⱼ = pⱼ if k = 0, else ⌊xⱼ/2q⌋
    /// rⱼ = yⱼ − y₃ mod 4 for j < 3, and r₃ = k + 2·y₃ mod 4
    /// ```
    pub fn help_rec(&self, backend: Backend, dither: &[u8; 32], hints: &mut Hints) {
        dispatch!(backend, |V, W| {
            let v = W::view(&self.0);
            let r = W::view_mut(&mut hints.0);
            let quarter = QUARTER / W::PARTS;
            let mut masks = Block::<QUARTER>::ZERO;
            for (mask, &bits) in V::view_mut(&mut masks).iter_mut().zip(dither.as_chunks().0) {
                *mask = V::from_bits(bits);
            }
            for (i, &minus_d) in W::view(&masks).iter().enumerate() {
                // ⌊xⱼ/q⌋, from which both candidates for yⱼ follow.
                let mut quotients = [W::zero(); 4];
                // Σ |xⱼ − 2q·pⱼ| − 2q. Each term is at most q, so this stays within 2q.
                let mut excess = W::splat(-2 * Q);
                for j in 0..4 {
                    // xⱼ = 4u, with u in [0, 2q).
                    let u = (v[i + quarter * j] << 1) - minus_d;
                    quotients[j] = quotient_of_4u(u);
                    let p = (quotients[j] + W::splat(1)) >> 1;
                    let difference = (u << 2) - p * W::splat(2 * Q);
                    excess = excess + difference.negate_where(difference.shr_signed(15));
                }
                // The sign bit is 1 − k, and yⱼ = ⌊(⌊xⱼ/q⌋ + 1 − k)/2⌋.
                let not_k = excess >> 15;
                let y3 = (quotients[3] + not_k) >> 1;
                for j in 0..3 {
                    let y = (quotients[j] + not_k) >> 1;
                    r[i + quarter * j] = (y - y3) & W::splat(3);
                }
                r[i + quarter * 3] = ((y3 << 1) + (not_k ^ W::splat(1))) & W::splat(3);
            }
        });
    }

    /// Rec: the 256 bits of ν.
    ///
    /// ```text
    /// zⱼ  = 8·vⱼ − q·(2·rⱼ + r₃) mod 8q for j < 3, and z₃ = 8·v₃ − q·r₃ mod 8q
    /// bit = 1 if Σ min(zⱼ, 8q − zⱼ) < 8q, else 0
    /// ```
    pub fn rec(&self, backend: Backend, hints: &Hints) -> SecretBytes<32> {
        let mut nu = SecretBytes::ZERO;
        dispatch!(backend, |V, W| {
            let v = W::view(&self.0);
            let r = W::view(&hints.0);
            let quarter = QUARTER / W::PARTS;
            let bits = nu.as_chunks_mut().0;
            for i in 0..quarter {
                let r3 = r[i + 3 * quarter] & W::splat(3);
                // The sum less 8q would not fit a lane, so it is kept as 4·fours + ones, with `fours` within 2q.
                let mut fours = W::splat(-2 * Q);
                let mut ones = W::zero();
                for j in 0..4 {
                    // 8·vⱼ = 4u, and zⱼ = 4u − q·offset mod 8q.
                    let u = v[i + quarter * j] << 1;
                    let offset = if j < 3 { (r[i + quarter * j] << 1) + r3 } else { r3 };
                    // Taken in [−4q, 4q), zⱼ is h·q + (4u mod q), where h is quotient − offset mod 8, from −4 to 3.
                    let quotient = quotient_of_4u(u);
                    let h = ((quotient - offset) << 13).shr_signed(13);
                    let z = (u << 2) + (h - quotient) * W::splat(Q);
                    // The lane of z may have wrapped, but h has its sign. |z| is at most 4q, which fits unsigned.
                    let distance = z.negate_where(h.shr_signed(15));
                    fours = fours + (distance >> 2);
                    ones = ones + (distance & W::splat(3));
                }
                // ⌊(Σ − 8q)/4⌋ is negative exactly if the bit is 1.
                for (part, excess) in must_cast_slice::<W, V>(&[fours + (ones >> 2)]).iter().enumerate() {
                    bits[i * W::PARTS + part] = excess.signs();
                }
            }
        });
        nu
    }
}
