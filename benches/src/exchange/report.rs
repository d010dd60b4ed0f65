//! The figures, beside their targets.

use latkex_stopwatch::{Steps, microseconds, total};
use serde_json::{Value, json};

use super::floor::{self, Prices, Work};
use super::targets;
use super::threads::Throughput;
use crate::measure::cpu;

pub const US: &str = "latkex";
pub const X25519: &str = "X25519";

pub struct Row {
    pub scheme: String,
    by: &'static str,
    steps: [f64; 3],
    in_x: f64,
    must_reach: Option<f64>,
    aim: Option<f64>,
    floor: Option<Floor>,
}

struct Floor {
    work: [Work; 3],
    steps: [f64; 3],
    in_x: f64,
}

impl Floor {
    fn new(scheme: &str, prices: &Prices, unit: &Steps<3>) -> Option<Self> {
        let work = floor::work(&latkex::Kem::by_name(scheme).ok()?)?;
        let steps = work.each_ref().map(|step| prices.of(step));
        Some(Self { work, steps, in_x: steps.iter().sum::<f64>() / microseconds(total(unit)) })
    }

    fn json(&self) -> Value {
        let count = |of: fn(&Work) -> usize| self.work.iter().map(of).sum::<usize>();
        json!({
            "permutations": count(Work::permutations),
            "aes_rounds": count(|work| work.aes_rounds),
            "multiplications": count(|work| work.multiplications),
            "microseconds": by_step(self.steps),
        })
    }
}

fn by_step([generate, encapsulate, decapsulate]: [f64; 3]) -> Value {
    json!({ "generate": generate, "encapsulate": encapsulate, "decapsulate": decapsulate })
}

impl Row {
    pub fn new(scheme: String, by: &'static str, steps: &Steps<3>, unit: &Steps<3>, prices: Option<&Prices>) -> Self {
        let (must_reach, aim) = targets::of(&scheme, latkex::backend()).filter(|_| by == US).unzip();
        let in_x = total(steps).div_duration_f64(total(unit));
        let floor = prices.filter(|_| by == US).and_then(|prices| Floor::new(&scheme, prices, unit));
        Self { scheme, by, steps: steps.map(microseconds), in_x, must_reach, aim, floor }
    }

    pub fn misses_its_target(&self) -> bool {
        self.must_reach.is_some_and(|limit| self.in_x > limit)
    }

    fn microseconds(&self) -> f64 {
        self.steps.iter().sum()
    }

    fn fastest_peer<'a>(&self, rows: &'a [Self]) -> Option<&'a Self> {
        let peers = rows.iter().filter(|row| self.by == US && row.by != US && row.scheme == self.scheme);
        peers.min_by(|a, b| a.in_x.total_cmp(&b.in_x))
    }

    /// How it does against its targets, or for a peer, against us.
    fn remark(&self, rows: &[Self]) -> String {
        let ours = rows.iter().find(|row| row.by == US && self.by != US && row.scheme == self.scheme);
        match (self.aim, ours) {
            _ if self.misses_its_target() => "MISSED".into(),
            (Some(aim), _) => if self.in_x <= aim { "reaches the aim" } else { "reached" }.into(),
            (None, Some(ours)) => format!("{:.2} × our time", self.in_x / ours.in_x),
            (None, None) => String::new(),
        }
    }
}

