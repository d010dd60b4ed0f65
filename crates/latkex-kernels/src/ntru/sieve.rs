//! Rejection sampling that does not show what it rejects.

use super::{lane_numbers, load, opaque};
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
        // Running sums within 4 lanes, then 8, then 16. A mark is −1.
        let mut sums = marks + marks.shl64(V::splat64(16));
        sums = sums + sums.shl64(V::splat64(32));
        sums = sums + V::zero().zip64(sums.shuffle8(V::splat(0x0706)))[0];
        let halves = sums.shuffle8(V::splat(0x0f0e));
        let before = self.total - sums - V::zero().zip128(halves)[0] + marks;
        let [low, high] = halves.zip128(halves);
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
    let (len, mut kept) = (values.len() - 1, Tally::<V>::new());
    let distances = &mut marks[..=len];
    (values[len], distances[len]) = (V::zero(), V::zero());
    for i in 0..len {
        let mark = distances[i];
        (values[i], distances[i]) = (values[i] & mark, (lane_numbers::<V>(i) - kept.before(mark)) & mark);
    }
    for digit in 0..usize::BITS - most_dropped.leading_zeros() {
        let step = V::splat(1 << digit);
        for i in 0..len {
            let stays = opaque((distances[i] & step).equal(V::zero()));
            let from = (16 * i + (1 << digit)).min(16 * len);
            let (value, distance): (V, V) =
                (load(must_cast_slice(values), from), load(must_cast_slice(distances), from));
            let arrives = opaque((distance & step).equal(step));
            values[i] = (values[i] & stays) | (value & arrives);
            distances[i] = (distances[i] & stays) | (distance & arrives);
        }
    }
    kept.total()
}
