//! ChaCha20 (RFC 8439, 2.3 and 2.4), with one block in each 32-bit lane.

use crate::Backend;
use crate::simd::{Block, Wide, transpose32};

const CONSTANT: &[u8; 16] = b"expand 32-byte k";
const COUNTER_WORD: usize = 12;
const BLOCK_LEN: usize = 64;
/// As many as the widest vector has 32-bit lanes.
const MOST_BLOCKS: usize = 16;

/// The blocks that one pass makes, in order.
type Keystream = Block<{ 2 * MOST_BLOCKS }>;

/// Adds the keystream to `text`, from the block `counter` on.
pub(super) fn apply_keystream(backend: Backend, key: &[u8], nonce: &[u8; 12], mut counter: u32, text: &mut [u8]) {
    let mut state = [0; BLOCK_LEN];
    state[..16].copy_from_slice(CONSTANT);
    state[16..48].copy_from_slice(key);
    state[52..].copy_from_slice(nonce);

    let mut keystream = Keystream::ZERO;
    dispatch!(backend, |_V, W| {
        let blocks_per_pass = W::LANES / 2;
        for piece in text.chunks_mut(BLOCK_LEN * blocks_per_pass) {
            blocks::<W>(&state, counter, &mut keystream);
            counter += blocks_per_pass as u32;
            for (byte, mask) in piece.iter_mut().zip(keystream.values::<u8>()) {
                *byte ^= mask;
            }
        }
    });
}

/// The block function, for as many counters from `first` on as `W` has 32-bit lanes.
#[inline(always)]
fn blocks<W: Wide>(state: &[u8; BLOCK_LEN], first: u32, keystream: &mut Keystream) {
    const LANE_NUMBERS: [u32; MOST_BLOCKS] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    let lane_numbers: W = bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&LANE_NUMBERS)[..size_of::<W>()]);

    let mut initial = [W::zero(); 16];
    for (word, bytes) in initial.iter_mut().zip(state.as_chunks().0) {
        *word = W::splat32(u32::from_le_bytes(*bytes));
    }
    initial[COUNTER_WORD] = W::splat32(first).add32(lane_numbers);

    let mut x = initial;
    for _ in 0..10 {
        // The columns, and then the diagonals.
        quarter_round(&mut x, [0, 4, 8, 12]);
        quarter_round(&mut x, [1, 5, 9, 13]);
        quarter_round(&mut x, [2, 6, 10, 14]);
        quarter_round(&mut x, [3, 7, 11, 15]);
        quarter_round(&mut x, [0, 5, 10, 15]);
        quarter_round(&mut x, [1, 6, 11, 12]);
        quarter_round(&mut x, [2, 7, 8, 13]);
        quarter_round(&mut x, [3, 4, 9, 14]);
    }
    for i in 0..16 {
        x[i] = x[i].add32(initial[i]);
    }

    // Transposed, eight words are one half of a block. A vector's second part belongs eight blocks later.
    for (half, words) in x.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        transpose32(words);
        for block in 0..8 {
            words[block].store_parts(&mut keystream[..], 2 * block + half, 2 * 8);
        }
    }
}

#[inline(always)]
fn quarter_round<W: Wide>(x: &mut [W; 16], [a, b, c, d]: [usize; 4]) {
    x[a] = x[a].add32(x[b]);
    x[d] = rotate_left(x[d] ^ x[a], 16);
    x[c] = x[c].add32(x[d]);
    x[b] = rotate_left(x[b] ^ x[c], 12);
    x[a] = x[a].add32(x[b]);
    x[d] = rotate_left(x[d] ^ x[a], 8);
    x[c] = x[c].add32(x[d]);
    x[b] = rotate_left(x[b] ^ x[c], 7);
}

#[inline(always)]
fn rotate_left<W: Wide>(words: W, count: u32) -> W {
    words.shl32(count) | words.shr32(32 - count)
}
