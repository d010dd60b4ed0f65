//! SHA-3 and SHAKE: one stream at a time, or many short jobs side by side.
//!
//! A state is 25 little-endian *words* of 64 bits, with the standard's lane (x, y) at x + 5y. Here a *lane* is
//! something else: the place of one state among several that are permuted together.
//!
//! The sponge, its padding and the four functions are those of FIPS 202, sections 4 to 6. The queue of jobs is our own.
//!
//! ```
//! use latkex_kernels::{Backend, keccak::{self, SHA3_256, SHAKE128}};
//!
//! let (mut digest, mut stream) = ([0; 32], [0; 500]);
//! keccak::run(Backend::current(), [SHA3_256.job(b"a", b"bc", &mut digest), SHAKE128.job(b"", b"", &mut stream)]);
//! assert_eq!((&digest[..2], &stream[..2]), (&[0x3a, 0x98][..], &[0x7f, 0x9c][..]));
//! ```

mod deferred;
mod lane_set;
#[cfg(any(target_arch = "x86_64", test))]
pub(crate) mod lockstep;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
#[cfg(any(target_arch = "x86_64", test))]
mod rounds;
mod states;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon"), test))]
mod tables;
#[cfg(any(target_arch = "x86_64", test))]
mod x86;

use crate::Backend;
#[cfg(any(target_arch = "x86_64", test))]
use crate::backend::Isa;
use bytemuck::must_cast_ref;
use lane_set::LaneSet;
use states::{Consecutive, States};

pub use deferred::Deferred;
pub use tandem::Tandem;

/// The words of a state.
const WORDS: usize = 25;

/// The length of most seeds.
const SEED_LEN: usize = 32;

type Single = Consecutive<1>;

/// A member of the SHA-3 family. The caller chooses the output's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    /// The bytes of a block.
    rate: usize,
    /// The function's domain bits and then the first 1 of the padding, lowest bit first.
    suffix: u64,
}

/// SHAKE128.
pub const SHAKE128: Function = Function { rate: 168, suffix: 0x1f };
/// SHAKE256.
pub const SHAKE256: Function = Function { rate: 136, suffix: 0x1f };
/// SHA3-256, if 32 bytes are taken.
pub const SHA3_256: Function = Function { rate: 136, suffix: 0x06 };
/// SHA3-512, if 64 bytes are taken.
pub const SHA3_512: Function = Function { rate: 72, suffix: 0x06 };

/// One hash to compute. Its slices shrink as it is absorbed and squeezed.
pub struct Job<'a> {
    function: Function,
    input: [&'a [u8]; 2],
    output: &'a mut [u8],
}

impl Function {
    /// A job that will fill `output` with the hash of `first ‖ second`.
    #[inline]
    pub fn job<'a>(self, first: &'a [u8], second: &'a [u8], output: &'a mut [u8]) -> Job<'a> {
        Job { function: self, input: [first, second], output }
    }

    /// Fills `output` with the hash of `first ‖ second`.
    pub fn hash(self, backend: Backend, first: &[u8], second: &[u8], output: &mut [u8]) {
        self.job(first, second, output).finish(backend, Single::ZERO);
    }

    /// The hash of `first ‖ second`, for a reader that takes it in pieces or cannot know how much it needs.
    #[inline]
    pub fn stream(self, backend: Backend, first: &[u8], second: &[u8]) -> Stream {
        let mut stream = Stream { backend, state: Single::ZERO, rate: self.rate };
        self.job(first, second, &mut []).absorb(backend, &mut stream.state);
        stream
    }
}

impl<'a> Job<'a> {
    /// Absorbs everything, and leaves the last permutation to whoever squeezes.
    fn absorb(&mut self, backend: Backend, state: &mut Single) {
        while !self.absorb_block(|index, word| state.0[0][index] ^= word) {
            state.permute(backend, [true]);
        }
    }

    /// Takes the next block, and returns whether it was the last, which is padded. `add` XORs a word into the state's
    /// word of that index.
    #[inline(always)]
    fn absorb_block(&mut self, mut add: impl FnMut(usize, u64)) -> bool {
        let Function { rate, suffix } = self.function;
        match self.input {
            // The usual short job: a seed and an index.
            [seed, index] if seed.len() == SEED_LEN && index.len() < 8 => {
                for (i, &word) in seed.as_chunks().0.iter().enumerate() {
                    add(i, u64::from_le_bytes(word));
                }
                add(SEED_LEN / 8, partial_word(index) | suffix << (8 * index.len()));
            }
            _ if self.has_whole_block() => {
                for (i, &word) in (0..WORDS).zip(self.take_whole_block().as_chunks().0) {
                    add(i, u64::from_le_bytes(word));
                }
                return false;
            }
            _ => {
                let filled = self.absorb_bytes(&mut add);
                if filled == rate {
                    return false;
                }
                add(filled / 8, suffix << (filled % 8 * 8));
            }
        }
        // The end of pad10*1 (Algorithm 9).
        add(rate / 8 - 1, 1 << 63);
        true
    }

