//! Memory for messages that may be very long.

use alloc::vec::Vec;

/// So many zeros, or `None` if there is no memory for them.
pub fn zeroed(length: usize) -> Option<Vec<u8>> {
    let mut bytes = bytemuck::try_zeroed_vec(length).ok()?;
    ask_for_huge_pages(&mut bytes);
    Some(bytes)
}

/// For new memory that is about to be filled. To touch it 4 KiB at a time can take longer than to encrypt it.
#[cfg(all(private_stack, target_os = "linux"))]
#[allow(unsafe_code, reason = "a C boundary")]
pub fn ask_for_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;

    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let pages = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE;
    if pages > 1 {
        // SAFETY: those pages lie inside `memory`, and the advice does not change what they hold.
        unsafe { libc::madvise(start.add(skipped).cast(), pages * HUGE_PAGE, libc::MADV_HUGEPAGE) };
    }
}

/// Only Linux is asked.
#[cfg(not(all(private_stack, target_os = "linux")))]
pub fn ask_for_huge_pages<T>(_: &mut [T]) {}
