//! What classical TLS computes, from aws-lc-rs.

use anyhow::Result;
use aws_lc_rs::agreement;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self, EcdsaKeyPair};
use latkex_stopwatch::contenders::{diffie_hellman, rsa_signature, sign_and_verify};

use super::Entry;

const BY: &str = "aws-lc-rs";

/// X: two key generations and two agreements.
pub fn unit() -> Entry<'static> {
    (super::report::X25519.into(), BY, diffie_hellman(&agreement::X25519))
}

pub fn others() -> Result<Vec<Entry<'static>>> {
    let ecdsa = EcdsaKeyPair::generate(&signature::ECDSA_P256_SHA256_ASN1_SIGNING)?;
    let ecdsa = sign_and_verify(&signature::ECDSA_P256_SHA256_ASN1, ecdsa, |key, message| {
        Ok(key.sign(&SystemRandom::new(), message)?.as_ref().to_vec())
    })?;
    let rsa = rsa_signature(&signature::RSA_PSS_2048_8192_SHA256, &signature::RSA_PSS_SHA256)?;
    Ok(vec![
        ("P-256".into(), BY, diffie_hellman(&agreement::ECDH_P256)),
        ("P-384".into(), BY, diffie_hellman(&agreement::ECDH_P384)),
        ("ECDSA P-256 sign, verify".into(), BY, ecdsa),
        ("RSA-3072 sign, verify".into(), BY, rsa),
    ])
}
