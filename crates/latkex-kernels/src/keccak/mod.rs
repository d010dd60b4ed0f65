//! SHA-3 and SHAKE (FIPS 202): one stream at a time, or many short jobs side by side in the permutation's lanes.

#[cfg(target_arch = "x86_64")]
mod rounds;
mod states;
#[cfg(target_arch = "x86_64")]
mod x86;

use crate::Backend;
#[cfg(target_arch = "x86_64")]
use crate::backend::Isa;
use bytemuck::must_cast_ref;
use states::{Consecutive, States};

type Single = Consecutive<1>;

/// A member of the SHA-3 family. The caller chooses the output's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    rate: usize,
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
        let mut stream = Stream { backend, state: Single::ZERO, rate: self.rate, position: self.rate };
        self.job(first, second, &mut []).absorb(backend, &mut stream.state);
        stream
    }
}

impl Job<'_> {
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
        let (rate, mut filled) = (self.function.rate, 0);
        for part in &mut self.input {
            let (now, later) = part.split_at(part.len().min(rate - filled));
            let (head, body) = now.split_at(now.len().min(filled.wrapping_neg() % 8));
            let (words, tail) = body.as_chunks();
            absorb_bytes(states, lane, filled, head);
            for (index, &word) in (filled.div_ceil(8)..25).zip(words) {
                *states.word(lane, index) ^= u64::from_le_bytes(word);
            }
            (filled, *part) = (filled + now.len(), later);
            absorb_bytes(states, lane, filled - tail.len(), tail);
        }
        if filled < rate {
            *states.word(lane, filled / 8) ^= self.function.suffix << (filled % 8 * 8);
            *states.word(lane, rate / 8 - 1) ^= 1 << 63;
            self.phase = Phase::Squeezing;
        }
    }

    /// Once the input is absorbed, writes the next block of output.
    #[inline(always)]
    fn squeeze_block<const N: usize>(&mut self, states: &mut impl States<N>, lane: usize) {
        if self.phase == Phase::Absorbing {
            return;
        }
        let length = self.output.len().min(self.function.rate);
        let (now, later) = core::mem::take(&mut self.output).split_at_mut(length);
        let (words, tail) = now.as_chunks_mut();
        let (fours, rest) = words.as_chunks_mut::<4>();
        for (four, words) in (0..5).zip(fours) {
            *words = [0, 1, 2, 3].map(|i| states.word(lane, 4 * four + i).to_le_bytes());
        }
        for (index, word) in (length / 32 * 4..25).zip(rest) {
            *word = states.word(lane, index).to_le_bytes();
        }
        if !tail.is_empty() {
            tail.copy_from_slice(&states.word(lane, length / 8).to_le_bytes()[..tail.len()]);
        }
        self.output = later;
    }
}

#[inline(always)]
fn absorb_bytes<const N: usize>(states: &mut impl States<N>, lane: usize, position: usize, bytes: &[u8]) {
    for (at, &byte) in (position..).zip(bytes) {
        *states.word(lane, at / 8) ^= u64::from(byte) << (at % 8 * 8);
    }
}

/// The output of one hash, to be read piece by piece. It is wiped when dropped.
pub struct Stream {
    backend: Backend,
    state: Single,
    rate: usize,
    /// How much of the current block has been read.
    position: usize,
}

impl Stream {
    /// Fills `output` with the next bytes.
    pub fn read(&mut self, mut output: &mut [u8]) {
        while !output.is_empty() {
            if self.position == self.rate {
                self.state.permute(self.backend, [true]);
                self.position = 0;
            }
            let now;
            (now, output) = output.split_at_mut(output.len().min(self.rate - self.position));
            now.copy_from_slice(&must_cast_ref::<_, [u8; 200]>(&self.state.0)[self.position..][..now.len()]);
            self.position += now.len();
        }
    }
}

/// Computes all the jobs. Each lane takes the next job as soon as it is free, so put long jobs first.
pub fn run<'a>(backend: Backend, jobs: impl IntoIterator<Item = Job<'a>>) {
    run_queue(backend, &mut jobs.into_iter().fuse());
}

fn run_queue(backend: Backend, queue: &mut dyn Iterator<Item = Job>) {
    match backend.isa() {
        #[cfg(target_arch = "x86_64")]
        Isa::Avx512 => run_in_lanes::<8, x86::Eight>(backend, queue),
        #[cfg(target_arch = "x86_64")]
        Isa::Avx2 | Isa::Avx2Vaes => run_in_lanes::<4, x86::Four>(backend, queue),
        _ => run_in_lanes::<4, Consecutive<4>>(backend, queue),
    }
}

fn run_in_lanes<const N: usize, S: States<N>>(backend: Backend, queue: &mut dyn Iterator<Item = Job>) {
    let mut states = S::ZERO;
    let (states, mut jobs) = (&mut states, core::array::from_fn::<_, N, _>(|_| queue.next()));
    while jobs.iter().any(Option::is_some) {
        for (lane, job) in jobs.iter_mut().enumerate() {
            job.iter_mut().for_each(|job| job.absorb_block(states, lane));
        }
        states.permute(backend, jobs.each_ref().map(Option::is_some));
        for (lane, slot) in jobs.iter_mut().enumerate() {
            let Some(job) = slot else { continue };
            job.squeeze_block(states, lane);
            if job.output.is_empty() {
                *slot = queue.next();
                if slot.is_some() {
                    (0..25).for_each(|index| *states.word(lane, index) = 0);
                }
            }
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
