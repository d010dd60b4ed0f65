//! Bos, Costello, Naehrig and Stebila: Tables I and II, and the claims of Section IV.

use std::hint::black_box;

use anyhow::{Context, Result};
use aws_lc_rs::agreement::ECDH_P256;
use aws_lc_rs::signature::{RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256};
use latkex::Kem;
use latkex_estimate::Instance;
use latkex_estimate::failure::{Bcns, Failure};
use latkex_estimate::noise::BcnsTable;
use latkex_estimate::security::Model;
use latkex_kernels::bcns::{NOISE_BOUND, Noise, Poly, Transform};
use latkex_kernels::{Backend, NoiseSource};
use latkex_stopwatch::contenders;

use crate::figure::{Figure, Value};
use crate::model::{Difference, Layout, LeftOut, NEEDS_APACHE, Paper, Place, Row, TLS_13, Table};
use crate::times::{Stopwatch, Times, operation, seed};

pub const PAPER: Paper = Paper {
    name: "bcns15",
    heading: "BCNS15",
    authors: "Bos, Costello, Naehrig and Stebila",
    title: "Post-quantum key exchange for the TLS protocol from the ring learning with errors problem",
    version: "2015",
    tables: &[operations, steps, claims],
    left_out: &[LeftOut { place: Place::Table("III"), title: "HTTPS with Apache", why: NEEDS_APACHE }],
    differences: &[
        TLS_13,
        Difference {
            what: "Products use NTTs modulo two small primes, and not Nussbaumer's algorithm.",
            why: "One factor is always noise, so the exact product can be had from 16-bit vector lanes.",
        },
        Difference {
            what: "There is no variable-time code.",
            why: "Its timing could reveal the secret, and the paper too argues for the constant-time sampler.",
        },
        Difference {
            what: "The polynomial a is the SHAKE128 output for a fixed text, and not the authors' random one.",
            why: "Anyone can then check that it hides no trapdoor.",
        },
        Difference {
            what: "A sample's magnitude is the number of table entries that are at most the random number.",
            why: "The paper's rule is off by one.",
        },
    ],
};

const DEGREE: u32 = 1024;
const POLY_LEN: usize = 4 * DEGREE as usize;
/// One bit for each coefficient.
const BITS_LEN: usize = DEGREE as usize / 8;
const CLIENT_MEGAHERTZ: f64 = 2700.0;

/// dbl with its random bits, cross-rounding and rounding: the key and the hints.
fn round(backend: Backend, v: &Poly, source: &mut NoiseSource) -> [[u8; BITS_LEN]; 2] {
    let mut key = [0; BITS_LEN];
    let mut hints = [0; BITS_LEN];
    v.round(backend, &source.bytes(), &mut key, &mut hints);
    [key, hints]
}

fn operations(stopwatch: &Stopwatch) -> Result<Table> {
    let backend = Backend::current();
    let fresh_source = || seed().map(|key| NoiseSource::new(backend, &key));
    let b: [u8; POLY_LEN] = seed()?;
    let s = Noise::sample(&mut fresh_source()?);
    let product = || Transform::decode(backend, black_box(&b)).mul_add(backend, &s.ntt(backend), &Noise::ZERO);
    let v = product();
    let [_, hints] = round(backend, &v, &mut fresh_source()?);

    let [sample, multiply, double_and_round, reconcile] = stopwatch.race_operations([
        operation(|| Ok(Noise::sample(&mut fresh_source()?))),
        operation(|| Ok(product())),
        operation(|| Ok(round(backend, black_box(&v), &mut fresh_source()?))),
        operation(|| {
            let mut key = [0; BITS_LEN];
            black_box(&v).rec(backend, &hints, &mut key);
            Ok(key)
        }),
    ])?;

    let row = |name: &str, [constant_time, variable_time]: [&str; 2], ours: Value| {
        let converted = Figure::from_cycles("Constant time", constant_time, CLIENT_MEGAHERTZ);
        let figures = [
            Figure::timed("Variable time", "cycles", variable_time),
            Figure::timed("Constant time", "cycles", constant_time),
            converted.ours(ours),
        ];
        Row::new(name, figures)
    };
    const FUSED: &str = "Ours is done in the same pass as the row above, and is timed with it.";
    const SEEDED: &str = "Ours includes a new seed from the system, and AES to expand it.";
    Ok(Table {
        place: Place::Table("I"),
        title: "Standalone operations",
        layout: Layout::Beside,
        printed_hardware: Some("an Intel Core i5-4570R at 2.7 GHz, by which we convert the cycles"),
        remark: "Ours is constant-time and written for vector units. The paper's is plain C.",
        rows: vec![
            row("Sampling", ["1042700", "668000"], sample.microseconds()).note(SEEDED),
            row("Multiplication", ["342800", ""], multiply.microseconds())
                .note("Both include the transforms of both factors."),
            row("Addition", ["1660", ""], Value::word("fused")).note(FUSED),
            row("dbl and cross-rounding", ["23500", "21300"], double_and_round.microseconds()).note(SEEDED),
            row("Rounding", ["5500", "3700"], Value::word("fused")).note(FUSED),
            row("Reconciliation", ["14400", "6800"], reconcile.microseconds()),
        ],
    })
}

