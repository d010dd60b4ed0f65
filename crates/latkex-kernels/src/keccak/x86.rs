//! Keccak on x86-64: one state, or states side by side in vectors, four with AVX2 and eight with AVX-512.
//!
//! Of N states, word i of the one in lane l is at N·i + l. This is the textbook layout, in which the
//! [rounds](super::rounds) need no shuffles.

use super::rounds::{in_memory, in_registers};
use super::states::States;
use super::{Job, LaneSet, SHAKE256, WORDS};
use crate::Backend;
use crate::ring::butterfly::gather;
use crate::simd::{Block, Wide};
use bytemuck::{bytes_of, must_cast, must_cast_slice, pod_read_unaligned};

/// Output is copied four words at a time, and the longest block has 21.
const MOST_FOURS: usize = 5;

/// From word 7 − l on, this is a mask of lane l.
static ONE_LANE: [u64; 15] = [0, 0, 0, 0, 0, 0, 0, u64::MAX, 0, 0, 0, 0, 0, 0, 0];

/// N states in `VECTORS` = 25·N/4 vectors.
pub(super) struct Interleaved<const VECTORS: usize>(Block<VECTORS>);

#[cfg(target_arch = "x86_64")]
pub(super) type Four = Interleaved<WORDS>;
pub(super) type Eight = Interleaved<{ 2 * WORDS }>;

pub(super) fn permute_one(backend: Backend, state: &mut [u64; WORDS]) {
    if backend.is_wide() {
        // General registers are too few for a state, and lack three-input logic.
        dispatch_on!(Avx512, backend, |V| {
            let mut words = [V::zero(); WORDS];
            for i in 0..WORDS {
                words[i] = V::splat64(state[i]);
            }
            let words = in_registers(words);
            for i in 0..WORDS {
                state[i] = words[i].get::<[u64; 4]>()[0];
            }
        });
    } else {
        // No vectors, but the back end's features include BMI.
        dispatch_on!(Avx2, backend, |_V| in_memory(state));
    }
}

#[cfg(target_arch = "x86_64")]
impl States<4> for Four {
    const ZERO: Self = Self(Block::ZERO);
    const SINGLE_IS_FASTER: bool = true;

    #[inline(always)]
    fn word(&mut self, lane: usize, index: usize) -> &mut u64 {
        &mut self.0.values_mut()[4 * index + lane]
    }

    fn absorb(&mut self, backend: Backend, jobs: &mut [Job; 4], lanes: LaneSet) -> LaneSet {
        dispatch_on!(Avx2, backend, |V| absorb(self.words::<V>(), jobs, lanes))
    }

    fn permute(&mut self, backend: Backend, _: [bool; 4]) {
        dispatch_on!(Avx2, backend, |V| in_memory(self.words::<V>()));
    }

    fn squeeze(&mut self, backend: Backend, jobs: &mut [Job; 4], lanes: LaneSet) -> LaneSet {
        dispatch_on!(Avx2, backend, |V| squeeze(self.words::<V>(), jobs, lanes))
    }

    fn clear(&mut self, backend: Backend, lanes: LaneSet) {
        dispatch_on!(Avx2, backend, |V| clear(self.words::<V>(), lanes));
    }
}

impl States<8> for Eight {
    const ZERO: Self = Self(Block::ZERO);

    #[inline(always)]
    fn word(&mut self, lane: usize, index: usize) -> &mut u64 {
        &mut self.0.values_mut()[8 * index + lane]
    }

    fn absorb(&mut self, backend: Backend, jobs: &mut [Job; 8], lanes: LaneSet) -> LaneSet {
        dispatch_on!(Avx512, backend, |_V, W| absorb(self.words::<W>(), jobs, lanes))
    }

    /// Long hashes go first, so they end up alone in the first two lanes. Their states can then stay in registers.
    #[inline(always)]
    fn run_ahead(&mut self, backend: Backend, jobs: &mut [Job; 8], busy: LaneSet) {
        let can_go_on = |jobs: &[Job; 8]| {
            busy.into_iter().all(|lane| jobs[lane].function.rate == SHAKE256.rate && jobs[lane].has_whole_block())
        };
        if !busy.without(LaneSet::first(2)).is_empty() || !can_go_on(jobs) {
            return;
        }
        dispatch_on!(Avx512, backend, |V, W| {
            let mut lower = gather::<V, WORDS>(V::view(&self.0), 0, 2);
            while can_go_on(jobs) {
                for lane in busy {
                    let mask = mask_of::<V>(lane);
                    let block = jobs[lane].take_whole_block()[..SHAKE256.rate].as_chunks().0;
                    for i in 0..SHAKE256.rate / 8 {
                        lower[i] = lower[i] ^ (V::splat64(u64::from_le_bytes(block[i])) & mask);
                    }
                }
                lower = in_registers(lower);
            }
            self.set_lower::<V, W>(&lower);
        });
    }

