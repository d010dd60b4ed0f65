//! Graviola's assembly. It panics on a CPU without its features, so `Backend::runs_fast_curves` guards every call.

use super::{Curve, Implementation};
use graviola::key_agreement::{p256, p384, x25519};

pub(super) const IMPLEMENTATION: Implementation = Implementation { public_key, agree };

fn public_key(curve: Curve, secret: &[u8], share: &mut [u8]) -> Option<()> {
    match curve {
        Curve::X25519 => {
            share.copy_from_slice(&x25519::StaticPrivateKey::try_from_slice(secret).ok()?.public_key().as_bytes());
        }
        Curve::P256 => {
            share.copy_from_slice(&p256::StaticPrivateKey::from_bytes(secret).ok()?.public_key_uncompressed())
        }
        Curve::P384 => {
            share.copy_from_slice(&p384::StaticPrivateKey::from_bytes(secret).ok()?.public_key_uncompressed())
        }
    }
    Some(())
}

fn agree(curve: Curve, secret: &[u8], peer: &[u8], shared: &mut [u8]) -> Option<()> {
    macro_rules! agree {
        ($curve:ident, $secret_from:ident, $public_from:ident) => {{
            let secret = $curve::StaticPrivateKey::$secret_from(secret).ok()?;
            shared.copy_from_slice(&secret.diffie_hellman(&$curve::PublicKey::$public_from(peer).ok()?).ok()?.0);
        }};
    }
    match curve {
        Curve::X25519 => agree!(x25519, try_from_slice, try_from_slice),
        Curve::P256 => agree!(p256, from_bytes, from_x962_uncompressed),
        Curve::P384 => agree!(p384, from_bytes, from_x962_uncompressed),
    }
    Some(())
}