/// What Bob does after his key generation: v ← b·s′ + e″, and its rounding.
fn time_bobs_secret(stopwatch: &Stopwatch) -> Result<Times> {
    let backend = Backend::current();
    let b: [u8; POLY_LEN] = seed()?;
    let s_prime = Noise::sample(&mut NoiseSource::new(backend, &seed()?)).ntt(backend);
    let [times] = stopwatch.race_operations([operation(|| {
        let source = &mut NoiseSource::new(backend, &seed()?);
        let v = Transform::decode(backend, black_box(&b)).mul_add(backend, &s_prime, &Noise::sample(source));
        Ok(round(backend, &v, source))
    })])?;
    Ok(times)
}

fn steps(stopwatch: &Stopwatch) -> Result<Table> {
    let kem = Kem::by_name(PAPER.name)?;
    let rsa = contenders::rsa_signature(&RSA_PKCS1_2048_8192_SHA256, &RSA_PKCS1_SHA256)?;
    let [ring, curve, signature] =
        stopwatch.race([contenders::kem(&kem), contenders::diffie_hellman(&ECDH_P256), rsa])?;
    let [key_generation, bob_in_all, alices_secret] = ring;
    let [_, ecdh_in_all, point_multiplication] = curve;
    let [_, sign, verify] = signature;
    let bobs_secret = time_bobs_secret(stopwatch)?;
    let alice_in_all = Value::measured((key_generation.median() + alices_secret.median()) / 1e3);

    // Each pair is the paper's client and server.
    let row = |name: &str, constant_time: [&str; 2], variable_time: [&str; 2], ours: Value| {
        let client = Figure::timed("Client", "ms", constant_time[0]);
        let server = Figure::timed("Server", "ms", constant_time[1]);
        let [client, server] =
            if client.printed.is_some() { [client.ours(ours), server] } else { [client, server.ours(ours)] };
        let variable_client = Figure::timed("Variable-time client", "ms", variable_time[0]);
        let variable_server = Figure::timed("Variable-time server", "ms", variable_time[1]);
        Row::new(name, [variable_client, variable_server, client, server])
    };
    let baseline = |name, printed, ours: Times| {
        row(name, printed, ["", ""], ours.milliseconds())
            .note("Ours is that of aws-lc-rs, and the paper's of OpenSSL 1.0.1f.")
    };
    Ok(Table {
        place: Place::Table("II"),
        title: "Steps of an exchange, beside P-256 and RSA-3072",
        layout: Layout::Beside,
        printed_hardware: Some(
            "an Intel Core i5-4570R at 2.7 GHz (client) and a Core 2 Duo E6550 at 2.33 GHz (server)",
        ),
        remark: "The paper's client is Bob, and its server is Alice. Ours plays both on one machine, in constant time.",
        rows: vec![
            row("R-LWE key generation", ["0.9", "1.7"], ["0.6", "1.3"], key_generation.milliseconds()),
            row("Bob's shared secret", ["0.5", "1.1"], ["0.4", "0.9"], bobs_secret.milliseconds())
                .note("Our Bob has one step, so this part of it is timed on the kernels, without the wiping."),
            row("Alice's shared secret", ["0.1", "0.4"], ["0.1", "0.4"], alices_secret.milliseconds()),
            row("Total R-LWE, Bob", ["1.4", ""], ["1.0", ""], bob_in_all.milliseconds()),
            row("Total R-LWE, Alice", ["", "2.1"], ["", "1.7"], alice_in_all),
            baseline("P-256 point multiplication", ["0.4", "0.7"], point_multiplication),
            baseline("Total ECDH", ["0.8", "1.4"], ecdh_in_all),
            baseline("RSA-3072 sign", ["3.7", "8.8"], sign),
            baseline("RSA-3072 verify", ["0.1", "0.2"], verify),
        ],
    })
}

fn claims(_: &Stopwatch) -> Result<Table> {
    let kem = Kem::by_name(PAPER.name)?;
    let both_messages = kem.public_key_len() + kem.ciphertext_len();
    let instance = Instance::of(&kem)?;
    let cost = instance.lattice_estimate(Model::Core)?.cheapest().context("no attack succeeds")?;
    // The claim is for the largest value that our sampler gives.
    const { assert!(NOISE_BOUND as u32 == Bcns::LARGEST_SAMPLE) };
    let failure = match instance.failure()?.context("it has no failure rate")? {
        Failure::Impossible => Value::word("impossible"),
        bound => Value::up(bound.log2(), 0).at_most(),
    };
    // The distances of a polynomial's samples add up at worst.
    let distance = BcnsTable::compute().log2_distance + f64::from(DEGREE).log2();

    let row = Row::computed;
    Ok(Table {
        place: Place::Section("IV"),
        title: "Sizes, security and failure",
        layout: Layout::List,
        printed_hardware: None,
        remark: "The paper gives no size for each message. Its abstract has the growth of the handshake.",
        rows: vec![
            row("Alice's message", "bytes", "", Value::count(kem.public_key_len())),
            row("Bob's message", "bytes", "", Value::count(kem.ciphertext_len())),
            row("Both", "KiB", "8", Value::nearest(both_messages as f64 / 1024.0, 0)),
            row("Classical security", "bits", "163.8", Value::down(cost.classical, 1))
                .note("The paper's model is older, and prices a whole attack. Ours is core-SVP: one sieve."),
            row("Quantum security", "bits", "81.9", Value::down(cost.quantum, 1))
                .note("The paper halves its classical figure. Ours is core-SVP with the best known quantum sieve."),
            row("Failure", "lg", "< -131072", failure)
                .note("The paper allows any noise. Even the sampler's largest values cannot cause a failure."),
            row("Sampler's distance from the Gaussian", "lg", "< -128", Value::up(distance, 1).at_most())
                .note("The paper proves only the bound that it needs. Ours is computed from the sampler's table."),
        ],
    })
}
