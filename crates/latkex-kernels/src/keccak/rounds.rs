//! The rounds of Keccak-f\[1600\] (FIPS 202, section 3), on words of one state or of several.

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

/// For each word of a round's output, the word that π moves there and the count by which ρ turns it first.
const RHO_PI: [(usize, u32); 25] = {
    let (mut table, mut x, mut y, mut t) = ([(0, 0); 25], 1, 0, 0);
    while t < 24 {
        let to = (y, (2 * x + 3 * y) % 5);
        table[to.0 + 5 * to.1] = (x + 5 * y, (t + 1) * (t + 2) / 2 % 64);
        ((x, y), t) = (to, t + 1);
    }
    table
};

/// The round constants, from the shift register of Algorithm 5.
static IOTA: [u64; 24] = {
    let (mut table, mut register, mut t) = ([0; 24], 1_u64, 0);
    while t < 7 * 24 {
        table[t / 7] |= (register & 1) << ((1 << (t % 7)) - 1);
        (register, t) = ((register << 1) ^ ((register >> 7) * 0x171), t + 1);
    }
    table
};

/// Repeats a statement with `$i` as the constants 0 to 4.
macro_rules! five_times {
    (|$i:ident| $body:expr) => {
        five_times!($i, $body, 0 1 2 3 4)
    };
    ($i:ident, $body:expr, $($value:literal)+) => {{$({
        const $i: usize = $value;
        $body;
    })+}};
}

/// For 32 registers, which hold the whole state.
#[inline(always)]
pub(super) fn in_registers<W: Word>(mut state: [W; 25]) -> [W; 25] {
    for &iota in black_box(&IOTA[..]) {
        let before = state;
        round(&before, parity(&before), iota, &mut state);
    }
    state
}

/// For sixteen registers. Going from one buffer to another, a plane at a time, beats what the compiler makes of spilling.
#[inline(always)]
pub(super) fn in_memory<W: Word>(state: &mut [W; 25]) {
    let (mut scratch, mut parity) = ([W::constant(0); 25], parity(state));
    // Hidden from the optimiser, the two buffers stay in memory. After an even number of rounds the state is back.
    let (mut from, mut to) = black_box((state, &mut scratch));
    for &iota in black_box(&IOTA[..]) {
        parity = round(from, parity, iota, to);
        (from, to) = (to, from);
    }
}

/// The XOR of each column.
#[inline(always)]
fn parity<W: Word>(state: &[W; 25]) -> [W; 5] {
    let mut parity = [state[0]; 5];
    five_times!(|X| parity[X] = state[X] ^ state[X + 5] ^ state[X + 10] ^ state[X + 15] ^ state[X + 20]);
    parity
}

/// θ, ρ, π, χ and ι. Takes the [`parity`] of `from`, and gives that of `to`.
#[inline(always)]
fn round<W: Word>(from: &[W; 25], mut parity: [W; 5], iota: u64, to: &mut [W; 25]) -> [W; 5] {
    let mut theta = parity;
    five_times!(|X| theta[X] = parity[(X + 4) % 5] ^ parity[(X + 1) % 5].rotate(1));
    five_times!(|Y| {
        let mut plane = theta;
        five_times!(|X| {
            const FROM: (usize, u32) = RHO_PI[X + 5 * Y];
            plane[X] = (from[FROM.0] ^ theta[FROM.0 % 5]).rotate(FROM.1);
        });
        five_times!(|X| {
            let chi = plane[X] ^ ((plane[(X + 1) % 5] ^ W::constant(!0)) & plane[(X + 2) % 5]);
            let word = if X + Y == 0 { chi ^ W::constant(iota) } else { chi };
            (to[X + 5 * Y], parity[X]) = (word, if Y == 0 { word } else { parity[X] ^ word });
        });
    });
    parity
}
