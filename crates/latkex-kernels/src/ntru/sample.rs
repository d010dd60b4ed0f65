//! Ternary polynomials of fixed weight, and the lists of positions that stand for them.
//!
//! A position, or a candidate for one, is a 16-bit lane. Candidates are numbered in the order of the hash stream.
//!
//! The lists are those of EESS #1's index generator IGF-2. Finding them with masks over a fixed number of candidates is
//! our own method. The sampler of g is the textbook drawing without replacement.

use super::binary::{BIT_VECTORS, Bits};
use super::sieve::{Tally, compact};
use super::{Degree, Poly, Ring, lane_numbers, load};
use crate::NoiseSource;
use crate::pack::{BitOrder::HighFirst, packed_len, unpack};
use crate::secret::Choice;
use crate::simd::{Block, Vector, narrow};
use bytemuck::{must_cast_slice, must_cast_slice_mut};

/// Lists of positions, end to end: 512 at most.
pub struct Positions(Block<32>);

impl Positions {
    /// Zeros, to be filled in place.
    pub const ZERO: Self = Self(Block::ZERO);
}

impl core::ops::Deref for Positions {
    type Target = [i16];

    fn deref(&self) -> &[i16] {
        self.0.values()
    }
}

impl core::ops::DerefMut for Positions {
    fn deref_mut(&mut self) -> &mut [i16] {
        self.0.values_mut()
    }
}

impl Degree {
    /// c, the bits of a candidate for a position.
    pub const fn candidate_bits(self) -> u32 {
        match self {
            Self::N443 => 9,
            Self::N743 => 13,
        }
    }

    /// The greatest multiple of N up to 2^c.
    fn candidate_limit(self) -> i16 {
        match self {
            Self::N443 => const { (1 << Self::N443.candidate_bits()) / 443 * 443 },
            Self::N743 => const { (1 << Self::N743.candidate_bits()) / 743 * 743 },
        }
    }
}

/// The vectors whose repeats are sought together, which hides the latency of each.
const GROUP: usize = 3;

impl Ring {
    /// IGF-2: fills lists of the given lengths from the first `count` candidates of `stream`, and tells whether those
    /// were enough. A candidate is dropped if it would bias the positions, or if the list being filled has it already.
    pub fn sample_positions(
        &mut self,
        lists: &mut Positions,
        lengths: &[usize],
        stream: &[u8],
        count: usize,
    ) -> Choice {
        let degree = self.degree;
        let wanted = lengths.iter().sum::<usize>();
        let len = count.div_ceil(16);
        let width = degree.candidate_bits();
        // Each row has room for a last, partial group. The candidates have a group before them too.
        let (padded, rest) = self.scratch.take(3 * (len + GROUP) + GROUP).split_at_mut(len + 2 * GROUP);
        let candidates = &mut must_cast_slice_mut(&mut padded[GROUP..])[..count];
        unpack(self.backend, HighFirst, width, &stream[..packed_len(width, count)], candidates);

        let found = dispatch!(self.backend, |V| {
            let padded = V::view_mut(padded);
            let (previous, chosen) = V::view_mut(rest).split_at_mut(len + GROUP);

            // Each candidate becomes its position, v mod N, or −1 if it is unusable.
            // ⌈2²³/N⌉ errs by less than 1, so the quotient of a 13-bit number errs by less than 2⁻¹⁰ < 1/N.
            let reciprocal = V::splat((degree.reciprocal() >> 9) as i16 + 1);
            for i in 0..len {
                let v = padded[GROUP + i];
                let unusable = v.greater(V::splat(degree.candidate_limit() - 1))
                    | lane_numbers::<V>(i).greater(V::splat(count as i16 - 1));
                padded[GROUP + i] = (v - (v.mul_high(reciprocal) >> 7) * V::splat(degree as i16)) | unusable;
                chosen[i] = V::zero();
            }
            find_previous(must_cast_slice(padded), len, previous);

            let positions = &mut padded[GROUP..][..=len];
            // The number of the first candidate that the list being filled may take, in every lane.
            let mut start = V::zero();
            for &length in lengths {
                let mut listed = Tally::<V>::new();
                // Counts the candidates that come before the list is full.
                let mut used = V::zero();
                for i in 0..len {
                    let reached = lane_numbers::<V>(i).greater(start - V::splat(1));
                    // Not before this list, not a repeat within it, and usable.
                    let fresh = reached & start.greater(previous[i]) & positions[i].greater(V::splat(-1));
                    let has_room = V::splat(length as i16).greater(listed.before(fresh));
                    chosen[i] = chosen[i] | (fresh & has_room);
                    used = used - has_room;
                }
                start = sum_everywhere(used);
            }
            compact(positions, chosen, count - wanted)
        });
        lists[..wanted].copy_from_slice(&must_cast_slice(&padded[GROUP..])[..wanted]);
        Choice::from_u16_eq(found, wanted as u16)
    }

