//! The wide vector on x86-64: one AVX-512 register. Beside it, the 256-bit vector gains registers and instructions.
#![allow(unsafe_code)]

use super::avx2::Ymm;
use super::checked::Checked;
use super::{AesVector, Lanes, Wide};
use bytemuck::{Pod, Zeroable, must_cast};
use core::arch::x86_64::*;
use core::marker::PhantomData;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

pub(crate) use super::avx2::AVX512;

/// Aligned as [`Lanes`] are, so that any two of those can be viewed as one. `C` is the proof that the CPU has AVX-512:
/// see [`Checked`].
#[derive(Clone, Copy)]
#[repr(C, packed(32))]
pub(crate) struct Zmm<C: Checked<AVX512>>(__m512i, PhantomData<C>);

pub(crate) type Avx512<C> = Ymm<AVX512, C>;

// SAFETY: a wrapper of 64 bytes that may hold any value.
unsafe impl<C: Checked<AVX512>> Zeroable for Zmm<C> {}
// SAFETY: as above.
unsafe impl<C: Checked<AVX512>> Pod for Zmm<C> {}

operators! {
    [C: Checked<AVX512>] Zmm<C>:
    Add => lanewise! { add: _mm512_add_epi16; }
    Sub => lanewise! { sub: _mm512_sub_epi16; }
    Mul => lanewise! { mul: _mm512_mullo_epi16; }
    BitAnd => lanewise! { bitand: _mm512_and_si512; }
    BitOr => lanewise! { bitor: _mm512_or_si512; }
    BitXor => lanewise! { bitxor: _mm512_xor_si512; }
    Shl<u32> => shifts! { shl: _mm512_sll_epi16; }
    Shr<u32> => shifts! { shr: _mm512_srl_epi16; }
}

impl<C: Checked<AVX512>> Zmm<C> {
    hidden!(hidden, "avx512f", zmm_reg: __m512i);

    #[inline(always)]
    fn join(low: Avx512<C>, high: Avx512<C>) -> Self {
        let low = must_cast(low);
        let high = must_cast(high);
        Self(intrinsics!(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)), PhantomData)
    }
}

impl<C: Checked<AVX512>> Wide for Zmm<C> {
    lanewise! {
        mul_high: _mm512_mulhi_epi16;
        mul_round: _mm512_mulhrs_epi16;
        mul_pairs: _mm512_madd_epi16;
        add32: _mm512_add_epi32;
        sub32: _mm512_sub_epi32;
        shl64: _mm512_sllv_epi64;
        shr64: _mm512_srlv_epi64;
        shuffle8: _mm512_shuffle_epi8;
    }

    signed_shifts! {
        shr_signed: _mm512_sra_epi16;
        shr_signed32: _mm512_sra_epi32;
    }

    shifts! {
        shl32: _mm512_sll_epi32;
        shr32: _mm512_srl_epi32;
    }

    zips! {
        zip: _mm512_unpacklo_epi16, _mm512_unpackhi_epi16;
        zip32: _mm512_unpacklo_epi32, _mm512_unpackhi_epi32;
        zip64: _mm512_unpacklo_epi64, _mm512_unpackhi_epi64;
    }

    splats! {
        splat(i16): _mm512_set1_epi16;
        splat32(u32): _mm512_set1_epi32;
        splat64(u64): _mm512_set1_epi64;
    }

    pinned!(pinned, "avx512f", zmm_reg: __m512i);

    #[inline(always)]
    fn splat128(block: &[u8; 16]) -> Self {
        let block = must_cast(*block);
        Self(intrinsics!(_mm512_broadcast_i32x4(block)), PhantomData)
    }

    #[inline(always)]
    fn zip128(self, other: Self) -> [Self; 2] {
        let [lower, upper] =
            must_cast::<[[u64; 8]; 2], [Self; 2]>([[0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]]);
        intrinsics!([
            Self(_mm512_permutex2var_epi64(self.0, lower.0, other.0), PhantomData),
            Self(_mm512_permutex2var_epi64(self.0, upper.0, other.0), PhantomData),
        ])
    }

    #[inline(always)]
    fn load_blocks(bytes: &[u8], stride: usize) -> Self {
        Self::join(Avx512::load_blocks(bytes, stride), Avx512::load_blocks(&bytes[2 * stride..], stride))
    }

    #[inline(always)]
    fn load_parts(from: &[Lanes], at: usize, stride: usize) -> Self {
        Self::join(must_cast(from[at]), must_cast(from[at + stride]))
    }

    #[inline(always)]
    fn store_parts(self, to: &mut [Lanes], at: usize, stride: usize) {
        [to[at], to[at + stride]] = must_cast(self);
    }

    #[inline(always)]
    fn look_up(self, table: &[i16; 8]) -> Self {
        super::shuffle::look_up_in_register(self, table)
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        Self(intrinsics!(_mm512_popcnt_epi16(self.0)), PhantomData)
    }

    #[inline(always)]
    fn compress(self, mask: Self) -> Option<(Self, usize)> {
        let kept = intrinsics!(_mm512_movepi16_mask(mask.0));
        Some((
            Self(intrinsics!(_mm512_mask_compress_epi16(self.0, kept, self.0)), PhantomData),
            kept.count_ones() as usize,
        ))
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        Self(intrinsics!(_mm512_movm_epi16(_mm512_cmpgt_epi16_mask(self.0, other.0))), PhantomData).hidden()
    }

    #[inline(always)]
    fn equal(self, other: Self) -> Self {
        Self(intrinsics!(_mm512_movm_epi16(_mm512_cmpeq_epi16_mask(self.0, other.0))), PhantomData).hidden()
    }

    #[inline(always)]
    fn equal32(self, other: Self) -> Self {
        Self(intrinsics!(_mm512_maskz_set1_epi32(_mm512_cmpeq_epi32_mask(self.0, other.0), -1)), PhantomData).hidden()
    }
}

impl<C: Checked<AVX512>> AesVector for Zmm<C> {
    const WIDE_AES: bool = true;

    lanewise! {
        aes_round: _mm512_aesenc_epi128;
        aes_last_round: _mm512_aesenclast_epi128;
    }
}
