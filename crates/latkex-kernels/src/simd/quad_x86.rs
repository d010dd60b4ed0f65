//! The quad on x86-64: one AVX2 register, perhaps with AVX-512 IFMA.
#![allow(unsafe_code)]

use super::checked::Checked;
use super::quad::{Multiply52, Quad};
use bytemuck::must_cast;
use core::arch::x86_64::*;
use core::marker::PhantomData;
use core::ops::{Add, BitAnd, BitOr, BitXor, Shl, Shr, Sub};

/// `LEVEL` and `C` are as in [`Ymm`](crate::simd::avx2::Ymm).
#[derive(Clone, Copy)]
pub(crate) struct Ymm64<const LEVEL: u8, C: Checked<LEVEL>>(__m256i, PhantomData<C>);

pub(crate) use super::avx2::AVX2;
/// The level with AVX-512's 52-bit multiplications.
pub(crate) const IFMA: u8 = super::avx2::AVX512 + 1;

pub(crate) type Avx2<C> = Ymm64<AVX2, C>;
pub(crate) type Ifma<C> = Ymm64<IFMA, C>;

operators! {
    [const LEVEL: u8, C: Checked<LEVEL>] Ymm64<LEVEL, C>:
    Add => lanewise! { add: _mm256_add_epi64; }
    Sub => lanewise! { sub: _mm256_sub_epi64; }
    BitAnd => lanewise! { bitand: _mm256_and_si256; }
    BitOr => lanewise! { bitor: _mm256_or_si256; }
    BitXor => lanewise! { bitxor: _mm256_xor_si256; }
    Shl<u32> => shifts! { shl: _mm256_sll_epi64; }
    Shr<u32> => shifts! { shr: _mm256_srl_epi64; }
}

macro_rules! shuffles {
    ($($name:ident: $pattern:literal;)+) => {$(
        #[inline(always)]
        fn $name(self) -> Self {
            Self(intrinsics!(_mm256_shuffle_epi32::<$pattern>(self.0)), PhantomData)
        }
    )+};
}

impl<const LEVEL: u8, C: Checked<LEVEL>> Ymm64<LEVEL, C> {
    hidden!(hidden_in_16_registers, "avx", ymm_reg: __m256i);
    hidden!(hidden_in_32_registers, "avx512f,avx512vl", zmm_reg: __m256i);
    pinned!(pinned_in_16_registers, "avx", ymm_reg: __m256i);
    pinned!(pinned_in_32_registers, "avx512f,avx512vl", zmm_reg: __m256i);
}

impl<const LEVEL: u8, C: Checked<LEVEL>> Quad for Ymm64<LEVEL, C> {
    lanewise! {
        mul32: _mm256_mul_epu32;
        permute: _mm256_permutevar8x32_epi32;
    }

    shuffles! {
        swap_pairs: 0b01_00_11_10;
        evens: 0b01_00_01_00;
        odds: 0b11_10_11_10;
    }

    #[inline(always)]
    fn hidden(self) -> Self {
        if LEVEL == IFMA { self.hidden_in_32_registers() } else { self.hidden_in_16_registers() }
    }

    #[inline(always)]
    fn pinned(self) -> Self {
        if LEVEL == IFMA { self.pinned_in_32_registers() } else { self.pinned_in_16_registers() }
    }

    #[inline(always)]
    fn new(lanes: [u64; 4]) -> Self {
        Self(must_cast(lanes), PhantomData)
    }

    #[inline(always)]
    fn lanes(self) -> [u64; 4] {
        must_cast(self.0)
    }

    /// Hidden, so that the compiler cannot make a branch or a masked load of it.
    #[inline(always)]
    fn equal(self, other: Self) -> Self {
        Self(intrinsics!(_mm256_cmpeq_epi64(self.0, other.0)), PhantomData).hidden()
    }
}

impl<C: Checked<IFMA>> Multiply52 for Ymm64<IFMA, C> {
    #[inline(always)]
    fn add_low_product(self, a: Self, b: Self) -> Self {
        Self(intrinsics!(_mm256_madd52lo_epu64(self.0, a.0, b.0)), PhantomData)
    }

    #[inline(always)]
    fn add_high_product(self, a: Self, b: Self) -> Self {
        Self(intrinsics!(_mm256_madd52hi_epu64(self.0, a.0, b.0)), PhantomData)
    }

    /// Two functions, because the compiler ignores `inline(never)` on one that has features.
    #[inline(never)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512vl,avx512ifma")]
        fn avx512_ifma<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        intrinsics!(avx512_ifma(work))
    }
}
