//! Vectors of four 64-bit lanes, for arithmetic on large integers. Lane 0 is first in memory.
//!
//! They stand apart from [`Vector`](crate::simd::Vector), whose operators see 16-bit lanes.

use core::ops::{Add, BitAnd, BitOr, BitXor, Shl, Shr, Sub};

/// Runs the body for each of the values in turn, as straight-line code in which the name is a constant.
macro_rules! unroll {
    ($name:ident in [$($value:expr),+] $body:block) => {
        $({
            let $name: usize = $value;
            $body
        })+
    };
}

/// Methods of a [`Pairable::Pair`], as those of its halves.
macro_rules! by_halves {
    ($half:ty: $($name:ident($($operand:ident),*))+) => {$(
        #[inline(always)]
        fn $name(self $(, $operand: Self)*) -> Self {
            let [first, second] = <$half>::halves(self);
            $(let $operand = <$half>::halves($operand);)*
            <$half>::join([first.$name($($operand[0]),*), second.$name($($operand[1]),*)])
        }
    )+};
}

/// Four unsigned lanes, which wrap. A mask has lanes of all ones or all zeros.
///
/// Every operation takes constant time in all its vectors, masks and orders included, but not in shift counts.
pub(crate) trait Quad:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn new(lanes: [u64; 4]) -> Self;
    fn lanes(self) -> [u64; 4];

    /// The whole product of the low 32 bits of each.
    fn mul32(self, other: Self) -> Self;
    fn equal(self, other: Self) -> Self;

    /// The lanes that `order` names. It comes from [`Quad::order`].
    fn permute(self, order: Self) -> Self;
    /// Lanes 1, 0, 3, 2.
    fn swap_pairs(self) -> Self;
    /// Lanes 0, 0, 2, 2.
    fn evens(self) -> Self;
    /// Lanes 1, 1, 3, 3.
    fn odds(self) -> Self;

    /// The same value, of which the compiler then knows nothing.
    #[inline(always)]
    fn hidden(self) -> Self {
        self
    }

    /// [`Quad::hidden`], and the compiler may not move its computation past that of another pinned value.
    #[inline(always)]
    fn pinned(self) -> Self {
        self
    }

    /// `chosen` where `mask` is set, and `self` elsewhere. With AVX-512, a blend would become a load under the mask.
    #[inline(always)]
    fn replace_where(self, mask: Self, chosen: Self) -> Self {
        self ^ ((self ^ chosen) & mask.hidden())
    }

    #[inline(always)]
    fn splat(value: u64) -> Self {
        Self::new([value; 4])
    }

    /// Each lane names the two 32-bit halves of its source.
    #[inline(always)]
    fn order(sources: [u64; 4]) -> Self {
        Self::new(sources.map(|lane| (2 * lane + 1) << 32 | (2 * lane)))
    }

    #[inline(always)]
    fn mask(set: [bool; 4]) -> Self {
        Self::new(set.map(|is_set| if is_set { u64::MAX } else { 0 }))
    }
}

/// AVX-512 IFMA's two instructions. They read **only the low 52 bits** of each factor.
pub(crate) trait Multiply52: Quad {
    /// self + (a·b mod 2⁵²)
    fn add_low_product(self, a: Self, b: Self) -> Self;
    /// self + ⌊a·b / 2⁵²⌋
    fn add_high_product(self, a: Self, b: Self) -> Self;

    /// Runs `work` as a function of its own, with the CPU's features, so that many callers can share its code.
    #[inline(never)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
}

/// A quad of which one register holds two.
pub(crate) trait Pairable: Multiply52 {
    /// Its operations treat both halves alike and apart. [`Quad::new`] fills both, and [`Quad::lanes`] reads the first.
    type Pair: Multiply52;

    fn join(halves: [Self; 2]) -> Self::Pair;
    fn halves(pair: Self::Pair) -> [Self; 2];
}
