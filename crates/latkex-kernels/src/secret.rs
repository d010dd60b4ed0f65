//! The small vocabulary for handling secrets: wipe, compare, choose, and declare public.

use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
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
    tell_valgrind(0x4d43_0002, values);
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
    tell_valgrind(0x4d43_0001, values);
}

#[inline]
#[allow(unsafe_code, unused_variables)]
fn tell_valgrind<T: Pod>(request: usize, values: &mut [T]) {
    #[cfg(all(feature = "valgrind", target_arch = "x86_64"))]
    {
        let arguments = [request, values.as_mut_ptr() as usize, size_of_val(values), 0, 0, 0];
        // SAFETY: Memcheck's client request. On a real CPU it turns rdi through 128 bits and changes only the flags.
        unsafe {
            core::arch::asm!(
                "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
                in("rax") arguments.as_ptr(), inout("rdx") 0_usize => _, options(nostack),
            );
        }
    }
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
}
