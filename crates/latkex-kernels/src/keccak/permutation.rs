//! Keccak-f\[1600\] (FIPS 202, section 3), on one state or several.
//!
//! The `keccak` crate serves every CPU but those with AVX2 and no AVX-512. There, sixteen registers cannot hold a
//! state, and rounds that go from one buffer to another, a plane at a time, beat what the compiler makes of spilling.

use crate::Backend;
use crate::simd::{Lanes, Vector};
use bytemuck::must_cast_mut;
use core::hint::black_box;
use core::ops::{BitAnd, BitXor};
use keccak::{BackendClosure, Keccak};

/// The states that are permuted side by side.
pub(super) const LANES: usize = 4;

/// Where the words of one or more states lie.
pub(super) trait States {
    fn word(&mut self, lane: usize, index: usize) -> &mut u64;

    /// Permutes the states that are `busy`, and perhaps the others.
    fn permute(&mut self, backend: Backend, busy: [bool; LANES]);
}

/// One state, in lane 0.
pub(super) struct Single(pub(super) [u64; 25]);

/// Four states one after another, as the `keccak` crate takes them.
pub(super) struct Consecutive(pub(super) [[u64; 25]; LANES]);

/// Four states with the same word of each in one vector.
pub(super) struct Interleaved(pub(super) [Lanes; 25]);

impl States for Single {
    #[inline(always)]
    fn word(&mut self, _: usize, index: usize) -> &mut u64 {
        &mut self.0[index]
    }

    fn permute(&mut self, backend: Backend, _: [bool; LANES]) {
        if backend.runs_own_keccak() {
            // No vectors, but the back end's features include BMI.
            dispatch!(backend, |_V| rounds::<u64, Scalars>(&mut self.0));
        } else {
            Keccak::new().with_f1600(|permute| permute(&mut self.0));
        }
    }
}

impl States for Consecutive {
    #[inline(always)]
    fn word(&mut self, lane: usize, index: usize) -> &mut u64 {
        &mut self.0[lane][index]
    }

    fn permute(&mut self, _: Backend, busy: [bool; LANES]) {
        Keccak::new().with_backend(ByCrate(self, busy));
    }
}

struct ByCrate<'a>(&'a mut Consecutive, [bool; LANES]);

impl BackendClosure for ByCrate<'_> {
    fn call_once<B: keccak::Backend>(self) {
        let (groups, rest) = keccak::ParState1600::<B>::slice_as_chunks_mut(&mut self.0.0);
        let mut busy = &self.1[..];
        for group in groups {
            match only_one(busy.split_off(..group.len()).unwrap_or_default()) {
                Ok(lane) => B::get_f1600()(&mut group[lane]),
                Err(0) => {}
                Err(_) => B::get_par_f1600()(group),
            }
        }
        rest.iter_mut().for_each(B::get_f1600());
    }
}

/// The one busy lane, or else their number.
fn only_one(busy: &[bool]) -> Result<usize, usize> {
    let count = busy.iter().filter(|&&busy| busy).count();
    busy.iter().position(|&busy| busy).filter(|_| count == 1).ok_or(count)
}

impl States for Interleaved {
    #[inline(always)]
    fn word(&mut self, lane: usize, index: usize) -> &mut u64 {
        &mut must_cast_mut::<_, [[u64; LANES]; 25]>(&mut self.0)[index][lane]
    }

    fn permute(&mut self, backend: Backend, busy: [bool; LANES]) {
        if let Ok(lane) = only_one(&busy) {
            let mut single = Single(core::array::from_fn(|index| *self.word(lane, index)));
            single.permute(backend, busy);
            (0..25).for_each(|index| *self.word(lane, index) = single.0[index]);
        } else {
            dispatch!(backend, |V| rounds::<V, Vectors>(must_cast_mut(&mut self.0)));
        }
    }
}

/// The operations on a word `W`, which is 64 bits of one state or the same 64 bits of four.
trait Logic<W> {
    fn constant(value: u64) -> W;
    fn rotate(word: W, count: u32) -> W;
}

struct Scalars;
struct Vectors;

impl Logic<u64> for Scalars {
    #[inline(always)]
    fn constant(value: u64) -> u64 {
        value
    }

    #[inline(always)]
    fn rotate(word: u64, count: u32) -> u64 {
        word.rotate_left(count)
    }
}

impl<V: Vector> Logic<V> for Vectors {
    #[inline(always)]
    fn constant(value: u64) -> V {
        V::splat64(value)
    }

    #[inline(always)]
    fn rotate(word: V, count: u32) -> V {
        word.shl64(V::splat64(count.into())) | word.shr64(V::splat64((64 - count).into()))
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

#[inline(always)]
fn rounds<W: Copy + BitXor<Output = W> + BitAnd<Output = W>, L: Logic<W>>(state: &mut [W; 25]) {
    let (mut scratch, mut parity) = ([L::constant(0); 25], [L::constant(0); 5]);
    five_times!(|X| parity[X] = state[X] ^ state[X + 5] ^ state[X + 10] ^ state[X + 15] ^ state[X + 20]);
    // Hidden from the optimiser, the two buffers stay in memory. After an even number of rounds the state is back.
    let (mut from, mut to) = black_box((state, &mut scratch));
    for &iota in black_box(&IOTA[..]) {
        let mut theta = parity;
        five_times!(|X| theta[X] = parity[(X + 4) % 5] ^ L::rotate(parity[(X + 1) % 5], 1));
        five_times!(|Y| {
            let mut plane = theta;
            five_times!(|X| {
                const FROM: (usize, u32) = RHO_PI[X + 5 * Y];
                plane[X] = L::rotate(from[FROM.0] ^ theta[FROM.0 % 5], FROM.1);
            });
            five_times!(|X| {
                let chi = plane[X] ^ ((plane[(X + 1) % 5] ^ L::constant(!0)) & plane[(X + 2) % 5]);
                let word = if X + Y == 0 { chi ^ L::constant(iota) } else { chi };
                (to[X + 5 * Y], parity[X]) = (word, if Y == 0 { word } else { parity[X] ^ word });
            });
        });
        (from, to) = (to, from);
    }
}