pub fn print(rows: &[Row], prices: Option<&Prices>, scaling: &[Throughput]) {
    let line = |scheme: &str, by: &str, figures: &[String], remark: &str| {
        let figures: String = figures.iter().map(|figure| format!("{figure:>12}")).collect();
        println!("{}", format!("{scheme:<26}{by:<18}{figures}  {remark}").trim_end());
    };
    let unit = rows[0].microseconds();
    println!("\n{}, back end {}. X = {unit:.1} µs. Steps are in µs.\n", cpu(), latkex::backend());
    line(
        "Scheme",
        "By",
        &["Generate", "Encapsulate", "Decapsulate", "In X", "Floor", "Must reach", "Aim"].map(String::from),
        "",
    );
    for row in rows {
        let steps = row.steps.map(|step| format!("{step:.1}"));
        let targets = [row.must_reach, row.aim].map(|target| target.map(|x| format!("{x:.3}")).unwrap_or_default());
        let in_x = [Some(row.in_x), row.floor.as_ref().map(|floor| floor.in_x)];
        let in_x = in_x.map(|figure| figure.map(|x| format!("{x:.3}")).unwrap_or_default());
        line(&row.scheme, row.by, &[&steps[..], &in_x, &targets].concat(), &row.remark(rows));
    }
    print_leads(rows);
    if let Some(prices) = prices {
        println!(
            "\nFloors take {:.0} ns for a Keccak permutation, {:.0} ns for {} at once, {:.1} ps for an AES round and {:.2} ps for \
             a multiplication.",
            prices.single_permutation * 1e3,
            prices.parallel_permutation * prices.lanes as f64 * 1e3,
            prices.lanes,
            prices.aes_round * 1e6,
            prices.multiplication * 1e6,
        );
    }
    if let Some(one) = scaling.first() {
        let describe = |many: &Throughput| {
            let (ours, control) = (many.per_second / one.per_second, many.control_per_second / one.control_per_second);
            format!("{:.0} on {} ({ours:.2} ×; X25519 alone {control:.2} ×)", many.per_second, many.threads)
        };
        let figures: Vec<_> = scaling.iter().map(describe).collect();
        println!("\n{} exchanges a second, by threads: {}", latkex::Kem::default(), figures.join(", "));
    }
}

fn print_leads(rows: &[Row]) {
    println!("\n{:<26}{:>10}  {:<18}{:>10}{:>8}", "Scheme", "Ours, µs", "Fastest peer", "µs", "Lead");
    for (row, peer) in rows.iter().filter_map(|row| Some((row, row.fastest_peer(rows)?))) {
        let (ours, theirs) = (row.microseconds(), peer.microseconds());
        println!("{:<26}{ours:>10.1}  {:<18}{theirs:>10.1}{:>6.2} ×", row.scheme, peer.by, theirs / ours);
    }
    let ours = |scheme: &str| rows.iter().find(|row| row.by == US && row.scheme == scheme).map(Row::microseconds);
    let default = latkex::Kem::default();
    if let (Some(hybrid), Some(curve)) = (ours(default.name()), ours(X25519)) {
        println!("\n{default} takes {:.2} × our own X25519, or {:.1} µs more.", hybrid / curve, hybrid - curve);
    }
}

pub fn json(rows: &[Row], prices: Option<&Prices>, scaling: &[Throughput]) -> Value {
    let row = |row: &Row| {
        json!({
            "scheme": row.scheme, "implementation": row.by, "in_x": row.in_x, "must_reach": row.must_reach, "aim": row.aim,
            "microseconds": by_step(row.steps),
            "fastest_peer": row.fastest_peer(rows).map(|peer| peer.by),
            "lead": row.fastest_peer(rows).map(|peer| peer.in_x / row.in_x),
            "floor": row.floor.as_ref().map(|floor| floor.in_x), "unavoidable": row.floor.as_ref().map(Floor::json),
        })
    };
    let throughput = |each: &Throughput| {
        json!({
            "threads": each.threads, "exchanges_per_second": each.per_second,
            "x25519_exchanges_per_second": each.control_per_second,
        })
    };
    json!({
        "cpu": cpu(),
        "backend": latkex::backend(),
        "x_microseconds": rows[0].microseconds(),
        "price_microseconds": prices.map(|prices| json!({
            "single_permutation": prices.single_permutation, "parallel_permutation": prices.parallel_permutation,
            "aes_round": prices.aes_round, "multiplication": prices.multiplication,
        })),
        "rows": rows.iter().map(row).collect::<Vec<_>>(),
        "scaling": scaling.iter().map(throughput).collect::<Vec<_>>(),
    })
}
