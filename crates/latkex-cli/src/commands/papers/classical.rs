//! The papers' classical baselines, P-256 and RSA-3072. They are those of aws-lc-rs, where the papers had OpenSSL's.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::{KeySize, Pkcs1PrivateDecryptingKey, Pkcs1PublicEncryptingKey, PrivateDecryptingKey};
use aws_lc_rs::signature::{KeyPair, ParsedPublicKey, RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256, RsaKeyPair};
use rustls::crypto::aws_lc_rs::kx_group::SECP256R1;

use super::model::Fallible;
use super::stopwatch::Contender;
use crate::commands::bench::group_exchange;
use crate::timing;

/// As long as the premaster secret of TLS 1.2.
const MESSAGE: &[u8] = &[0; 48];

/// A key; then a key and an agreement; then an agreement.
pub fn p256() -> Contender<'static, 3> {
    Box::new(|| Ok(group_exchange(SECP256R1)?))
}

pub fn p256_share_len() -> Fallible<usize> {
    Ok(SECP256R1.start()?.pub_key().len())
}

/// A key that serves for nothing but timing. It lasts, so its contenders' first step is empty.
pub struct Rsa(RsaKeyPair);

impl Rsa {
    pub fn generate() -> Fallible<Self> {
        Ok(Self(RsaKeyPair::generate(KeySize::Rsa3072)?))
    }

    pub fn public_key_len(&self) -> usize {
        self.0.public_key().as_ref().len()
    }

    pub fn ciphertext_len(&self) -> usize {
        self.0.public_modulus_len()
    }

    pub fn sign_and_verify(&self) -> Fallible<Contender<'_, 3>> {
        let public = ParsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, self.0.public_key())?;
        let sign = |_: &()| {
            let mut signature = vec![0; self.0.public_modulus_len()];
            self.0.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), MESSAGE, &mut signature)?;
            Ok((signature, ()))
        };
        Ok(Box::new(move || {
            let verify = |(), signature: &Vec<u8>| public.verify_sig(MESSAGE, signature);
            Ok(timing::exchange(|| Ok(((), ())), sign, verify)?)
        }))
    }

    pub fn encrypt_and_decrypt(&self) -> Fallible<Contender<'_, 3>> {
        let private = PrivateDecryptingKey::from_pkcs8(self.0.as_der()?.as_ref())?;
        let public = Pkcs1PublicEncryptingKey::new(private.public_key())?;
        let private = Pkcs1PrivateDecryptingKey::new(private)?;
        Ok(Box::new(move || {
            let encrypt = |_: &()| {
                let mut ciphertext = vec![0; self.ciphertext_len()];
                public.encrypt(MESSAGE, &mut ciphertext)?;
                Ok((ciphertext, ()))
            };
            let decrypt = |(), ciphertext: &Vec<u8>| {
                let mut message = vec![0; private.min_output_size()];
                private.decrypt(ciphertext, &mut message).map(drop)
            };
            Ok(timing::exchange(|| Ok(((), ())), encrypt, decrypt)?)
        }))
    }
}
