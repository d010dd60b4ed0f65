//! Rejection sampling that does not show what it rejects.
//!
//! Candidates are a row of lanes, and a second row *marks* those to keep with all ones.
//!
//! The method is the textbook compaction network: a running count says how far each value must move, and it moves by
//! one power of two at a time. Every step reads and writes the same places, whatever is kept.

use super::{lane_numbers, load};
use crate::simd::Vector;
use bytemuck::must_cast_slice;

/// Counts marked lanes along a row of vectors.
pub(super) struct Tally<V> {
    /// The count so far, in every lane.
    total: V,
}

impl<V: Vector> Tally<V> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { total: V::zero() }
    }

    /// For each lane of the next vector, how many lanes before it were all ones.
    #[inline(always)]
    pub(super) fn before(&mut self, marks: V) -> V {
        // Shuffles that copy one lane of each half to all of that half.
        const LANE_3: i16 = i16::from_le_bytes([6, 7]);
        const LANE_7: i16 = i16::from_le_bytes([14, 15]);

        // Running sums within 4 lanes, then 8, then 16. A mark is −1.
        let mut sums = marks + marks.shl64(V::splat64(16));
        sums = sums + sums.shl64(V::splat64(32));
        sums = sums + V::zero().zip64(sums.shuffle8(V::splat(LANE_3)))[0];
        let half_sums = sums.shuffle8(V::splat(LANE_7));
        let before = self.total - sums - V::zero().zip128(half_sums)[0] + marks;
        let [low, high] = half_sums.zip128(half_sums);
        self.total = self.total - (low + high);
        before
    }

    #[inline(always)]
    pub(super) fn total(&self) -> u16 {
        self.total.get::<[u16; 16]>()[0]
    }
}

/// Moves the values whose marks are all ones to the front, in order, and returns their number. A value ends in its
/// place if at most `most_dropped` were dropped before it. Both rows end with a spare vector; `marks` is overwritten.
///
/// Each value must move down by the number dropped before it. It does so one binary digit at a time, lowest first,
/// and in that order no two values ever meet.
#[inline(always)]
pub(super) fn compact<V: Vector>(values: &mut [V], marks: &mut [V], most_dropped: usize) -> u16 {
    let len = values.len() - 1;
    let mut kept = Tally::<V>::new();
    let distances = &mut marks[..=len];
    distances[len] = V::zero();
    for i in 0..len {
        let mark = distances[i];
        // A dropped lane becomes zero and stays, so that a value can be moved onto it by OR.
        values[i] = values[i] & mark;
        distances[i] = (lane_numbers::<V>(i) - kept.before(mark)) & mark;
    }
    for digit in 0..usize::BITS - most_dropped.leading_zeros() {
        let step = V::splat(1 << digit);
        for i in 0..len {
            let stays = (distances[i] & step).equal(V::zero());
            let from = (16 * i + (1 << digit)).min(16 * len);
            let value: V = load(must_cast_slice(values), from);
            let distance: V = load(must_cast_slice(distances), from);
            let arrives = (distance & step).equal(step);
            values[i] = (values[i] & stays) | (value & arrives);
            distances[i] = (distances[i] & stays) | (distance & arrives);
        }
    }
    kept.total()
}