    fn permute(&mut self, backend: Backend, busy: [bool; 8]) {
        if busy[4..] == [false; 4] {
            // Most CPUs get through half the width sooner.
            dispatch_on!(Avx512, backend, |V, W| {
                let lower = in_registers(gather(V::view(&self.0), 0, 2));
                self.set_lower::<V, W>(&lower);
            });
        } else {
            dispatch_on!(Avx512, backend, |_V, W| {
                let words = self.words::<W>();
                *words = in_registers(*words);
            });
        }
    }

    fn squeeze(&mut self, backend: Backend, jobs: &mut [Job; 8], lanes: LaneSet) -> LaneSet {
        dispatch_on!(Avx512, backend, |_V, W| squeeze(self.words::<W>(), jobs, lanes))
    }

    fn clear(&mut self, backend: Backend, lanes: LaneSet) {
        dispatch_on!(Avx512, backend, |_V, W| clear(self.words::<W>(), lanes));
    }
}

impl Eight {
    /// Sets the first four states, and clears the others.
    #[inline(always)]
    fn set_lower<V: Wide, W: Wide>(&mut self, lower: &[V; WORDS]) {
        for (word, &lower) in self.words::<W>().iter_mut().zip(lower) {
            // Pinned, or the compiler would store the parts one by one.
            *word = must_cast::<_, W>([lower, V::zero()]).pinned();
        }
    }
}

impl<const VECTORS: usize> Interleaved<VECTORS> {
    /// Between permutations they are best written whole, because a load of more than the last store wrote stalls.
    #[inline(always)]
    fn words<W: Wide>(&mut self) -> &mut [W; WORDS] {
        &mut W::view_mut(&mut self.0).as_chunks_mut().0[0]
    }
}

/// All ones in one lane.
#[inline(always)]
fn mask_of<W: Wide>(lane: usize) -> W {
    pod_read_unaligned(&bytes_of(&ONE_LANE)[8 * (7 - lane)..][..size_of::<W>()])
}

#[inline(always)]
fn absorb<W: Wide, const N: usize>(words: &mut [W; WORDS], jobs: &mut [Job; N], lanes: LaneSet) -> LaneSet {
    let mut ended = LaneSet::EMPTY;
    for lane in lanes {
        let mask = mask_of::<W>(lane);
        let is_last = jobs[lane].absorb_block(
            #[inline(always)]
            |index, word| words[index] = words[index] ^ (W::splat64(word) & mask),
        );
        ended.insert_if(is_last, lane);
    }
    ended
}

#[inline(always)]
fn squeeze<W: Wide, const N: usize>(words: &[W; WORDS], jobs: &mut [Job; N], lanes: LaneSet) -> LaneSet {
    // Four words of four states are a 4 × 4 matrix, and its transpose has a part for each lane.
    let mut transposed = [[W::zero(); 4]; MOST_FOURS];
    for four in 0..MOST_FOURS {
        let [a, b, c, d] = words.as_chunks().0[four];
        let [ab_even, ab_odd] = a.zip64(b);
        let [cd_even, cd_odd] = c.zip64(d);
        let [lane0, lane2] = ab_even.zip128(cd_even);
        let [lane1, lane3] = ab_odd.zip128(cd_odd);
        transposed[four] = [lane0, lane1, lane2, lane3];
    }
    let mut ended = LaneSet::EMPTY;
    for lane in lanes {
        let output = jobs[lane].next_output();
        ended.insert_if(jobs[lane].output.is_empty(), lane);
        let (fours, rest) = output.as_chunks_mut::<32>();
        for four in 0..MOST_FOURS {
            if let Some(bytes) = fours.get_mut(four) {
                *bytes = must_cast_slice(&transposed[four])[lane % 4 * W::PARTS + lane / 4 % W::PARTS];
            }
        }
        for (index, bytes) in (4 * fours.len()..).zip(rest.chunks_mut(8)) {
            let word: [u8; 8] = must_cast_slice(words)[N * index + lane];
            match bytes.first_chunk_mut() {
                Some(whole) => *whole = word,
                None => bytes.copy_from_slice(&word[..bytes.len()]),
            }
        }
    }
    ended
}

#[inline(always)]
fn clear<W: Wide>(words: &mut [W; WORDS], lanes: LaneSet) {
    let mut kept = W::splat(-1);
    for lane in lanes {
        kept = kept ^ mask_of(lane);
    }
    for word in words {
        *word = *word & kept;
    }
}
