//! Whole exchanges of latkex and of other implementations, in units of X: one X25519 exchange with aws-lc-rs.

mod classical;
mod floor;
mod peers;
mod report;
mod targets;
mod threads;

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use lab::installed;
use lab::process::Run;
use latkex::{Kem, Status};
use latkex_stopwatch::{best_rounds, contenders};

use crate::{charts, measure};
use floor::Prices;
use peers::WolfSsl;
use report::Row;

type Contender<'a> = latkex_stopwatch::Contender<'a, 3>;

/// A scheme's name, whose implementation this is, and the code that runs it.
type Entry<'a> = (String, &'static str, Contender<'a>);

#[derive(clap::Args)]
pub struct Options {
    /// Time only these
    #[arg(value_name = "SCHEME", value_parser = Kem::by_name)]
    schemes: Vec<Kem>,
    /// Fail if a target is missed
    #[arg(long)]
    check: bool,
    /// How many rounds to take the best of
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Copy the chart to docs/images
    #[arg(long, conflicts_with = "schemes")]
    publish: bool,
}

/// Where none is named: every scheme that is not weak, and the hybrids that have a registered code point.
fn or_the_usual(named: &[Kem]) -> Vec<Kem> {
    if !named.is_empty() {
        return named.to_vec();
    }
    let is_shown = |kem: &Kem| kem.hybrid().is_none() || kem.tls_group().is_some_and(|group| group.code < 0xfe00);
    Kem::all().filter(|kem| kem.status() != Status::Weak && is_shown(kem)).collect()
}

pub fn run(options: &Options) -> Result<()> {
    let is_full = options.schemes.is_empty();
    let kems = or_the_usual(&options.schemes);
    let has_targets = kems.iter().any(|kem| targets::of(kem.name(), latkex::backend()).is_some());
    ensure!(!options.check || has_targets, "these schemes have no targets on back end {}", latkex::backend());

    let wolfssl = WolfSsl::load(&installed::prefix("wolfssl")?.join("driver.so"))?;
    let mut entries = vec![classical::unit()];
    let (our_x25519, x25519_peers) = peers::x25519(&wolfssl)?;
    entries.extend(side_by_side(report::X25519, our_x25519, x25519_peers));
    if is_full {
        entries.extend(classical::others()?);
    }
    for kem in &kems {
        let peers = peers::of(kem, &wolfssl).with_context(|| format!("cannot check the peers of {kem}"))?;
        entries.extend(side_by_side(kem.name(), contenders::kem(kem), peers));
    }
    let (rows, prices) = time(entries, options.rounds.into())?;
    let scaling = if is_full { threads::measure(&Kem::default())? } else { Vec::new() };
    report::print(&rows, prices.as_ref(), &scaling);

    let name = if is_full { "exchange.json".into() } else { format!("exchange-{}.json", latkex::backend()) };
    let results = measure::save(&name, &report::json(&rows, prices.as_ref(), &scaling))?;
    let missed: Vec<_> = rows.iter().filter(|row| row.misses_its_target()).map(|row| row.scheme.as_str()).collect();
    ensure!(!options.check || missed.is_empty(), "too slow: {}", missed.join(", "));
    if is_full {
        charts::EXCHANGES.save(&results, options.publish)?;
        // A process has one back end for its whole life.
        let mut portable = Command::new(env::current_exe()?);
        portable.env("LATKEX_BACKEND", "portable").args(["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"]).run()?;
    }
    Ok(())
}

fn side_by_side<'a>(scheme: &str, ours: Contender<'a>, peers: Vec<peers::Peer>) -> Vec<Entry<'a>> {
    let peers = peers.into_iter().map(|(by, run)| -> Entry { (scheme.into(), by, run) });
    [(scheme.into(), report::US, ours)].into_iter().chain(peers).collect()
}

/// The first entry is the unit. The prices of the floors are measured in the same rounds.
fn time(entries: Vec<Entry>, rounds: usize) -> Result<(Vec<Row>, Option<Prices>)> {
    let (labels, mut contenders): (Vec<_>, Vec<_>) =
        entries.into_iter().map(|(scheme, by, run)| ((scheme, by), run)).unzip();
    eprintln!("{rounds} rounds of {} contenders", contenders.len());
    contenders.extend(floor::yardsticks().map(|run| -> Contender { run }));
    let times = best_rounds(&mut contenders, rounds, || ())?;
    let prices = Prices::new(&times[labels.len()..]);
    let row = |((scheme, by), steps)| Row::new(scheme, by, steps, &times[0], prices.as_ref());
    Ok((labels.into_iter().zip(&times).map(row).collect(), prices))
}
