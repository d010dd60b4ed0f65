//! Diffie–Hellman on X25519, P-256 and P-384, by the fastest code that the CPU can run.
//!
//! Keys are bytes, as RFC 7748 has them for X25519. For the others they are as in SEC 1: big-endian scalars,
//! uncompressed points, and the x coordinate as the shared secret. With AVX2, X25519 is our own, and with
//! AVX-512 IFMA so are the others. All other arithmetic is that of other crates.
//!
//! ```
//! use latkex_kernels::{Backend, curve::Curve};
//!
//! let (mut share, mut shared) = ([0; 32], [0; 32]);
//! assert!(Curve::X25519.public_key(Backend::current(), &[1; 32], &mut share));
//! assert!(Curve::X25519.agree(Backend::current(), &[2; 32], &share, &mut shared));
//! assert!(!Curve::X25519.agree(Backend::current(), &[2; 32], &[0; 32], &mut shared));
//! ```

#[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod fast;
#[cfg(all(test, target_arch = "x86_64"))]
mod nist_tests;
#[cfg(target_arch = "x86_64")]
mod nist_vectors;
mod portable;
mod shares;
#[cfg(any(target_arch = "x86_64", test))]
mod vectors;
#[cfg(test)]
mod x25519_tests;

use crate::Backend;
use crate::{depth, guard::Depth};
#[cfg(target_arch = "x86_64")]
use nist_vectors::NistVectors;

/// SEC 1's tag of an uncompressed point.
const UNCOMPRESSED: u8 = 4;

/// The classical half of a hybrid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Curve {
    /// RFC 7748.
    X25519,
    /// secp256r1.
    P256,
    /// secp384r1.
    P384,
}

/// The operations of one curve.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    curve: Curve,
    portable: &'static Implementation,
}

/// X25519 alone. Without `std` and IFMA, a caller that names it so links no other curve.
pub const X25519: Arithmetic = Arithmetic { curve: Curve::X25519, portable: &portable::X25519 };

/// Why [`Arithmetic::respond`] has no shared secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Our secret is not a scalar of the curve, and must be drawn again.
    Secret,
    /// The peer's share is off the curve or has small order.
    Share,
}

/// One library's curves. Lengths are right; each function says whether it accepted the values.
struct Implementation {
    public_key: fn(Curve, secret: &[u8], share: &mut [u8]) -> Option<()>,
    agree: Agree,
}

type Agree = fn(Curve, secret: &[u8], peer: &[u8], shared: &mut [u8]) -> Option<()>;

impl Curve {
    /// The length of a secret key, and of a shared secret.
    pub const fn secret_len(self) -> usize {
        match self {
            Self::X25519 | Self::P256 => 32,
            Self::P384 => 48,
        }
    }

    /// The length of a public key. Those of the NIST curves are uncompressed points.
    pub const fn share_len(self) -> usize {
        match self {
            Self::X25519 => 32,
            Self::P256 | Self::P384 => 1 + 2 * self.secret_len(),
        }
    }

    /// The stack that either operation takes, with a few frames of the caller's.
    pub const fn depth(self) -> Depth {
        match self {
            Self::X25519 => depth!(14),
            Self::P256 => depth!(16),
            Self::P384 => depth!(19),
        }
    }

    /// [`Arithmetic::public_key`] on this curve.
    #[must_use]
    #[inline]
    pub fn public_key(self, backend: Backend, secret: &[u8], share: &mut [u8]) -> bool {
        self.arithmetic().public_key(backend, secret, share)
    }

    /// [`Arithmetic::agree`] on this curve.
    #[must_use]
    #[inline]
    pub fn agree(self, backend: Backend, secret: &[u8], peer: &[u8], shared: &mut [u8]) -> bool {
        self.arithmetic().agree(backend, secret, peer, shared)
    }

