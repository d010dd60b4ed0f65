//! `latkex list`

use std::collections::BTreeSet;

use latkex::Kem;
use serde::Serialize;

use crate::names;
use crate::outcome::{Outcome, Verdict};
use crate::output::{self, Format};
use crate::strength;
use crate::table::Column::{Left, Right};
use crate::table::Table;

#[derive(clap::Args)]
pub struct Args {
    /// Schemes to show [default: all]
    #[arg(value_name = "SCHEME", value_parser = names::parse_scheme)]
    schemes: Vec<Kem>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    backend: &'static str,
    default: String,
    schemes: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    status: String,
    public_key_bytes: usize,
    ciphertext_bytes: usize,
    shared_secret_bytes: usize,
    classical_bits: Option<u16>,
    quantum_bits: Option<u16>,
    strength_basis: Option<&'static str>,
    claim: Option<serde_json::Value>,
    notes: Vec<String>,
    reusable: bool,
    tls_name: Option<&'static str>,
    tls_code: Option<u16>,
}

impl Entry {
    fn new(kem: &Kem) -> Self {
        Self {
            name: kem.name().to_owned(),
            status: kem.status().to_string(),
            public_key_bytes: kem.public_key_len(),
            ciphertext_bytes: kem.ciphertext_len(),
            shared_secret_bytes: kem.shared_secret_len(),
            classical_bits: kem.strength().map(|strength| strength.classical_bits),
            quantum_bits: kem.strength().map(|strength| strength.quantum_bits),
            strength_basis: kem.strength().map(|strength| strength.basis),
            claim: strength::claim(kem),
            notes: strength::cautions(kem),
            reusable: kem.is_reusable(),
            tls_name: kem.tls_group().map(|group| group.name),
            tls_code: kem.tls_group().map(|group| group.code),
        }
    }
}

pub fn run(args: Args) -> Outcome {
    let kems = if args.schemes.is_empty() { Kem::all().collect() } else { args.schemes };
    let schemes = kems.iter().map(Entry::new).collect();
    let report = Report { backend: latkex::backend(), default: Kem::default().name().to_owned(), schemes };
    if args.format.json {
        output::json(&report)?;
    } else {
        output::line(table(&report.schemes))?;
        output::line(format_args!(
            "\nSizes are in bytes. A hybrid has the strength of its lattice part.\n{}",
            strength::NOTE
        ))?;
        let notes: BTreeSet<&String> = report.schemes.iter().flat_map(|entry| &entry.notes).collect();
        notes.into_iter().try_for_each(|note| output::line(format_args!("{note}.")))?;
        output::line(format_args!("Default: {}. Back end: {}.", report.default, report.backend))?;
    }
    Ok(Verdict::Yes)
}

fn table(schemes: &[Entry]) -> Table {
    let sizes = ["Public key", "Ciphertext", "Secret", "Quantum bits"].map(Right);
    let mut table = Table::new([&[Left("Scheme"), Left("Status")][..], &sizes, &[Left("TLS group")]].concat());
    for entry in schemes {
        let group = entry.tls_code.zip(entry.tls_name).map(|(code, name)| format!("0x{code:04X} {name}"));
        table.row([
            entry.name.clone(),
            entry.status.clone(),
            entry.public_key_bytes.to_string(),
            entry.ciphertext_bytes.to_string(),
            entry.shared_secret_bytes.to_string(),
            entry.quantum_bits.map_or("-".into(), |bits| bits.to_string()),
            group.unwrap_or("-".into()),
        ]);
    }
    table
}
