//! The boundary of an operation on secrets: what it leaves on the stack and in registers ends here.
//!
//! Rust copies a value when it moves it, and the compiler spills vectors, so no wiping of named buffers finds them all.
//! [`guarded`] instead runs the operation in frames of its own, and then overwrites the place where those were.
//!
//! ```
//! use latkex_kernels::guard::{Depth, guarded};
//!
//! let (secret, mut copy) = ([7; 32], vec![0; 32]);
//! guarded(Depth::GLUE, || copy.copy_from_slice(&secret));
//! assert_eq!(copy, secret);
//! ```

#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), path = "x86.rs")]
#[cfg_attr(all(target_arch = "aarch64", target_feature = "neon"), path = "arm.rs")]
mod cpu;
mod depth;
mod rebuild;
#[cfg_attr(private_stack, path = "private_stack/mod.rs")]
#[cfg_attr(not(private_stack), path = "callers_stack.rs")]
mod stack;

use crate::secret::WipedBox;
use alloc::boxed::Box;
use core::mem::ManuallyDrop;

pub use depth::Depth;
pub use rebuild::Rebuild;

/// Whether operations run on a stack of ours, as they do on Unix with `std`. Elsewhere they run on their caller's.
pub const HAS_PRIVATE_STACK: bool = cfg!(private_stack);

/// Runs `operation`, and then clears the registers and the stack that it used, even if it panics. Meanwhile, an AArch64
/// CPU that can be asked for data-independent timing is. Only a build without a private stack needs the `depth`.
///
/// The result passes through untouched, so a secret in it belongs on the heap, and an operation that can fail needs
/// [`try_guarded`]. Guards may nest.
#[inline(always)]
pub fn guarded<R>(depth: Depth, operation: impl FnOnce() -> R) -> R {
    stack::run_and_wipe(depth, || {
        // The registers are cleared first, so that wiping the stack cannot spill them.
        let _cpu = cpu::SecretMode::enter();
        in_own_frame(operation)
    })
}

/// [`guarded`] for an operation that can fail. Of its result, only the value or the error's fields come out.
#[inline(always)]
pub fn try_guarded<T, E: Rebuild>(depth: Depth, operation: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let (mut value, mut refusal) = (None, None);
    guarded(depth, || match operation() {
        Ok(result) => value = Some(result),
        Err(error) => refusal = Some(WipedBox::new(Box::new(error))),
    });
    value.ok_or_else(|| refusal.expect("the operation gave one or the other").rebuilt())
}

/// [`guarded`] for the entry points of C, behind which may be any runtime. Signals wait until the stack is wiped.
///
/// A handler may rely on running on its thread's own stack: a garbage collector's scans from there to the stack's
/// start, and elsewhere frees what is still in use. This costs two system calls.
#[inline(always)]
pub fn undisturbed<R>(operation: impl FnOnce() -> R) -> R {
    #[cfg(private_stack)]
    let _signals = stack::signals::BlockedSignals::new();
    guarded(Depth::GLUE, operation)
}

/// [`undisturbed`] for an operation that can fail, as [`try_guarded`] is.
#[inline(always)]
pub fn try_undisturbed<T, E: Rebuild>(operation: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    #[cfg(private_stack)]
    let _signals = stack::signals::BlockedSignals::new();
    try_guarded(Depth::GLUE, operation)
}

/// [`guarded`] for a result that is itself a secret, or is large. It goes straight from the heap to the caller.
#[inline(always)]
pub fn guarded_value<R>(depth: Depth, operation: impl FnOnce() -> R) -> R {
    move_out(guarded(depth, || WipedBox::new(Box::new(ManuallyDrop::new(operation())))))
}

#[inline(never)]
fn in_own_frame<R>(operation: impl FnOnce() -> R) -> R {
    operation()
}

#[inline(never)]
#[allow(unsafe_code)]
fn move_out<R>(value: WipedBox<ManuallyDrop<R>>) -> R {
    let _cpu = cpu::SecretMode::enter();
    // SAFETY: the value is read once, and its box will not drop it.
    unsafe { core::ptr::read(&**value) }
}
