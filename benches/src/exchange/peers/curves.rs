//! Diffie–Hellman as a KEM, whose ciphertext is the second party's share.

use anyhow::{Result, anyhow, ensure};
use aws_lc_rs::agreement::{self, EphemeralPrivateKey, UnparsedPublicKey};
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::rand::SystemRandom;
use graviola::key_agreement::{p256, p384, x25519};
use latkex_kernels::Backend;
use latkex_kernels::curve::Curve;
use latkex_kernels::guard::guarded;

use super::exchange::Exchange;
use super::{graviola_error, random};

fn respond(curve: &impl Exchange, their_share: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
    let (scalar, share) = curve.generate()?;
    Ok((share, curve.decapsulate(scalar, their_share)?))
}

/// Our X25519 as our hybrids use it: the second party's two products come from one call, and the stack is wiped.
pub struct OurX25519;

impl Exchange for OurX25519 {
    type Secret = [u8; 32];

    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
        let scalar = random()?;
        Ok((scalar, latkex::x25519::public_key(&scalar).to_vec()))
    }

    fn encapsulate(&self, public: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
        let (scalar, mut share, mut shared) = (random::<32>()?, vec![0; 32], vec![0; 32]);
        let respond = || Curve::X25519.respond(Backend::current(), &scalar, public, &mut share, &mut shared).is_ok();
        ensure!(guarded(Curve::X25519.depth(), respond), "we refused a share");
        Ok((share, shared))
    }

    fn decapsulate(&self, scalar: Self::Secret, share: &[u8]) -> Result<Vec<u8>> {
        let (shared, is_usable) = latkex::x25519::agree(&scalar, share.try_into()?);
        is_usable.then(|| shared.to_vec()).ok_or_else(|| anyhow!("we refused a share"))
    }
}

#[derive(Clone, Copy)]
pub struct AwsLcCurve(pub &'static agreement::Algorithm);

impl Exchange for AwsLcCurve {
    type Secret = EphemeralPrivateKey;

    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
        let scalar = EphemeralPrivateKey::generate(self.0, &SystemRandom::new())?;
        let share = scalar.compute_public_key()?.as_ref().to_vec();
        Ok((scalar, share))
    }

    fn encapsulate(&self, public: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
        respond(self, public)
    }

    fn decapsulate(&self, scalar: Self::Secret, share: &[u8]) -> Result<Vec<u8>> {
        let share = UnparsedPublicKey::new(self.0, share);
        Ok(agreement::agree_ephemeral(scalar, share, Unspecified, |shared| Ok(shared.to_vec()))?)
    }
}

/// Graviola's curves are modules with nearly the same functions, but no common trait.
macro_rules! graviola_curve {
    ($name:ident, $curve:ident, $share_of:expr, $parse:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name;

        impl Exchange for $name {
            type Secret = $curve::PrivateKey;

            fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
                let scalar = Self::Secret::new_random().map_err(graviola_error)?;
                let share = $share_of(&scalar).to_vec();
                Ok((scalar, share))
            }

            fn encapsulate(&self, public: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
                respond(self, public)
            }

            fn decapsulate(&self, scalar: Self::Secret, share: &[u8]) -> Result<Vec<u8>> {
                let shared = $curve::PublicKey::$parse(share).and_then(|share| scalar.diffie_hellman(&share));
                Ok(shared.map_err(graviola_error)?.0.to_vec())
            }
        }
    };
}

graviola_curve!(GraviolaX25519, x25519, |key: &x25519::PrivateKey| key.public_key().as_bytes(), try_from_slice);
graviola_curve!(GraviolaP256, p256, p256::PrivateKey::public_key_uncompressed, from_x962_uncompressed);
graviola_curve!(GraviolaP384, p384, p384::PrivateKey::public_key_uncompressed, from_x962_uncompressed);
