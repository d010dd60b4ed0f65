//! Several Keccak states, and which code permutes them.
//!
//! [`Consecutive`] holds them one after another, which suits a single state and the `keccak` crate. On x86-64 with
//! vectors, the permutation is our [`rounds`](super::rounds) instead, and `x86.rs` has another layout for several
//! states. On AArch64 without the SHA-3 extension, it is that of `neon/`.

use super::{Job, LaneSet, WORDS};
use crate::Backend;
use crate::secret::wipe;
use bytemuck::must_cast_slice;
use keccak::{BackendClosure, Keccak};

/// `N` states, each in its lane. They are wiped when dropped.
pub(super) trait States<const N: usize>: Sized {
    const ZERO: Self;
    /// Whether a job that is left alone should move to a single state.
    const SINGLE_IS_FASTER: bool = false;

    fn word(&mut self, lane: usize, index: usize) -> &mut u64;

    /// Adds the next block of each lane's job to its state. Returns the lanes in which that was the last.
    fn absorb(&mut self, backend: Backend, jobs: &mut [Job; N], lanes: LaneSet) -> LaneSet;

    /// While all the `busy` lanes are absorbing, takes any number of turns that this layout has a quicker way for.
    #[inline(always)]
    fn run_ahead(&mut self, _: Backend, _: &mut [Job; N], _busy: LaneSet) {}

    /// Permutes the states that are `busy`, and perhaps the others.
    fn permute(&mut self, backend: Backend, busy: [bool; N]);

    /// Gives each lane's job its next block of output. Returns the lanes in which that was the last.
    fn squeeze(&mut self, backend: Backend, jobs: &mut [Job; N], lanes: LaneSet) -> LaneSet;

    /// Sets the states in these lanes to zero.
    fn clear(&mut self, backend: Backend, lanes: LaneSet);
}

/// States one after another.
pub(super) struct Consecutive<const N: usize>(pub(super) [[u64; WORDS]; N]);

impl<const N: usize> States<N> for Consecutive<N> {
    const ZERO: Self = Self([[0; WORDS]; N]);

    #[inline(always)]
    fn word(&mut self, lane: usize, index: usize) -> &mut u64 {
        &mut self.0[lane][index]
    }

    #[inline(always)]
    fn absorb(&mut self, _: Backend, jobs: &mut [Job; N], lanes: LaneSet) -> LaneSet {
        let mut ended = LaneSet::EMPTY;
        for lane in lanes {
            ended.insert_if(jobs[lane].absorb_block(|index, word| self.0[lane][index] ^= word), lane);
        }
        ended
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

    #[inline(always)]
    fn squeeze(&mut self, _: Backend, jobs: &mut [Job; N], lanes: LaneSet) -> LaneSet {
        let mut ended = LaneSet::EMPTY;
        for lane in lanes {
            let output = jobs[lane].next_output();
            output.copy_from_slice(&must_cast_slice(&self.0[lane])[..output.len()]);
            ended.insert_if(jobs[lane].output.is_empty(), lane);
        }
        ended
    }

    #[inline(always)]
    fn clear(&mut self, _: Backend, lanes: LaneSet) {
        for lane in lanes {
            self.0[lane] = [0; WORDS];
        }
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
fn only_one(busy: &[bool]) -> Result<usize, usize> {
    let count = busy.iter().filter(|&&busy| busy).count();
    busy.iter().position(|&busy| busy).filter(|_| count == 1).ok_or(count)
}
