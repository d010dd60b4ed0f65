//! Memory for messages that may be very long.

use alloc::vec::Vec;

/// So many zeros, or `None` if there is no memory for them.
pub fn zeroed(length: usize) -> Option<Vec<u8>> {
    let mut bytes = bytemuck::try_zeroed_vec(length).ok()?;
    ask_for_huge_pages(&mut bytes);
    Some(bytes)
}

/// To touch new memory 4 KiB at a time can take longer than to encrypt it.
#[cfg(all(private_stack, target_os = "linux"))]
#[allow(unsafe_code, reason = "a C boundary")]
fn ask_for_huge_pages(bytes: &mut [u8]) {
    #[derive(Clone, Copy)]
    #[repr(C, align(0x20_0000))]
    struct HugePage([u8; 0x20_0000]);

    // SAFETY: any bytes are a page. The advice covers only our own memory, and does not change what it holds.
    unsafe {
        let (_, pages, _) = bytes.align_to_mut::<HugePage>();
        if pages.len() > 1 {
            libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), libc::MADV_HUGEPAGE);
        }
    }
}

#[cfg(not(all(private_stack, target_os = "linux")))]
fn ask_for_huge_pages(_: &mut [u8]) {}
