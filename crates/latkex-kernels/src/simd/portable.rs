//! The vector in plain Rust: an array of sixteen lanes. It defines what the other back ends must compute.
#![allow(unsafe_code)]

use super::{Vector, Wide};
use bytemuck::{Pod, Zeroable, must_cast};
use core::hint::black_box;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};
use core::sync::atomic::{Ordering, compiler_fence};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Portable([i16; 16]);

// SAFETY: a transparent wrapper of integers.
unsafe impl Zeroable for Portable {}
// SAFETY: as above.
unsafe impl Pod for Portable {}

impl Portable {
    #[inline(always)]
    fn each<T: Pod, const N: usize>(self, other: Self, operation: impl Fn(T, T) -> T) -> Self {
        let mut a: [T; N] = self.get();
        let b: [T; N] = other.get();
        for i in 0..N {
            a[i] = operation(a[i], b[i]);
        }
        Self::new(a)
    }

    #[inline(always)]
    fn interleave<T: Pod, const PER_HALF: usize>(self, other: Self) -> [Self; 2] {
        let a: [[T; PER_HALF]; 2] = self.get();
        let b: [[T; PER_HALF]; 2] = other.get();
        let mut out = [a; 2];
        for half in 0..2 {
            for i in 0..PER_HALF {
                let (vector, lane) = (2 * i / PER_HALF, 2 * i % PER_HALF);
                out[vector][half][lane] = a[half][i];
                out[vector][half][lane + 1] = b[half][i];
            }
        }
        must_cast(out)
    }

    /// Only where `-Ctarget-cpu` lets the compiler mask memory accesses is this worth its cost.
    #[inline(always)]
    fn hidden_from_avx512(self) -> Self {
        if cfg!(target_feature = "avx512f") { black_box(self) } else { self }
    }
}

/// Methods that apply an expression to each pair of lanes of type `$lane`.
macro_rules! lanewise {
    ($($name:ident: |$a:ident, $b:ident: $lane:ty| $value:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            self.each::<$lane, { 32 / size_of::<$lane>() }>(other, #[inline(always)] |$a, $b| $value)
        }
    )+};
}

/// Methods that compare each pair of lanes. They hide their result, or the compiler could turn its uses into branches or
/// masked loads.
macro_rules! comparisons {
    ($($name:ident: $lane:ident $relation:tt;)+) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            const LANES: usize = 32 / size_of::<$lane>();
            // From lanes that it has taken apart, the compiler would build even the result by a masked load.
            let whole = self.hidden_from_avx512();
            black_box(whole.each::<$lane, LANES>(other, #[inline(always)] |a, b| -$lane::from(a $relation b)))
        }
    )+};
}

