//! What a live nginx worker still holds, in all its memory and its registers, after a connection has closed.
//!
//! What the worker draws is recorded, and the search is for that, ML-KEM's coins and the shared secret. It also reports
//! the secrets that OpenSSL keeps. This is the only search of the provider's heap.

mod client;
mod memory;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use lab::process::Run;
use lab::tls::Lab;
use lab::tls::server::{Server, Setup, Software};
use lab::{backends, command, workspace};
use latkex::{Kem, Parameters};
use latkex_kernels::keccak::{SHA3_256, SHA3_512};
use procfs::process::Process;
use rustix::process::{Pid, Signal, kill_process};

use client::Told;
use memory::Memory;

/// One of each family, and each curve.
const GROUPS: [&str; 8] = [
    "X25519MLKEM768",
    "SecP256r1MLKEM768",
    "SecP384r1MLKEM1024",
    "frodo640aes",
    "bcns15",
    "newhope2016",
    "frodo-recommended",
    "ees443ep1",
];

/// Where each secret of a connection was found.
struct Left {
    /// Those of the key exchange.
    ours: BTreeSet<String>,
    /// Those that OpenSSL derives from its result.
    openssl: BTreeSet<String>,
}

#[test]
#[ignore = "needs nginx and root"]
fn a_worker_keeps_none_of_our_secrets() -> Result<()> {
    backends::on_each(|backend| {
        let lab = Lab::new()?;
        let mut server = start(&lab, ("LATKEX_BACKEND", backend.name()))?;
        let mut kept_by_openssl = BTreeSet::new();
        for group in GROUPS {
            let left = left_in_worker(&lab, &mut server, group)?;
            ensure!(left.ours.is_empty(), "after {group}, the worker holds {:?}", left.ours);
            kept_by_openssl.extend(left.openssl);
        }
        println!("nginx, {}: of the closed connection's secrets, OpenSSL kept {kept_by_openssl:?}", backend.name());
        Ok(())
    })
}

#[test]
#[ignore = "needs nginx and root"]
fn the_search_finds_an_injected_copy() -> Result<()> {
    let lab = Lab::new()?;
    let injected = left_in_worker(&lab, &mut start(&lab, ("INJECT_A_COPY", "1"))?, GROUPS[0])?;
    ensure!(injected.ours.iter().any(|found| found.starts_with("randomness")), "it found only {:?}", injected.ours);
    Ok(())
}

fn start(lab: &Lab, (variable, value): (&'static str, &str)) -> Result<Server> {
    let source = workspace::root().join("leaks/scans/tests/leaks/nginx/record_randomness.c");
    command!("cc -O2 -Wall -Werror -shared -fPIC -Wl,-z,now {source} -o").arg(lab.path("record.so")).run()?;
    let mut setup = Setup::new(lab.config(&GROUPS.join(":"))?);
    fs::write(lab.path("record"), "")?;
    setup.environment = vec![
        ("LD_PRELOAD", lab.path("record.so").into()),
        ("RANDOMNESS_RECORD", lab.path("record").into()),
        (variable, value.into()),
    ];
    lab.start(Software::Nginx, &setup)
}

fn left_in_worker(lab: &Lab, server: &mut Server, group: &str) -> Result<Left> {
    let (record, worker) = (lab.path("record"), *server.processes().get(1).context("nginx has no worker")?);
    let worker = Process::new(worker as i32)?;
    // The first answer shows that the worker has finished starting.
    lab.client(&[group])?.expect(server.port, group)?;
    let idle = worker.fd_count()?;
    fs::write(&record, "")?;

    let told = client::connect(lab, server.port, group)?;
    server
        .process
        .wait_until(|_| (worker.fd_count().ok()? <= idle && worker.stat().ok()?.state == 'S').then_some(()))?;
    kill_process(Pid::from_raw(worker.pid).context("no such process")?, Signal::URG)?;
    let mut draws =
        server.process.wait_until(|_| Some(draws(&record)).filter(|draws| draws.last().is_some_and(Vec::is_empty)))?;
    draws.pop();
    ensure!(!draws.is_empty(), "{group}: the provider drew nothing through getrandom");

    let memory = Memory::of(&worker)?;
    let ours = memory.find(&secrets(&Kem::by_name(group)?, &told, &draws)?);
    Ok(Left { ours, openssl: memory.find(&told.traffic_secrets) })
}

fn draws(record: &Path) -> Vec<Vec<u8>> {
    let bytes = fs::read(record).unwrap_or_default();
    let mut rest = &bytes[..];
    std::iter::from_fn(|| {
        let length = *rest.split_off_first()?;
        rest.split_off(..length.into()).map(Vec::from)
    })
    .collect()
}

/// The server's randomness, ML-KEM's coins and the shared secret.
fn secrets(kem: &Kem, told: &Told, draws: &[Vec<u8>]) -> Result<Vec<(String, Vec<u8>)>> {
    let mut secrets = vec![("the shared secret".into(), told.shared_secret.clone())];
    // FrodoKEM sends the end of its draw, as a salt.
    let sent: HashSet<&[u8]> = told.ciphertext.windows(8).collect();
    for draw in draws {
        let private = draw.windows(8).position(|word| sent.contains(word)).unwrap_or(draw.len());
        secrets.push(("randomness".into(), draw[..private].into()));
    }

    if let (Parameters::MlKem { .. }, Some(hybrid)) = (kem.parameters(), kem.hybrid()) {
        let start = if hybrid.curve_first { hybrid.curve.share_len() } else { 0 };
        let ek = &told.public_key[start..][..hybrid.lattice.public_key_len()];
        let (backend, mut h, mut key_and_coins) = (latkex_kernels::Backend::PORTABLE, [0; 32], [0; 64]);
        SHA3_256.hash(backend, ek, &[], &mut h);
        SHA3_512.hash(backend, &draws[0][..32], &h, &mut key_and_coins);
        let (key, coins) = key_and_coins.split_at(32);
        ensure!(told.shared_secret.windows(32).any(|part| part == key), "{kem}: no m of ML-KEM starts the draws");
        secrets.push(("ML-KEM's coins".into(), coins.into()));
    }
    Ok(secrets)
}
