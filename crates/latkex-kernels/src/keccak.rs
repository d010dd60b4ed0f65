//! SHA-3 and SHAKE (FIPS 202): one stream at a time, or many short jobs side by side in the permutation's lanes.

use crate::secret::wipe;
use bytemuck::{must_cast_mut, must_cast_ref};
use keccak::{BackendClosure, Keccak, ParState1600, State1600};

/// A member of the SHA-3 family. The caller chooses the output's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    rate: usize,
    suffix: u8,
}

/// SHAKE128.
pub const SHAKE128: Function = Function { rate: 168, suffix: 0x1f };
/// SHAKE256.
pub const SHAKE256: Function = Function { rate: 136, suffix: 0x1f };
/// SHA3-256, if 32 bytes are taken.
pub const SHA3_256: Function = Function { rate: 136, suffix: 0x06 };
/// SHA3-512, if 64 bytes are taken.
pub const SHA3_512: Function = Function { rate: 72, suffix: 0x06 };

/// The part of an input that a sponge has yet to absorb.
#[derive(Clone, Copy)]
struct Input<'a> {
    function: Function,
    parts: [&'a [u8]; 2],
    padded: bool,
}

impl Input<'_> {
    /// Adds the next block to the state, padded if it is the last. After that, does nothing.
    #[inline]
    fn absorb_block(&mut self, state: &mut State1600) {
        if self.padded {
            return;
        }
        let block = &mut must_cast_mut::<_, [u8; 200]>(state)[..self.function.rate];
        let mut filled = 0;
        for part in &mut self.parts {
            let (now, later) = part.split_at(part.len().min(block.len() - filled));
            block[filled..].iter_mut().zip(now).for_each(|(state, byte)| *state ^= byte);
            filled += now.len();
            *part = later;
        }
        if filled < block.len() {
            block[filled] ^= self.function.suffix;
            block[block.len() - 1] ^= 0x80;
            self.padded = true;
        }
    }
}

/// One hash to compute.
pub struct Job<'a> {
    input: Input<'a>,
    output: &'a mut [u8],
}

impl Function {
    /// A job that will fill `output` with the hash of `first ‖ second`.
    #[inline]
    pub fn job<'a>(self, first: &'a [u8], second: &'a [u8], output: &'a mut [u8]) -> Job<'a> {
        Job { input: Input { function: self, parts: [first, second], padded: false }, output }
    }

    /// Fills `output` with the hash of `first ‖ second`.
    pub fn hash(self, first: &[u8], second: &[u8], output: &mut [u8]) {
        let (mut job, mut state) = (self.job(first, second, output), [0; 25]);
        Keccak::new().with_f1600(|permute| {
            while !job.output.is_empty() {
                job.input.absorb_block(&mut state);
                permute(&mut state);
                job.squeeze_block(&state);
            }
        });
        wipe(&mut state);
    }
}

impl Job<'_> {
    #[inline]
    fn squeeze_block(&mut self, state: &State1600) {
        if self.input.padded {
            let length = self.output.len().min(self.input.function.rate);
            let (now, later) = core::mem::take(&mut self.output).split_at_mut(length);
            now.copy_from_slice(&must_cast_ref::<_, [u8; 200]>(state)[..length]);
            self.output = later;
        }
    }
}

/// The endless output of SHAKE128 on a public seed, for samplers that cannot know how much they need.
pub(crate) struct Shake128Blocks(State1600);

impl Shake128Blocks {
    /// The seed is shorter than a block.
    pub(crate) fn new(first: &[u8], second: &[u8]) -> Self {
        let (mut state, mut input) = ([0; 25], Input { function: SHAKE128, parts: [first, second], padded: false });
        input.absorb_block(&mut state);
        assert!(input.padded);
        Self(state)
    }

    pub(crate) fn fill(&mut self, blocks: &mut [[u8; 168]]) {
        for block in blocks {
            Keccak::new().with_f1600(|permute| permute(&mut self.0));
            block.copy_from_slice(&must_cast_ref::<_, [u8; 200]>(&self.0)[..168]);
        }
    }
}

/// Computes all the jobs. Each lane takes the next job as soon as it is free, so put long jobs first.
pub fn run<'a>(jobs: impl IntoIterator<Item = Job<'a>>) {
    Keccak::new().with_backend(Batch(&mut jobs.into_iter()));
}

struct Batch<'i, 'a>(&'i mut dyn Iterator<Item = Job<'a>>);

impl BackendClosure for Batch<'_, '_> {
    fn call_once<B: keccak::Backend>(self) {
        let mut states = ParState1600::<B>::default();
        let mut lanes = [const { None::<Job> }; 8];
        let lanes = &mut lanes[..states.len()];
        loop {
            let (mut busy, mut last_busy) = (0, 0);
            for (index, (lane, state)) in lanes.iter_mut().zip(&mut states).enumerate() {
                if lane.as_ref().is_none_or(|job| job.output.is_empty()) {
                    *lane = self.0.next();
                    *state = [0; 25];
                }
                if let Some(job) = lane {
                    job.input.absorb_block(state);
                    (busy, last_busy) = (busy + 1, index);
                }
            }
            match busy {
                0 => break,
                1 => B::get_f1600()(&mut states[last_busy]),
                _ => B::get_par_f1600()(&mut states),
            }
            for (lane, state) in lanes.iter_mut().zip(&states) {
                if let Some(job) = lane {
                    job.squeeze_block(state);
                }
            }
        }
        wipe(&mut states);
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
        for length in 0..350 {
            let mut cases: Vec<_> = (0..1 + length % 9)
                .map(|i| {
                    let (function, size) =
                        [(SHAKE128, rng.usize(1..600)), (SHAKE256, 136 * i), (SHA3_256, 32), (SHA3_512, 64)][i % 4];
                    let input = &data[..length + 37 * i];
                    (function, input, rng.usize(..=input.len()), vec![0; size])
                })
                .collect();
            run(cases.iter_mut().map(|(function, input, cut, out)| function.job(&input[..*cut], &input[*cut..], out)));
            for (function, input, cut, batched) in cases {
                let mut single = vec![0; batched.len()];
                function.hash(&input[..cut], &input[cut..], &mut single);
                assert_eq!(batched, expected(function, input, batched.len()));
                assert_eq!(single, batched);
            }
        }
    }
}