    /// [`Arithmetic::respond`] on this curve.
    #[inline]
    pub fn respond(
        self,
        backend: Backend,
        secret: &[u8],
        peer: &[u8],
        share: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Refusal> {
        self.arithmetic().respond(backend, secret, peer, share, shared)
    }

    #[inline]
    const fn arithmetic(self) -> Arithmetic {
        match self {
            Self::X25519 => X25519,
            Self::P256 | Self::P384 => Arithmetic { curve: self, portable: &portable::NIST },
        }
    }
}

impl Arithmetic {
    /// Writes the public key. Returns false if `secret` is not a scalar of the curve, and must be drawn again.
    #[must_use]
    pub fn public_key(self, backend: Backend, secret: &[u8], share: &mut [u8]) -> bool {
        assert!(secret.len() == self.curve.secret_len() && share.len() == self.curve.share_len());
        #[cfg(any(target_arch = "x86_64", test))]
        if let Some(ours) = self.in_vectors(backend) {
            share.copy_from_slice(&ours.public_key(array(secret)));
            return true;
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(ours) = NistVectors::chosen_for(self.curve, backend) {
            return ours.public_key(secret, share).is_ok();
        }
        (self.implementation(backend).public_key)(self.curve, secret, share).is_some()
    }

    /// Writes the shared secret. Writes zeros and returns false if `peer` is off the curve or has small order.
    #[must_use]
    pub fn agree(self, backend: Backend, secret: &[u8], peer: &[u8], shared: &mut [u8]) -> bool {
        assert!(
            secret.len() == self.curve.secret_len()
                && peer.len() == self.curve.share_len()
                && shared.len() == secret.len()
        );
        shared.fill(0);
        #[cfg(any(target_arch = "x86_64", test))]
        if let Some(ours) = self.in_vectors(backend) {
            return ours.agree(array(secret), array(peer)).map(|result| shared.copy_from_slice(&result)).is_some();
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(ours) = NistVectors::chosen_for(self.curve, backend) {
            return ours.agree(secret, peer, shared).is_ok();
        }
        let uncompressed = self.curve == Curve::X25519 || peer[0] == UNCOMPRESSED;
        uncompressed && (self.implementation(backend).agree)(self.curve, secret, peer, shared).is_some()
    }

    /// [`Arithmetic::public_key`] and then [`Arithmetic::agree`], which together may take less time.
    pub fn respond(
        self,
        backend: Backend,
        secret: &[u8],
        peer: &[u8],
        share: &mut [u8],
        shared: &mut [u8],
    ) -> Result<(), Refusal> {
        assert!([secret.len(), shared.len()] == [self.curve.secret_len(); 2]);
        assert!([peer.len(), share.len()] == [self.curve.share_len(); 2]);
        shared.fill(0);
        #[cfg(any(target_arch = "x86_64", test))]
        if let Some(results) = self.in_vectors(backend).and_then(|ours| ours.respond(array(secret), array(peer))) {
            share.copy_from_slice(&results[0]);
            shared.copy_from_slice(&results[1]);
            return Ok(());
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(ours) = NistVectors::chosen_for(self.curve, backend) {
            return ours.respond(secret, peer, share, shared);
        }
        if !self.public_key(backend, secret, share) {
            return Err(Refusal::Secret);
        }
        if self.agree(backend, secret, peer, shared) { Ok(()) } else { Err(Refusal::Share) }
    }

    #[cfg(any(target_arch = "x86_64", test))]
    fn in_vectors(self, backend: Backend) -> Option<vectors::Vectors> {
        vectors::Vectors::chosen_for(backend).filter(|_| self.curve == Curve::X25519)
    }

    #[allow(unused_variables)]
    fn implementation(self, backend: Backend) -> &'static Implementation {
        #[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
        if backend.runs_fast_curves() {
            return &fast::IMPLEMENTATION;
        }
        self.portable
    }
}

#[cfg(any(target_arch = "x86_64", test))]
fn array(bytes: &[u8]) -> &[u8; 32] {
    bytes.try_into().expect("X25519's values have 32 bytes")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{vec, vec::Vec};

    #[test]
    fn back_ends_agree_with_each_other_and_refuse_the_same_inputs() {
        let mut rng = fastrand::Rng::with_seed(5);
        for curve in [Curve::X25519, Curve::P256, Curve::P384] {
            let (length, mut results) = (curve.secret_len(), Vec::new());
            let secrets: [Vec<u8>; 2] = [0, 1].map(|_| (0..length).map(|_| rng.u8(..)).collect());
            for backend in Backend::available() {
                let (mut share, mut shared) = (vec![0; curve.share_len()], vec![0; length]);
                for (own, other) in [(0, 1), (1, 0)] {
                    assert!(curve.public_key(backend, &secrets[other], &mut share));
                    assert!(curve.agree(backend, &secrets[own], &share, &mut shared));
                    results.push(shared.clone());
                }
                let mut refused = vec![vec![0; share.len()]];
                if curve == Curve::X25519 {
                    refused.push([&[1][..], &[0; 31]].concat());
                    refused.push([&[0xed][..], &[0xff; 30], &[0x7f]].concat());
                } else {
                    refused.extend([2, 5, 6, 7].map(|tag| [&[tag], &share[1..]].concat()));
                    refused.extend([0, 0xff].map(|byte| [vec![4], vec![byte; 2 * length]].concat()));
                    refused.push([&share[..2 * length], &[share[2 * length] ^ 1]].concat());
                    assert!(!curve.public_key(backend, &vec![0; length], &mut share));
                    assert!(!curve.public_key(backend, &vec![0xff; length], &mut share));
                }
                for peer in refused {
                    assert!(!curve.agree(backend, &secrets[0], &peer, &mut shared), "{backend:?} {peer:?}");
                    assert_eq!(shared, vec![0; length]);
                }
            }
            assert!(results.iter().all(|shared| *shared == results[0]));
        }
    }
}