    /// Whether the next block lies in one piece, as most of a long job's do.
    #[inline(always)]
    fn has_whole_block(&self) -> bool {
        self.input[0].len() >= self.function.rate
    }

    #[inline(always)]
    fn take_whole_block(&mut self) -> &'a [u8] {
        self.input[0].split_off(..self.function.rate).expect("the block is whole")
    }

    /// Takes up to a block from inputs of any length, and returns how many bytes that was.
    #[inline(always)]
    fn absorb_bytes(&mut self, add: &mut impl FnMut(usize, u64)) -> usize {
        let rate = self.function.rate;
        let mut filled = 0;
        for part in &mut self.input {
            let (now, later) = part.split_at(part.len().min(rate - filled));
            // The bytes up to the next word of the state, then whole words, then the bytes that are left.
            let (head, body) = now.split_at(now.len().min(filled.wrapping_neg() % 8));
            let (words, tail) = body.as_chunks();
            if !head.is_empty() {
                add(filled / 8, partial_word(head) << (filled % 8 * 8));
            }
            for (index, &word) in (filled.div_ceil(8)..WORDS).zip(words) {
                add(index, u64::from_le_bytes(word));
            }
            filled += now.len();
            if !tail.is_empty() {
                add(filled / 8, partial_word(tail));
            }
            *part = later;
        }
        if self.input[0].is_empty() {
            self.input.swap(0, 1);
        }
        filled
    }

    /// Takes the room for the next block of output.
    #[inline(always)]
    fn next_output(&mut self) -> &'a mut [u8] {
        let length = self.output.len().min(self.function.rate);
        let (now, later) = core::mem::take(&mut self.output).split_at_mut(length);
        self.output = later;
        now
    }

    /// Does the rest of the job on a state of its own.
    #[inline(always)]
    fn finish(&mut self, backend: Backend, state: Single) {
        let mut stream = Stream { backend, state, rate: self.function.rate };
        self.absorb(backend, &mut stream.state);
        stream.read(self.output);
    }
}

/// Fewer than eight bytes, as the low ones of a word.
#[inline(always)]
fn partial_word(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The output of one hash, to be read block by block. It is wiped when dropped.
pub struct Stream {
    backend: Backend,
    state: Single,
    rate: usize,
}

impl Stream {
    /// The next block of output, which is as long as the function's rate.
    #[inline]
    pub fn next_block(&mut self) -> &[u8] {
        self.state.permute(self.backend, [true]);
        &must_cast_ref::<_, [u8; 8 * WORDS]>(&self.state.0)[..self.rate]
    }

    /// Fills `output` from the next blocks, and drops what is left of the last.
    pub fn read(&mut self, mut output: &mut [u8]) {
        while let Some(now) = output.split_off_mut(..output.len().min(self.rate)).filter(|now| !now.is_empty()) {
            now.copy_from_slice(&self.next_block()[..now.len()]);
        }
    }
}

/// Computes all the jobs. Each lane takes the next job as soon as it is free, so put long jobs first.
pub fn run<'a>(backend: Backend, jobs: impl IntoIterator<Item = Job<'a>>) {
    let mut jobs = jobs.into_iter();
    run_queue(backend, &mut |slots, free| {
        let mut unfilled = free;
        // Internal iteration, which runs each part of a chain as a plain loop.
        let _ = jobs.try_for_each(|job| {
            slots[unfilled.next()?] = job;
            (!unfilled.is_empty()).then_some(())
        });
        free.without(unfilled)
    });
}

/// Calls a function that is generic over the lanes and the layout of states, with those of the back end.
macro_rules! with_layout {
    ($function:ident($backend:ident $(, $argument:expr)*)) => {
        match $backend.isa() {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => $function::<8, x86::Eight>($backend $(, $argument)*),
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 | Isa::Avx2Vaes => $function::<4, x86::Four>($backend $(, $argument)*),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            _ if $backend.runs_neon_keccak() => {
                $function::<{ neon::LANES }, Consecutive<{ neon::LANES }>>($backend $(, $argument)*)
            }
            #[cfg(test)]
            Isa::Twin => $function::<8, x86::Eight>($backend $(, $argument)*),
            _ => $function::<4, Consecutive<4>>($backend $(, $argument)*),
        }
    };
}

// It comes after the macro, which it uses.
mod tandem;

/// Puts the next jobs in the slots of some free lanes, and returns the lanes that got one.
type Queue<'q, 'a> = &'q mut dyn FnMut(&mut [Job<'a>], LaneSet) -> LaneSet;

fn run_queue(backend: Backend, queue: Queue) {
    with_layout!(run_in_lanes(backend, queue));
}

/// Permutes one state, or one in every lane, and returns how many states that is.
#[cfg(feature = "yardstick")]
pub(crate) fn permute_repeatedly(backend: Backend, every_lane: bool, times: usize) -> usize {
    fn repeat<const N: usize, S: States<N>>(backend: Backend, times: usize) -> usize {
        let mut states = S::ZERO;
        (0..times).for_each(|_| states.permute(backend, [true; N]));
        N
    }
    if every_lane { with_layout!(repeat(backend, times)) } else { repeat::<1, Single>(backend, times) }
}

