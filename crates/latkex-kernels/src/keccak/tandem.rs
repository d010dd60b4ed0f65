//! A stream and a long hash, which share their permutations.
//!
//! One permutation serves two states about as quickly as one. A [`Deferred`] hash needs its whole
//! message in advance; this one takes its message as it grows, so that may be made from the stream. This file is our own
//! scheduling, and changes no result.
//!
//! ```
//! use latkex_kernels::{Backend, keccak::{SHAKE128, Tandem}};
//!
//! let (mut message, mut digest, mut expected) = ([0; 1000], [0; 16], [0; 16]);
//! let mut tandem = Tandem::new(Backend::current(), SHAKE128, b"seed", b"");
//! let (first, second) = message.split_at_mut(500);
//! tandem.read(first, &[]);
//! tandem.read(second, first);
//! tandem.finish_hash(&message, b"", &mut digest);
//!
//! SHAKE128.hash(Backend::current(), &message, b"", &mut expected);
//! assert_eq!(digest, expected);
//! ```

use super::*;

/// The lanes of the two states.
const HASH: usize = 0;
const STREAM: usize = 1;

/// Both use the same function. They are wiped when dropped.
pub struct Tandem {
    function: Function,
    stream: Stream,
    /// The bytes of the stream's current block that have been read.
    taken: usize,
    hash: Single,
    /// The bytes of the message that the hash has absorbed, in whole blocks.
    absorbed: usize,
}

impl Tandem {
    /// The stream of `first ‖ second`, and a hash of nothing yet.
    pub fn new(backend: Backend, function: Function, first: &[u8], second: &[u8]) -> Self {
        let stream = function.stream(backend, first, second);
        Self { function, stream, taken: function.rate, hash: Single::ZERO, absorbed: 0 }
    }

    /// Fills `output` with the stream's next bytes. `message` is the start of the hash's message, as far as it is known.
    /// It must extend that of each earlier call, as must the one for [`Tandem::finish_hash`].
    pub fn read(&mut self, mut output: &mut [u8], message: &[u8]) {
        let backend = self.stream.backend;
        self.take(&mut output);
        if !output.is_empty() && self.next_block_of(message).is_some() {
            with_layout!(read_in_lanes(backend, self, &mut output, message));
        }
        while !output.is_empty() {
            self.stream.next_block();
            self.taken = 0;
            self.take(&mut output);
        }
    }

    /// Fills `output` with the hash of `message ‖ suffix`.
    pub fn finish_hash(self, message: &[u8], suffix: &[u8], output: &mut [u8]) {
        self.function.job(&message[self.absorbed..], suffix, output).finish(self.stream.backend, self.hash);
    }

    fn next_block_of<'a>(&self, message: &'a [u8]) -> Option<&'a [u8]> {
        message.get(self.absorbed..self.absorbed + self.function.rate)
    }

    /// Fills the start of `output` from what is left of the stream's block, and leaves the rest in `output`.
    fn take(&mut self, output: &mut &mut [u8]) {
        let left = &must_cast_ref::<_, [u8; 8 * WORDS]>(&self.stream.state.0)[self.taken..self.function.rate];
        let length = left.len().min(output.len());
        let (now, later) = core::mem::take(output).split_at_mut(length);
        now.copy_from_slice(&left[..length]);
        *output = later;
        self.taken += length;
    }
}

/// Goes on for as long as both have work.
fn read_in_lanes<const N: usize, S: States<N>>(
    backend: Backend,
    tandem: &mut Tandem,
    output: &mut &mut [u8],
    message: &[u8],
) {
    let mut states = S::ZERO;
    let mut jobs = core::array::from_fn(|_| tandem.function.job(&[], &[], &mut []));
    for index in 0..WORDS {
        *states.word(STREAM, index) = tandem.stream.state.0[0][index];
        *states.word(HASH, index) = tandem.hash.0[0][index];
    }
    while !output.is_empty()
        && let Some(block) = tandem.next_block_of(message)
    {
        // A whole block is never a job's last, so it gets no padding.
        jobs[HASH] = tandem.function.job(block, &[], &mut []);
        states.absorb(backend, &mut jobs, LaneSet::first(HASH + 1));
        tandem.absorbed += block.len();
        states.permute(backend, core::array::from_fn(|lane| lane == STREAM || lane == HASH));
        for index in 0..WORDS {
            tandem.stream.state.0[0][index] = *states.word(STREAM, index);
        }
        tandem.taken = 0;
        tandem.take(output);
    }
    for index in 0..WORDS {
        tandem.hash.0[0][index] = *states.word(HASH, index);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{vec, vec::Vec};

    #[test]
    fn neither_result_depends_on_how_the_two_are_interleaved() {
        let mut rng = fastrand::Rng::with_seed(13);
        let data: Vec<u8> = (0..1500).map(|_| rng.u8(..)).collect();
        for (backend, round) in Backend::available().flat_map(|backend| (0..60).map(move |round| (backend, round))) {
            let function = [SHAKE128, SHAKE256][round % 2];
            // Multiples of eight, so that many lengths end on a block.
            let mut length = |most: usize| if round < 30 { rng.usize(..=most) } else { 8 * rng.usize(..=most / 8) };
            let message = &data[..if round % 5 == 0 { 4 * function.rate } else { length(1500) }];
            let mut tandem = Tandem::new(backend, function, b"se", b"ed");
            let (mut stream, mut known) = (vec![], 0);
            for _ in 0..6 {
                let mut piece = vec![0; length(500)];
                known = message.len().min(known + length(600));
                tandem.read(&mut piece, &message[..known]);
                stream.extend(piece);
            }
            let mut digest = [0; 32];
            tandem.finish_hash(message, b"suffix", &mut digest);

            let mut expected = (vec![0; stream.len()], [0; 32]);
            function.hash(backend, b"seed", &[], &mut expected.0);
            function.hash(backend, message, b"suffix", &mut expected.1);
            assert_eq!((stream, digest), expected, "{backend:?} {round}");
        }
    }
}
