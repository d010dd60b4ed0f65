//! ML-KEM and FrodoKEM from other crates.

use anyhow::Result;
use aws_lc_rs::kem as aws;
use getrandom::SysRng;
use getrandom::rand_core::UnwrapErr;
use graviola::key_agreement::mlkem768::{Ciphertext, DecapKey, EncapKey};
use latkex_stopwatch::{Contender, exchange};
use ml_kem::{Decapsulate, Encapsulate, KeyExport, TryKeyInit};

use super::exchange::Exchange;
use super::graviola_error;

#[derive(Clone, Copy)]
pub struct AwsLcMlKem(pub &'static aws::Algorithm);

impl Exchange for AwsLcMlKem {
    type Secret = aws::DecapsulationKey;

    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
        let secret = aws::DecapsulationKey::generate(self.0)?;
        let public = secret.encapsulation_key()?.key_bytes()?;
        Ok((secret, public.as_ref().to_vec()))
    }

    fn encapsulate(&self, public: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
        let (ciphertext, shared) = aws::EncapsulationKey::new(self.0, public)?.encapsulate()?;
        Ok((ciphertext.as_ref().to_vec(), shared.as_ref().to_vec()))
    }

    fn decapsulate(&self, secret: Self::Secret, ciphertext: &[u8]) -> Result<Vec<u8>> {
        Ok(secret.decapsulate(ciphertext.into())?.as_ref().to_vec())
    }
}

pub struct GraviolaMlKem768;

impl Exchange for GraviolaMlKem768 {
    type Secret = DecapKey;

    fn generate(&self) -> Result<(Self::Secret, Vec<u8>)> {
        let secret = DecapKey::generate().map_err(graviola_error)?;
        let public = secret.encapsulation_key().as_bytes().to_vec();
        Ok((secret, public))
    }

    fn encapsulate(&self, public: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
        let encapsulated = EncapKey::from_bytes(public.try_into()?).and_then(EncapKey::encaps);
        let (shared, ciphertext) = encapsulated.map_err(graviola_error)?;
        Ok((ciphertext.as_ref().to_vec(), shared.as_ref().to_vec()))
    }

    fn decapsulate(&self, secret: Self::Secret, ciphertext: &[u8]) -> Result<Vec<u8>> {
        let ciphertext = Ciphertext::from(<[u8; 1088]>::try_from(ciphertext)?);
        Ok(secret.decaps(&ciphertext).as_ref().to_vec())
    }
}

pub fn rust_crypto<Set: ml_kem::Kem<DecapsulationKey: Decapsulate>>() -> Contender<'static, 3> {
    Box::new(|| {
        exchange(
            || {
                let (secret, public) = Set::generate_keypair();
                Ok((secret, public.to_bytes()))
            },
            |public| Ok(Set::EncapsulationKey::new(public)?.encapsulate()),
            |secret, ciphertext| Ok(secret.decapsulate(ciphertext)),
        )
    })
}

pub fn frodo_kem(set: frodo_kem::Algorithm) -> Contender<'static, 3> {
    Box::new(move || {
        exchange(
            || {
                let (public, secret) = set.generate_keypair(&mut UnwrapErr(SysRng));
                Ok((secret, public))
            },
            |public| Ok(set.encapsulate_with_rng(public, &mut UnwrapErr(SysRng))?),
            |secret, ciphertext| Ok(set.decapsulate(&secret, ciphertext)?.0),
        )
    })
}
