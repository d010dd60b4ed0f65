//! Loading stored keys, and what a key that was parsed once saves in each encapsulation.

use std::fs;

use anyhow::{Context, Result};
use lab::{command, workspace};
use latkex::{Kem, ParsedPublicKey, SecretKey};

use super::table::{PROGRAM, RUST, Table};
use super::{Bindings, Contender, repeating, running};

const FROM_BYTES: &str = "Rust from bytes";
/// The most that this scheme may take with a parsed key, as a share of what it takes from bytes.
const TARGET: (&str, f64) = ("ML-KEM-768", 0.6);

pub fn run(table: &mut Table, bindings: &mut Bindings) -> Result<()> {
    for scheme in ["ML-KEM-768", "X-Wing", "FrodoKEM-976-AES"] {
        let key = SecretKey::generate(&Kem::by_name(scheme)?)?;
        load(table, bindings, &key)?;
        encapsulate(table, bindings, &key.public_key())?;
    }
    Ok(())
}

fn load(table: &Table, bindings: &mut Bindings, secret: &SecretKey) -> Result<()> {
    let (kem, public) = (secret.kem(), secret.public_key());
    let forms = [
        ("secret key, seed", "secret seed", secret.to_seed().context("the key has no seed")?.to_vec()),
        ("secret key, raw", "secret raw", secret.to_bytes().to_vec()),
        ("secret key, DER", "secret file", secret.to_der()?.to_vec()),
        ("secret key, PEM", "secret file", secret.to_pem().as_bytes().to_vec()),
        ("public key, raw", "public raw", public.as_ref().to_vec()),
        ("public key, DER", "public file", public.to_der()?),
        ("public key, PEM", "public file", public.to_pem()?.into_bytes()),
    ];
    let (latkex, folder) = (workspace::latkex()?, workspace::temp_dir()?);
    for (form, call, input) in &forms {
        let mut cells = bindings.cells(call, kem.name(), input)?;
        cells.push((RUST, in_rust(call, kem, input)));
        if call.ends_with("file") {
            let file = folder.path().join("key");
            fs::write(&file, input)?;
            cells.push((PROGRAM, running(command!("{latkex} key show {file}"))));
        }
        table.row(&format!("{kem}: {form}"), cells)?;
    }
    Ok(())
}

fn in_rust<'a>(call: &str, kem: &'a Kem, input: &'a [u8]) -> Contender<'a> {
    match call {
        "secret seed" => repeating(|| SecretKey::from_seed(kem, input)),
        "secret raw" => repeating(|| SecretKey::from_bytes(kem, input)),
        "secret file" => repeating(|| SecretKey::from_file_contents(input)),
        "public raw" => repeating(|| ParsedPublicKey::from_bytes(kem, input)),
        "public file" => repeating(|| ParsedPublicKey::from_file_contents(input)),
        _ => unreachable!("no form is loaded by `{call}`"),
    }
}

fn encapsulate(table: &mut Table, bindings: &mut Bindings, key: &ParsedPublicKey) -> Result<()> {
    let kem = key.kem();
    let mut cells = bindings.cells("encapsulate", kem.name(), key.as_ref())?;
    cells.push((RUST, repeating(|| key.encapsulate())));
    cells.push((FROM_BYTES, repeating(|| kem.encapsulate(key.as_ref()))));
    let feature = format!("{kem}: encapsulate, parsed key");
    let times = table.row(&feature, cells)?;
    if kem.name() == TARGET.0 {
        table.judge(&format!("{feature}, × from bytes"), times[RUST] / times[FROM_BYTES], TARGET.1);
    }
    Ok(())
}
