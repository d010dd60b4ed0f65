//! Several Keccak states, and which code permutes them.
//!
//! [`Consecutive`] holds them one after another, which suits a single state and the `keccak` crate. On x86-64 with
//! vectors, the permutation is our [`rounds`](super::rounds) instead, and `x86.rs` has another layout for several
//! states. On AArch64 without the SHA-3 extension, it is that of `neon/`.

use super::WORDS;
use crate::Backend;
use crate::secret::wipe;
use keccak::{BackendClosure, Keccak};

/// Output is copied four words at a time, and the longest block has 21.
pub(super) const MOST_FOURS: usize = 5;

/// `N` states, each in its lane. They are wiped when dropped.
pub(super) trait States<const N: usize>: Sized {
    const ZERO: Self;
    /// Whether a job that is left alone should move to a single state.
    const SINGLE_IS_FASTER: bool = false;

    fn word(&mut self, lane: usize, index: usize) -> &mut u64;

    /// Permutes the states that are `busy`, and perhaps the others.
    fn permute(&mut self, backend: Backend, busy: [bool; N]);

    /// Fills each output, of at most a block, from the start of the state in its lane.
    #[inline(always)]
    fn squeeze(&mut self, _: Backend, outputs: &mut [&mut [u8]; N]) {
        for (lane, output) in outputs.iter_mut().enumerate() {
            let (fours, _) = output.as_chunks_mut().0.as_chunks_mut::<4>();
            for (four, words) in (0..MOST_FOURS).zip(fours) {
                *words = [0, 1, 2, 3].map(|i| self.word(lane, 4 * four + i).to_le_bytes());
            }
            self.squeeze_rest(lane, output);
        }
    }

    /// The end of an output, after its last four whole words: single words, and then what is left of one.
    #[inline(always)]
    fn squeeze_rest(&mut self, lane: usize, output: &mut [u8]) {
        let length = output.len();
        let (words, tail) = output[length / 32 * 32..].as_chunks_mut();
        for (index, word) in (length / 32 * 4..WORDS).zip(words) {
            *word = self.word(lane, index).to_le_bytes();
        }
        if !tail.is_empty() {
            tail.copy_from_slice(&self.word(lane, length / 8).to_le_bytes()[..tail.len()]);
        }
    }

    /// Sets the states in the chosen lanes to zero.
    #[inline(always)]
    fn clear(&mut self, _: Backend, chosen: [bool; N]) {
        for lane in (0..N).filter(|&lane| chosen[lane]) {
            (0..WORDS).for_each(|index| *self.word(lane, index) = 0);
        }
    }
}

/// States one after another.
pub(super) struct Consecutive<const N: usize>(pub(super) [[u64; WORDS]; N]);

impl<const N: usize> States<N> for Consecutive<N> {
    const ZERO: Self = Self([[0; WORDS]; N]);

    #[inline(always)]
    fn word(&mut self, lane: usize, index: usize) -> &mut u64 {
        &mut self.0[lane][index]
    }

    #[allow(unused_variables)]
    fn permute(&mut self, backend: Backend, busy: [bool; N]) {
        #[cfg(any(target_arch = "x86_64", test))]
        if backend.is_wide() || (cfg!(target_arch = "x86_64") && backend != Backend::PORTABLE) {
            return self.0.iter_mut().for_each(|state| super::x86::permute_one(backend, state));
        }
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        if backend.runs_neon_keccak() {
            return super::neon::permute_busy(&mut self.0, busy);
        }
        Keccak::new().with_backend(ByCrate { states: &mut self.0, busy: &busy });
    }
}

impl<const N: usize> Drop for Consecutive<N> {
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}

/// Permutes the busy states with the `keccak` crate, in groups as large as its code for this CPU takes.
struct ByCrate<'a> {
    states: &'a mut [[u64; WORDS]],
    busy: &'a [bool],
}

impl BackendClosure for ByCrate<'_> {
    fn call_once<B: keccak::Backend>(mut self) {
        let (groups, rest) = keccak::ParState1600::<B>::slice_as_chunks_mut(self.states);
        for group in groups {
            match only_one(self.busy.split_off(..group.len()).unwrap_or_default()) {
                Ok(lane) => B::get_f1600()(&mut group[lane]),
                Err(0) => {}
                Err(_) => B::get_par_f1600()(group),
            }
        }
        rest.iter_mut().for_each(B::get_f1600());
    }
}

/// The one busy lane, or else their number.
pub(super) fn only_one(busy: &[bool]) -> Result<usize, usize> {
    let count = busy.iter().filter(|&&busy| busy).count();
    busy.iter().position(|&busy| busy).filter(|_| count == 1).ok_or(count)
}
