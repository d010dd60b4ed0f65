//! The constants of Keccak-f\[1600\], from FIPS 202, section 3.2, and a way to index them at compile time.

use super::WORDS;

const ROUNDS: usize = 24;

/// For each word of a round's output, the word that π moves there and the count by which ρ turns it first.
pub(super) const RHO_PI: [(usize, u32); WORDS] = {
    let mut table = [(0, 0); WORDS];
    // ρ (Algorithm 2) visits every word but (0, 0), and each of its steps is also where π (Algorithm 3) moves that
    // word.
    let (mut x, mut y) = (1, 0);
    let mut t = 0;
    while t < 24 {
        let (next_x, next_y) = (y, (2 * x + 3 * y) % 5);
        table[next_x + 5 * next_y] = (x + 5 * y, (t + 1) * (t + 2) / 2 % 64);
        (x, y) = (next_x, next_y);
        t += 1;
    }
    table
};

/// The round constants (Algorithm 6): seven bits each, from the shift register of Algorithm 5.
pub(super) static IOTA: [u64; ROUNDS] = {
    let mut table = [0; ROUNDS];
    let mut register = 1_u64;
    let mut t = 0;
    while t < 7 * ROUNDS {
        table[t / 7] |= (register & 1) << ((1 << (t % 7)) - 1);
        // Times x, modulo x⁸ + x⁶ + x⁵ + x⁴ + 1.
        register = (register << 1) ^ ((register >> 7) * 0x171);
        t += 1;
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
pub(super) use five_times;
