//! `latkex bench`

mod circuits;

use aws_lc_rs::agreement::X25519;
use latkex::Kem;
use latkex_stopwatch::{Steps, best_rounds, contenders, microseconds, total};
use serde::Serialize;

use crate::names;
use crate::outcome::{Context, Failure, Outcome, Verdict};
use crate::output::{self, Format};
use crate::progress;
use crate::table::Column::{Left, Right};
use crate::table::Table;

#[derive(clap::Args)]
pub struct Args {
    /// Schemes to measure [default: each scheme alone, ML-KEM's hybrids, and the circuit handshakes]
    #[arg(value_name = "SCHEME", value_parser = names::parse_scheme)]
    schemes: Vec<Kem>,
    /// Measure the whole catalogue
    #[arg(long, conflicts_with = "schemes")]
    all: bool,
    /// Measure only the circuit handshakes for Tor
    #[arg(long, conflicts_with_all = ["schemes", "all"])]
    circuits: bool,
    /// How many rounds of 3 ms each scheme gets; its best one counts
    #[arg(long, default_value_t = 25, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    backend: &'static str,
    /// X25519 from aws-lc-rs, measured in the same rounds.
    baseline: Row,
    schemes: Vec<Row>,
    circuit_handshakes: Vec<circuits::Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    public_key_bytes: usize,
    ciphertext_bytes: usize,
    generate_microseconds: f64,
    encapsulate_microseconds: f64,
    decapsulate_microseconds: f64,
    exchange_microseconds: f64,
}

impl Row {
    fn new(name: &str, public_key_bytes: usize, ciphertext_bytes: usize, steps: Steps<3>) -> Self {
        let [generate_microseconds, encapsulate_microseconds, decapsulate_microseconds] = steps.map(microseconds);
        Self {
            name: name.to_owned(),
            public_key_bytes,
            ciphertext_bytes,
            generate_microseconds,
            encapsulate_microseconds,
            decapsulate_microseconds,
            exchange_microseconds: microseconds(total(&steps)),
        }
    }
}

pub fn run(args: Args) -> Outcome {
    let mut kems = args.schemes;
    let with_circuits = kems.is_empty();
    if kems.is_empty() && !args.circuits {
        kems.extend(Kem::all().filter(|kem| args.all || names::is_headline(kem)));
    }
    kems.iter().for_each(names::warn_if_weak);
    let mut report = measure(&kems, args.rounds.into())?;
    if with_circuits {
        report.circuit_handshakes = circuits::measure(args.rounds.into())?;
    }
    if args.format.json {
        output::json(&report)?;
    } else {
        if !args.circuits {
            output::line(format_args!("{}\n", table(&report)))?;
        }
        if with_circuits {
            output::line(format_args!("{}\n", circuits::table(&report.circuit_handshakes)))?;
        }
        output::line(format_args!("Sizes are in bytes and times in µs. Back end: {}.", report.backend))?;
    }
    Ok(Verdict::Yes)
}

fn measure(kems: &[Kem], rounds: usize) -> Result<Report, Failure> {
    let mut contenders = vec![contenders::diffie_hellman(&X25519)];
    contenders.extend(kems.iter().map(contenders::kem));
    let bar = progress::bar("Measuring", rounds);
    let times = best_rounds(&mut contenders, rounds, || bar.inc(1)).context("an exchange failed")?;
    let row = |(kem, &steps): (&Kem, _)| Row::new(kem.name(), kem.public_key_len(), kem.ciphertext_len(), steps);
    Ok(Report {
        backend: latkex::backend(),
        baseline: Row::new("X25519", 32, 32, times[0]),
        schemes: kems.iter().zip(&times[1..]).map(row).collect(),
        circuit_handshakes: Vec::new(),
    })
}

fn table(report: &Report) -> Table {
    let figures = ["Public key", "Ciphertext", "Generate", "Encapsulate", "Decapsulate", "Exchange", "× X25519"];
    let mut table = Table::new([Left("Scheme")].into_iter().chain(figures.map(Right)));
    for row in [&report.baseline].into_iter().chain(&report.schemes) {
        table.row([
            row.name.clone(),
            row.public_key_bytes.to_string(),
            row.ciphertext_bytes.to_string(),
            format!("{:.1}", row.generate_microseconds),
            format!("{:.1}", row.encapsulate_microseconds),
            format!("{:.1}", row.decapsulate_microseconds),
            format!("{:.1}", row.exchange_microseconds),
            format!("{:.2}", row.exchange_microseconds / report.baseline.exchange_microseconds),
        ]);
    }
    table
}
