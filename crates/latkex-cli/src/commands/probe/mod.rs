//! `latkex probe`

mod print;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use latkex_probe::{Group, Options, Prober, Report, StartTls, Target};
use rustls::RootCertStore;
use rustls::pki_types::ServerName;
use serde::Serialize;

use crate::outcome::{Context, Failure, Outcome, Verdict};
use crate::output::{self, Format};
use crate::{identity, limits, names, progress};

/// Under this name, clap takes a list for one value.
type GroupList = Vec<Group>;

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if all targets are post-quantum, else 1 if any is not, else 3.")]
pub struct Args {
    /// A host, host:port, IP address or URL [default: a list on standard input]
    #[arg(value_name = "TARGET")]
    named: Vec<String>,
    /// A file with one target a line, or - for standard input
    #[arg(long, value_name = "FILE")]
    targets: Vec<PathBuf>,
    /// The name to ask every server for, in place of the target's host
    #[arg(long, value_name = "NAME", value_parser = latkex_probe::server_name)]
    sni: Option<ServerName<'static>>,
    /// Speak smtp, imap or postgres until TLS starts
    #[arg(long, value_name = "PROTOCOL")]
    starttls: Option<StartTls>,
    /// Fail a target that lacks one of these groups. If you name only post-quantum groups that browsers don't offer,
    /// what a browser gets no longer counts
    #[arg(long, value_name = "LIST", value_parser = |list: &str| names::parse_list(list, names::parse_group))]
    require: Vec<GroupList>,
    /// The limit for each connection; a whole target may take six times as long
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = limits::parse_seconds)]
    timeout: Duration,
    /// How many targets to probe at once
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = clap::value_parser!(u16).range(1..=2048))]
    concurrency: u16,
    /// Check certificates against the authorities in this PEM file, in place of the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
    /// Print the report as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

/// A report, and how it measures up to `--require`.
#[derive(Serialize)]
struct Finding {
    #[serde(flatten)]
    report: Report,
    /// The required groups with which no handshake completed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<Group>,
}

pub fn run(args: Args) -> Outcome {
    let mut options = Options::default();
    options.roots = args.ca_file.as_deref().map(read_roots).transpose()?;
    let targets = gather_targets(&args)?;
    // A target holds a socket, and the resolver may hold more.
    options.concurrency = usize::from(args.concurrency).min(limits::raise_open_files() / 2);
    options.timeout = args.timeout;
    options.server_name = args.sni;
    options.starttls = args.starttls;

    let bar = progress::bar("Probing", targets.len());
    let reports = Prober::new(options).probe_all(&targets, |_| bar.inc(1));
    drop(bar);

    let required = args.require.concat();
    let findings: Vec<_> = reports.into_iter().map(|report| Finding::new(report, &required)).collect();
    let printed = match (args.format.json, args.csv) {
        (true, _) => output::json(&findings),
        (_, true) => print::csv(&findings),
        _ => print::table(&findings),
    };
    if printed.is_ok() {
        output::note(print::summary(&findings));
    }
    let any = |verdict| findings.iter().any(|finding| finding.verdict(&required) == verdict);
    let worst = [Verdict::No, Verdict::Unknown].into_iter().find(|&verdict| any(verdict));
    worst.unwrap_or(Verdict::Yes).after(printed)
}

impl Finding {
    fn new(report: Report, required: &[Group]) -> Self {
        let was_probed = report.post_quantum.is_some();
        let missing =
            required.iter().copied().filter(|group| was_probed && !report.supported.contains(group)).collect();
        Self { report, missing }
    }

    fn verdict(&self, required: &[Group]) -> Verdict {
        let beyond_browsers = |group: &Group| group.is_post_quantum() && *group != Group::X25519MLKEM768;
        let browsers_count = required.is_empty() || !required.iter().all(beyond_browsers);
        match self.report.post_quantum {
            None => Verdict::Unknown,
            Some(false) if browsers_count => Verdict::No,
            _ if self.missing.is_empty() => Verdict::Yes,
            _ if self.report.complete => Verdict::No,
            _ => Verdict::Unknown,
        }
    }
}

fn gather_targets(args: &Args) -> Result<Vec<Target>, Failure> {
    let mut targets = Vec::new();
    for text in &args.named {
        if text == "-" { targets.extend(read_list(text.as_ref())?) } else { targets.push(Target::new(text)) }
    }
    for path in &args.targets {
        targets.extend(read_list(path)?);
    }
    if args.named.is_empty() && args.targets.is_empty() && !io::stdin().is_terminal() {
        targets = read_list("-".as_ref())?;
    }
    if targets.is_empty() {
        return Err(Failure::usage("there is nothing to probe: name a target, or give a list with --targets"));
    }
    Ok(targets)
}

fn read_list(path: &Path) -> Result<Vec<Target>, Failure> {
    if path == "-".as_ref() as &Path {
        return latkex_probe::read_list(io::stdin().lock()).context("cannot read standard input");
    }
    File::open(path).and_then(latkex_probe::read_list).context(format_args!("cannot read {}", path.display()))
}

fn read_roots(path: &Path) -> Result<RootCertStore, Failure> {
    let mut roots = RootCertStore::empty();
    match roots.add_parsable_certificates(identity::read_certificates(path)?) {
        (0, _) => Err(Failure::usage(format_args!("{} holds no usable certificate", path.display()))),
        _ => Ok(roots),
    }
}
