//! Our own X25519, and where it runs.

use super::shares::has_small_order;
use crate::Backend;
use crate::backend::Isa;
use crate::divide::{P25519, divide};
use crate::x25519::{self, Fractions, Words};
use bytemuck::must_cast;

/// Below `opt-level` 2, the compiler does not unroll the limbs, and others' code is faster.
pub(super) const IS_OPTIMISED: bool = matches!(env!("KERNELS_OPT_LEVEL").as_bytes(), b"2" | b"3");

/// A back end that can run our X25519.
#[derive(Clone, Copy)]
pub(super) struct Vectors(Backend);

impl Vectors {
    /// `None` where other code is faster, or may be.
    pub(super) fn chosen_for(backend: Backend) -> Option<Self> {
        // Among the CPUs that have AVX2 without VAES are some with 128-bit multipliers, and none was measured.
        #[cfg(all(feature = "std", target_arch = "x86_64"))]
        if backend.isa() == Isa::Avx2 && backend.runs_fast_curves() {
            return None;
        }
        Self::on(backend).filter(|_| IS_OPTIMISED)
    }

    pub(super) fn on(backend: Backend) -> Option<Self> {
        match backend.isa() {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 | Isa::Avx2Vaes | Isa::Avx512 => Some(Self(backend)),
            #[cfg(test)]
            Isa::Twin => Some(Self(backend)),
            _ => None,
        }
    }

    pub(super) fn public_key(self, secret: &[u8; 32]) -> [u8; 32] {
        let Fractions { of_base, denominator, .. } = self.multiply(secret, true, None);
        must_cast(divide(&P25519, [of_base], denominator))
    }

    /// `None` if the peer's point has small order.
    pub(super) fn agree(self, secret: &[u8; 32], peer: &[u8; 32]) -> Option<[u8; 32]> {
        let Fractions { of_point, denominator, .. } = self.multiply(secret, false, Some(usable(peer)?));
        Some(must_cast(divide(&P25519, [of_point], denominator)))
    }

    /// Both of the above, with one division.
    pub(super) fn respond(self, secret: &[u8; 32], peer: &[u8; 32]) -> Option<[[u8; 32]; 2]> {
        let Fractions { of_base, of_point, denominator } = self.multiply(secret, true, Some(usable(peer)?));
        Some(must_cast(divide(&P25519, [of_base, of_point], denominator)))
    }

    #[inline(never)]
    fn multiply(self, secret: &[u8; 32], with_base: bool, point: Option<Words>) -> Fractions {
        // A constant condition also keeps the kernel out of an unoptimised build, whose frames it would swell.
        if const { !IS_OPTIMISED } {
            unreachable!("this build does not choose these vectors");
        }
        dispatch_radix!(self.0, |R| x25519::multiply::<R>(secret, with_base, point))
    }
}

fn usable(peer: &[u8; 32]) -> Option<Words> {
    (!has_small_order(peer)).then(|| must_cast(*peer))
}
