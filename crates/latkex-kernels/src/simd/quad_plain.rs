//! The quad in plain Rust. It defines what the instructions must compute, and lets any CPU test the code for IFMA.

use super::quad::{Multiply52, Pairable, Quad};
use core::array::from_fn;
use core::ops::{Add, BitAnd, BitOr, BitXor, Shl, Shr, Sub};

#[derive(Clone, Copy)]
pub(crate) struct Plain([u64; 4]);

impl Plain {
    fn each(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|lane| operation(self.0[lane], other.0[lane])))
    }

    fn pick(self, sources: [usize; 4]) -> Self {
        Self(sources.map(|lane| self.0[lane]))
    }
}

macro_rules! plain_operators {
    ($quad:ty: $($operator:ident, $method:ident, $operand:ty, |$a:ident, $b:ident| $result:expr;)+) => {$(
        impl $operator<$operand> for $quad {
            type Output = Self;

            fn $method(self, $b: $operand) -> Self {
                let $a = self;
                $result
            }
        }
    )+};
}

plain_operators! {
    Plain:
    Add, add, Self, |a, b| a.each(b, u64::wrapping_add);
    Sub, sub, Self, |a, b| a.each(b, u64::wrapping_sub);
    BitAnd, bitand, Self, |a, b| a.each(b, u64::bitand);
    BitOr, bitor, Self, |a, b| a.each(b, u64::bitor);
    BitXor, bitxor, Self, |a, b| a.each(b, u64::bitxor);
    Shl, shl, u32, |a, count| Self(a.0.map(|lane| lane << count));
    Shr, shr, u32, |a, count| Self(a.0.map(|lane| lane >> count));
}

impl Quad for Plain {
    fn new(lanes: [u64; 4]) -> Self {
        Self(lanes)
    }

    fn lanes(self) -> [u64; 4] {
        self.0
    }

    fn mul32(self, other: Self) -> Self {
        self.each(other, |a, b| u64::from(a as u32) * u64::from(b as u32))
    }

    fn equal(self, other: Self) -> Self {
        Self::mask(from_fn(|lane| self.0[lane] == other.0[lane]))
    }

    fn permute(self, order: Self) -> Self {
        self.pick(order.0.map(|halves| halves as u32 as usize / 2))
    }

    fn swap_pairs(self) -> Self {
        self.pick([1, 0, 3, 2])
    }

    fn evens(self) -> Self {
        self.pick([0, 0, 2, 2])
    }

    fn odds(self) -> Self {
        self.pick([1, 1, 3, 3])
    }
}

const LOW_52: u64 = (1 << 52) - 1;

fn product52(a: u64, b: u64) -> u128 {
    u128::from(a & LOW_52) * u128::from(b & LOW_52)
}

// Inlined, these would take the compiler a minute.
impl Multiply52 for Plain {
    #[inline(never)]
    fn add_low_product(self, a: Self, b: Self) -> Self {
        self + a.each(b, |a, b| product52(a, b) as u64 & LOW_52)
    }

    #[inline(never)]
    fn add_high_product(self, a: Self, b: Self) -> Self {
        self + a.each(b, |a, b| (product52(a, b) >> 52) as u64)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PlainPair([Plain; 2]);

impl Pairable for Plain {
    type Pair = PlainPair;

    fn join(halves: [Self; 2]) -> PlainPair {
        PlainPair(halves)
    }

    fn halves(pair: PlainPair) -> [Self; 2] {
        pair.0
    }
}

plain_operators! {
    PlainPair:
    Add, add, Self, |a, b| Self(from_fn(|half| a.0[half] + b.0[half]));
    Sub, sub, Self, |a, b| Self(from_fn(|half| a.0[half] - b.0[half]));
    BitAnd, bitand, Self, |a, b| Self(from_fn(|half| a.0[half] & b.0[half]));
    BitOr, bitor, Self, |a, b| Self(from_fn(|half| a.0[half] | b.0[half]));
    BitXor, bitxor, Self, |a, b| Self(from_fn(|half| a.0[half] ^ b.0[half]));
    Shl, shl, u32, |a, count| Self(a.0.map(|half| half << count));
    Shr, shr, u32, |a, count| Self(a.0.map(|half| half >> count));
}

impl Quad for PlainPair {
    by_halves!(Plain: mul32(other) equal(other) permute(order) swap_pairs() evens() odds());

    fn new(lanes: [u64; 4]) -> Self {
        Self([Plain(lanes); 2])
    }

    fn lanes(self) -> [u64; 4] {
        self.0[0].0
    }
}

impl Multiply52 for PlainPair {
    by_halves!(Plain: add_low_product(a, b) add_high_product(a, b));
}
