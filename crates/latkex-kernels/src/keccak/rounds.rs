//! The 24 rounds of Keccak-f\[1600\], on words of one state or of several.
//!
//! Word x + 5y is the standard's lane (x, y), and a *plane* is the five words with the same y.
//!
//! The steps are those of FIPS 202, section 3.2. As is usual, a round does them all for one plane before the next, and
//! sums the columns for the next round's θ as it goes.

use super::WORDS;
use super::tables::{IOTA, RHO_PI, five_times};
use crate::simd::Wide;
use core::hint::black_box;
use core::ops::{BitAnd, BitXor};

/// 64 bits of one state, or the same 64 bits of several.
pub(super) trait Word: Copy + BitXor<Output = Self> + BitAnd<Output = Self> {
    fn constant(value: u64) -> Self;
    fn rotate(self, count: u32) -> Self;
}

impl Word for u64 {
    #[inline(always)]
    fn constant(value: u64) -> Self {
        value
    }

    #[inline(always)]
    fn rotate(self, count: u32) -> Self {
        self.rotate_left(count)
    }
}

impl<V: Wide> Word for V {
    #[inline(always)]
    fn constant(value: u64) -> Self {
        V::splat64(value)
    }

    #[inline(always)]
    fn rotate(self, count: u32) -> Self {
        self.shl64(V::splat64(count.into())) | self.shr64(V::splat64((64 - count).into()))
    }
}

/// For 32 registers, which hold the whole state.
#[inline(always)]
pub(super) fn in_registers<W: Word>(mut state: [W; WORDS]) -> [W; WORDS] {
    for &iota in black_box(&IOTA[..]) {
        let before = state;
        round(&before, parity(&before), iota, &mut state);
    }
    state
}

/// For sixteen registers, which leave most of the state on the stack. With two rounds to a turn of the loop, the
/// compiler can spill to one place and then back to the other, instead of copying the state after each.
#[inline(always)]
pub(super) fn in_memory<W: Word>(state: &mut [W; WORDS]) {
    let mut even = *state;
    let mut odd = even;
    let mut parity = parity(&even);
    for &[first, second] in black_box(IOTA.as_chunks().0) {
        parity = round(&even, parity, first, &mut odd);
        parity = round(&odd, parity, second, &mut even);
    }
    *state = even;
}

/// The XOR of each column.
#[inline(always)]
fn parity<W: Word>(state: &[W; WORDS]) -> [W; 5] {
    let mut parity = [state[0]; 5];
    five_times!(|X| parity[X] = state[X] ^ state[X + 5] ^ state[X + 10] ^ state[X + 15] ^ state[X + 20]);
    parity
}

/// θ, ρ, π, χ and ι. Takes the [`parity`] of `from`, and gives that of `to`.
#[inline(always)]
fn round<W: Word>(from: &[W; WORDS], mut parity: [W; 5], iota: u64, to: &mut [W; WORDS]) -> [W; 5] {
    // What θ adds to each column: D of Algorithm 1.
    let mut theta = parity;
    five_times!(|X| theta[X] = parity[(X + 4) % 5] ^ parity[(X + 1) % 5].rotate(1));
    five_times!(|Y| {
        // θ, ρ and π.
        let mut plane = theta;
        five_times!(|X| {
            const FROM: (usize, u32) = RHO_PI[X + 5 * Y];
            plane[X] = (from[FROM.0] ^ theta[FROM.0 % 5]).rotate(FROM.1);
        });
        // χ and ι.
        five_times!(|X| {
            let chi = plane[X] ^ ((plane[(X + 1) % 5] ^ W::constant(!0)) & plane[(X + 2) % 5]);
            let word = if X + Y == 0 { chi ^ W::constant(iota) } else { chi };
            parity[X] = if Y == 0 { word } else { parity[X] ^ word };
            to[X + 5 * Y] = word;
        });
    });
    parity
}
