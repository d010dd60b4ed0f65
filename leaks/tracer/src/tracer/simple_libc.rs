//! These take the place of libc's functions in the whole process. libc's own read beyond the end of a string, where a
//! secret may lie, and its clock differs from run to run.
//!
//! The reads are volatile, or the compiler would turn each loop into a call of the function itself.
#![allow(clippy::missing_safety_doc, reason = "each has the contract of its namesake in C")]

use latkex_kernels::secret::declassify;
use libc::{c_int, clockid_t, timespec};

pub fn compares_memory(entry: u64) -> bool {
    [memcmp, bcmp].map(|function| function as usize as u64).contains(&entry)
}

/// Compares up to `length` bytes, and stops after one that `is_last`.
#[inline(always)]
unsafe fn compare(a: *const u8, b: *const u8, length: usize, is_last: impl Fn(u8) -> bool) -> c_int {
    for index in 0..length {
        // SAFETY: neither string has ended.
        let [a, b] = [a, b].map(|string| unsafe { string.add(index).read_volatile() });
        if a != b || is_last(a) {
            return c_int::from(a) - c_int::from(b);
        }
    }
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, length: usize) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { compare(a, b, length, |_| false) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bcmp(a: *const u8, b: *const u8, length: usize) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { compare(a, b, length, |_| false) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn strcmp(a: *const u8, b: *const u8) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { compare(a, b, usize::MAX, |byte| byte == 0) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn strlen(string: *const u8) -> usize {
    // SAFETY: the string has not ended.
    (0..).take_while(|&index| unsafe { string.add(index).read_volatile() } != 0).count()
}

/// A block loses its marks here. libc may later cut a new block from any part of it, and branches on that block's second
/// word to notice a double free. Whether the block was wiped is for the search of the heap to say.
#[unsafe(no_mangle)]
unsafe extern "C" fn free(block: *mut u8) {
    unsafe extern "C" {
        fn __libc_free(block: *mut u8);
    }
    if block.is_null() {
        return;
    }
    // SAFETY: the caller's promise, and libc's that the block has so many bytes.
    unsafe {
        declassify(std::slice::from_raw_parts_mut(block, libc::malloc_usable_size(block.cast())));
        __libc_free(block);
    }
}

/// libc's own gives bytes back without calling [`free`].
#[unsafe(no_mangle)]
unsafe extern "C" fn realloc(old: *mut u8, length: usize) -> *mut u8 {
    // SAFETY: the caller's promise. The copy fits both blocks.
    unsafe {
        let new = libc::malloc(length).cast::<u8>();
        if !old.is_null() && !new.is_null() {
            new.copy_from_nonoverlapping(old, length.min(libc::malloc_usable_size(old.cast())));
            free(old);
        }
        new
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(_: clockid_t, time: *mut timespec) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { time.write(timespec { tv_sec: 0, tv_nsec: 0 }) };
    0
}
