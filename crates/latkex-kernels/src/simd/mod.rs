//! The vectors that kernels are written in. A back end is a 256-bit [`Vector`], and perhaps a [`Wide`] that holds two.
//!
//! | Word | Means |
//! |---|---|
//! | lane | 16 bits, unless a width is given. Lane 0 is first in memory |
//! | half, block | 128 bits, which most shuffles do not leave |
//! | part | 256 bits: one [`Vector`], and in memory one [`Lanes`] |
//! | mask | lanes of all ones or all zeros. As a number, true is −1 |
//!
//! The operations are our own selection: those that the kernels need and that are cheap on both AVX2 and NEON.

#[cfg(target_arch = "x86_64")]
#[macro_use]
pub(crate) mod avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) mod avx512;
mod carryless;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
pub(crate) mod checked;
mod lanes;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
pub(crate) mod neon;
pub(crate) mod portable;
#[cfg(any(target_arch = "x86_64", test))]
#[macro_use]
pub(crate) mod quad;
#[cfg(target_arch = "x86_64")]
mod quad_pair_x86;
#[cfg(test)]
pub(crate) mod quad_plain;
#[cfg(target_arch = "x86_64")]
pub(crate) mod quad_x86;
mod shuffle;
#[cfg(test)]
mod tests;
#[cfg(test)]
pub(crate) mod twin;

use bytemuck::{
    Pod, cast_slice, cast_slice_mut, must_cast, must_cast_mut, must_cast_ref, must_cast_slice, must_cast_slice_mut,
};
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

pub(crate) use carryless::{Carryless, Software};
pub(crate) use lanes::{Aligned, Block, Buffer, Lanes};
pub(crate) use shuffle::{narrow, sum_each, transpose_halves, transpose16, transpose32, widen};

