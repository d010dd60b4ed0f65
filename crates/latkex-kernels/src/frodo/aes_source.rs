//! The public matrix as AES blocks, with the first two of the ten rounds shared.
//!
//! Round 1 spreads the bytes of i over columns 0 and 3 of the state, and those of j over columns 1 and 2. Round 2
//! substitutes each byte on its own and is linear otherwise. So its output is one term for i XOR one term for j.

use super::product::{Source, bands};
use crate::aes::expand_key;
use crate::simd::{AesVector, Buffer, Vector};

/// The four bytes of a block that are not zero.
pub(super) const fn counter(i: u32, j: u32) -> u32 {
    i | j << 16
}

pub(super) struct AesSource<'a, W> {
    keys: [W; 11],
    row_terms: &'a [[u8; 16]],
    strip_terms: &'a [W],
}

/// Room for the terms of an n × n matrix.
pub(super) fn room_for_terms(n: usize) -> Buffer {
    Buffer::zeroed(n / 2 + n.next_multiple_of(128) / 16)
}

impl<'a, W: AesVector> AesSource<'a, W> {
    #[inline(always)]
    pub(super) fn new<V: Vector + AesVector>(key: &[u8; 16], n: usize, room: &'a mut Buffer) -> Self {
        let (mut narrow_keys, mut keys) = ([V::zero(); 11], [W::zero(); 11]);
        expand_key(key, &mut narrow_keys);
        for round in 0..11 {
            keys[round] = W::splat128(&narrow_keys[round].halves()[0]);
        }

        let (row_terms, strip_terms) = room.split_at_mut(n / 2);
        let strip_terms = &mut W::view_mut(strip_terms)[..4 * bands::<W>(n)];
        Self::two_rounds(&keys, counter(1, 0), W::view_mut(row_terms));
        Self::two_rounds(&keys, counter(0, 8), strip_terms);
        // Both terms hold the output for i = j = 0, and their XOR should hold it once.
        let row_terms: &[[u8; 16]] = bytemuck::must_cast_slice(row_terms);
        for term in &mut *strip_terms {
            *term = *term ^ W::splat128(&row_terms[0]);
        }
        Self { keys, row_terms, strip_terms }
    }

    /// Takes the blocks 0, `step`, 2·`step`, … through two rounds.
    #[inline(always)]
    fn two_rounds(keys: &[W; 11], step: u32, output: &mut [W]) {
        let (mut blocks, stride) = (W::from_blocks(|i| i * step), W::from_blocks(|_| W::LANES as u32 / 8 * step));
        for states in output {
            (*states, blocks) = ((blocks ^ keys[0]).aes_round(keys[1]).aes_round(keys[2]), blocks.add32(stride));
        }
    }
}

impl<W: AesVector> Source<W> for AesSource<'_, W> {
    #[inline(always)]
    fn rows(&self) -> usize {
        self.row_terms.len()
    }

    #[inline(always)]
    fn begin_along(&self, row: usize, band: usize) -> [W; 4] {
        let (row, [a, b, c, d]) = (W::splat128(&self.row_terms[row]), self.strip_terms.as_chunks().0[band]);
        [row ^ a, row ^ b, row ^ c, row ^ d]
    }

    #[inline(always)]
    fn begin_down(&self, group: usize, strip: usize) -> [W; 4] {
        let (terms, mut states) = (&self.row_terms.as_chunks::<4>().0[group], [self.strip_terms[strip]; 4]);
        for j in 0..4 {
            states[j] = states[j] ^ W::splat128(&terms[j]);
        }
        states
    }

    #[inline(always)]
    fn round(&self, round: usize, state: W) -> W {
        let state = if round < 7 { state.aes_round(self.keys[3 + round]) } else { state.aes_last_round(self.keys[10]) };
        if W::WIDE_AES { state.pinned() } else { state }
    }
}
