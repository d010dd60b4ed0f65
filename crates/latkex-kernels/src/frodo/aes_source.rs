//! The public matrix as AES-128 blocks, with the first two of the ten rounds shared.
//!
//! Entries j to j + 7 of row i are the encryption of a block that holds i and j, so a vector is one strip of one row.
//!
//! Round 1 spreads the bytes of i over columns 0 and 3 of the state, and those of j over columns 1 and 2. Round 2
//! substitutes each byte on its own and is linear otherwise. So its output is one *term* for i XOR one term for j, and
//! the terms are computed once. That is the known trick of caching counter mode's first rounds, applied to two
//! counters.

use super::product::{AT_ONCE, SECRETS, Source, WIDEST_BAND, bands};
use crate::aes::expand_key;
use crate::simd::{AesVector, Buffer, Vector};

const ROUNDS: usize = 10;
/// The rounds that the terms have been through. A [`Source`] does the others, one beside each secret.
const SHARED_ROUNDS: usize = ROUNDS - SECRETS;
/// The entries in a block.
pub(super) const BLOCK_ENTRIES: u32 = 8;

/// The four bytes of a block that are not zero.
pub(super) const fn counter(i: u32, j: u32) -> u32 {
    i | j << 16
}

pub(super) struct AesSource<'a, W> {
    keys: [W; ROUNDS + 1],
    row_terms: &'a [[u8; 16]],
    strip_terms: &'a [W],
}

/// Room for the terms of an n × n matrix: a block for each row, and then the blocks of one row, in whole bands.
pub(super) fn room_for_terms(n: usize) -> Buffer {
    Buffer::zeroed(n / 2 + n.next_multiple_of(WIDEST_BAND) / 16)
}

impl<'a, W: AesVector> AesSource<'a, W> {
    #[inline(always)]
    pub(super) fn new<V: Vector + AesVector>(key: &[u8; 16], n: usize, room: &'a mut Buffer) -> Self {
        let mut narrow_keys = [V::zero(); ROUNDS + 1];
        let mut keys = [W::zero(); ROUNDS + 1];
        expand_key(key, &mut narrow_keys);
        for round in 0..ROUNDS + 1 {
            keys[round] = W::splat128(&narrow_keys[round].halves()[0]);
        }

        let (row_terms, strip_terms) = room.split_at_mut(n / 2);
        let strip_terms = &mut W::view_mut(strip_terms)[..AT_ONCE * bands::<W>(n)];
        Self::two_rounds(&keys, counter(1, 0), W::view_mut(row_terms));
        Self::two_rounds(&keys, counter(0, BLOCK_ENTRIES), strip_terms);
        // Both terms hold the output for i = j = 0, and their XOR should hold it once.
        let row_terms: &[[u8; 16]] = bytemuck::must_cast_slice(row_terms);
        for term in &mut *strip_terms {
            *term = *term ^ W::splat128(&row_terms[0]);
        }
        Self { keys, row_terms, strip_terms }
    }

    /// Takes the blocks 0, `step`, 2·`step`, … through two rounds.
    #[inline(always)]
    fn two_rounds(keys: &[W; ROUNDS + 1], step: u32, output: &mut [W]) {
        let mut blocks = W::from_blocks(|i| i * step);
        let stride = W::from_blocks(|_| W::LANES as u32 / BLOCK_ENTRIES * step);
        for states in output {
            *states = (blocks ^ keys[0]).aes_round(keys[1]).aes_round(keys[2]);
            blocks = blocks.add32(stride);
        }
    }
}

impl<W: AesVector> Source<W> for AesSource<'_, W> {
    const WINOGRAD: bool = W::PARTS == 2;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.row_terms.len()
    }

    #[inline(always)]
    fn begin_along(&self, row: usize, band: usize) -> [W; AT_ONCE] {
        let row = W::splat128(&self.row_terms[row]);
        let [a, b, c, d] = self.strip_terms.as_chunks().0[band];
        [row ^ a, row ^ b, row ^ c, row ^ d]
    }

    #[inline(always)]
    fn begin_down(&self, group: usize, strip: usize) -> [W; AT_ONCE] {
        let terms = &self.row_terms.as_chunks::<AT_ONCE>().0[group];
        let mut states = [self.strip_terms[strip]; AT_ONCE];
        for j in 0..AT_ONCE {
            states[j] = states[j] ^ W::splat128(&terms[j]);
        }
        states
    }

    #[inline(always)]
    fn round(&self, round: usize, state: W) -> W {
        let state = if round < SECRETS - 1 {
            state.aes_round(self.keys[SHARED_ROUNDS + 1 + round])
        } else {
            state.aes_last_round(self.keys[ROUNDS])
        };
        if W::WIDE_AES { state.pinned() } else { state }
    }
}
