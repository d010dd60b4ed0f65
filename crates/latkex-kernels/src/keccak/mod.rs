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
use states::{Consecutive, States, only_one};

pub use deferred::Deferred;
pub use tandem::Tandem;

/// The words of a state.
const WORDS: usize = 25;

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
    phase: Phase,
    output: &'a mut [u8],
}

/// A whole word, as is every field of a job: copying a job just after a narrower store would stall.
#[derive(PartialEq)]
#[repr(usize)]
enum Phase {
    Absorbing,
    Squeezing,
}

impl Function {
    /// A job that will fill `output` with the hash of `first ‖ second`.
    #[inline]
    pub fn job<'a>(self, first: &'a [u8], second: &'a [u8], output: &'a mut [u8]) -> Job<'a> {
        Job { function: self, input: [first, second], phase: Phase::Absorbing, output }
    }

    /// Fills `output` with the hash of `first ‖ second`.
    pub fn hash(self, backend: Backend, first: &[u8], second: &[u8], output: &mut [u8]) {
        self.stream(backend, first, second).read(output);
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
        self.absorb_block(state, 0);
        while self.phase == Phase::Absorbing {
            state.permute(backend, [true]);
            self.absorb_block(state, 0);
        }
    }

    /// Adds the next block to the state, padded if it is the last. After that, does nothing.
    #[inline(always)]
    fn absorb_block<const N: usize>(&mut self, states: &mut impl States<N>, lane: usize) {
        if self.phase == Phase::Squeezing {
            return;
        }
        let rate = self.function.rate;
        let mut filled = 0;
        for part in &mut self.input {
            let (now, later) = part.split_at(part.len().min(rate - filled));
            // Single bytes up to the next word of the state, then whole words, then single bytes again.
            let (head, body) = now.split_at(now.len().min(filled.wrapping_neg() % 8));
            let (words, tail) = body.as_chunks();
            absorb_bytes(states, lane, filled, head);
            for (index, &word) in (filled.div_ceil(8)..WORDS).zip(words) {
                *states.word(lane, index) ^= u64::from_le_bytes(word);
            }
            filled += now.len();
            *part = later;
            absorb_bytes(states, lane, filled - tail.len(), tail);
        }
        if filled < rate {
            // pad10*1 (Algorithm 9).
            *states.word(lane, filled / 8) ^= self.function.suffix << (filled % 8 * 8);
            *states.word(lane, rate / 8 - 1) ^= 1 << 63;
            self.phase = Phase::Squeezing;
        }
    }

    /// Takes the room for the next block of output. It is empty until the input is absorbed.
    #[inline(always)]
    fn next_output(&mut self) -> &'a mut [u8] {
        let length = if self.phase == Phase::Absorbing { 0 } else { self.output.len().min(self.function.rate) };
        let (now, later) = core::mem::take(&mut self.output).split_at_mut(length);
        self.output = later;
        now
    }

    /// Does the rest of the job on a state of its own.
    fn finish(&mut self, backend: Backend, state: Single) {
        let mut stream = Stream { backend, state, rate: self.function.rate };
        self.absorb(backend, &mut stream.state);
        stream.read(self.output);
    }
}

/// Adds bytes to the state, from its byte `position` on.
#[inline(always)]
fn absorb_bytes<const N: usize>(states: &mut impl States<N>, lane: usize, position: usize, bytes: &[u8]) {
    for (at, &byte) in (position..).zip(bytes) {
        *states.word(lane, at / 8) ^= u64::from(byte) << (at % 8 * 8);
    }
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
    let mut jobs = jobs.into_iter().fuse();
    run_queue(backend, &mut |slot| *slot = jobs.next());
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

/// Puts the next job, if there is one, in a lane's slot. Returning it instead would cost a copy that stalls.
type Queue<'q, 'a> = &'q mut dyn FnMut(&mut Option<Job<'a>>);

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
    let mut jobs: [Option<Job>; N] = [const { None }; N];
    jobs.iter_mut().for_each(&mut *queue);
    while jobs.iter().any(Option::is_some) {
        let busy = jobs.each_ref().map(Option::is_some);
        // A lane is idle only once the queue is empty, so a job that is alone stays alone.
        if S::SINGLE_IS_FASTER
            && let Ok(lane) = only_one(&busy)
            && let Some(job) = &mut jobs[lane]
        {
            return job.finish(backend, Consecutive([core::array::from_fn(|index| *states.word(lane, index))]));
        }
        let mut outputs: [&mut [u8]; N] = core::array::from_fn(|_| Default::default());
        for (lane, slot) in jobs.iter_mut().enumerate() {
            let Some(job) = slot else { continue };
            job.absorb_block(states, lane);
            outputs[lane] = job.next_output();
        }
        states.permute(backend, busy);
        states.squeeze(backend, &mut outputs);

        let mut starting = [false; N];
        for (lane, slot) in jobs.iter_mut().enumerate() {
            if slot.as_ref().is_some_and(|job| job.output.is_empty()) {
                queue(slot);
                starting[lane] = slot.is_some();
            }
        }
        if starting != [false; N] {
            states.clear(backend, starting);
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