/// Each turn absorbs or squeezes one block of every lane's job, around one permutation of all the lanes.
fn run_in_lanes<const N: usize, S: States<N>>(backend: Backend, queue: Queue) {
    let mut states = S::ZERO;
    let states = &mut states;
    let jobs = &mut core::array::from_fn(|_| SHAKE128.job(&[], &[], &mut []));
    let mut busy = queue(jobs, LaneSet::first(N));
    let mut absorbing = busy;
    let mut may_be_more = busy == LaneSet::first(N);
    while !busy.is_empty() {
        // A lane is idle only once the queue is empty, so a job that is alone stays alone.
        if S::SINGLE_IS_FASTER
            && let Some(lane) = busy.only_one()
        {
            let job = &mut jobs[lane];
            let state = Consecutive([core::array::from_fn(|index| *states.word(lane, index))]);
            let mut stream = Stream { backend, state, rate: job.function.rate };
            if !absorbing.is_empty() {
                job.absorb(backend, &mut stream.state);
            }
            return stream.read(job.output);
        }
        if absorbing == busy {
            states.run_ahead(backend, jobs, busy);
        }
        if !absorbing.is_empty() {
            absorbing = absorbing.without(states.absorb(backend, jobs, absorbing));
        }
        states.permute(backend, core::array::from_fn(|lane| busy.contains(lane)));
        if absorbing == busy {
            continue;
        }
        let finished = states.squeeze(backend, jobs, busy.without(absorbing));
        busy = busy.without(finished);
        if may_be_more && !finished.is_empty() {
            let started = queue(jobs, finished);
            states.clear(backend, started);
            busy = busy.with(started);
            absorbing = absorbing.with(started);
            may_be_more = started == finished;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use sha3::digest::{Digest, ExtendableOutput};
    use std::{vec, vec::Vec};

    fn expected(function: Function, input: &[u8], length: usize) -> Vec<u8> {
        let mut output = vec![0; length];
        match function {
            SHAKE128 => sha3::Shake128::digest_xof(input, &mut output),
            SHAKE256 => sha3::Shake256::digest_xof(input, &mut output),
            SHA3_256 => output = sha3::Sha3_256::digest(input).to_vec(),
            _ => output = sha3::Sha3_512::digest(input).to_vec(),
        }
        output
    }

    /// Seeds with short indices and long jobs that end up alone each have a path of their own.
    #[test]
    fn long_hashes_beside_any_number_of_seeds_match_the_sha3_crate() {
        let mut rng = fastrand::Rng::with_seed(3);
        let data: Vec<u8> = (0..1700).map(|_| rng.u8(..)).collect();
        for (backend, round) in Backend::available().flat_map(|backend| (0..200).map(move |round| (backend, round))) {
            let long =
                [(SHAKE256, 32, 136 * (round % 12) + 32 * (round % 2), 32), (SHA3_256, rng.usize(..1600), 0, 32)];
            let short = (0..round % 20).map(|i| ([SHAKE128, SHAKE256][i / 9 % 2], 32, i % 9, [504, 128, 191][i % 3]));
            let mut cases: Vec<_> = (long.into_iter().skip(round % 3).chain(short).enumerate())
                .map(|(i, (function, first, second, size))| {
                    (function, &data[i..][..first + second], first, vec![0; size])
                })
                .collect();
            run(
                backend,
                cases.iter_mut().map(|(function, input, cut, out)| function.job(&input[..*cut], &input[*cut..], out)),
            );
            for (function, input, _, output) in cases {
                assert_eq!(output, expected(function, input, output.len()), "{backend:?} {round}");
            }
        }
    }

    #[test]
    fn batches_and_single_hashes_match_the_sha3_crate_at_every_input_length() {
        let mut rng = fastrand::Rng::with_seed(2);
        let data: Vec<u8> = (0..700).map(|_| rng.u8(..)).collect();
        for (backend, length) in Backend::available().flat_map(|backend| (0..350).map(move |length| (backend, length)))
        {
            let mut cases: Vec<_> = (0..1 + length % 9)
                .map(|i| {
                    let (function, size) =
                        [(SHAKE128, rng.usize(1..600)), (SHAKE256, 136 * i), (SHA3_256, 32), (SHA3_512, 64)][i % 4];
                    let input = &data[..length + 37 * i];
                    (function, input, rng.usize(..=input.len()), vec![0; size])
                })
                .collect();
            run(
                backend,
                cases.iter_mut().map(|(function, input, cut, out)| function.job(&input[..*cut], &input[*cut..], out)),
            );
            for (function, input, cut, batched) in cases {
                let mut single = vec![0; batched.len()];
                function.hash(backend, &input[..cut], &input[cut..], &mut single);
                assert_eq!(batched, expected(function, input, batched.len()));
                assert_eq!(single, batched);
            }
        }
    }
}
