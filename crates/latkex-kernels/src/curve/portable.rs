//! The curves of the dalek and RustCrypto projects, for any CPU.

use super::{Curve, Implementation, UNCOMPRESSED};
use crate::secret::{declassify_choice, equal};
use p256::elliptic_curve::{Field, PrimeField, point::AffineCoordinates};
use x25519_dalek::{PublicKey, StaticSecret};
use zeroize::Zeroizing;

pub(super) const X25519: Implementation = Implementation { public_key: x25519_public_key, agree: x25519_agree };
pub(super) const NIST: Implementation = Implementation { public_key: nist_public_key, agree: nist_agree };

/// The scalar that `$secret` encodes, or an early `None` if it is zero or not below the group's order.
macro_rules! scalar {
    ($curve:ident, $secret:expr) => {{
        let parsed = $curve::Scalar::from_repr($secret.try_into().ok()?);
        let scalar = Zeroizing::new(parsed.unwrap_or($curve::Scalar::ZERO));
        // Public: a refused candidate is thrown away, and tells nothing about the next.
        if declassify_choice(scalar.is_zero().into()) {
            return None;
        }
        scalar
    }};
}

fn nist_public_key(curve: Curve, secret: &[u8], share: &mut [u8]) -> Option<()> {
    macro_rules! public_key {
        ($curve:ident) => {{
            let point = ($curve::ProjectivePoint::GENERATOR * *scalar!($curve, secret)).to_affine();
            let (x, y) = share[1..].split_at_mut(secret.len());
            x.copy_from_slice(&point.x());
            y.copy_from_slice(&point.y());
            share[0] = UNCOMPRESSED;
        }};
    }
    match curve {
        Curve::X25519 => return None,
        Curve::P256 => public_key!(p256),
        Curve::P384 => public_key!(p384),
    }
    Some(())
}

fn nist_agree(curve: Curve, secret: &[u8], peer: &[u8], shared: &mut [u8]) -> Option<()> {
    macro_rules! agree {
        ($curve:ident) => {{
            let peer = $curve::PublicKey::from_sec1_bytes(peer).ok()?.to_projective();
            let point = Zeroizing::new((peer * *scalar!($curve, secret)).to_affine());
            shared.copy_from_slice(&Zeroizing::new(point.x()));
        }};
    }
    match curve {
        Curve::X25519 => return None,
        Curve::P256 => agree!(p256),
        Curve::P384 => agree!(p384),
    }
    Some(())
}

fn x25519_public_key(_: Curve, secret: &[u8], share: &mut [u8]) -> Option<()> {
    share.copy_from_slice(PublicKey::from(&x25519_secret(secret)?).as_bytes());
    Some(())
}

fn x25519_agree(_: Curve, secret: &[u8], peer: &[u8], shared: &mut [u8]) -> Option<()> {
    let peer = PublicKey::from(<[u8; 32]>::try_from(peer).ok()?);
    shared.copy_from_slice(x25519_secret(secret)?.diffie_hellman(&peer).as_bytes());
    // Public: the result is zero exactly if the peer's point has small order, whatever our secret is.
    if declassify_choice(equal(shared, &[0; 32])) { None } else { Some(()) }
}

fn x25519_secret(secret: &[u8]) -> Option<StaticSecret> {
    Some(<[u8; 32]>::try_from(secret).ok()?.into())
}
