//! The vector on AArch64: two NEON registers, one for each half, with the AES extension where there is one.
#![allow(unsafe_code)]

use super::checked::Checked;
use super::{AesVector, Carryless, Vector, Wide};
use bytemuck::{Pod, Zeroable, must_cast};
use core::arch::{aarch64::*, asm};
use core::marker::PhantomData;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

/// NEON is part of the target, so most methods need no CPU check. AES and PMULL do, and exist only where `C` is the
/// proof of it: see [`Checked`].
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Neon<C = ()>([int16x8_t; 2], PhantomData<C>);

/// The level with AES and PMULL.
pub(crate) const AES: u8 = 1;

// SAFETY: a transparent wrapper of 32 bytes that may hold any value.
unsafe impl<C: Copy + 'static> Zeroable for Neon<C> {}
// SAFETY: as above.
unsafe impl<C: Copy + 'static> Pod for Neon<C> {}

/// Evaluates intrinsics that touch no memory.
macro_rules! intrinsics {
    ($value:expr) => {
        // SAFETY: the target has NEON. The methods that use AES and PMULL have a `Checked` parameter, which vouches
        // for those.
        unsafe { $value }
    };
}

/// The vector of `$value` in each half. Every register is read as the type that `$value` needs.
macro_rules! each_half {
    ($($register:ident = $vector:expr),+ => $value:expr) => {
        Self(
            [each_half!(0: $($register = $vector),+ => $value), each_half!(1: $($register = $vector),+ => $value)],
            PhantomData,
        )
    };
    ($half:literal: $($register:ident = $vector:expr),+ => $value:expr) => {{
        $(let $register = must_cast($vector.0[$half]);)+
        must_cast(intrinsics!($value))
    }};
}

macro_rules! lanewise {
    ($($name:ident: |$a:ident, $b:ident| $value:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            each_half!($a = self, $b = other => $value)
        }
    )+};
}

/// NEON shifts right by a negative count. The compiler turns constant counts into immediates.
macro_rules! shifts {
    ($($name:ident: |$a:ident, $count:ident| $value:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, $count: u32) -> Self {
            each_half!($a = self => $value)
        }
    )+};
}

macro_rules! zips {
    ($($name:ident: $low:ident, $high:ident;)+) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> [Self; 2] {
            [each_half!(a = self, b = other => $low(a, b)), each_half!(a = self, b = other => $high(a, b))]
        }
    )+};
}

macro_rules! operators {
    ($($operator:ty => $methods:ident! $body:tt)+) => {$(
        impl<C: Copy + 'static> $operator for Neon<C> {
            type Output = Self;
            $methods! $body
        }
    )+};
}

operators! {
    Add => lanewise! { add: |a, b| vaddq_s16(a, b); }
    Sub => lanewise! { sub: |a, b| vsubq_s16(a, b); }
    Mul => lanewise! { mul: |a, b| vmulq_s16(a, b); }
    BitAnd => lanewise! { bitand: |a, b| vandq_s16(a, b); }
    BitOr => lanewise! { bitor: |a, b| vorrq_s16(a, b); }
    BitXor => lanewise! { bitxor: |a, b| veorq_s16(a, b); }
    Shl<u32> => shifts! { shl: |a, count| vshlq_u16(a, vdupq_n_s16(count as i16)); }
    Shr<u32> => shifts! { shr: |a, count| vshlq_u16(a, vdupq_n_s16(-(count as i16))); }
}

/// The 32-bit products of the lower four lanes.
#[inline(always)]
fn lower_products(a: int16x8_t, b: int16x8_t) -> int32x4_t {
    intrinsics!(vmull_s16(vget_low_s16(a), vget_low_s16(b)))
}

