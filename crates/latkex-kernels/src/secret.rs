//! The small vocabulary for handling secrets: wipe, compare, choose, and declare public.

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

impl<const N: usize> Deref for SecretBytes<N> {
    type Target = [u8; N];

    fn deref(&self) -> &[u8; N] {
        &self.0
    }
}

impl<const N: usize> DerefMut for SecretBytes<N> {
    fn deref_mut(&mut self) -> &mut [u8; N] {
        &mut self.0
    }
}

impl<const N: usize> Drop for SecretBytes<N> {
    fn drop(&mut self) {
        wipe(&mut self.0);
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
