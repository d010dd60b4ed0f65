//! Storage that every back end can view as its own vectors.
#![allow(unsafe_code)]

use crate::secret::wipe;
use alloc::{vec, vec::Vec};
use bytemuck::{Pod, Zeroable, must_cast_slice, must_cast_slice_mut};
use core::ops::{Deref, DerefMut};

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
pub(crate) struct Wiped<S: AsRef<[Lanes]> + AsMut<[Lanes]>>(pub(crate) S);

/// `N` vectors in place.
pub(crate) type Block<const N: usize> = Wiped<[Lanes; N]>;
/// Vectors on the heap.
pub(crate) type Buffer = Wiped<Vec<Lanes>>;

impl<const N: usize> Block<N> {
    pub(crate) const ZERO: Self = Self([Lanes::ZERO; N]);
}

impl Buffer {
    pub(crate) fn zeroed(vectors: usize) -> Self {
        Self(vec![Lanes::ZERO; vectors])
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
