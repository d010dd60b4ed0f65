//! The figures, beside their targets.

use serde_json::{Value, json};

use crate::threads::Throughput;
use crate::timing::{Steps, microseconds, total};

pub const US: &str = "latkex";

/// What an exchange must reach, and what we aim for, in X. They were set on an AMD Zen 3, for the vector back ends.
const TARGETS: [(&str, f64, f64); 13] = [
    ("bcns15", 1.6, 1.0),
    ("newhope2015", 0.34, 0.27),
    ("newhope2016", 0.31, 0.24),
    ("frodo-recommended", 4.0, 2.8),
    ("frodo-paranoid", 5.2, 3.6),
    ("ees443ep1", 0.70, 0.45),
    ("ees743ep1", 1.5, 0.9),
    ("ML-KEM-512", 0.28, 0.20),
    ("ML-KEM-768", 0.44, 0.31),
    ("ML-KEM-1024", 0.61, 0.45),
    ("FrodoKEM-640-AES", 7.0, 5.2),
    ("FrodoKEM-976-AES", 14.5, 11.0),
    ("FrodoKEM-640-SHAKE", 35.0, 29.0),
];

pub struct Row {
    pub scheme: String,
    by: &'static str,
    steps: [f64; 3],
    in_x: f64,
    must_reach: Option<f64>,
    aim: Option<f64>,
}

impl Row {
    pub fn new(scheme: String, by: &'static str, steps: &Steps<3>, unit: &Steps<3>) -> Self {
        let has_targets = by == US && latkex::backend() != "portable";
        let targets = TARGETS.iter().find(|(name, ..)| has_targets && *name == scheme);
        let (must_reach, aim) = targets.map(|&(_, must_reach, aim)| (must_reach, aim)).unzip();
        let in_x = total(steps).div_duration_f64(total(unit));
        Self { scheme, by, steps: steps.map(microseconds), in_x, must_reach, aim }
    }

    pub fn misses_its_target(&self) -> bool {
        self.must_reach.is_some_and(|limit| self.in_x > limit)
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

pub fn print(rows: &[Row], scaling: &[Throughput]) {
    let line = |scheme: &str, by: &str, figures: &[String], remark: &str| {
        let figures: String = figures.iter().map(|figure| format!("{figure:>12}")).collect();
        println!("{}", format!("{scheme:<26}{by:<15}{figures}  {remark}").trim_end());
    };
    let unit: f64 = rows[0].steps.iter().sum();
    println!("\n{}, back end {}. X = {unit:.1} µs. Steps are in µs.\n", cpu(), latkex::backend());
    line(
        "Scheme",
        "By",
        &["Generate", "Encapsulate", "Decapsulate", "In X", "Must reach", "Aim"].map(String::from),
        "",
    );
    for row in rows {
        let steps = row.steps.map(|step| format!("{step:.1}"));
        let targets = [row.must_reach, row.aim].map(|target| target.map(|x| format!("{x:.2}")).unwrap_or_default());
        line(&row.scheme, row.by, &[&steps[..], &[format!("{:.3}", row.in_x)], &targets].concat(), &row.remark(rows));
    }
    if let Some(one) = scaling.first() {
        let describe = |many: &Throughput| {
            format!("{:.0} on {} ({:.2} ×)", many.per_second, many.threads, many.per_second / one.per_second)
        };
        let figures: Vec<_> = scaling.iter().map(describe).collect();
        println!("\n{} exchanges a second, by threads: {}", latkex::Kem::default(), figures.join(", "));
    }
}

pub fn json(rows: &[Row], scaling: &[Throughput]) -> Value {
    let row = |row: &Row| {
        json!({
            "scheme": row.scheme, "implementation": row.by, "in_x": row.in_x, "must_reach": row.must_reach, "aim": row.aim,
            "microseconds": { "generate": row.steps[0], "encapsulate": row.steps[1], "decapsulate": row.steps[2] },
        })
    };
    let throughput = |each: &Throughput| json!({ "threads": each.threads, "exchanges_per_second": each.per_second });
    json!({
        "cpu": cpu(),
        "backend": latkex::backend(),
        "x_microseconds": rows[0].steps.iter().sum::<f64>(),
        "rows": rows.iter().map(row).collect::<Vec<_>>(),
        "scaling": scaling.iter().map(throughput).collect::<Vec<_>>(),
    })
}

fn cpu() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).into()
}
