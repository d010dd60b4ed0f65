//! Our own P-256 and P-384, and where they run.

use super::vectors::IS_OPTIMISED;
use super::{Curve, Refusal, UNCOMPRESSED};
use crate::Backend;
use crate::divide::{self, divide};
use crate::nist::primes::{P256, P256_CONSTANTS, P384, P384_CONSTANTS};
use crate::nist::{self, Fractions, Words, scalar};
use crate::secret::{Choice, declassify_choice};

/// One of the two curves, on a back end that has IFMA.
#[derive(Clone, Copy)]
pub(super) struct NistVectors {
    curve: Curve,
    backend: Backend,
}

impl NistVectors {
    /// `None` where other code is faster.
    pub(super) fn chosen_for(curve: Curve, backend: Backend) -> Option<Self> {
        let has_multiplier = backend.has_ifma();
        #[cfg(test)]
        let has_multiplier = has_multiplier || backend.isa() == crate::backend::Isa::Twin;
        (IS_OPTIMISED && has_multiplier && curve != Curve::X25519).then_some(Self { curve, backend })
    }

    pub(super) fn public_key(self, secret: &[u8], share: &mut [u8]) -> Result<(), Refusal> {
        let Fractions { of_base, denominator, .. } = self.multiply(&self.scalar(secret)?, true, None);
        write_point(&self.divide(of_base, denominator), share);
        Ok(())
    }

    pub(super) fn agree(self, secret: &[u8], peer: &[u8], shared: &mut [u8]) -> Result<(), Refusal> {
        let (k, point) = (self.scalar(secret)?, self.point(peer)?);
        let Fractions { of_point, denominator, .. } = self.multiply(&k, false, Some(&point));
        let [x] = self.divide([of_point], denominator);
        write(&x, shared);
        Ok(())
    }

    /// Both of the above, with one division.
    pub(super) fn respond(
        self,
        secret: &[u8],
        peer: &[u8],
        share: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Refusal> {
        let (k, point) = (self.scalar(secret)?, self.point(peer)?);
        let Fractions { of_base: [x, y], of_point, denominator } = self.multiply(&k, true, Some(&point));
        let [x, y, shared_x] = self.divide([x, y, of_point], denominator);
        write_point(&[x, y], share);
        write(&shared_x, shared);
        Ok(())
    }

    fn scalar(self, secret: &[u8]) -> Result<Words, Refusal> {
        let constants = if self.curve == Curve::P256 { &P256_CONSTANTS } else { &P384_CONSTANTS };
        let k = read(secret);
        let is_valid = Choice::from_u64_lsb(scalar::is_valid(&k, &constants.n));
        // Public: a refused candidate is thrown away, and tells nothing about the next.
        if declassify_choice(is_valid) { Ok(k) } else { Err(Refusal::Secret) }
    }

    /// The ladder never reads b, so it would multiply a point of another curve just as well.
    fn point(self, peer: &[u8]) -> Result<[Words; 2], Refusal> {
        let (x, y) = peer[1..].split_at(self.curve.secret_len());
        if self.curve.is_usable_share_vartime(peer) { Ok([read(x), read(y)]) } else { Err(Refusal::Share) }
    }

    #[inline(never)]
    fn multiply(self, k: &Words, with_base: bool, point: Option<&[Words; 2]>) -> Fractions {
        // A constant condition also keeps the kernel out of an unoptimised build, whose frames it would swell.
        if const { !IS_OPTIMISED } {
            unreachable!("this build does not choose these vectors");
        }
        if self.curve == Curve::P256 {
            dispatch_on!(Ifma, self.backend, |V| nist::multiply::<P256<V>>(k, with_base, point))
        } else {
            dispatch_on!(Ifma, self.backend, |V| nist::multiply::<P384<V>>(k, with_base, point))
        }
    }

    fn divide<const N: usize>(self, numerators: [Words; N], denominator: Words) -> [Words; N] {
        if self.curve == Curve::P256 {
            divide(&divide::P256, numerators, denominator)
        } else {
            divide(&divide::P384, numerators, denominator)
        }
    }
}

/// From big-endian bytes. A loop over their own length could be compiled to masked loads.
fn read(bytes: &[u8]) -> Words {
    let mut padded = [[0; 8]; 7];
    padded.as_flattened_mut()[size_of::<Words>() - bytes.len()..].copy_from_slice(bytes);
    core::array::from_fn(|i| u64::from_be_bytes(padded[6 - i]))
}

fn write(words: &Words, bytes: &mut [u8]) {
    let padded: [[u8; 8]; 7] = core::array::from_fn(|i| words[6 - i].to_be_bytes());
    bytes.copy_from_slice(&padded.as_flattened()[size_of::<Words>() - bytes.len()..]);
}

fn write_point([x, y]: &[Words; 2], share: &mut [u8]) {
    share[0] = UNCOMPRESSED;
    let middle = share.len().div_ceil(2);
    write(x, &mut share[1..middle]);
    write(y, &mut share[middle..]);
}