impl<C: Copy + 'static> Wide for Neon<C> {
    lanewise! {
        mul_high: |a, b| vuzp2q_s16(must_cast(lower_products(a, b)), must_cast(vmull_high_s16(a, b)));
        mul_round: |a, b| vqrdmulhq_s16(a, b);
        mul_pairs: |a, b| vpaddq_s32(lower_products(a, b), vmull_high_s16(a, b));
        greater: |a, b| vcgtq_s16(a, b);
        equal: |a, b| vceqq_s16(a, b);
        equal32: |a, b| vceqq_s32(a, b);
        add32: |a, b| vaddq_s32(a, b);
        sub32: |a, b| vsubq_s32(a, b);
        shl64: |a, counts| vshlq_u64(a, counts);
        shr64: |a, counts| vshlq_u64(a, vnegq_s64(counts));
        shuffle8: |a, indices| vqtbl1q_u8(a, indices);
    }

    shifts! {
        shr_signed: |a, count| vshlq_s16(a, vdupq_n_s16(-(count as i16)));
        shr_signed32: |a, count| vshlq_s32(a, vdupq_n_s32(-(count as i32)));
        shl32: |a, count| vshlq_u32(a, vdupq_n_s32(count as i32));
        shr32: |a, count| vshlq_u32(a, vdupq_n_s32(-(count as i32)));
    }

    zips! {
        zip: vzip1q_s16, vzip2q_s16;
        zip32: vzip1q_s32, vzip2q_s32;
        zip64: vzip1q_s64, vzip2q_s64;
    }

    #[inline(always)]
    fn zip128(self, other: Self) -> [Self; 2] {
        [Self([self.0[0], other.0[0]], PhantomData), Self([self.0[1], other.0[1]], PhantomData)]
    }

    #[inline(always)]
    fn look_up(self, table: &[i16; 8]) -> Self {
        super::shuffle::look_up_in_register(self, table)
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        each_half!(a = self => vpaddlq_u8(vcntq_u8(a)))
    }

    #[inline(always)]
    fn splat(value: i16) -> Self {
        Self([intrinsics!(vdupq_n_s16(value)); 2], PhantomData)
    }

    #[inline(always)]
    fn splat32(value: u32) -> Self {
        let mut register = intrinsics!(vdupq_n_u32(value));
        // If the compiler sees that the value is a pair of 16-bit lanes, it spends seven instructions instead of one.
        // SAFETY: no instructions.
        unsafe { asm!("/* {:v} */", inout(vreg) register, options(pure, nomem, nostack, preserves_flags)) };
        Self([must_cast(register); 2], PhantomData)
    }

    #[inline(always)]
    fn splat64(value: u64) -> Self {
        Self::new([value; 4])
    }

    #[inline(always)]
    fn load_blocks(bytes: &[u8], stride: usize) -> Self {
        Self::from_halves(&bytes.as_chunks().0[0], &bytes[stride..].as_chunks().0[0])
    }
}

impl<C: Copy + 'static> Vector for Neon<C> {
    lanewise! {
        greater32: |a, b| vcgtq_s32(a, b);
    }

    #[inline(always)]
    fn signs(self) -> [u8; 2] {
        // No instruction gathers sign bits, so each negative lane adds its own bit to a sum.
        let Self([low, high], _) = Self::zero().greater(self) & Self::new([[1_i16, 2, 4, 8, 16, 32, 64, 128]; 2]);
        intrinsics!([vaddvq_s16(low) as u8, vaddvq_s16(high) as u8])
    }

    #[inline(always)]
    fn signs32(self) -> u8 {
        Self([intrinsics!(vuzp2q_s16(self.0[0], self.0[1])); 2], PhantomData).signs()[0]
    }

    #[inline(always)]
    fn from_halves(low: &[u8; 16], high: &[u8; 16]) -> Self {
        Self([must_cast(*low), must_cast(*high)], PhantomData)
    }

    #[inline(always)]
    fn halves(self) -> [[u8; 16]; 2] {
        self.get()
    }
}

impl<C: Copy + 'static> Neon<C> {
    /// A round key, which is the same in both halves. Saying so lets it take one register.
    #[inline(always)]
    fn round_key(self) -> Self {
        debug_assert!(self.halves()[0] == self.halves()[1]);
        Self([self.0[0]; 2], PhantomData)
    }
}

/// AESE adds its key before SubBytes, so it is given zero, and the round's key is added afterwards. Where one round
/// follows another in straight code, the compiler moves that addition into the next AESE.
impl<C: Checked<AES>> AesVector for Neon<C> {
    #[inline(always)]
    fn aes_round(self, key: Self) -> Self {
        each_half!(state = self => vaesmcq_u8(vaeseq_u8(state, vdupq_n_u8(0)))) ^ key.round_key()
    }

    #[inline(always)]
    fn aes_last_round(self, key: Self) -> Self {
        each_half!(state = self => vaeseq_u8(state, vdupq_n_u8(0))) ^ key.round_key()
    }
}

impl<C: Checked<AES>> Carryless for Neon<C> {
    #[inline(always)]
    fn carryless_dot(a: &[u64], b: &[u64]) -> u128 {
        let mut sum = must_cast(0_u128);
        for i in 0..a.len() {
            let a = a[i];
            let b = b[i];
            sum = intrinsics!(veorq_u8(sum, vreinterpretq_u8_p128(vmull_p64(a, b))));
        }
        must_cast(sum)
    }
}
