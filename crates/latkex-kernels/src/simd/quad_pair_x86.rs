//! Two quads on x86-64: one AVX-512 register, with IFMA.
#![allow(unsafe_code)]

use super::checked::Checked;
use super::quad::{Multiply52, Pairable, Quad};
use super::quad_x86::{IFMA, Ifma};
use bytemuck::must_cast;
use core::arch::x86_64::*;
use core::marker::PhantomData;
use core::ops::{Add, BitAnd, BitOr, BitXor, Shl, Shr, Sub};

/// `C` is the proof that the CPU has IFMA: see [`Checked`].
#[derive(Clone, Copy)]
pub(crate) struct Zmm64<C: Checked<IFMA>>(__m512i, PhantomData<C>);

impl<C: Checked<IFMA>> Pairable for Ifma<C> {
    type Pair = Zmm64<C>;

    #[inline(always)]
    fn join([first, second]: [Self; 2]) -> Zmm64<C> {
        let (first, second) = (must_cast(first.lanes()), must_cast(second.lanes()));
        Zmm64(intrinsics!(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(first), second)), PhantomData)
    }

    #[inline(always)]
    fn halves(pair: Zmm64<C>) -> [Self; 2] {
        let [first, second] = intrinsics!([_mm512_castsi512_si256(pair.0), _mm512_extracti64x4_epi64::<1>(pair.0)]);
        [Self::new(must_cast(first)), Self::new(must_cast(second))]
    }
}

operators! {
    [C: Checked<IFMA>] Zmm64<C>:
    Add => lanewise! { add: _mm512_add_epi64; }
    Sub => lanewise! { sub: _mm512_sub_epi64; }
    BitAnd => lanewise! { bitand: _mm512_and_si512; }
    BitOr => lanewise! { bitor: _mm512_or_si512; }
    BitXor => lanewise! { bitxor: _mm512_xor_si512; }
    Shl<u32> => shifts! { shl: _mm512_sll_epi64; }
    Shr<u32> => shifts! { shr: _mm512_srl_epi64; }
}

impl<C: Checked<IFMA>> Quad for Zmm64<C> {
    by_halves!(Ifma<C>: mul32(other) equal(other) permute(order) swap_pairs() evens() odds());
    hidden!(hidden, "avx512f", zmm_reg: __m512i);
    pinned!(pinned, "avx512f", zmm_reg: __m512i);

    #[inline(always)]
    fn new(lanes: [u64; 4]) -> Self {
        Self(intrinsics!(_mm512_broadcast_i64x4(must_cast(lanes))), PhantomData)
    }

    #[inline(always)]
    fn lanes(self) -> [u64; 4] {
        Ifma::halves(self)[0].lanes()
    }
}

impl<C: Checked<IFMA>> Multiply52 for Zmm64<C> {
    #[inline(always)]
    fn add_low_product(self, a: Self, b: Self) -> Self {
        Self(intrinsics!(_mm512_madd52lo_epu64(self.0, a.0, b.0)), PhantomData)
    }

    #[inline(always)]
    fn add_high_product(self, a: Self, b: Self) -> Self {
        Self(intrinsics!(_mm512_madd52hi_epu64(self.0, a.0, b.0)), PhantomData)
    }
}
