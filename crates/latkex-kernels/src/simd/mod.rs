//! The 256-bit vector that kernels are written in. A back end is one implementation of [`Vector`].

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
mod carryless;
mod lanes;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
pub(crate) mod neon;
pub(crate) mod portable;
mod shuffle;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, must_cast, must_cast_slice, must_cast_slice_mut};
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

pub(crate) use carryless::{Carryless, Software};
pub(crate) use lanes::{Block, Buffer, Lanes};
pub(crate) use shuffle::{narrow, sum_each, transpose_halves, transpose16, transpose32, widen};

/// Hides that a mask came from a comparison. Where vectors are only arrays, the compiler would turn its uses into
/// branches.
#[inline(always)]
pub(crate) fn opaque<V: Vector>(mask: V) -> V {
    if V::NATIVE { mask } else { core::hint::black_box(mask) }
}

/// 256 bits in two 128-bit halves.
///
/// Operators and methods without a suffix see sixteen 16-bit lanes, and wrap; `>>` shifts zeros in. A suffix gives
/// another lane width. Comparisons are signed and give lanes of all ones or all zeros. Every operation takes constant
/// time in its operands, but not in shift counts or shuffle indices.
pub(crate) trait Vector:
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
    const NATIVE: bool;

    /// ⌊a·b / 2¹⁶⌋, signed.
    fn mul_high(self, other: Self) -> Self;
    /// ⌊a·b / 2¹⁵ + ½⌋, signed. Both lanes may not be −2¹⁵.
    fn mul_round(self, other: Self) -> Self;
    /// a₀·b₀ + a₁·b₁ for each pair of signed lanes, as a 32-bit lane.
    fn mul_pairs(self, other: Self) -> Self;
    fn shr_signed(self, count: u32) -> Self;
    fn greater(self, other: Self) -> Self;
    fn equal(self, other: Self) -> Self;
    /// The lanes' sign bits, lane 0 lowest, one byte for each half.
    fn signs(self) -> [u8; 2];

    fn add32(self, other: Self) -> Self;
    fn sub32(self, other: Self) -> Self;
    fn shl32(self, count: u32) -> Self;
    fn shr32(self, count: u32) -> Self;
    fn shr_signed32(self, count: u32) -> Self;
    fn greater32(self, other: Self) -> Self;
    fn equal32(self, other: Self) -> Self;
    fn signs32(self) -> u8;

    /// Shifts each lane by its own count, from 0 to 64.
    fn shl64(self, counts: Self) -> Self;
    /// Shifts each lane by its own count, from 0 to 64.
    fn shr64(self, counts: Self) -> Self;

    /// Within each half, picks bytes by index. Indices are below 16, and public.
    fn shuffle8(self, indices: Self) -> Self;
    /// Within each half, interleaves the lanes of both vectors: first their lower lanes, then their upper ones.
    fn zip(self, other: Self) -> [Self; 2];
    fn zip32(self, other: Self) -> [Self; 2];
    fn zip64(self, other: Self) -> [Self; 2];
    /// The two lower halves, and the two upper halves.
    fn zip128(self, other: Self) -> [Self; 2];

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

    #[inline(always)]
    fn splat(value: i16) -> Self {
        Self::new([value; 16])
    }

    #[inline(always)]
    fn splat32(value: u32) -> Self {
        Self::new([value; 8])
    }

    #[inline(always)]
    fn splat64(value: u64) -> Self {
        Self::new([value; 4])
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0)
    }

    #[inline(always)]
    fn view(lanes: &[Lanes]) -> &[Self] {
        must_cast_slice(lanes)
    }

    #[inline(always)]
    fn view_mut(lanes: &mut [Lanes]) -> &mut [Self] {
        must_cast_slice_mut(lanes)
    }

    /// All ones in lane i if bit i is set: the inverse of [`Vector::signs`].
    #[inline(always)]
    fn from_bits(bits: [u8; 2]) -> Self {
        let each = Self::new([1_u16, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768]);
        (Self::splat(i16::from_le_bytes(bits)) & each).equal(each)
    }

    /// The same value, but the compiler may not move its computation past that of another pinned value.
    #[inline(always)]
    fn pinned(self) -> Self {
        self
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

/// A vector whose halves are two AES states. A round key is the same in both halves. A CPU that has AES also multiplies without carries.
pub(crate) trait AesVector: Vector + Carryless {
    /// Whether one instruction does a round on both halves.
    const WIDE_AES: bool = false;

    /// SubBytes, ShiftRows, MixColumns, AddRoundKey.
    fn aes_round(self, key: Self) -> Self;
    /// SubBytes, ShiftRows, AddRoundKey.
    fn aes_last_round(self, key: Self) -> Self;
}