/// One or two parts of 256 bits, which every operation treats alike and apart. A part has two halves, or blocks.
///
/// Operators and methods without a suffix see 16-bit lanes, and wrap; `>>` shifts zeros in. A suffix gives another
/// lane width. Comparisons are signed and give lanes of all ones or all zeros. Every operation takes constant time in
/// its operands, but not in shift counts or shuffle indices.
pub(crate) trait Wide:
    Pod
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// Whether this is a CPU's own vector, so that shuffles are cheap.
    const NATIVE: bool = true;
    /// The number of 16-bit lanes.
    const LANES: usize = size_of::<Self>() / 2;
    /// The number of 256-bit parts.
    const PARTS: usize = Self::LANES / 16;

    /// ⌊a·b / 2¹⁶⌋, signed.
    fn mul_high(self, other: Self) -> Self;
    /// ⌊a·b / 2¹⁵ + ½⌋, signed, for |b| < 2¹³.
    fn mul_round(self, other: Self) -> Self;
    /// a₀·b₀ + a₁·b₁ for each pair of signed lanes, as a 32-bit lane.
    fn mul_pairs(self, other: Self) -> Self;
    fn shr_signed(self, count: u32) -> Self;
    fn greater(self, other: Self) -> Self;
    fn equal(self, other: Self) -> Self;
    fn count_ones(self) -> Self;

    fn add32(self, other: Self) -> Self;
    fn shl32(self, count: u32) -> Self;
    fn shr32(self, count: u32) -> Self;
    fn sub32(self, other: Self) -> Self;
    fn shr_signed32(self, count: u32) -> Self;
    fn equal32(self, other: Self) -> Self;

    /// Shifts each lane by its own count, from 0 to 64.
    fn shl64(self, counts: Self) -> Self;
    /// Shifts each lane by its own count, from 0 to 64.
    fn shr64(self, counts: Self) -> Self;

    /// Within each half, picks bytes by index. Indices are below 16.
    fn shuffle8(self, indices: Self) -> Self;
    /// Within each half, interleaves the lanes of both vectors: first their lower lanes, then their upper ones.
    fn zip(self, other: Self) -> [Self; 2];
    fn zip32(self, other: Self) -> [Self; 2];
    fn zip64(self, other: Self) -> [Self; 2];
    /// The two lower halves, and the two upper halves.
    fn zip128(self, other: Self) -> [Self; 2];

    fn splat(value: i16) -> Self;
    fn splat32(value: u32) -> Self;
    fn splat64(value: u64) -> Self;

    #[inline(always)]
    fn splat128(block: &[u8; 16]) -> Self {
        Self::load_blocks(block, 0)
    }

    /// Each block from the sixteen bytes that start `stride` after those of the one before.
    fn load_blocks(bytes: &[u8], stride: usize) -> Self;

    /// The inverse of [`Wide::load_blocks`]. Where blocks overlap, the later one wins.
    #[inline(always)]
    fn store_blocks(self, bytes: &mut [u8], stride: usize) {
        for (i, block) in must_cast_slice::<_, [u8; 16]>(&[self]).iter().enumerate() {
            bytes[i * stride..][..16].copy_from_slice(block);
        }
    }

    /// The parts at `at` and `at + stride`.
    #[inline(always)]
    fn load_parts(from: &[Lanes], at: usize, _stride: usize) -> Self {
        Self::view(from)[at]
    }

    #[inline(always)]
    fn store_parts(self, to: &mut [Lanes], at: usize, _stride: usize) {
        Self::view_mut(to)[at] = self;
    }

    /// The table's entry at each lane's low three bits. Unlike a shuffle's indices, those may be secret.
    #[inline(always)]
    fn look_up(self, table: &[i16; 8]) -> Self {
        let mut entries = Self::zero();
        for (index, &entry) in (0..).zip(table) {
            entries = entries | ((self & Self::splat(7)).equal(Self::splat(index)) & Self::splat(entry));
        }
        entries
    }

    /// Exchanges each even lane with the next.
    #[inline(always)]
    fn swap_pairs(self) -> Self {
        self.shl32(16) | self.shr32(16)
    }

    /// Sets each pair of lanes to the sum of that pair in `even`, and the sum of that pair in `odd`.
    #[inline(always)]
    fn sum_pairs([even, odd]: &[[Lanes; 16]; 2], result: &mut [Lanes; 16]) {
        let even: &[[i16; 2]; 128] = must_cast_ref(even);
        let odd: &[[i16; 2]; 128] = must_cast_ref(odd);
        for (i, pair) in must_cast_mut::<_, [[i16; 2]; 128]>(result).iter_mut().enumerate() {
            *pair = [even[i][0].wrapping_add(even[i][1]), odd[i][0].wrapping_add(odd[i][1])];
        }
    }

    /// The vector whose block i is the number `block(i)`.
    #[inline(always)]
    fn from_blocks(block: impl Fn(u32) -> u32) -> Self {
        let mut vector = [Self::zero()];
        for (words, i) in must_cast_slice_mut::<_, [[u8; 4]; 4]>(&mut vector).iter_mut().zip(0..) {
            words[0] = block(i).to_le_bytes();
        }
        vector[0]
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0)
    }

    /// The lanes must fill whole vectors.
    #[inline(always)]
    fn view(lanes: &[Lanes]) -> &[Self] {
        cast_slice(lanes)
    }

    #[inline(always)]
    fn view_mut(lanes: &mut [Lanes]) -> &mut [Self] {
        cast_slice_mut(lanes)
    }

    /// The same value, but the compiler may not move its computation past that of another pinned value.
    #[inline(always)]
    fn pinned(self) -> Self {
        self
    }

    /// The lanes where a public `mask` is all ones, moved to the front, and their number: if one instruction does that.
    #[inline(always)]
    fn compress(self, _mask: Self) -> Option<(Self, usize)> {
        None
    }

    /// Negates the lanes where `mask` is all ones.
    #[inline(always)]
    fn negate_where(self, mask: Self) -> Self {
        (self ^ mask) - mask
    }

    /// `chosen` where `mask` is set, and `self` elsewhere.
    #[inline(always)]
    fn replace_where(self, mask: Self, chosen: Self) -> Self {
        self ^ ((self ^ chosen) & mask)
    }
}

/// Exactly one part, with the operations that no kernel needs any wider.
pub(crate) trait Vector: Wide {
    /// The lanes' sign bits, lane 0 lowest, one byte for each half.
    fn signs(self) -> [u8; 2];

    fn greater32(self, other: Self) -> Self;
    fn signs32(self) -> u8;

    fn from_halves(low: &[u8; 16], high: &[u8; 16]) -> Self;
    fn halves(self) -> [[u8; 16]; 2];

    /// Reads any 32 bytes as a vector.
    #[inline(always)]
    fn new<T: Pod>(value: T) -> Self {
        must_cast(value)
    }

    /// Reads the vector as any 32 bytes.
    #[inline(always)]
    fn get<T: Pod>(self) -> T {
        must_cast(self)
    }

    /// All ones in lane i if bit i is set: the inverse of [`Vector::signs`].
    #[inline(always)]
    fn from_bits(bits: [u8; 2]) -> Self {
        let each = Self::new([1_u16, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768]);
        (Self::splat(i16::from_le_bytes(bits)) & each).equal(each)
    }
}

/// A vector of which each 128 bits are an AES state. A round key is the same in all of them.
pub(crate) trait AesVector: Wide {
    /// Whether one instruction does a round on all the states.
    const WIDE_AES: bool = false;

    /// SubBytes, ShiftRows, MixColumns, AddRoundKey.
    fn aes_round(self, key: Self) -> Self;
    /// SubBytes, ShiftRows, AddRoundKey.
    fn aes_last_round(self, key: Self) -> Self;
}
