//! Tells a checker of constant time which bytes are secret. It may be Valgrind's Memcheck or our own tracer, which takes
//! the same requests. They are in every build, so that the code that is checked is the code that ships.

use bytemuck::Pod;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Memcheck's request to take bytes as undefined. Its arguments are their address and their number.
pub const MARK_SECRET: usize = 0x4d43_0001;
/// The opposite request.
pub const MARK_PUBLIC: usize = 0x4d43_0002;
/// The request to copy their marks. Its arguments are their address, the copy's address and their number.
pub const COPY_MARKS: usize = 0x4d43_0008;
/// The answer when that was done.
pub const COPIED: usize = 1;

static MARKS_SECRETS: AtomicBool = AtomicBool::new(false);

/// Puts [`classify`] to work. Other programs must be able to use Memcheck without being told of their own secrets.
pub fn start_marking_secrets() {
    MARKS_SECRETS.store(true, Relaxed);
}

/// Makes any branch or address that depends on the values a fault.
#[inline]
pub fn classify<T: Pod>(values: &mut [T]) {
    if MARKS_SECRETS.load(Relaxed) {
        ask([MARK_SECRET, values.as_mut_ptr() as usize, size_of_val(values), 0, 0, 0]);
    }
}

/// To Memcheck this also means that the values may be read.
#[inline]
pub(crate) fn mark_public<T: Pod>(values: &mut [T]) {
    ask([MARK_PUBLIC, values.as_mut_ptr() as usize, size_of_val(values), 0, 0, 0]);
}

/// Whether the checker takes any of the bytes to be secret. `None` unless one is watching.
pub fn is_classified(bytes: &[u8]) -> Option<bool> {
    let (mut any, mut marks) = (false, [0_u8; 64]);
    for chunk in bytes.chunks(marks.len()) {
        if ask([COPY_MARKS, chunk.as_ptr() as usize, marks.as_mut_ptr() as usize, chunk.len(), 0, 0]) != COPIED {
            return None;
        }
        any |= marks[..chunk.len()].iter().any(|&bits| bits != 0);
    }
    Some(any)
}

/// Makes one of Valgrind's client requests. The answer is 0 if nobody listens.
#[inline]
#[allow(unsafe_code, unused_variables, unused_mut)]
fn ask(request: [usize; 6]) -> usize {
    let mut answer = 0;
    #[cfg(target_arch = "x86_64")]
    {
        // SAFETY: on a real CPU this turns rdi through 128 bits and changes only the flags.
        unsafe {
            core::arch::asm!(
                "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
                in("rax") request.as_ptr(), inout("rdx") answer, options(nostack),
            );
        }
    }
    #[cfg(target_arch = "aarch64")]
    {
        // SAFETY: on a real CPU this turns x12 through 128 bits. The load is of the request's first word: it shows the
        // request to our plugin for QEMU, which sees addresses but no registers.
        unsafe {
            core::arch::asm!(
                "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61", "orr x10, x10, x10",
                "ldr xzr, [x4]",
                in("x4") request.as_ptr(), inout("x3") answer, options(nostack),
            );
        }
    }
    answer
}
