//! The small vocabulary for handling secrets: wipe, compare, choose, and declare public.
//!
//! ```
//! use latkex_kernels::secret::{SecretBytes, copy_if, equal};
//!
//! let mut key = SecretBytes([0; 4]);
//! copy_if(equal(b"tag", b"tag"), b"good", &mut *key);
//! assert_eq!(&*key, b"good");
//! ```

use alloc::{boxed::Box, vec::Vec};
use bytemuck::{Pod, Zeroable};
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ops::{Deref, DerefMut};
use ctutils::{CtAssign, CtEq};

pub use ctutils::Choice;

/// Overwrites memory with zeros in a way that the compiler must keep, at the speed of `memset`.
#[inline]
pub fn wipe<T: Zeroable>(values: &mut [T]) {
    bytemuck::fill_zeroes(values);
    zeroize::optimization_barrier(values);
}

/// Bytes that are wiped when dropped.
#[derive(Clone)]
pub struct SecretBytes<const N: usize>(pub [u8; N]);

impl<const N: usize> SecretBytes<N> {
    /// A buffer to fill.
    pub const ZERO: Self = Self([0; N]);
}

/// Bytes on the heap that are wiped when dropped. They cannot grow, which would leave copies behind.
pub struct SecretVec(pub Vec<u8>);

impl SecretVec {
    /// A buffer to fill.
    pub fn zeroed(length: usize) -> Self {
        Self(alloc::vec![0; length])
    }
}

macro_rules! wiped_bytes {
    ($([$($generics:tt)*] $name:ty => $target:ty;)+) => {$(
        impl<$($generics)*> Deref for $name {
            type Target = $target;

            #[inline]
            fn deref(&self) -> &$target {
                &self.0
            }
        }

        impl<$($generics)*> DerefMut for $name {
            #[inline]
            fn deref_mut(&mut self) -> &mut $target {
                &mut self.0
            }
        }

        impl<$($generics)*> Drop for $name {
            #[inline]
            fn drop(&mut self) {
                wipe(&mut self.0);
            }
        }
    )+};
}

wiped_bytes! {
    [const N: usize] SecretBytes<N> => [u8; N];
    [] SecretVec => [u8];
}

/// A box whose whole block is wiped when dropped, padding and empty variants included.
///
/// No field's own wiping reaches those, and they arrive from the stack holding whatever lay there, such as a seed.
pub struct WipedBox<T: ?Sized>(ManuallyDrop<Box<T>>);

impl<T: ?Sized> WipedBox<T> {
    /// Takes a box over.
    pub fn new(contents: Box<T>) -> Self {
        Self(ManuallyDrop::new(contents))
    }
}

impl<T: ?Sized> Deref for WipedBox<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> Drop for WipedBox<T> {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        let layout = core::alloc::Layout::for_value::<T>(self);
        // SAFETY: the box is taken once and its contents are dropped once. Its block is then plain memory of that
        // layout, from the global allocator unless it is empty.
        unsafe {
            let block = Box::into_raw(ManuallyDrop::take(&mut self.0));
            block.drop_in_place();
            if layout.size() != 0 {
                wipe(core::slice::from_raw_parts_mut(block.cast::<MaybeUninit<u8>>(), layout.size()));
                alloc::alloc::dealloc(block.cast(), layout);
            }
        }
    }
}

/// Whether two strings of the same, public, length are equal.
pub fn equal(a: &[u8], b: &[u8]) -> Choice {
    assert_eq!(a.len(), b.len());
    let mut difference = 0;
    for (a, b) in a.chunks(512).zip(b.chunks(512)) {
        // The barrier hides what the sum is for, so the compiler has no reason to stop at the first difference.
        difference |= core::hint::black_box(a.iter().zip(b).fold(0_u8, |sum, (a, b)| sum | (a ^ b)));
    }
    difference.ct_eq(&0)
}

/// Copies `source` over `target`, of the same length, if `condition` holds.
pub fn copy_if(condition: Choice, source: &[u8], target: &mut [u8]) {
    target.ct_assign(source, condition);
}

/// Declares values that came from secrets to be public from here on. Every call says why in a comment.
///
/// This does nothing, except under the `valgrind` feature, where it is what allows a branch on the values.
#[inline]
pub fn declassify<T: Pod>(values: &mut [T]) {
    if cfg!(feature = "valgrind") {
        claim_from_valgrind(values);
    }
}

/// Tells Valgrind, in any build, that the values may be read. It forbids the part of a stack that has been left.
#[inline]
pub(crate) fn claim_from_valgrind<T: Pod>(values: &mut [T]) {
    ask_valgrind([0x4d43_0002, values.as_mut_ptr() as usize, size_of_val(values), 0, 0, 0]);
}

/// [`declassify`] for one bit.
#[inline]
pub fn declassify_choice(choice: Choice) -> bool {
    let mut bit = [choice.to_u8()];
    declassify(&mut bit);
    bit[0] != 0
}

/// Under the `valgrind` feature, makes any branch or address that depends on the values an error.
#[inline]
pub fn classify<T: Pod>(values: &mut [T]) {
    if cfg!(feature = "valgrind") {
        ask_valgrind([0x4d43_0001, values.as_mut_ptr() as usize, size_of_val(values), 0, 0, 0]);
    }
}

/// Whether Valgrind takes any bit of the bytes to be secret. `None` unless it is watching, under the `valgrind` feature.
pub fn is_classified(bytes: &[u8]) -> Option<bool> {
    if !cfg!(feature = "valgrind") {
        return None;
    }
    let (mut any, mut shadow) = (false, [0_u8; 64]);
    for chunk in bytes.chunks(shadow.len()) {
        if ask_valgrind([0x4d43_0008, chunk.as_ptr() as usize, shadow.as_mut_ptr() as usize, chunk.len(), 0, 0]) != 1 {
            return None;
        }
        any |= shadow[..chunk.len()].iter().any(|&bits| bits != 0);
    }
    Some(any)
}

/// Makes a client request of Memcheck. The answer is 0 if nobody listens.
#[inline]
#[allow(unsafe_code, unused_variables, unused_mut)]
fn ask_valgrind(request: [usize; 6]) -> usize {
    let mut answer = 0;
    #[cfg(target_arch = "x86_64")]
    {
        // SAFETY: Memcheck's client request. On a real CPU it turns rdi through 128 bits and changes only the flags.
        unsafe {
            core::arch::asm!(
                "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
                in("rax") request.as_ptr(), inout("rdx") answer, options(nostack),
            );
        }
    }
    #[cfg(target_arch = "aarch64")]
    {
        // SAFETY: the same request. On a real CPU it turns x12 through 128 bits.
        unsafe {
            core::arch::asm!(
                "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61", "orr x10, x10, x10",
                in("x4") request.as_ptr(), inout("x3") answer, options(nostack),
            );
        }
    }
    answer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_anywhere_is_seen() {
        let a = [7; 1100];
        assert!(equal(&a, &a).to_bool());
        for position in 0..a.len() {
            let mut b = a;
            b[position] ^= 1 << (position % 8);
            assert!(!equal(&a, &b).to_bool());
        }
    }

    #[test]
    fn two_differences_do_not_cancel() {
        let a = [7; 1100];
        for position in 1..a.len() {
            let mut b = a;
            b[0] ^= 1;
            b[position] ^= 1;
            assert!(!equal(&a, &b).to_bool(), "at 0 and {position}");
        }
    }

    #[test]
    fn wiping_leaves_zeros() {
        let mut values = [u64::MAX; 25];
        wipe(&mut values);
        assert_eq!(values, [0; 25]);
    }
}
