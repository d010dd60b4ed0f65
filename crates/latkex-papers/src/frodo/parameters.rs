//! Table 1, the noise, and Table 2, the sets with their failure rates and sizes.

use anyhow::Result;
use latkex_estimate::noise::{self, Divergence};

use super::sets::{self, Set};
use crate::figure::{Figure, Value};
use crate::model::{Layout, Place, Row, Table};
use crate::times::Stopwatch;

const MAGNITUDES: [&str; 7] = ["0", "±1", "±2", "±3", "±4", "±5", "±6"];
const SEED_LEN: usize = 16;

struct PrintedNoise {
    name: &'static str,
    bits: &'static str,
    /// For each of [`MAGNITUDES`].
    counts: &'static [&'static str],
    order: u16,
    divergence: &'static str,
}

const PRINTED_NOISE: [PrintedNoise; 4] = [
    PrintedNoise { name: "D1", bits: "8", counts: &["88", "61", "20", "3"], order: 20, divergence: "1.002082" },
    PrintedNoise {
        name: "D2",
        bits: "12",
        counts: &["1570", "990", "248", "24", "1"],
        order: 5,
        divergence: "1.000024",
    },
    PrintedNoise {
        name: "D3",
        bits: "12",
        counts: &["1206", "919", "406", "104", "15", "1"],
        order: 100,
        divergence: "1.000301",
    },
    PrintedNoise {
        name: "D4",
        bits: "16",
        counts: &["19304", "14701", "6490", "1659", "245", "20", "1"],
        order: 500,
        divergence: "1.000028",
    },
];

struct PrintedSet {
    n: &'static str,
    log_q: &'static str,
    key_bits: &'static str,
    failure: &'static str,
    kilobytes: &'static str,
}

const PRINTED_SETS: [PrintedSet; 4] = [
    PrintedSet { n: "352", log_q: "11", key_bits: "64", failure: "-41.8", kilobytes: "7.75" },
    PrintedSet { n: "592", log_q: "12", key_bits: "128", failure: "-37.2", kilobytes: "14.22" },
    PrintedSet { n: "752", log_q: "15", key_bits: "256", failure: "-36.5", kilobytes: "22.57" },
    PrintedSet { n: "864", log_q: "15", key_bits: "256", failure: "-35.8", kilobytes: "25.93" },
];

pub fn noise(_: &Stopwatch) -> Result<Table> {
    let rows = sets::all()?.into_iter().zip(&PRINTED_NOISE).map(|(set, printed)| noise_row(&set, printed));
    Ok(Table {
        place: Place::Table("1"),
        title: "Noise distributions",
        layout: Layout::Beneath,
        printed_hardware: None,
        remark: "Our counts are those that the library draws from. The variance and the order are inputs.",
        rows: rows.collect::<Result<_>>()?,
    })
}

fn noise_row(set: &Set, printed: &PrintedNoise) -> Result<Row> {
    let divergence = |table: &noise::Table| -> Result<Value> {
        let ln_renyi = Divergence::of_table(table, set.instance.lwe.noise)?.ln_renyi(printed.order.into())?;
        Ok(Value::nearest(ln_renyi.exp(), 6))
    };
    let mut figures = vec![
        Figure::computed("Random bits", "", printed.bits).ours(Value::whole(set.table.bits())),
        Figure::computed("Variance", "", &set.instance.lwe.noise.variance().to_string()),
    ];
    for (magnitude, name) in MAGNITUDES.into_iter().enumerate() {
        let ours = set.table.counts().get(magnitude).map(|&count| Value::whole(count as f64));
        figures.push(Figure::computed(name, "", printed.counts.get(magnitude).unwrap_or(&"")).ours(ours));
    }
    figures.push(Figure::computed("Order", "", &printed.order.to_string()));
    let replayed = set.printed_table.as_ref().map(divergence).transpose()?;
    figures.push(
        Figure::computed("Rényi divergence", "", printed.divergence).ours(divergence(&set.table)?).replayed(replayed),
    );
    let revised =
        "The published D4 is not the closest table. We use the revised paper's, as the authors' software does.";
    Ok(Row::new(printed.name, figures).note_if_different(revised))
}

pub fn proposed(_: &Stopwatch) -> Result<Table> {
    let rows = sets::all()?.into_iter().zip(&PRINTED_SETS).map(|(set, printed)| set_row(&set, printed));
    Ok(Table {
        place: Place::Table("2"),
        title: "Proposed parameters",
        layout: Layout::Beneath,
        printed_hardware: None,
        remark: "The sets have the noise D1 to D4, in this order. As in the paper, failure rates are rounded to the \
                 nearest tenth, and the bandwidth leaves out the seed.",
        rows: rows.collect::<Result<_>>()?,
    })
}

fn set_row(set: &Set, printed: &PrintedSet) -> Result<Row> {
    let bytes = set.kem.public_key_len() - SEED_LEN + set.kem.ciphertext_len();
    let failure = set.instance.failure()?.map(|failure| Value::nearest(failure.log2(), 1));

    let figures = [
        Figure::computed("n", "", printed.n).ours(Value::count(set.parameters.n())),
        Figure::computed("lg q", "", printed.log_q).ours(Value::whole(set.parameters.log_q())),
        Figure::computed("Key", "bits", printed.key_bits).ours(Value::count(8 * set.kem.shared_secret_len())),
        Figure::computed("Failure", "lg", printed.failure).ours(failure),
        Figure::computed("Bandwidth", "kB", printed.kilobytes).ours(Value::nearest(bytes as f64 / 1e3, 2)),
    ];
    let unexplained = "We cannot reproduce the published rate, which errs on the safe side. The revised paper's -38.9 \
                       is ours, multiplied by the key bits of an entry.";
    Ok(Row::new(set.name, figures).note_if_different(unexplained))
}