    /// Adds the polynomial that a list stands for: 1 at the first ⌈n/2⌉ positions, and −1 at the rest. A position that
    /// is repeated or is not below N lowers the weight.
    pub fn add_ternary(&self, a: &mut Poly, list: &[i16]) {
        let (plus, minus) = list.split_at(list.len().div_ceil(2));
        dispatch!(self.backend, |V| {
            let mut ones = Bits::ZERO;
            let mut minus_ones = Bits::ZERO;
            set_bits::<V>(&mut ones, plus);
            set_bits::<V>(&mut minus_ones, minus);
            for (i, a) in self.view_mut::<V>(a).iter_mut().enumerate() {
                // A set lane is −1.
                *a = *a - ones.lanes(i) + minus_ones.lanes(i);
            }
            self.trim::<V>(a);
        });
    }

    /// Sets g to a random polynomial with `plus` coefficients 1 and `minus` coefficients −1.
    ///
    /// Each place in turn draws one of the coefficients that are left. A draw among m scales 32 bits, so it favours no
    /// outcome by more than 1 + m/2³², and no polynomial is more likely than it should be by a factor of 1 + 2⁻¹³.
    pub fn sample_ternary(&mut self, g: &mut Poly, plus: usize, minus: usize, source: &mut NoiseSource) {
        let n = self.n();
        let vectors = self.vectors();
        let words = self.scratch.take(2 * vectors);
        source.fill(words);
        dispatch!(self.backend, |V| {
            // Lane 0 counts the ones that are left, and lane 1 all that are not zero. Ones are drawn lowest.
            let mut left = V::splat32((plus | (plus + minus) << 16) as u32);
            for (i, word) in must_cast_slice_mut::<_, u32>(words)[..n].iter_mut().enumerate() {
                let draw = u64::from(*word).wrapping_mul((n - i) as u64) >> 32;
                let taken = left.greater(V::splat(draw as i16));
                left = left + taken;
                *word = taken.get::<[u32; 8]>()[0];
            }
            for (g, &pair) in V::view_mut(&mut g.0).iter_mut().zip(V::view(words).as_chunks().0) {
                let [one, not_zero] = narrow(pair);
                // Of masks, so −1 + 2 for a one, and −1 for the others that are not zero.
                *g = not_zero - one - one;
            }
        });
        dispatch!(self.backend, |V| self.trim::<V>(g));
    }
}

/// For each candidate, the number of the last one before it with the same value, or a negative number.
#[inline(always)]
fn find_previous<V: Vector>(padded: &[i16], len: usize, previous: &mut [V]) {
    let mut first = 0;
    while first < len {
        let mut group = [V::zero(); GROUP];
        for i in 0..GROUP {
            group[i] = load(padded, 16 * (GROUP + first + i));
        }
        // The row slides past the group, nearest candidates first. Each step from the first match on adds −1.
        let steps = 16 * (GROUP + first);
        let mut matched = [V::zero(); GROUP];
        let mut distances = [V::splat(steps as i16 + 1); GROUP];
        for earlier in padded[..steps + 16 * GROUP - 1].windows(16 * GROUP).rev() {
            for i in 0..GROUP {
                matched[i] = matched[i] | group[i].equal(load(earlier, 16 * i));
                distances[i] = distances[i] + matched[i];
            }
        }
        for i in 0..GROUP {
            previous[first + i] = lane_numbers::<V>(first + i) - distances[i];
        }
        first += GROUP;
    }
}

/// The sum of all lanes, in every lane.
#[inline(always)]
fn sum_everywhere<V: Vector>(mut x: V) -> V {
    for _ in 0..3 {
        let [low, high] = x.zip(x);
        x = low + high;
    }
    let [low, high] = x.zip128(x);
    low + high
}

/// Sets `bits` to have exactly the bits at `positions`. Every 16-bit word is compared with every position, so that none
/// is addressed by a secret.
#[inline(always)]
fn set_bits<V: Vector>(bits: &mut Bits, positions: &[i16]) {
    let mut words = [V::zero(); BIT_VECTORS];
    for &position in positions {
        let word = V::splat(position) >> 4;
        let bit = V::splat(1 << (position & 15));
        for i in 0..BIT_VECTORS {
            words[i] = words[i] | (word.equal(lane_numbers(i)) & bit);
        }
    }
    V::view_mut(&mut bits.0).copy_from_slice(&words);
}
