//! Blocks a thread's signals for a while.
#![allow(unsafe_code)]

use core::ffi::c_int;
use core::mem::MaybeUninit;
use core::ptr::null_mut;

/// An instruction raises these itself. If one is blocked then, the process is killed.
const FAULTS: [c_int; 6] = [libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGSEGV, libc::SIGSYS, libc::SIGTRAP];

/// Puts the thread's former mask back when dropped.
pub(in crate::guard) struct BlockedSignals(libc::sigset_t);

impl BlockedSignals {
    pub(in crate::guard) fn new() -> Self {
        let (mut signals, mut former) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
        // SAFETY: both sets are ours to write, and zeros are a set. With these arguments no call can fail.
        unsafe {
            libc::sigfillset(signals.as_mut_ptr());
            for fault in FAULTS {
                libc::sigdelset(signals.as_mut_ptr(), fault);
            }
            // Tor's sandbox ends the process at a `SIG_BLOCK`.
            libc::pthread_sigmask(libc::SIG_SETMASK, signals.as_ptr(), former.as_mut_ptr());
            Self(former.assume_init())
        }
    }
}

impl Drop for BlockedSignals {
    fn drop(&mut self) {
        // SAFETY: it only reads our set.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, null_mut()) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::guard::undisturbed;

    fn is_blocked(signal: c_int) -> bool {
        let mut mask = MaybeUninit::zeroed();
        // SAFETY: the set is ours to write, and without a new mask the call only reads the thread's.
        unsafe {
            libc::pthread_sigmask(libc::SIG_SETMASK, core::ptr::null(), mask.as_mut_ptr());
            libc::sigismember(mask.as_ptr(), signal) == 1
        }
    }

    #[test]
    fn signals_wait_only_during_the_operation_and_faults_never() {
        let blocked = || [libc::SIGUSR1, libc::SIGALRM, libc::SIGSEGV, libc::SIGSYS].map(is_blocked);
        let before = blocked();
        assert_eq!(undisturbed(blocked), [true, true, false, false]);
        assert_eq!(blocked(), before);
    }
}
