//! The table, in Markdown. A row is printed as soon as it is measured, and the targets come last.

use std::collections::HashMap;

use anyhow::Result;
use latkex_stopwatch::{best_rounds, microseconds};

use super::Contender;
use crate::measure::cpu;

pub const RUST: &str = "Rust";
pub const C: &str = "C";
pub const PYTHON: &str = "Python";
pub const PROVIDER: &str = "Provider";
pub const RUSTLS: &str = "rustls";
pub const PROGRAM: &str = "Program";
const COLUMNS: [&str; 6] = [RUST, C, PYTHON, PROVIDER, RUSTLS, PROGRAM];

const ROUNDS: usize = 30;

/// One of the columns, or else the name of something to compare them with.
pub type Cell<'a> = (&'static str, Contender<'a>);

/// In µs, by the names of the cells.
pub type Times = HashMap<&'static str, f64>;

pub struct Table {
    targets: Vec<Target>,
}

struct Target {
    quantity: String,
    measured: f64,
    limit: f64,
}

impl Table {
    pub fn start() -> Self {
        println!("{}, back end {}. Times are in µs: the median call in the best round.", cpu(), latkex::backend());
        println!("The program's include its start, and reading and writing its files.\n");
        println!("| {:<42} |{} Beside |", "Feature", String::from_iter(COLUMNS.map(|name| format!(" {name:>8} |"))));
        println!("|---|{}---|", "--:|".repeat(COLUMNS.len()));
        Self { targets: Vec::new() }
    }

    pub fn row(&self, feature: &str, cells: Vec<Cell>) -> Result<Times> {
        self.row_of_rounds(feature, cells, ROUNDS)
    }

    pub fn row_of_rounds(&self, feature: &str, cells: Vec<Cell>, rounds: usize) -> Result<Times> {
        let (names, mut contenders): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        let best = best_rounds(&mut contenders, rounds, || ())?.concat();
        let times: Times = names.iter().copied().zip(best.into_iter().map(microseconds)).collect();

        let columns = COLUMNS.map(|name| format!(" {:>8} |", times.get(name).copied().map(figure).unwrap_or_default()));
        let others = names.iter().filter(|name| !COLUMNS.contains(name));
        let others = Vec::from_iter(others.map(|name| format!("{name} {}", figure(times[name]))));
        println!("| {feature:<42} |{} {} |", columns.concat(), others.join("; "));
        Ok(times)
    }

    pub fn judge(&mut self, quantity: &str, measured: f64, limit: f64) {
        self.targets.push(Target { quantity: quantity.into(), measured, limit });
    }

    /// Prints the targets, and counts those that were missed.
    pub fn finish(self) -> usize {
        if !self.targets.is_empty() {
            println!("\n| {:<60} | Measured |  At most | |\n|---|--:|--:|---|", "Target");
        }
        for Target { quantity, measured, limit } in &self.targets {
            let verdict = if measured > limit { "MISSED" } else { "met" };
            println!("| {quantity:<60} | {measured:>8.2} | {limit:>8.2} | {verdict} |");
        }
        self.targets.iter().filter(|target| target.measured > target.limit).count()
    }
}

fn figure(microseconds: f64) -> String {
    let decimals = if microseconds < 100.0 { 1 } else { 0 };
    format!("{microseconds:.decimals$}")
}
