//! The portable twin of the AVX-512 back end, for tests only.
//!
//! Its vectors have AVX-512's widths and answer every question as that back end's do, so kernels take the same paths.
//! Nothing here is inlined, which keeps the tests quick to build, and nothing takes constant time.
#![allow(unsafe_code)]

use super::portable::Portable;
use super::{AesVector, Carryless, Lanes, Software, Vector, Wide};
use bytemuck::{Pod, Zeroable, must_cast, must_cast_slice, must_cast_slice_mut};
use core::array::from_fn;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Twin<const PARTS: usize>([Portable; PARTS]);

pub(crate) type Ymm = Twin<1>;
pub(crate) type Zmm = Twin<2>;

// SAFETY: parts of 32 bytes that may hold any value, with no padding at an alignment of 32.
unsafe impl<const PARTS: usize> Zeroable for Twin<PARTS> {}
// SAFETY: as above.
unsafe impl<const PARTS: usize> Pod for Twin<PARTS> {}

macro_rules! lanewise {
    ($($name:ident)+) => {$(
        #[inline(never)]
        fn $name(self, other: Self) -> Self {
            Self(from_fn(|part| self.0[part].$name(other.0[part])))
        }
    )+};
}

macro_rules! shifts {
    ($($name:ident)+) => {$(
        #[inline(never)]
        fn $name(self, count: u32) -> Self {
            Self(self.0.map(|part| part.$name(count)))
        }
    )+};
}

macro_rules! zips {
    ($($name:ident)+) => {$(
        #[inline(never)]
        fn $name(self, other: Self) -> [Self; 2] {
            from_fn(|which| Self(from_fn(|part| self.0[part].$name(other.0[part])[which])))
        }
    )+};
}

macro_rules! operators {
    ($($operator:ty => $methods:ident!($name:ident);)+) => {$(
        impl<const PARTS: usize> $operator for Twin<PARTS> {
            type Output = Self;
            $methods!($name);
        }
    )+};
}

operators! {
    Add => lanewise!(add);
    Sub => lanewise!(sub);
    Mul => lanewise!(mul);
    BitAnd => lanewise!(bitand);
    BitOr => lanewise!(bitor);
    BitXor => lanewise!(bitxor);
    Shl<u32> => shifts!(shl);
    Shr<u32> => shifts!(shr);
}

impl<const PARTS: usize> Wide for Twin<PARTS> {
    lanewise!(mul_high mul_round mul_pairs greater equal add32 sub32 equal32 shl64 shr64 shuffle8);
    shifts!(shr_signed shl32 shr32 shr_signed32);
    zips!(zip zip32 zip64 zip128);

    #[inline(never)]
    fn count_ones(self) -> Self {
        Self(self.0.map(Portable::count_ones))
    }

    fn splat(value: i16) -> Self {
        Self([Portable::splat(value); PARTS])
    }

    fn splat32(value: u32) -> Self {
        Self([Portable::splat32(value); PARTS])
    }

    fn splat64(value: u64) -> Self {
        Self([Portable::splat64(value); PARTS])
    }

    #[inline(never)]
    fn load_blocks(bytes: &[u8], stride: usize) -> Self {
        Self(from_fn(|part| Portable::load_blocks(&bytes[2 * part * stride..], stride)))
    }

    #[inline(never)]
    fn compress(mut self, mask: Self) -> Option<(Self, usize)> {
        let lanes: &mut [i16] = must_cast_slice_mut(&mut self.0);
        let mask: &[i16] = must_cast_slice(&mask.0);
        let mut kept = 0;
        for lane in (0..Self::LANES).filter(|&lane| mask[lane] < 0) {
            lanes[kept] = lanes[lane];
            kept += 1;
        }
        Some((self, kept))
    }

    #[inline(never)]
    fn load_parts(from: &[Lanes], at: usize, stride: usize) -> Self {
        Self(from_fn(|part| must_cast(from[at + part * stride])))
    }

    #[inline(never)]
    fn store_parts(self, to: &mut [Lanes], at: usize, stride: usize) {
        for part in 0..PARTS {
            to[at + part * stride] = must_cast(self.0[part]);
        }
    }
}

impl Vector for Ymm {
    lanewise!(greater32);

    fn signs(self) -> [u8; 2] {
        self.0[0].signs()
    }

    fn signs32(self) -> u8 {
        self.0[0].signs32()
    }

    fn from_halves(low: &[u8; 16], high: &[u8; 16]) -> Self {
        Self([Portable::from_halves(low, high)])
    }

    fn halves(self) -> [[u8; 16]; 2] {
        self.0[0].halves()
    }
}

impl Carryless for Ymm {
    fn carryless_dot(a: &[u64], b: &[u64]) -> u128 {
        Software::carryless_dot(a, b)
    }
}

/// Multiplies by x in AES's field.
const fn times_x(byte: u8) -> u8 {
    (byte << 1) ^ ((byte >> 7) * 0x1b)
}

/// The powers of x + 1 are all the field's units, so the inverse of one is found by counting backwards.
static S_BOX: [u8; 256] = {
    let mut powers = [1; 256];
    let mut i = 1;
    while i < 256 {
        powers[i] = powers[i - 1] ^ times_x(powers[i - 1]);
        i += 1;
    }
    let mut table = [0x63; 256];
    while i > 1 {
        i -= 1;
        let b = powers[255 - i];
        table[powers[i] as usize] ^= b ^ b.rotate_left(1) ^ b.rotate_left(2) ^ b.rotate_left(3) ^ b.rotate_left(4);
    }
    table
};

impl<const PARTS: usize> Twin<PARTS> {
    /// SubBytes and ShiftRows.
    fn substituted(self) -> Self {
        let mut result = self.0;
        for (to, from) in must_cast_slice_mut(&mut result).iter_mut().zip(must_cast_slice::<_, [u8; 16]>(&self.0)) {
            *to = from_fn::<u8, 16, _>(|i| S_BOX[usize::from(from[5 * i % 16])]);
        }
        Self(result)
    }
}

impl<const PARTS: usize> AesVector for Twin<PARTS> {
    const WIDE_AES: bool = true;

    #[inline(never)]
    fn aes_round(self, key: Self) -> Self {
        let mut states = self.substituted();
        for column in must_cast_slice_mut::<_, [u8; 4]>(&mut states.0) {
            let all = column[0] ^ column[1] ^ column[2] ^ column[3];
            *column = from_fn(|row| column[row] ^ all ^ times_x(column[row] ^ column[(row + 1) % 4]));
        }
        states ^ key
    }

    #[inline(never)]
    fn aes_last_round(self, key: Self) -> Self {
        self.substituted() ^ key
    }
}
