//! Eight short inputs to SHAKE128 whose outputs stay in their lanes, for a reader that can use them so.

use super::rounds::in_registers;
use super::{SHAKE128, WORDS};
use crate::Backend;
use crate::simd::Lanes;
use bytemuck::{must_cast, must_cast_slice_mut};

/// The most words of an input with its suffix.
const INPUT_WORDS: usize = 3;
const RATE_WORDS: usize = SHAKE128.rate / 8;

/// Sets word 8·i + l of `output` to word i of SHAKE128(`prefixes[l]` ‖ `seed`). The back end must be wide, and the
/// inputs public: nothing is wiped.
pub(crate) fn shake128_in_lanes(backend: Backend, prefixes: [[u8; 2]; 8], seed: &[u8; 16], output: &mut [Lanes]) {
    let mut inputs = [[0_u64; 8]; INPUT_WORDS];
    for (lane, prefix) in prefixes.iter().enumerate() {
        let mut words = [0_u64; INPUT_WORDS];
        let bytes: &mut [u8] = must_cast_slice_mut(&mut words);
        bytes[..2].copy_from_slice(prefix);
        bytes[2..18].copy_from_slice(seed);
        bytes[18] = SHAKE128.suffix as u8;
        for i in 0..INPUT_WORDS {
            inputs[i][lane] = words[i];
        }
    }
    dispatch_on!(Avx512, backend, |_V, W| {
        let mut state = [W::zero(); WORDS];
        for i in 0..INPUT_WORDS {
            state[i] = must_cast(inputs[i]);
        }
        // The end of the padding.
        state[RATE_WORDS - 1] = W::splat64(1 << 63);
        for block in W::view_mut(output).as_chunks_mut::<RATE_WORDS>().0 {
            state = in_registers(state);
            block.copy_from_slice(&state[..RATE_WORDS]);
        }
    });
}

/// The length of an output that holds so many words of each stream. It is a whole number of blocks.
pub(crate) const fn vectors_for(words: usize) -> usize {
    2 * words.next_multiple_of(RATE_WORDS)
}
