//! The vector on x86-64: one AVX2 register, with AES-NI or VAES.
#![allow(unsafe_code)]

use super::checked::Checked;
use super::{AesVector, Carryless, Vector, Wide};
use bytemuck::{Pod, Zeroable, must_cast};
use core::arch::x86_64::*;
use core::marker::PhantomData;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

/// `LEVEL` says which features the methods may use, and `C` is the proof that the CPU has them: see [`Checked`].
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Ymm<const LEVEL: u8, C: Checked<LEVEL>>(__m256i, PhantomData<C>);

// The levels, whose features `with_features!` lists. Each includes those below it.
pub(crate) const AVX2: u8 = 0;
pub(crate) const VAES: u8 = 1;
pub(crate) const AVX512: u8 = 2;

pub(crate) type Avx2<C> = Ymm<AVX2, C>;
pub(crate) type Avx2Vaes<C> = Ymm<VAES, C>;

// SAFETY: a transparent wrapper of 32 bytes that may hold any value.
unsafe impl<const LEVEL: u8, C: Checked<LEVEL>> Zeroable for Ymm<LEVEL, C> {}
// SAFETY: as above.
unsafe impl<const LEVEL: u8, C: Checked<LEVEL>> Pod for Ymm<LEVEL, C> {}

/// Without a local that needs it, the compiler leaves the frame unaligned, and spilled vectors span cache lines.
#[inline(always)]
pub(crate) fn align_stack() {
    let local = core::mem::MaybeUninit::<super::Aligned<1>>::uninit();
    core::hint::black_box(&local);
}

/// Evaluates intrinsics that touch no memory.
macro_rules! intrinsics {
    ($value:expr) => {
        // SAFETY: this is a method of a vector, whose `Checked` parameter vouches for the features of its level.
        unsafe { $value }
    };
}

macro_rules! lanewise {
    ($($name:ident: $intrinsic:ident;)+) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            Self(intrinsics!($intrinsic(self.0, other.0)), PhantomData)
        }
    )+};
}

/// Where the compiler knows that a vector came from a comparison, it may move it to one of AVX-512's mask registers and
/// fold that into a load. Which bytes a masked load touches can show in its timing. `-Ctarget-cpu` gives the compiler those
/// registers at every level.
macro_rules! comparisons {
    ($($name:ident: $intrinsic:ident;)+) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            Self(intrinsics!($intrinsic(self.0, other.0)), PhantomData).hidden()
        }
    )+};
}

macro_rules! hidden {
    ($name:ident, $feature:literal, $class:ident: $register:ty) => {
        /// The same value, of which the compiler then knows nothing.
        #[inline(always)]
        fn $name(self) -> Self {
            #[inline]
            #[target_feature(enable = $feature)]
            fn hide(mut value: $register) -> $register {
                // SAFETY: the assembly is only a comment.
                unsafe {
                    core::arch::asm!("/* {:x} */", inout($class) value, options(pure, nomem, nostack, preserves_flags))
                };
                value
            }
            Self(intrinsics!(hide(self.0)), PhantomData)
        }
    };
}

macro_rules! shifts {
    ($($name:ident: $intrinsic:ident;)+) => {$(
        #[inline(always)]
        fn $name(self, count: u32) -> Self {
            Self(intrinsics!($intrinsic(self.0, _mm_cvtsi32_si128(count as i32))), PhantomData)
        }
    )+};
}

/// These can spread a sign over its lane, which to the compiler is a comparison with zero.
macro_rules! signed_shifts {
    ($($name:ident: $intrinsic:ident;)+) => {$(
        #[inline(always)]
        fn $name(self, count: u32) -> Self {
            Self(intrinsics!($intrinsic(self.0, _mm_cvtsi32_si128(count as i32))), PhantomData).hidden()
        }
    )+};
}

