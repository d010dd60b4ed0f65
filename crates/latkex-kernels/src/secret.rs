//! The small vocabulary for handling secrets: wipe, compare, choose, and declare public.
//!
//! ```
//! use latkex_kernels::secret::{SecretBytes, copy_if, equal};
//!
//! let mut key = SecretBytes([0; 4]);
//! copy_if(equal(b"tag", b"tag"), b"good", &mut *key);
//! assert_eq!(&*key, b"good");
//! ```

use crate::checker;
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

    /// Hands the box on, to an owner who must see to its wiping.
    #[allow(unsafe_code)]
    pub fn into_box(self) -> Box<T> {
        // SAFETY: the box is taken once, since `self` is never dropped.
        unsafe { ManuallyDrop::take(&mut ManuallyDrop::new(self).0) }
    }
}

impl<T: ?Sized> Deref for WipedBox<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> DerefMut for WipedBox<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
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
/// This changes nothing. It tells a [`checker`], if one is watching, to allow a branch on the values.
#[inline]
pub fn declassify<T: Pod>(values: &mut [T]) {
    checker::mark_public(values);
}

/// [`declassify`] for one bit.
#[inline]
pub fn declassify_choice(choice: Choice) -> bool {
    let mut bit = [choice.to_u8()];
    declassify(&mut bit);
    bit[0] != 0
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