/// Methods that shift each lane of type `$lane`.
macro_rules! shifts {
    ($($name:ident: $lane:ident $shift:tt;)+) => {$(
        #[inline(always)]
        fn $name(self, count: u32) -> Self {
            const LANES: usize = 32 / size_of::<$lane>();
            let shifted = self.each::<$lane, LANES>(self, #[inline(always)] |a, _| a $shift count);
            // A sign that is spread over its lane is a mask.
            if $lane::MIN == 0 { shifted } else { shifted.hidden_from_avx512() }
        }
    )+};
}

macro_rules! splats {
    ($($name:ident($lane:ty);)+) => {$(
        #[inline(always)]
        fn $name(value: $lane) -> Self {
            Self::new([value; 32 / size_of::<$lane>()])
        }
    )+};
}

macro_rules! operators {
    ($($operator:ty => $methods:ident! $body:tt)+) => {$(
        impl $operator for Portable {
            type Output = Self;
            $methods! $body
        }
    )+};
}

operators! {
    Add => lanewise! { add: |a, b: i16| a.wrapping_add(b); }
    Sub => lanewise! { sub: |a, b: i16| a.wrapping_sub(b); }
    Mul => lanewise! { mul: |a, b: i16| a.wrapping_mul(b); }
    BitAnd => lanewise! { bitand: |a, b: i16| a & b; }
    BitOr => lanewise! { bitor: |a, b: i16| a | b; }
    BitXor => lanewise! { bitxor: |a, b: i16| a ^ b; }
    Shl<u32> => shifts! { shl: u16 <<; }
    Shr<u32> => shifts! { shr: u16 >>; }
}

#[inline(always)]
fn product(a: i16, b: i16) -> i32 {
    i32::from(a).wrapping_mul(i32::from(b))
}

impl Wide for Portable {
    const NATIVE: bool = false;

    lanewise! {
        mul_pairs: |a, b: [i16; 2]| must_cast(product(a[0], b[0]).wrapping_add(product(a[1], b[1])));
        add32: |a, b: i32| a.wrapping_add(b);
        sub32: |a, b: i32| a.wrapping_sub(b);
        shl64: |a, count: u64| a.unbounded_shl(count as u32);
        shr64: |a, count: u64| a.unbounded_shr(count as u32);
    }

    comparisons! {
        greater: i16 >;
        equal: i16 ==;
        equal32: i32 ==;
    }

    shifts! {
        shr_signed: i16 >>;
        shr_signed32: i32 >>;
        shl32: u32 <<;
        shr32: u32 >>;
    }

    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        // Seeing this, the compiler gives up on vectorising across a loop's iterations, and vectorises the lanes.
        compiler_fence(Ordering::SeqCst);
        self.each::<i16, 16>(
            other,
            #[inline(always)]
            |a, b| (product(a, b) >> 16) as i16,
        )
    }

    #[inline(always)]
    fn mul_round(self, other: Self) -> Self {
        (self.mul_high(other << 2) + Self::splat(1)).shr_signed(1)
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        let pairs = self - (self >> 1 & Self::splat(0x5555));
        let nibbles = (pairs & Self::splat(0x3333)) + (pairs >> 2 & Self::splat(0x3333));
        (((nibbles + (nibbles >> 4)) & Self::splat(0x0f0f)) * Self::splat(0x0101)) >> 8
    }

    #[inline(always)]
    fn shuffle8(self, indices: Self) -> Self {
        let bytes = self.halves();
        let mut picked = indices.halves();
        for half in 0..2 {
            for i in 0..16 {
                picked[half][i] = bytes[half][usize::from(picked[half][i] & 15)];
            }
        }
        Self::new(picked)
    }

    #[inline(always)]
    fn swap_pairs(self) -> Self {
        let mut swapped = self;
        for lane in 0..16 {
            swapped.0[lane] = self.0[lane ^ 1];
        }
        swapped
    }

    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        self.interleave::<i16, 8>(other)
    }

    #[inline(always)]
    fn zip32(self, other: Self) -> [Self; 2] {
        self.interleave::<[i16; 2], 4>(other)
    }

    #[inline(always)]
    fn zip64(self, other: Self) -> [Self; 2] {
        self.interleave::<[i16; 4], 2>(other)
    }

    #[inline(always)]
    fn zip128(self, other: Self) -> [Self; 2] {
        let a: [[i16; 8]; 2] = self.get();
        let b: [[i16; 8]; 2] = other.get();
        [Self::new([a[0], b[0]]), Self::new([a[1], b[1]])]
    }

    splats! {
        splat(i16);
        splat32(u32);
        splat64(u64);
    }

    #[inline(always)]
    fn load_blocks(bytes: &[u8], stride: usize) -> Self {
        Self::from_halves(&bytes.as_chunks().0[0], &bytes[stride..].as_chunks().0[0])
    }
}

impl Vector for Portable {
    comparisons! {
        greater32: i32 >;
    }

    #[inline(always)]
    fn signs(self) -> [u8; 2] {
        let mut bits = 0;
        for i in 0..16 {
            bits |= (self.0[i] as u16 >> 15) << i;
        }
        bits.to_le_bytes()
    }

    #[inline(always)]
    fn signs32(self) -> u8 {
        let mut bits = 0;
        for i in 0..8 {
            bits |= ((self.0[2 * i + 1] as u16 >> 15) as u8) << i;
        }
        bits
    }

    #[inline(always)]
    fn from_halves(low: &[u8; 16], high: &[u8; 16]) -> Self {
        Self::new([*low, *high])
    }

    #[inline(always)]
    fn halves(self) -> [[u8; 16]; 2] {
        self.get()
    }
}