macro_rules! zips {
    ($($name:ident: $low:expr, $high:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> [Self; 2] {
            intrinsics!([Self($low(self.0, other.0), PhantomData), Self($high(self.0, other.0), PhantomData)])
        }
    )+};
}

macro_rules! aes_rounds {
    ($($name:ident: $wide:ident, $narrow:ident;)+) => {$(
        #[inline(always)]
        fn $name(self, key: Self) -> Self {
            // The compiler keeps the halves apart from one round to the next.
            Self(intrinsics!(if LEVEL >= VAES {
                $wide(self.0, key.0)
            } else {
                let [low, high] = self.split();
                let [low_key, high_key] = key.split();
                _mm256_set_m128i($narrow(high, high_key), $narrow(low, low_key))
            }), PhantomData)
        }
    )+};
}

macro_rules! splats {
    ($($name:ident($lane:ty): $intrinsic:ident;)+) => {$(
        #[inline(always)]
        fn $name(value: $lane) -> Self {
            Self(intrinsics!($intrinsic(value as _)), PhantomData)
        }
    )+};
}

macro_rules! pinned {
    ($name:ident, $feature:literal, $class:ident: $register:ty) => {
        #[inline(always)]
        fn $name(self) -> Self {
            #[inline]
            #[target_feature(enable = $feature)]
            fn pin(mut value: $register) -> $register {
                // SAFETY: the assembly is only a comment.
                unsafe { core::arch::asm!("/* {:x} */", inout($class) value, options(nostack, preserves_flags)) };
                value
            }
            Self(intrinsics!(pin(self.0)), PhantomData)
        }
    };
}

macro_rules! operators {
    (@one [$($generics:tt)*] $vector:ty, $operator:ty, $methods:ident $body:tt) => {
        impl<$($generics)*> $operator for $vector {
            type Output = Self;
            $methods! $body
        }
    };
    ($generics:tt $vector:ty: $($operator:ty => $methods:ident! $body:tt)+) => {
        $(operators!(@one $generics $vector, $operator, $methods $body);)+
    };
}

operators! {
    [const LEVEL: u8, C: Checked<LEVEL>] Ymm<LEVEL, C>:
    Add => lanewise! { add: _mm256_add_epi16; }
    Sub => lanewise! { sub: _mm256_sub_epi16; }
    Mul => lanewise! { mul: _mm256_mullo_epi16; }
    BitAnd => lanewise! { bitand: _mm256_and_si256; }
    BitOr => lanewise! { bitor: _mm256_or_si256; }
    BitXor => lanewise! { bitxor: _mm256_xor_si256; }
    Shl<u32> => shifts! { shl: _mm256_sll_epi16; }
    Shr<u32> => shifts! { shr: _mm256_srl_epi16; }
}

impl<const LEVEL: u8, C: Checked<LEVEL>> Ymm<LEVEL, C> {
    hidden!(hidden, "avx", ymm_reg: __m256i);

    #[inline(always)]
    fn split(self) -> [__m128i; 2] {
        intrinsics!([_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0)])
    }
}

impl<const LEVEL: u8, C: Checked<LEVEL>> Wide for Ymm<LEVEL, C> {
    lanewise! {
        mul_high: _mm256_mulhi_epi16;
        mul_round: _mm256_mulhrs_epi16;
        mul_pairs: _mm256_madd_epi16;
        add32: _mm256_add_epi32;
        sub32: _mm256_sub_epi32;
        shl64: _mm256_sllv_epi64;
        shr64: _mm256_srlv_epi64;
        shuffle8: _mm256_shuffle_epi8;
    }

    comparisons! {
        greater: _mm256_cmpgt_epi16;
        equal: _mm256_cmpeq_epi16;
        equal32: _mm256_cmpeq_epi32;
    }

    signed_shifts! {
        shr_signed: _mm256_sra_epi16;
        shr_signed32: _mm256_sra_epi32;
    }

    shifts! {
        shl32: _mm256_sll_epi32;
        shr32: _mm256_srl_epi32;
    }

