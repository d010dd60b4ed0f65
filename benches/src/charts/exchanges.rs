//! The time of a whole exchange: ours, the classical ones, and the fastest peer's.

use anyhow::{Result, ensure};
use latkex::{Kem, Status};
use serde_json::Value;

use super::drawing::{Axis, BLUE, Figure, GREY, Mark, ORANGE, Row, Shape};
use super::{list, machine, positive, text};

const OURS: Mark = Mark { name: "latkex", shape: Shape::Dot, colour: BLUE };
const CLASSICAL: Mark = Mark { name: "aws-lc-rs", shape: Shape::Dot, colour: GREY };
const PEER: Mark = Mark { name: "the fastest peer", shape: Shape::Diamond, colour: ORANGE };

const SECTIONS: [(&str, &[Option<Status>]); 3] = [
    ("Classical", &[None]),
    ("For production", &[Some(Status::Standard), Some(Status::Private)]),
    ("Research", &[Some(Status::Research)]),
];

struct Measurement<'a> {
    scheme: &'a str,
    implementation: &'a str,
    /// None for a classical scheme.
    status: Option<Status>,
    in_x: f64,
}

pub fn draw(results: &Value) -> Result<String> {
    let unit = positive(results, "x_microseconds")?;
    let measurements = list(results, "rows")?.iter().map(Measurement::read).collect::<Result<Vec<_>>>()?;
    ensure!(measurements.iter().any(|each| each.scheme == "P-256"), "it is not from a full `cargo xtask bench`");

    let mut rows = Vec::new();
    for (heading, statuses) in SECTIONS {
        rows.push(Row { label: heading.into(), ..Row::default() });
        let members =
            measurements.iter().filter(|each| statuses.contains(&each.status) && !each.is_peer(&measurements));
        rows.extend(members.map(|each| each.row(&measurements, unit)));
    }
    let ticks = ticks(rows.iter().flat_map(|row| &row.marks).map(|&(_, in_x)| in_x));
    let figure = Figure {
        title: "Time of a whole key exchange",
        subtitle: format!("{}. X is one X25519 exchange in aws-lc-rs: {unit:.1} µs.", machine(results)?),
        axis: Axis { title: "Time in X (logarithmic; further left is faster)", ticks, is_logarithmic: true },
        footnote: "Both ends, on one thread: generate, encapsulate and decapsulate. The figures are the time of the round mark, and its lead over the peer.",
        row_height: 25,
        rows,
    };
    figure.to_svg()
}

impl<'a> Measurement<'a> {
    fn read(row: &'a Value) -> Result<Self> {
        let scheme = text(row, "scheme")?;
        Ok(Self {
            scheme,
            implementation: text(row, "implementation")?,
            status: Kem::by_name(scheme).ok().map(|kem| kem.status()),
            in_x: positive(row, "in_x")?,
        })
    }

    fn is_ours(&self) -> bool {
        self.implementation == OURS.name
    }

    fn is_peer(&self, all: &[Self]) -> bool {
        !self.is_ours() && all.iter().any(|other| other.scheme == self.scheme && other.is_ours())
    }

    fn row(&self, all: &[Self], unit: f64) -> Row {
        let peers = all.iter().filter(|other| other.scheme == self.scheme && other.is_peer(all));
        let fastest = peers.map(|peer| peer.in_x).min_by(f64::total_cmp);
        let own = (if self.is_ours() { OURS } else { CLASSICAL }, self.in_x);
        let marks = fastest.map(|in_x| (PEER, in_x)).into_iter().chain([own]).collect();
        let lead = fastest.map(|in_x| format!("{:.2} ×", in_x / self.in_x)).unwrap_or_default();
        Row { label: self.scheme.into(), marks, figures: [format!("{:.1} µs", self.in_x * unit), lead] }
    }
}

/// The shortest run of …, 0.1, 0.3, 1, 3, 10, … that spans `values`.
fn ticks(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let (least, most) = values.fold((0.9_f64, 1.1_f64), |(least, most), value| (least.min(value), most.max(value)));
    // Dividing gives the number nearest to each decimal, which prints without a tail.
    let all: Vec<f64> = (0..10).flat_map(|power| [1.0, 3.0].map(|digit| digit * 10_f64.powi(power) / 1000.0)).collect();
    let first = all.iter().rposition(|tick| *tick <= least).unwrap_or(0);
    let last = all.iter().position(|tick| *tick >= most).unwrap_or(all.len() - 1);
    all[first..=last].to_vec()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn results(in_x: Value) -> Value {
        json!({"cpu": "A <CPU>", "backend": "avx2", "x_microseconds": 100.0, "rows": [
            {"scheme": "P-256", "implementation": "aws-lc-rs", "in_x": 2.0},
            {"scheme": "ML-KEM-768", "implementation": "latkex", "in_x": in_x},
            {"scheme": "ML-KEM-768", "implementation": "ml-kem", "in_x": 2.0},
            {"scheme": "ML-KEM-768", "implementation": "graviola", "in_x": 0.75},
            {"scheme": "x25519_frodo640aes", "implementation": "latkex", "in_x": 4.0},
        ]})
    }

    #[test]
    fn the_lead_is_over_the_fastest_peer() {
        let svg = draw(&results(json!(0.5))).unwrap();
        assert!(["A &lt;CPU&gt;, back end avx2", "50.0 µs", "1.50 ×"].iter().all(|text| svg.contains(text)));
        assert!(!svg.contains("4.00 ×") && !svg.contains("75.0 µs"));
    }

    #[test]
    fn a_private_hybrid_is_drawn_with_the_schemes_for_production() {
        let svg = draw(&results(json!(0.5))).unwrap();
        assert!(["For production", "x25519_frodo640aes", "Research"].map(|text| svg.find(text).unwrap()).is_sorted());
    }

    #[test]
    fn bad_results_are_refused() {
        assert!([json!({}), results(json!(0)), results(json!("1"))].iter().all(|bad| draw(bad).is_err()));
    }

    #[test]
    fn ticks_span_the_values() {
        assert_eq!(ticks([0.2, 12.0].into_iter()), [0.1, 0.3, 1.0, 3.0, 10.0, 30.0]);
    }
}
