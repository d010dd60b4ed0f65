//! The same word of one, two or three states, in AArch64's registers.
#![allow(unsafe_code)]

use super::State;
use bytemuck::must_cast;
use core::arch::aarch64::{uint64x2_t, vbicq_u64, veorq_u64};
use core::arch::asm;
use core::ops::BitXor;

/// The same 64 bits of `N` states.
pub(super) trait Word<const N: usize>: Copy + BitXor<Output = Self> {
    const ZERO: Self;

    fn load(states: &[&mut State; N], index: usize) -> Self;

    fn store(self, states: &mut [&mut State; N], index: usize);

    fn constant(value: u64) -> Self;

    /// `!self & other`.
    fn not_and(self, other: Self) -> Self;

    /// To the left, by less than 64.
    fn rotate<const COUNT: u32>(self) -> Self;

    /// The same value, held so that a [`Scalar`] in it owes a rotation by `count`.
    fn owing(self, count: u32) -> Self;

    /// The same value, which is in registers at this point of the code. The compiler keeps all such points in order.
    /// Left to itself, it starts many words at once, and then has to move and spill them.
    fn pinned(self) -> Self;
}

/// A word of one state, whose value is `bits` rotated left by `owed`.
///
/// AArch64's logical instructions can rotate one operand on the way in. So a rotation is only noted, until the word is
/// next used. The result of an operation owes what its right operand did. Only `bits` is secret: `owed` depends on
/// nothing but the place in the round, and the compiler works it out.
#[derive(Clone, Copy)]
pub(super) struct Scalar {
    bits: u64,
    owed: u32,
}

impl BitXor for Scalar {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self { bits: self.owing(other.owed).bits ^ other.bits, owed: other.owed }
    }
}

impl Word<1> for Scalar {
    const ZERO: Self = Self { bits: 0, owed: 0 };

    #[inline(always)]
    fn load([state]: &[&mut State; 1], index: usize) -> Self {
        Self::constant(state[index])
    }

    #[inline(always)]
    fn store(self, [state]: &mut [&mut State; 1], index: usize) {
        state[index] = self.owing(0).bits;
    }

    #[inline(always)]
    fn constant(value: u64) -> Self {
        Self { bits: value, owed: 0 }
    }

    #[inline(always)]
    fn not_and(self, other: Self) -> Self {
        Self { bits: !self.owing(other.owed).bits & other.bits, owed: other.owed }
    }

    #[inline(always)]
    fn rotate<const COUNT: u32>(self) -> Self {
        Self { bits: self.bits, owed: self.owed + COUNT }
    }

    #[inline(always)]
    fn owing(self, count: u32) -> Self {
        // Rotations count modulo 64, which divides 2³².
        Self { bits: self.bits.rotate_left(self.owed.wrapping_sub(count)), owed: count }
    }

    #[inline(always)]
    fn pinned(mut self) -> Self {
        // SAFETY: no instructions.
        unsafe { asm!("/* {} */", inout(reg) self.bits, options(nomem, nostack, preserves_flags)) };
        self
    }
}

/// A word of two states, in one NEON register.
#[derive(Clone, Copy)]
pub(super) struct Pair(uint64x2_t);

impl BitXor for Pair {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        // SAFETY: this module is compiled only for targets that have NEON.
        Self(unsafe { veorq_u64(self.0, other.0) })
    }
}

impl Word<2> for Pair {
    const ZERO: Self = Self(must_cast(0_u128));

    #[inline(always)]
    fn load([first, second]: &[&mut State; 2], index: usize) -> Self {
        Self(must_cast([first[index], second[index]]))
    }

    #[inline(always)]
    fn store(self, [first, second]: &mut [&mut State; 2], index: usize) {
        [first[index], second[index]] = must_cast(self.0);
    }

    #[inline(always)]
    fn constant(value: u64) -> Self {
        Self(must_cast([value; 2]))
    }

    #[inline(always)]
    fn not_and(self, other: Self) -> Self {
        // SAFETY: this module is compiled only for targets that have NEON.
        Self(unsafe { vbicq_u64(other.0, self.0) })
    }

    /// Shifts left, and inserts the bits that fell out. The intrinsic for that cannot take a count such as 64 − `COUNT`.
    #[inline(always)]
    fn rotate<const COUNT: u32>(self) -> Self {
        if COUNT == 0 {
            return self;
        }
        let rotated;
        // SAFETY: the target has NEON, and these instructions change only their result's register.
        unsafe {
            asm!(
                "shl {rotated:v}.2d, {word:v}.2d, #{left}",
                "sri {rotated:v}.2d, {word:v}.2d, #{right}",
                rotated = out(vreg) rotated,
                word = in(vreg) self.0,
                left = const COUNT,
                right = const 64 - COUNT,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        Self(rotated)
    }

    #[inline(always)]
    fn owing(self, _: u32) -> Self {
        self
    }

    #[inline(always)]
    fn pinned(mut self) -> Self {
        // SAFETY: no instructions.
        unsafe { asm!("/* {:v} */", inout(vreg) self.0, options(nomem, nostack, preserves_flags)) };
        self
    }
}

/// A word of three states. Each operation is done on both parts, so their instructions alternate.
#[derive(Clone, Copy)]
pub(super) struct Trio(Pair, Scalar);

impl BitXor for Trio {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0, self.1 ^ other.1)
    }
}

impl Word<3> for Trio {
    const ZERO: Self = Self(Pair::ZERO, Scalar::ZERO);

    #[inline(always)]
    fn load([first, second, third]: &[&mut State; 3], index: usize) -> Self {
        Self(Pair(must_cast([first[index], second[index]])), Scalar::constant(third[index]))
    }

    #[inline(always)]
    fn store(self, [first, second, third]: &mut [&mut State; 3], index: usize) {
        self.0.store(&mut [first, second], index);
        self.1.store(&mut [third], index);
    }

    #[inline(always)]
    fn constant(value: u64) -> Self {
        Self(Pair::constant(value), Scalar::constant(value))
    }

    #[inline(always)]
    fn not_and(self, other: Self) -> Self {
        Self(self.0.not_and(other.0), self.1.not_and(other.1))
    }

    #[inline(always)]
    fn rotate<const COUNT: u32>(self) -> Self {
        Self(self.0.rotate::<COUNT>(), self.1.rotate::<COUNT>())
    }

    #[inline(always)]
    fn owing(self, count: u32) -> Self {
        Self(self.0, self.1.owing(count))
    }

    #[inline(always)]
    fn pinned(self) -> Self {
        Self(self.0.pinned(), self.1.pinned())
    }
}
