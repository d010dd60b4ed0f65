//! Whole exchanges, and deriving a key from one.

use std::path::Path;

use anyhow::{Context, Result};
use lab::process::Run;
use lab::sealed::Peer;
use lab::{command, workspace};
use latkex::Kem;
use latkex_stopwatch::contenders;
use rustls::crypto::SupportedKxGroup;

use super::table::{PROVIDER, PYTHON, RUST, RUSTLS, Table};
use super::{Bindings, cell, in_all, python, repeating, source};

/// The scheme that the other Python packages have.
const COMPARED: &str = "ML-KEM-768";
/// The most that it may take in Python, as a multiple of Rust.
const PYTHON_TARGET: f64 = 1.25;

pub fn run(table: &mut Table, bindings: &mut Bindings, interpreter: &Path) -> Result<()> {
    let mut provider = start_provider()?;
    for scheme in [COMPARED, "X25519MLKEM768", "FrodoKEM-976-AES"] {
        let kem = Kem::by_name(scheme)?;
        let (tls, group) = kem.tls_group().zip(latkex_rustls::group(&kem)).context("it is no TLS group")?;
        let packages = ["cryptography", "pqcrypto", "kyber-py"].into_iter().filter(|_| scheme == COMPARED);
        let mut packages = packages.map(|name| Ok((name, python(name, interpreter)?))).collect::<Result<Vec<_>>>()?;

        let mut cells = bindings.cells("exchange", scheme, &[])?;
        cells.push((RUST, in_all(contenders::kem(&kem))));
        cells.push((RUSTLS, repeating(|| in_rustls(group))));
        cells.push(cell(&mut provider, "exchange", &format!("latkex-{}", tls.name), &[])?);
        for (name, package) in &mut packages {
            cells.push(cell(package, name, scheme, &[])?);
        }
        let times = table.row(&format!("{scheme}: an exchange"), cells)?;
        if scheme == COMPARED {
            let quantity = format!("{scheme}: an exchange in Python, × Rust");
            table.judge(&quantity, times[PYTHON] / times[RUST], PYTHON_TARGET);
        }
    }
    Ok(())
}

fn start_provider() -> Result<Peer> {
    let (source, program) = (source("provider.c"), workspace::kept_dir("peers")?.join("provider"));
    command!("gcc -O2 -Wall -Wextra -Werror -o {program} {source} -lcrypto").run()?;
    let module = workspace::module()?;
    let mut provider = lab::tls::under("/dev/null".as_ref(), program);
    provider.arg(module);
    Peer::start(PROVIDER, provider)
}

fn in_rustls(group: &dyn SupportedKxGroup) -> Result<impl Sized + use<>, rustls::Error> {
    let client = group.start()?;
    let server = group.start_and_complete(client.pub_key())?;
    Ok((client.complete(&server.pub_key)?, server))
}

pub fn derive(table: &mut Table, bindings: &mut Bindings) -> Result<()> {
    for (scheme, length) in [("X25519MLKEM768", 32), ("X25519MLKEM768", 8160), ("FrodoKEM-976-AES", 32)] {
        let (kem, mut key) = (Kem::by_name(scheme)?, vec![0; length]);
        let (_, public) = kem.generate()?;
        let (ciphertext, shared) = kem.encapsulate(public.as_ref())?;
        // The input is as long as the key that is wanted.
        let mut cells = bindings.cells("derive", scheme, &key)?;
        let derive = || kem.derive_key(&shared, public.as_ref(), ciphertext.as_ref(), b"latkex benchmark", &mut key);
        cells.push((RUST, repeating(derive)));
        table.row(&format!("{scheme}: derive {length} B"), cells)?;
    }
    Ok(())
}
