//! Polynomials modulo 3, and their conversions to and from bytes.
//!
//! A trit is a lane of −1, 0 or 1. As a digit in base 3, −1 stands for 2.
//!
//! The conversions and the mask generator MGF-TP-1 are those of EESS #1. Their divisions are the textbook
//! multiplications by a reciprocal, and the generator rejects bytes with the [sieve](super::sieve).

use super::sieve::compact;
use super::{Degree, Poly, Ring, VECTORS, centre};
use crate::pack::{BitOrder::HighFirst, pack, unpack};
use crate::secret::Choice;
use crate::simd::{Vector, narrow, widen};
use bytemuck::{must_cast_slice, must_cast_slice_mut};

/// The bytes that the trits of the larger ring can hold, rounded up to whole vectors: three bits to a pair.
pub const MESSAGE_BYTES: usize = 3 * VECTORS;

/// A byte below 3⁵ has five digits, so sixteen bytes give five vectors of them.
const DIGITS_PER_BYTE: usize = 5;
const BYTE_LIMIT: i16 = 3_i16.pow(DIGITS_PER_BYTE as u32);
/// ⌈2¹⁶/3⌉.
const THIRD: i16 = 0x5556;

/// For each of those five vectors, the shuffle that brings every lane its byte from eight that start at byte 2·vector,
/// and ⌈2¹⁴/3^place⌉ for the lane's digit. The bytes have been widened to lanes.
static DIGITS: [([u16; 16], [i16; 16]); DIGITS_PER_BYTE] = {
    let mut table = [([0; 16], [0; 16]); DIGITS_PER_BYTE];
    let mut digit = 0;
    while digit < 16 * DIGITS_PER_BYTE {
        let (vector, lane) = (digit / 16, digit % 16);
        let (byte, place) = (digit / DIGITS_PER_BYTE, digit % DIGITS_PER_BYTE);
        let source = (byte - 2 * vector) as u8;
        let (shuffle, reciprocals) = &mut table[vector];
        shuffle[lane] = u16::from_le_bytes([2 * source, 2 * source + 1]);
        reciprocals[lane] = (1_u16 << 14).div_ceil(3_u16.pow(place as u32)) as i16;
        digit += 1;
    }
    table
};

impl Ring {
    /// Lifts each coefficient into [−1024, 1023] and reduces it modulo 3, which gives trits.
    pub fn reduce_to_trits(&self, a: &mut Poly) {
        dispatch!(self.backend, |V| for a in self.view_mut::<V>(a) {
            *a = modulo_3(centre(*a));
        });
    }

    /// Sets t to the message's trits: each three bits, of value v, give ⌊v/3⌋ and then v mod 3.
    pub fn bytes_to_trits(&mut self, t: &mut Poly, message: &[u8; MESSAGE_BYTES]) {
        let vectors = self.vectors();
        let groups = self.scratch.take(vectors >> 1);
        unpack(self.backend, HighFirst, 3, &message[..3 * vectors], must_cast_slice_mut(groups));
        dispatch!(self.backend, |V| for (pair, &v) in
            V::view_mut(&mut t.0).as_chunks_mut().0.iter_mut().zip(V::view(groups))
        {
            *pair = widen([modulo_3(v.mul_high(V::splat(THIRD))), modulo_3(v)]);
        });
        dispatch!(self.backend, |V| self.trim::<V>(t));
    }

    /// The inverse of [`Ring::bytes_to_trits`]. The pair 2, 2, which no bits give, is read as zero.
    pub fn trits_to_bytes(&mut self, t: &Poly, message: &mut [u8; MESSAGE_BYTES]) {
        let vectors = self.vectors();
        let groups = self.scratch.take(vectors >> 1);
        dispatch!(
            self.backend,
            |V| for (v, &pair) in V::view_mut(groups).iter_mut().zip(V::view(&t.0).as_chunks().0) {
                let [first, second] = narrow(pair);
                *v = digit(first) * V::splat(3) + digit(second);
            }
        );
        pack(self.backend, HighFirst, 3, must_cast_slice(groups), &mut message[..3 * vectors]);
    }

    /// MGF-TP-1: sets t to the base-3 digits, lowest first, of those bytes of `stream` that are below 3⁵. Tells whether
    /// there were enough. The stream is a whole number of vectors.
    pub fn sample_trits(&mut self, t: &mut Poly, stream: &[u8]) -> Choice {
        let len = stream.len() >> 4;
        let vectors = self.vectors();
        let wanted = match self.degree {
            Degree::N443 => const { 443_usize.div_ceil(DIGITS_PER_BYTE) },
            Degree::N743 => const { 743_usize.div_ceil(DIGITS_PER_BYTE) },
        };
        let (bytes, marks) = self.scratch.take(2 * (len + 1)).split_at_mut(len + 1);
        unpack(self.backend, HighFirst, 8, stream, must_cast_slice_mut(&mut bytes[..len]));
        let found = dispatch!(self.backend, |V| {
            let bytes = V::view_mut(bytes);
            let marks = V::view_mut(marks);
            for i in 0..len {
                marks[i] = V::splat(BYTE_LIMIT).greater(bytes[i]);
            }
            let found = compact(bytes, marks, stream.len() - wanted);
            let mut bytes: &[u8] = must_cast_slice(bytes);
            // Which of the five vectors of digits comes next from the first sixteen lanes of `bytes`.
            let mut phase = 0;
            for t in &mut V::view_mut(&mut t.0)[..vectors] {
                let eight = &bytes[4 * phase..].as_chunks().0[0];
                let (shuffle, reciprocals) = DIGITS[phase];
                let byte = V::from_halves(eight, eight).shuffle8(V::new(shuffle));
                // A quotient errs by less than 243/2¹⁴ < 1/27; that by 81, whose reciprocal errs by 0.73, by under
                // 1/81.
                *t = modulo_3((byte << 2).mul_high(V::new(reciprocals)));
                if phase == DIGITS_PER_BYTE - 1 {
                    bytes = &bytes[32..];
                    phase = 0;
                } else {
                    phase += 1;
                }
            }
            found
        });
        dispatch!(self.backend, |V| self.trim::<V>(t));
        Choice::from_u16_le(wanted as u16, found)
    }
}

/// The representative in {−1, 0, 1}, for |a| ≤ 2¹⁰. a/3 is at least 1/6 from any half, and its estimate errs by 1/48.
#[inline(always)]
fn modulo_3<V: Vector>(a: V) -> V {
    a - (a + a).mul_round(V::splat((1 << 14) / 3)) * V::splat(3)
}

/// Writes the trit −1 as 2.
#[inline(always)]
fn digit<V: Vector>(trit: V) -> V {
    // The shift gives 3 for −1, and 0 otherwise.
    trit + (trit >> 14)
}
