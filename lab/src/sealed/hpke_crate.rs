//! The crate `hpke`, which takes its suite as types.

use anyhow::{Context, Result, bail};
use hpke::{Deserializable, OpModeR, OpModeS, Serializable, aead, kdf, kem};
use latkex::hpke::{Aead, Kdf};

use super::{Action, Job, Party, Timer, perform_here};

pub struct HpkeCrate;

impl Party for HpkeCrate {
    fn name(&self) -> &'static str {
        "the hpke crate"
    }

    fn perform<'a>(&'a mut self, job: Job<'a>) -> Result<(Vec<u8>, Timer<'a>)> {
        match job.key.kem().name() {
            "X-Wing" => with_kem::<kem::XWing>(job),
            "ML-KEM-768" => with_kem::<kem::MlKem768>(job),
            "ML-KEM-1024" => with_kem::<kem::MlKem1024>(job),
            other => bail!("it lacks {other}"),
        }
    }
}

fn with_kem<K: kem::Kem + 'static>(job: Job<'_>) -> Result<(Vec<u8>, Timer<'_>)> {
    match job.context.kdf {
        Kdf::HkdfSha256 => with_kdf::<K, kdf::HkdfSha256>(job),
        Kdf::HkdfSha384 => with_kdf::<K, kdf::HkdfSha384>(job),
        Kdf::HkdfSha512 => with_kdf::<K, kdf::HkdfSha512>(job),
        other => bail!("it lacks {other}"),
    }
}

fn with_kdf<K: kem::Kem + 'static, F: kdf::Kdf>(job: Job<'_>) -> Result<(Vec<u8>, Timer<'_>)> {
    match job.context.aead {
        Aead::Aes128Gcm => with_suite::<K, F, aead::AesGcm128>(job),
        Aead::Aes256Gcm => with_suite::<K, F, aead::AesGcm256>(job),
        Aead::ChaCha20Poly1305 => with_suite::<K, F, aead::ChaCha20Poly1305>(job),
        other => bail!("it lacks {other}"),
    }
}

fn with_suite<K: kem::Kem + 'static, F: kdf::Kdf, A: aead::Aead>(job: Job<'_>) -> Result<(Vec<u8>, Timer<'_>)> {
    let (info, aad) = (job.context.info, job.context.aad);
    if job.action == Action::Open {
        let key = K::PrivateKey::from_bytes(&job.key.to_seed().context("the key has no seed")?)?;
        let (enc, ciphertext) = job.input.split_at_checked(K::EncappedKey::size()).context("it is too short")?;
        return perform_here(move || {
            let enc = K::EncappedKey::from_bytes(enc)?;
            Ok(hpke::single_shot_open::<A, F, K>(&OpModeR::Base, &key, &enc, info, ciphertext, aad)?)
        });
    }
    let key = K::PublicKey::from_bytes(job.key.public_key().as_ref())?;
    let seal = move || hpke::single_shot_seal::<A, F, K>(&OpModeS::Base, &key, info, job.input, aad);
    // It gives the two parts apart. Joining them is our copy, so it stays out of the crate's time.
    let (enc, ciphertext) = seal()?;
    let (_, timer) = perform_here(move || Ok(seal()?.1))?;
    Ok(([&enc.to_bytes()[..], &ciphertext].concat(), timer))
}
