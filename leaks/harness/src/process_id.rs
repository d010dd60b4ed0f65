//! On Linux this program has its own `getpid` in the place of libc's, so that a step can seem to run in a fork.

use std::cell::Cell;

thread_local! {
    static SEEMS_FORKED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` under another process id.
pub fn as_if_forked<R>(work: impl FnOnce() -> R) -> R {
    SEEMS_FORKED.set(true);
    let result = work();
    SEEMS_FORKED.set(false);
    result
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn getpid() -> libc::pid_t {
    // SAFETY: the call has no arguments, and cannot fail.
    let id = unsafe { libc::syscall(libc::SYS_getpid) } as libc::pid_t;
    id + libc::pid_t::from(SEEMS_FORKED.get())
}
