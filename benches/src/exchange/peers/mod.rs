//! Other implementations, doing the same work as ours: system randomness, keys sent as bytes, and the input checks.
//!
//! wolfSSL has its assembly, takes its randomness from `getrandom`, gets memory that starts on a cache line, and keeps
//! ML-KEM's matrix in the secret key, as we do.

mod crates;
mod curves;
mod exchange;
mod wolfssl;

use anyhow::{Result, anyhow, ensure};
use aws_lc_rs::agreement::{ECDH_P256, ECDH_P384, X25519};
use aws_lc_rs::kem::{ML_KEM_512, ML_KEM_768, ML_KEM_1024};
use latkex::Kem;
use latkex_stopwatch::Contender;
use ml_kem::{MlKem512, MlKem768, MlKem1024};

use crates::{AwsLcMlKem, GraviolaMlKem768, frodo_kem, rust_crypto};
use curves::{AwsLcCurve, GraviolaP256, GraviolaP384, GraviolaX25519, OurX25519};
use exchange::{Exchange, Hybrid};
pub use wolfssl::WolfSsl;

/// Whose implementation it is, and the code that runs it. A hybrid of two libraries names that of its ML-KEM first.
pub type Peer = (&'static str, Contender<'static, 3>);

/// The three sets are modules with the same functions, but no common trait.
macro_rules! libcrux {
    ($set:ident) => {
        Box::new(|| {
            use libcrux_ml_kem::$set::{decapsulate, encapsulate, generate_key_pair, validate_public_key};
            latkex_stopwatch::exchange(
                || Ok(generate_key_pair(random()?).into_parts()),
                |public| {
                    ensure!(validate_public_key(public), "libcrux refused its own key");
                    Ok(encapsulate(public, random()?))
                },
                |secret, ciphertext| Ok(decapsulate(&secret, ciphertext)),
            )
        })
    };
}

/// Those that have `kem`. Beside our portable back end, only ml-kem: its arithmetic is portable, though not its Keccak.
pub fn of(kem: &Kem, wolfssl: &WolfSsl) -> Result<Vec<Peer>> {
    let wolfssl_alone = || wolfssl.scheme(kem.name())?.checked_against(kem);
    let ml_kem = |aws_lc, libcrux: Contender<'static, 3>, rust_crypto| -> Result<Vec<Peer>> {
        let aws_lc = AwsLcMlKem(aws_lc).checked_against(kem)?;
        Ok(vec![
            ("wolfSSL", wolfssl_alone()?),
            ("aws-lc-rs", aws_lc),
            ("libcrux-ml-kem", libcrux),
            ("ml-kem", rust_crypto),
        ])
    };
    let (wolfssl_768, wolfssl_1024) = (wolfssl.scheme("ML-KEM-768")?, wolfssl.scheme("ML-KEM-1024")?);
    let mut peers = match kem.name() {
        "ML-KEM-512" => ml_kem(&ML_KEM_512, libcrux!(mlkem512), rust_crypto::<MlKem512>())?,
        "ML-KEM-768" => {
            let mut peers = ml_kem(&ML_KEM_768, libcrux!(mlkem768), rust_crypto::<MlKem768>())?;
            peers.insert(2, ("graviola", GraviolaMlKem768.checked_against(kem)?));
            peers
        }
        "ML-KEM-1024" => ml_kem(&ML_KEM_1024, libcrux!(mlkem1024), rust_crypto::<MlKem1024>())?,
        "X25519MLKEM768" => vec![
            ("wolfSSL", hybrid(kem, wolfssl_768, wolfssl.scheme("X25519")?)?),
            ("wolfSSL+graviola", hybrid(kem, wolfssl_768, GraviolaX25519)?),
            ("aws-lc-rs", hybrid(kem, AwsLcMlKem(&ML_KEM_768), AwsLcCurve(&X25519))?),
            ("graviola", hybrid(kem, GraviolaMlKem768, GraviolaX25519)?),
        ],
        "SecP256r1MLKEM768" => vec![
            ("wolfSSL+aws-lc-rs", hybrid(kem, wolfssl_768, AwsLcCurve(&ECDH_P256))?),
            ("wolfSSL+graviola", hybrid(kem, wolfssl_768, GraviolaP256)?),
            ("aws-lc-rs", hybrid(kem, AwsLcMlKem(&ML_KEM_768), AwsLcCurve(&ECDH_P256))?),
        ],
        "SecP384r1MLKEM1024" => vec![
            ("wolfSSL+aws-lc-rs", hybrid(kem, wolfssl_1024, AwsLcCurve(&ECDH_P384))?),
            ("wolfSSL+graviola", hybrid(kem, wolfssl_1024, GraviolaP384)?),
            ("aws-lc-rs", hybrid(kem, AwsLcMlKem(&ML_KEM_1024), AwsLcCurve(&ECDH_P384))?),
        ],
        _ if kem.hybrid().is_some() => Vec::new(),
        name if name.contains("FrodoKEM") => {
            vec![("wolfSSL", wolfssl_alone()?), ("frodo-kem", frodo_kem(name.parse()?))]
        }
        _ => Vec::new(),
    };
    peers.retain(|(by, _)| latkex::backend() != "portable" || *by == "ml-kem");
    Ok(peers)
}

/// The bare curve: ours, and then the peers' but for the unit.
pub fn x25519(wolfssl: &WolfSsl) -> Result<(Contender<'static, 3>, Vec<Peer>)> {
    let peers = vec![
        ("wolfSSL", wolfssl.scheme("X25519")?.checked_against(&OurX25519)?),
        ("graviola", GraviolaX25519.checked_against(&OurX25519)?),
    ];
    Ok((OurX25519.contender(), peers))
}

fn hybrid(kem: &Kem, lattice: impl Exchange, curve: impl Exchange) -> Result<Contender<'static, 3>> {
    let share_len = curve.generate()?.1.len();
    // TLS puts ML-KEM first only beside X25519.
    let is_curve_first = kem.name() != "X25519MLKEM768";
    Hybrid { lattice, curve, share_len, is_curve_first }.checked_against(kem)
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("{error}"))?;
    Ok(bytes)
}

fn graviola_error(error: graviola::Error) -> anyhow::Error {
    anyhow!("graviola: {error:?}")
}