    zips! {
        zip: _mm256_unpacklo_epi16, _mm256_unpackhi_epi16;
        zip32: _mm256_unpacklo_epi32, _mm256_unpackhi_epi32;
        zip64: _mm256_unpacklo_epi64, _mm256_unpackhi_epi64;
        zip128: _mm256_permute2x128_si256::<0x20>, _mm256_permute2x128_si256::<0x31>;
    }

    splats! {
        splat(i16): _mm256_set1_epi16;
        splat32(u32): _mm256_set1_epi32;
        splat64(u64): _mm256_set1_epi64x;
    }

    pinned!(pinned, "avx", ymm_reg: __m256i);

    #[inline(always)]
    fn look_up(self, table: &[i16; 8]) -> Self {
        super::shuffle::look_up_in_register(self, table)
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        // The table is a register, so the indices steer no address.
        let table = Self::splat128(&[0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]);
        let low_nibbles = Self::splat(0x0f0f);
        let bytes = table.shuffle8(self & low_nibbles) + table.shuffle8(self >> 4 & low_nibbles);
        Self(intrinsics!(_mm256_maddubs_epi16(bytes.0, _mm256_set1_epi8(1))), PhantomData)
    }

    #[inline(always)]
    fn compress(self, mask: Self) -> Option<(Self, usize)> {
        if LEVEL < AVX512 {
            return None;
        }
        let kept = intrinsics!(_mm256_movepi16_mask(mask.0));
        // Merging into the source spares AMD's CPUs a false dependency on the destination.
        Some((
            Self(intrinsics!(_mm256_mask_compress_epi16(self.0, kept, self.0)), PhantomData),
            kept.count_ones() as usize,
        ))
    }

    #[inline(always)]
    fn load_blocks(bytes: &[u8], stride: usize) -> Self {
        Self::from_halves(&bytes.as_chunks().0[0], &bytes[stride..].as_chunks().0[0])
    }
}

impl<const LEVEL: u8, C: Checked<LEVEL>> Vector for Ymm<LEVEL, C> {
    comparisons! {
        greater32: _mm256_cmpgt_epi32;
    }

    #[inline(always)]
    fn signs(self) -> [u8; 2] {
        let [low, _, high, _] = intrinsics!(_mm256_movemask_epi8(_mm256_packs_epi16(self.0, self.0))).to_le_bytes();
        [low, high]
    }

    #[inline(always)]
    fn signs32(self) -> u8 {
        intrinsics!(_mm256_movemask_ps(_mm256_castsi256_ps(self.0))) as u8
    }

    #[inline(always)]
    fn from_halves(low: &[u8; 16], high: &[u8; 16]) -> Self {
        Self(intrinsics!(_mm256_set_m128i(must_cast(*high), must_cast(*low))), PhantomData)
    }

    #[inline(always)]
    fn halves(self) -> [[u8; 16]; 2] {
        let [low, high] = self.split();
        [must_cast(low), must_cast(high)]
    }
}

impl<const LEVEL: u8, C: Checked<LEVEL>> AesVector for Ymm<LEVEL, C> {
    const WIDE_AES: bool = LEVEL >= VAES;

    aes_rounds! {
        aes_round: _mm256_aesenc_epi128, _mm_aesenc_si128;
        aes_last_round: _mm256_aesenclast_epi128, _mm_aesenclast_si128;
    }
}

impl<const LEVEL: u8, C: Checked<LEVEL>> Carryless for Ymm<LEVEL, C> {
    #[inline(always)]
    fn carryless_dot(a: &[u64], b: &[u64]) -> u128 {
        let mut sum = intrinsics!(_mm_setzero_si128());
        for i in 0..a.len() {
            let a = must_cast([a[i], 0]);
            let b = must_cast([b[i], 0]);
            sum = intrinsics!(_mm_xor_si128(sum, _mm_clmulepi64_si128::<0>(a, b)));
        }
        must_cast(sum)
    }
}
