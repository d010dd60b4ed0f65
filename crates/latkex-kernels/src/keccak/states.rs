//! Several Keccak states, and which code permutes them.
//!
//! [`Consecutive`] holds them one after another, which suits a single state and the `keccak` crate. On x86-64 with
//! vectors, the permutation is our [`rounds`](super::rounds) instead, and `x86.rs` has another layout for several
//! states. On AArch64 without the SHA-3 extension, it is that of `neon/`.

use super::WORDS;
use crate::Backend;
use crate::secret::wipe;
use keccak::{BackendClosure, Keccak};

/// `N` states, each in its lane. They are wiped when dropped.
pub(super) trait States<const N: usize>: Sized {
    const ZERO: Self;

    fn word(&mut self, lane: usize, index: usize) -> &mut u64;

    /// Permutes the states that are `busy`, and perhaps the others.
    fn permute(&mut self, backend: Backend, busy: [bool; N]);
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
