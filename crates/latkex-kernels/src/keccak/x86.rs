//! Keccak on x86-64: one state, or states side by side in vectors, four with AVX2 and eight with AVX-512.
//!
//! Of N states, word i of the one in lane l is at N·i + l. This is the textbook layout, in which the
//! [rounds](super::rounds) need no shuffles.

use super::WORDS;
use super::rounds::{in_memory, in_registers};
#[cfg(target_arch = "x86_64")]
use super::states::MOST_FOURS;
use super::states::States;
use crate::Backend;
use crate::ring::butterfly::{gather, scatter};
use crate::simd::Block;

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

    fn permute(&mut self, backend: Backend, _: [bool; 4]) {
        dispatch_on!(Avx2, backend, |V| in_memory(&mut V::view_mut(&mut self.0).as_chunks_mut().0[0]));
    }

    fn squeeze(&mut self, backend: Backend, outputs: &mut [&mut [u8]; 4]) {
        dispatch_on!(Avx2, backend, |V| {
            let mut rooms = outputs.each_mut().map(|output| output.as_chunks_mut().0);
            for four in 0..MOST_FOURS {
                // Four words of every state are a 4 × 4 matrix, and its transpose has a vector for each lane.
                let [a, b, c, d] = V::view(&self.0).as_chunks().0[four];
                let [ab_even, ab_odd] = a.zip64(b);
                let [cd_even, cd_odd] = c.zip64(d);
                let [lane0, lane2] = ab_even.zip128(cd_even);
                let [lane1, lane3] = ab_odd.zip128(cd_odd);
                for (room, words) in rooms.iter_mut().zip([lane0, lane1, lane2, lane3]) {
                    if let Some(bytes) = room.get_mut(four) {
                        *bytes = words.get::<[u8; 32]>();
                    }
                }
            }
            for (lane, output) in outputs.iter_mut().enumerate() {
                self.squeeze_rest(lane, output);
            }
        });
    }

    fn clear(&mut self, backend: Backend, chosen: [bool; 4]) {
        dispatch_on!(Avx2, backend, |V| {
            let kept = V::new(chosen.map(|is_chosen| if is_chosen { 0 } else { u64::MAX }));
            for words in V::view_mut(&mut self.0) {
                *words = *words & kept;
            }
        });
    }
}

impl States<8> for Eight {
    const ZERO: Self = Self(Block::ZERO);

    #[inline(always)]
    fn word(&mut self, lane: usize, index: usize) -> &mut u64 {
        &mut self.0.values_mut()[8 * index + lane]
    }

    fn permute(&mut self, backend: Backend, busy: [bool; 8]) {
        if busy[4..] == [false; 4] {
            // Most CPUs get through half the width sooner.
            dispatch_on!(Avx512, backend, |V| {
                let vectors = V::view_mut(&mut self.0);
                scatter(in_registers(gather(vectors, 0, 2)), vectors, 0, 2);
            });
        } else {
            dispatch_on!(Avx512, backend, |_V, W| {
                let words = &mut W::view_mut(&mut self.0).as_chunks_mut().0[0];
                *words = in_registers(*words);
            });
        }
    }
}
