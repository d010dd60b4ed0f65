//! `latkex handshake`

mod loopback;

use latkex::Kem;
use latkex_probe::Group;
use latkex_stopwatch::{Contender, best_rounds, microseconds};
use serde::Serialize;

use self::loopback::Peers;
use crate::identity::{Identity, KeyKind};
use crate::names::{self, UsableGroup};
use crate::outcome::{Context, Failure, Outcome, Verdict};
use crate::output::{self, Format};
use crate::progress;
use crate::strength;
use crate::table::Column::{Left, Right};
use crate::table::Table;

/// Under this name, clap takes a list for one value.
type GroupList = Vec<UsableGroup>;

#[derive(clap::Args)]
pub struct Args {
    /// Groups to use [default: X25519, each scheme alone, and ML-KEM's hybrids]
    #[arg(value_name = "GROUP", value_parser = |list: &str| names::parse_list(list, UsableGroup::parse))]
    groups: Vec<GroupList>,
    /// Use X25519 and every group of the catalogue
    #[arg(long, conflicts_with = "groups")]
    all: bool,
    /// The key of the server's certificate
    #[arg(long, value_name = "KIND", default_value = "ecdsa", ignore_case = true)]
    certificate: KeyKind,
    /// How many rounds of 3 ms each group gets; its best one counts
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    backend: &'static str,
    certificate: KeyKind,
    groups: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: Group,
    negotiated: Group,
    client_bytes: usize,
    server_bytes: usize,
    microseconds: f64,
    status: String,
    quantum_bits: Option<u16>,
}

pub fn run(args: Args) -> Outcome {
    let mut groups = args.groups.concat();
    if groups.is_empty() {
        groups.push(UsableGroup::x25519());
        let kems = Kem::all().filter(|kem| args.all || names::is_headline(kem));
        groups.extend(kems.filter_map(|kem| UsableGroup::new(Group::of(&kem)?)));
    }
    let identity = Identity::generate(args.certificate, vec![loopback::SERVER_NAME.into()])?;
    let groups = measure(&identity, &groups, args.rounds.into())?;
    let report = Report { backend: latkex::backend(), certificate: args.certificate, groups };
    if args.format.json { output::json(&report) } else { print(&report) }?;
    Ok(Verdict::Yes)
}

fn measure(identity: &Identity, groups: &[UsableGroup], rounds: usize) -> Result<Vec<Row>, Failure> {
    let listener = &loopback::listen().context("cannot listen on loopback")?;
    let (mut rows, mut contenders) = (Vec::new(), Vec::<Contender<1, Failure>>::new());
    for &UsableGroup { group, exchange } in groups {
        let peers = Peers::new(identity, exchange).context(format_args!("cannot set up {group}"))?;
        let meet = move || {
            peers.meet(listener).map_err(|error| {
                let failure = if error.is::<rustls::Error>() { Failure::refused } else { Failure::unknown };
                failure(format!("a handshake with {group} failed: {error}"))
            })
        };
        let first = meet()?;
        let kem = Kem::by_tls_code(first.negotiated.code());
        rows.push(Row {
            name: group,
            negotiated: first.negotiated,
            client_bytes: first.client_bytes,
            server_bytes: first.server_bytes,
            microseconds: microseconds(first.time),
            status: kem.as_ref().map_or("classical".into(), |kem| kem.status().to_string()),
            quantum_bits: kem.and_then(|kem| kem.strength()).map(|strength| strength.quantum_bits),
        });
        contenders.push(Box::new(move || Ok([meet()?.time])));
    }
    let bar = progress::bar("Shaking hands", rounds);
    for (row, [time]) in rows.iter_mut().zip(best_rounds(&mut contenders, rounds, || bar.inc(1))?) {
        row.microseconds = microseconds(time);
    }
    Ok(rows)
}

fn print(report: &Report) -> Result<(), Failure> {
    let baseline = report.groups.iter().find(|row| row.negotiated == Group::X25519);
    let figures =
        ["Quantum bits", "Client bytes", "Server bytes", "Time, µs"].into_iter().chain(baseline.map(|_| "× X25519"));
    let mut table = Table::new([Left("Negotiated"), Left("Status")].into_iter().chain(figures.map(Right)));
    for row in &report.groups {
        let cells = [
            row.negotiated.to_string(),
            row.status.clone(),
            row.quantum_bits.map_or("-".into(), |bits| bits.to_string()),
            row.client_bytes.to_string(),
            row.server_bytes.to_string(),
            format!("{:.0}", row.microseconds),
        ];
        table.row(
            cells.into_iter().chain(baseline.map(|x25519| format!("{:.2}", row.microseconds / x25519.microseconds))),
        );
    }
    let certificate = match report.certificate {
        KeyKind::Ecdsa => "ECDSA P-256",
        KeyKind::Rsa => "RSA-3072",
    };
    output::line(format_args!(
        "{table}\n\nFull TLS 1.3 handshakes over loopback; the time is that of both ends together.\n{}\n\
         Certificate: {certificate}. Back end: {}.",
        strength::NOTE,
        report.backend
    ))?;
    let mut kems = report.groups.iter().filter_map(|row| Kem::by_tls_code(row.negotiated.code()));
    if kems.any(|kem| strength::has_private_group(&kem)) {
        output::line(format_args!("{}.", strength::PRIVATE_GROUPS))?;
    }
    Ok(())
}
