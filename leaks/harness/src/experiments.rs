//! The pairs of input classes that the statistical test compares.
//!
//! Key generation is not among them: its time rightly depends on the public seed, which comes with the secret.
//!
//! A pass shows only that there is no difference large enough for that many timings, and the default run gives Frodo
//! few.

use std::time::Duration;

use latkex::{Kem, Parameters, Secret};
use leak_harness::Seeded;

use crate::injections::injected_early_exit;
use crate::welch::{Timing, greatest_t, measure};

/// One scheme of each kind, and each curve.
pub const USUAL_SCHEMES: &[&str] = &[
    "ML-KEM-768",
    "X25519MLKEM768",
    "SecP256r1MLKEM768",
    "SecP384r1MLKEM1024",
    "FrodoKEM-640-AES",
    "bcns15",
    "newhope2015",
    "newhope2016",
    "frodo-recommended",
    "ees443ep1",
];

/// Chance alone does not reach this |t|.
const THRESHOLD: f64 = 10.0;
/// The seed of whatever is fixed.
const FIXED: u64 = 0;

type Experiment = fn(&Kem, Duration) -> Vec<Timing>;

const EXPERIMENTS: [(&str, Experiment); 3] = [
    ("encapsulate, fixed against random coins", fixed_coins),
    ("decapsulate, fixed against random keys", fixed_key),
    ("decapsulate, valid against invalid", |kem, duration| validity(kem, duration, |_, _| true)),
];

/// Prints a line for each experiment. Fails if one shows a difference, or if the injected leak shows none.
pub fn run(kems: &[Kem], each: Duration) -> Result<(), String> {
    let differs = |kem: &Kem, what: &str, timings: Vec<Timing>| {
        let t = greatest_t(&timings);
        println!("{:<10} {:<19} {what:<40} {:>8} timings  |t| = {t:.1}", latkex::backend(), kem.name(), timings.len());
        t > THRESHOLD
    };
    let host = Kem::by_name("ML-KEM-768").expect("the scheme exists");
    let injected = |seconds| validity(&host, Duration::from_secs(seconds), injected_early_exit);
    if ![1, 4, 16].into_iter().any(|seconds| differs(&host, "the same with an INJECTED early exit", injected(seconds)))
    {
        return Err("the injected leak was missed: this machine is too noisy to tell anything".into());
    }
    let mut leaks = Vec::new();
    for kem in kems {
        for (what, experiment) in EXPERIMENTS {
            if differs(kem, what, experiment(kem, each)) {
                leaks.push(format!("the time depends on the input: {kem}, {what}"));
            }
        }
    }
    if leaks.is_empty() { Ok(()) } else { Err(leaks.join("\n")) }
}

fn secret(kem: &Kem, seed: u64) -> Secret {
    kem.generate_with_rng(&mut Seeded(seed)).expect("the generator never fails").0
}

fn public_key(kem: &Kem, seed: u64) -> Vec<u8> {
    kem.generate_with_rng(&mut Seeded(seed)).expect("the generator never fails").1.into()
}

fn ciphertext(kem: &Kem, public_key: &[u8], seed: u64) -> Vec<u8> {
    kem.encapsulate_with_rng(public_key, &mut Seeded(seed)).expect("the key is sound").0.into()
}

/// Gives the fixed seed for one class, and ever new ones for the other.
fn seeds() -> impl FnMut(bool) -> u64 {
    let mut rng = Seeded(1);
    move |fixed| if fixed { FIXED } else { rng.word() }
}

fn fixed_coins(kem: &Kem, duration: Duration) -> Vec<Timing> {
    let public = public_key(kem, 1);
    measure(duration, seeds(), |seed| kem.encapsulate_with_rng(&public, &mut Seeded(seed)))
}

/// The ciphertext is for neither class of key, so that only the key differs.
fn fixed_key(kem: &Kem, duration: Duration) -> Vec<Timing> {
    let (foreign, mut seed) = (ciphertext(kem, &public_key(kem, 1), 2), seeds());
    measure(duration, |fixed| secret(kem, seed(fixed)), |secret| secret.decapsulate(&foreign))
}

/// An invalid ciphertext is one for another key. `also` is timed too, on the ciphertext and a valid one.
fn validity(kem: &Kem, duration: Duration, also: fn(&[u8], &[u8]) -> bool) -> Vec<Timing> {
    let [mut valid, invalid] = [FIXED, 1].map(|key| ciphertext(kem, &public_key(kem, key), 2 + key));
    if matches!(kem.parameters(), Parameters::Ntru { .. }) {
        // NTRUEncrypt tells its caller of a failure. What it must hide is how nearly valid the ciphertext was.
        let middle = valid.len() / 2;
        valid[middle] ^= 1;
    }
    let input = |is_valid| (secret(kem, FIXED), if is_valid { &valid } else { &invalid }.clone());
    measure(duration, input, |(secret, ciphertext)| (secret.decapsulate(&ciphertext), also(&ciphertext, &valid)))
}
