//! Server CPU per handshake in nginx, as a multiple of the same nginx with X25519 and no provider.

use std::time::Duration;

use anyhow::Result;
use lab::tls::server::{Setup, Software};
use serde_json::{Value, json};

use super::load::{Bench, Pace};
use crate::measure::{least, median};

/// Each group, with the ratio that it must reach and the one that we aim for.
const TARGETS: [(&str, f64, f64); 5] = [
    ("X25519MLKEM768", 0.93, 0.87),
    ("x25519_frodo640aes", 1.5, 1.25),
    ("x25519_newhope2016", 1.00, 0.92),
    ("bcns15", 1.15, 1.0),
    ("X25519", 1.02, 1.00),
];

/// Two starts of one server differ by up to a tenth, as their memory is laid out differently.
const STARTS: u32 = 6;
const ROUND: Duration = Duration::from_millis(60);

pub fn run(bench: &Bench, total: Duration) -> Result<Value> {
    let with_provider = Setup::new(bench.lab.config(&TARGETS.map(|(name, ..)| name).join(":"))?);
    let names: Vec<_> = ["X25519"].into_iter().chain(TARGETS.map(|(name, ..)| name)).collect();
    let visitors = names.iter().map(|name| bench.visitor(name)).collect::<Result<Vec<_>>>()?;
    let rounds_per_start = total.div_duration_f64(ROUND * STARTS * names.len() as u32).ceil() as usize;

    let mut rounds = vec![Vec::new(); names.len()];
    for _ in 0..STARTS {
        let plain = bench.start(Software::Nginx, &Setup::new(bench.lab.empty_config()))?;
        let loaded = bench.start(Software::Nginx, &with_provider)?;
        for round in 0..=rounds_per_start {
            for turn in 0..names.len() {
                let row = (round + turn) % names.len();
                let measured =
                    visitors[row].round(if row == 0 { &plain } else { &loaded }, 1, Pace::Saturating, ROUND)?;
                // The first round warms up.
                rounds[row].extend((round > 0).then_some(measured.cpu_microseconds));
            }
        }
    }
    Ok(report(&rounds[0], &rounds[1..]))
}

fn report(baseline: &[f64], rows: &[Vec<f64>]) -> Value {
    println!(
        "\nServer CPU per full handshake: nginx, one worker, ECDSA P-256, {} interleaved rounds\n",
        baseline.len()
    );
    println!("| Group | Best round, µs | Ratio | Median ratio | Must reach | Aim | |\n|---|--:|--:|--:|--:|--:|---|");
    println!("| X25519, no provider | {:.1} | 1 | 1 | | | |", least(baseline));
    let row = |((name, must, aim), rounds): ((&str, f64, f64), &Vec<f64>)| {
        let (microseconds, ratio) = (least(rounds), least(rounds) / least(baseline));
        // A lucky round can be a tenth faster, so the verdict rests on pairs of neighbouring rounds.
        let median = median(rounds.iter().zip(baseline).map(|(ours, base)| ours / base));
        let verdict = if median <= must { "reached" } else { "MISSED" };
        println!("| {name} | {microseconds:.1} | {ratio:.3} | {median:.3} | {must:.2} | {aim:.2} | {verdict} |");
        json!({
            "group": name, "cpu_microseconds": microseconds, "ratio": ratio, "median_ratio": median,
            "must_reach": must, "aim": aim, "reached": median <= must, "rounds": rounds,
        })
    };
    json!({"baseline_rounds": baseline, "groups": TARGETS.into_iter().zip(rows).map(row).collect::<Value>()})
}
