//! Storage that every back end can view as its own vectors.
#![allow(unsafe_code)]

use crate::secret::wipe;
use alloc::{vec, vec::Vec};
use bytemuck::{Pod, Zeroable, must_cast_slice, must_cast_slice_mut};
use core::ops::{Deref, DerefMut, Range};

/// One vector at rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(32))]
pub(crate) struct Lanes(pub(crate) [i16; 16]);

// SAFETY: 32 bytes of integers, with no padding at an alignment of 32.
unsafe impl Zeroable for Lanes {}
// SAFETY: as above.
unsafe impl Pod for Lanes {}

impl Lanes {
    pub(crate) const ZERO: Self = Self([0; 16]);
}

/// Vectors that are wiped when dropped.
#[derive(Clone)]
pub(crate) struct Wiped<S: AsRef<[Lanes]> + AsMut<[Lanes]>>(S);

/// `N` vectors in place.
pub(crate) type Block<const N: usize> = Wiped<Aligned<N>>;
/// Vectors on the heap.
pub(crate) type Buffer = Wiped<Heap>;

/// Starts on a cache line, so that no 512-bit vector spans two.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Aligned<const N: usize>(pub(crate) [Lanes; N]);

/// Aligned like [`Aligned`], by skipping up to one vector.
pub(crate) struct Heap(Vec<Lanes>);

impl<const N: usize> Block<N> {
    pub(crate) const ZERO: Self = Self(Aligned([Lanes::ZERO; N]));
}

impl Buffer {
    pub(crate) fn zeroed(vectors: usize) -> Self {
        Self(Heap::zeroed(vectors))
    }
}

impl<const N: usize> AsRef<[Lanes]> for Aligned<N> {
    #[inline(always)]
    fn as_ref(&self) -> &[Lanes] {
        &self.0
    }
}

impl<const N: usize> AsMut<[Lanes]> for Aligned<N> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [Lanes] {
        &mut self.0
    }
}

impl Heap {
    fn zeroed(vectors: usize) -> Self {
        Self(vec![Lanes::ZERO; vectors + 1])
    }

    #[inline(always)]
    fn used(&self) -> Range<usize> {
        let skipped = self.0.as_ptr().addr() / 32 % 2;
        skipped..skipped + self.0.len() - 1
    }
}

impl Clone for Heap {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.used().len());
        copy.as_mut().copy_from_slice(self.as_ref());
        copy
    }
}

impl AsRef<[Lanes]> for Heap {
    #[inline(always)]
    fn as_ref(&self) -> &[Lanes] {
        &self.0[self.used()]
    }
}

impl AsMut<[Lanes]> for Heap {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [Lanes] {
        let used = self.used();
        &mut self.0[used]
    }
}

impl<S: AsRef<[Lanes]> + AsMut<[Lanes]>> Wiped<S> {
    /// The contents as integers of any width.
    #[inline(always)]
    pub(crate) fn values<T: Pod>(&self) -> &[T] {
        must_cast_slice(self)
    }

    #[inline(always)]
    pub(crate) fn values_mut<T: Pod>(&mut self) -> &mut [T] {
        must_cast_slice_mut(self)
    }
}

impl<S: AsRef<[Lanes]> + AsMut<[Lanes]>> Deref for Wiped<S> {
    type Target = [Lanes];

    #[inline(always)]
    fn deref(&self) -> &[Lanes] {
        self.0.as_ref()
    }
}

impl<S: AsRef<[Lanes]> + AsMut<[Lanes]>> DerefMut for Wiped<S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Lanes] {
        self.0.as_mut()
    }
}

impl<S: AsRef<[Lanes]> + AsMut<[Lanes]>> Drop for Wiped<S> {
    #[inline]
    fn drop(&mut self) {
        wipe(self.0.as_mut());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_starts_on_a_cache_line_wherever_it_was_allocated() {
        let buffers = Vec::from_iter((1..100).map(Buffer::zeroed));
        for buffer in &buffers {
            assert_eq!(buffer.as_ptr().addr() % 64, 0);
        }
    }
}
