//! Table 3, the costs of the best attacks.

use anyhow::{Context, Result};
use latkex_estimate::Modulus;
use latkex_estimate::noise::{self, Divergence};
use latkex_estimate::security::{Estimate, Lwe, Model, Options, Outcome};

use super::sets::{self, Set};
use crate::figure::{Figure, Value};
use crate::model::{Layout, Place, Row, Table};
use crate::times::Stopwatch;

/// The name and unit of each column. The last is not in the paper.
const COLUMNS: [(&str, &str); 9] = [
    ("m", ""),
    ("b", ""),
    ("C", "bits"),
    ("Q", "bits"),
    ("P", "bits"),
    ("C after", "bits"),
    ("Q after", "bits"),
    ("P after", "bits"),
    ("Q after all draws", "bits"),
];

/// For each set, the primal and the dual attack, by [`COLUMNS`].
const PRINTED: [[&[&str]; 2]; 4] = [
    [&["335", "301"], &["341", "297"]],
    [&["549", "442", "138", "126", "100", "132", "120", "95"], &["544", "438", "136", "124", "99", "130", "119", "94"]],
    [
        &["737", "532", "164", "150", "119", "157", "143", "113"],
        &["718", "528", "163", "149", "118", "156", "142", "112"],
    ],
    [
        &["825", "630", "193", "176", "140", "192", "175", "139"],
        &["785", "626", "192", "175", "139", "191", "174", "138"],
    ],
];

/// Picks one attack from an estimate.
type Pick = fn(Estimate) -> Outcome;
const ATTACKS: [(&str, Pick); 2] = [("primal", |estimate| estimate.primal), ("dual", |estimate| estimate.dual)];

pub fn attacks(_: &Stopwatch) -> Result<Table> {
    let mut rows = Vec::new();
    for (set, printed) in sets::all()?.iter().zip(PRINTED) {
        for ((attack, pick), printed) in ATTACKS.into_iter().zip(printed) {
            rows.push(row(format!("{}, {attack}", set.name), set, pick, printed)?);
        }
    }
    Ok(Table {
        place: Place::Table("3"),
        title: "The best attacks",
        layout: Layout::Beneath,
        printed_hardware: None,
        remark: "Costs are in the paper's model, `--model frodo` of `latkex estimate`: C is classical, Q quantum and P \
                 the plausible floor. \"After\" is what the proof keeps with the table in place of the Gaussian. The \
                 paper charges that loss for two of the four large noise matrices, and our last column for all.",
        rows,
    })
}

fn row(name: String, set: &Set, pick: Pick, printed: &[&str]) -> Result<Row> {
    let log_q = set.parameters.log_q();
    let ours = values(set, pick, log_q, &set.table)?;
    let mut figures = Vec::new();
    // The paper claims no cost for Challenge, which is meant to be broken, and nor do we.
    let has_costs = printed.len() > 2;
    for (column, ((name, unit), ours)) in COLUMNS.into_iter().zip(ours).enumerate() {
        let figure = Figure::computed(name, unit, printed.get(column).unwrap_or(&""));
        figures.push(if has_costs || figure.printed.is_some() { figure.ours(ours) } else { figure });
    }
    if figures.iter().any(Figure::differs) {
        let replayed = values(set, pick, log_q - 1, set.printed_table.as_ref().unwrap_or(&set.table))?;
        for (figure, replayed) in figures.iter_mut().zip(replayed).take(printed.len()) {
            figure.replayed = Some(replayed);
        }
    }
    let slip = "The published row was computed for half the stated modulus, which the revised paper corrects. The \
                replay has that modulus, and the noise as published.";
    Ok(Row::new(name, figures).note_if_different(slip))
}

/// One attack's value for each of [`COLUMNS`].
fn values(set: &Set, pick: Pick, log_q: u32, table: &noise::Table) -> Result<[Value; COLUMNS.len()]> {
    let n = set.parameters.n() as u32;
    let width = set.parameters.nbar() as u32;
    let lwe = Lwe { modulus: Modulus::new(1 << log_q)?, ..set.instance.lwe };
    let attack = pick(lwe.estimate(Model::Frodo, &Options::default())?).attack().context("no attack succeeds")?;

    let divergence = Divergence::of_table(table, lwe.noise)?;
    let after_drawing = |large_matrices: u32| {
        let draws = large_matrices * n * width + width * width;
        attack.cost.map(|bits| divergence.remaining_security(bits, draws.into()))
    };
    let after = after_drawing(2);
    let bits = |cost| Value::down(cost, 0);
    Ok([
        Value::whole(attack.samples),
        Value::whole(attack.block_size),
        bits(attack.cost.classical),
        bits(attack.cost.quantum),
        bits(attack.cost.plausible),
        bits(after.classical),
        bits(after.quantum),
        bits(after.plausible),
        bits(after_drawing(4).quantum),
    ])
}
