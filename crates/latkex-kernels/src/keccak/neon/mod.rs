//! Keccak on AArch64 without the SHA-3 extension: two states in NEON's registers, and a third in the general ones.
//!
//! The two kinds of register have their own execution units, so the third state adds little time to the other two.
//! That, and the [postponed rotations](words::Scalar), are from Becker and Kannwischer, "Hybrid scalar/vector
//! implementations of Keccak and SPHINCS+ on AArch64".
//!
//! A state nearly fills its registers. So a round takes the steps of FIPS 202, section 3.2, in an order that keeps few
//! other words alive, and [pins](Word::pinned) each result, which holds the compiler to that order.
//!
//! This has not been timed on hardware. LLVM's models predict that it loses to the `keccak` crate's scalar code for one
//! state on the Cortex-A72 and for several on the Cortex-A55, and that it may beat the SHA-3 extension on the Neoverse
//! V1, V2 and N2.

mod words;

use super::WORDS;
use super::tables::{IOTA, RHO_PI, five_times};
use core::hint::black_box;
use words::{Pair, Scalar, Trio, Word};

type State = [u64; WORDS];

/// The most states that are permuted together.
pub(super) const LANES: usize = 3;

/// Repeats a statement with `$i` as the constants 0 to 24.
macro_rules! each_word {
    (|$i:ident| $body:expr) => {
        five_times!(|ROW| five_times!(|COLUMN| {
            const $i: usize = COLUMN + 5 * ROW;
            $body;
        }))
    };
}

/// Permutes the states that are `busy`.
#[inline(never)]
pub(super) fn permute_busy<const N: usize>(states: &mut [State; N], busy: [bool; N]) {
    let mut waiting = states.iter_mut().zip(busy).filter_map(|(state, busy)| busy.then_some(state));
    while let Some(first) = waiting.next() {
        match (waiting.next(), waiting.next()) {
            (Some(second), Some(third)) => permute::<3, Trio>([first, second, third]),
            (Some(second), None) => permute::<2, Pair>([first, second]),
            (None, _) => permute::<1, Scalar>([first]),
        }
    }
}

#[inline(never)]
fn permute<const N: usize, W: Word<N>>(mut states: [&mut State; N]) {
    // A build for size would fill the array in a loop, and then lose track of what each word owes.
    let mut words = const { [W::ZERO; WORDS] };
    each_word!(|I| words[I] = W::load(&states, I).owing(OWED[I]));
    for &iota in black_box(&IOTA[..]) {
        round(&mut words, iota);
    }
    each_word!(|I| words[I].store(&mut states, I));
}

/// The rotation that each word owes between rounds. These are what χ leaves anyway, so that keeping to them is free.
/// Any others would give the same result, with more instructions.
const OWED: [u32; WORDS] = {
    let mut table = [0; WORDS];
    let mut i = 0;
    while i < WORDS {
        table[i] = RHO_PI[along_plane(i, 2)].1;
        i += 1;
    }
    table
};

/// The words in an order in which π can move them in place: each takes the value of the next. Word 0 does not move.
const PI_ORDER: [usize; WORDS] = {
    let mut order = [0; WORDS];
    order[1] = 1;
    let mut t = 2;
    while t < WORDS {
        order[t] = RHO_PI[order[t - 1]].0;
        t += 1;
    }
    order
};

/// From the word (x, y), gives (x + `steps`, y).
const fn along_plane(word: usize, steps: usize) -> usize {
    word / 5 * 5 + (word + steps) % 5
}

#[inline(always)]
fn round<const N: usize, W: Word<N>>(state: &mut [W; WORDS], iota: u64) {
    // C of Algorithm 1.
    let mut parity = const { [W::ZERO; 5] };
    five_times!(|X| {
        let column = state[X] ^ state[X + 5] ^ state[X + 10] ^ state[X + 15] ^ state[X + 20];
        parity[X] = column.owing(0).pinned();
    });

    // D of Algorithm 1. In steps of two, each word after the first is the last to need one of the parities.
    let mut theta = parity;
    five_times!(|STEP| {
        const X: usize = 2 * STEP % 5;
        theta[X] = (parity[(X + 1) % 5].rotate::<1>() ^ parity[(X + 4) % 5]).pinned();
    });

    // θ, ρ and π.
    let mut moved = *state;
    each_word!(|STEP| {
        const TO: usize = PI_ORDER[STEP];
        const FROM: usize = RHO_PI[TO].0;
        moved[TO] = (state[FROM] ^ theta[FROM % 5]).rotate::<{ RHO_PI[TO].1 }>().pinned();
    });

    // χ and ι.
    each_word!(|I| {
        const NEXT: usize = along_plane(I, 1);
        const AFTER_NEXT: usize = along_plane(I, 2);
        state[I] = (moved[I] ^ moved[NEXT].not_and(moved[AFTER_NEXT])).owing(OWED[I]).pinned();
    });
    state[0] = W::constant(iota) ^ state[0];
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_choice_of_busy_states_matches_the_keccak_crate_and_spares_the_rest() {
        let mut rng = fastrand::Rng::with_seed(3);
        for choice in 0..1 << 5 {
            let busy: [bool; 5] = core::array::from_fn(|lane| choice >> lane & 1 == 1);
            let mut states = busy.map(|_| core::array::from_fn(|_| rng.u64(..)));
            let mut expected = states;
            for lane in (0..5).filter(|&lane| busy[lane]) {
                keccak::Keccak::new().with_f1600(|f1600| f1600(&mut expected[lane]));
            }
            permute_busy(&mut states, busy);
            assert_eq!(states, expected, "{busy:?}");
        }
    }
}
