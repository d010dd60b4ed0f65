//! `latkex estimate [SCHEME…]`: schemes side by side, under one model.

use std::collections::HashMap;

use latkex::Kem;
use latkex_estimate::security::Model;
use serde::Serialize;
use serde_json::json;

use super::analysis::{Analysis, analyse};
use super::plot::{self, Point};
use super::report::{Rate, YARDSTICK, or_dash};
use super::values::Convention;
use crate::file::Output;
use crate::names;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::output::{self, Format};
use crate::strength;
use crate::table::Column::{Left, Right};
use crate::table::Table;

/// Schemes of equal security whose sizes are within this ratio share a point in the picture.
const SAME_POINT: f64 = 1.15;

#[derive(Default, PartialEq, clap::Args)]
#[group(skip)]
pub struct Args {
    /// The schemes to compare; custom Frodo names work too [default: the whole catalogue]
    #[arg(value_name = "SCHEME", value_parser = names::parse_scheme)]
    schemes: Vec<Kem>,
    /// How a block size becomes a cost [default: core]
    #[arg(long, value_enum, ignore_case = true)]
    model: Option<Convention>,
    /// Draw security against bytes
    #[arg(long, value_name = "FILE.svg", value_parser = plot::svg_path)]
    plot: Option<Output>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    status: String,
    /// The scheme that the figures describe: a hybrid's lattice part, or else the scheme itself.
    lattice: String,
    bytes: usize,
    public_key_bytes: usize,
    ciphertext_bytes: usize,
    #[serde(flatten)]
    analysis: Analysis,
    #[serde(skip)]
    kem: Kem,
}

pub fn run(args: Args, format: Format) -> Outcome {
    let picture = plot::prepare(args.plot.as_ref())?;
    let model = args.model.map_or(Model::Core, Model::from);
    let kems = if args.schemes.is_empty() { Kem::all().collect() } else { args.schemes };
    let rows = rows(kems, model)?;
    if let Some(sink) = picture {
        plot::frontier(sink, &points(&rows), model)?;
        for row in rows.iter().filter(|row| row.analysis.plotted_bits().is_none()) {
            output::warn(format_args!("{} is broken or has no figure, so the picture leaves it out", row.name));
        }
    }
    if format.json {
        output::json(&json!({"model": model.to_string(), "schemes": rows}))?;
    } else {
        print_table(&rows, model)?;
    }
    Ok(Verdict::Yes)
}

fn rows(kems: Vec<Kem>, model: Model) -> Result<Vec<Row>, Failure> {
    let mut known = HashMap::<String, Analysis>::new();
    let row = |kem: Kem| {
        let lattice = strength::lattice_part(&kem);
        let mut analysis = known.get(lattice.name()).cloned().map_or_else(|| analyse(&lattice, model), Ok)?;
        known.insert(lattice.name().to_owned(), analysis.clone());
        analysis.notes.extend(strength::cautions(&kem));
        Ok(Row {
            name: kem.name().to_owned(),
            status: kem.status().to_string(),
            lattice: lattice.name().to_owned(),
            bytes: kem.public_key_len() + kem.ciphertext_len(),
            public_key_bytes: kem.public_key_len(),
            ciphertext_bytes: kem.ciphertext_len(),
            analysis,
            kem,
        })
    };
    kems.into_iter().map(row).collect()
}

fn print_table(rows: &[Row], model: Model) -> Result<(), Failure> {
    let figures = ["Bytes", "Classical", "Quantum", "Plausible"].map(Right);
    let columns = [Left("Scheme"), Left("Status")].into_iter().chain(figures).chain([Right("Failure"), Left("")]);
    let mut table = Table::new(columns);
    let mut notes = Vec::new();
    for row in rows {
        let mut marks = Vec::from_iter(row.analysis.broken.then(|| "broken".to_owned()));
        for note in &row.analysis.notes {
            if !notes.contains(&note) {
                notes.push(note);
            }
            marks.extend(notes.iter().position(|&known| known == note).map(|index| format!("[{}]", index + 1)));
        }
        let failure = or_dash(row.analysis.rate.as_ref().map(|Rate { failure, .. }| failure));
        let cells = [row.name.clone(), row.status.clone(), row.bytes.to_string()].into_iter();
        table.row(cells.chain(row.analysis.bits.cells()).chain([failure, marks.join(" ")]));
    }
    output::line(format_args!("{table}\n"))?;
    output::line(format_args!(
        "Security is in bits: the cheapest of the primal and dual attacks in the `{model}` model, and guessing."
    ))?;
    output::line(format_args!("{YARDSTICK}\nBytes are the public key plus the ciphertext."))?;
    if rows.iter().any(|row| row.kem.hybrid().is_some()) {
        output::line("A hybrid has the security and failure rate of its lattice part.")?;
    }
    notes.iter().zip(1..).try_for_each(|(note, number)| output::line(format_args!("[{number}] {note}.")))
}

fn points(rows: &[Row]) -> Vec<Point> {
    let mut rows: Vec<&Row> = rows.iter().collect();
    rows.sort_by_key(|row| row.kem.hybrid().is_some()); // A point is named after a pure scheme if it has one.
    let mut groups: Vec<(&Row, usize)> = Vec::new();
    for row in rows {
        let is_near = |first: &Row| (1.0 / SAME_POINT..SAME_POINT).contains(&(row.bytes as f64 / first.bytes as f64));
        match groups.iter_mut().find(|(first, _)| first.analysis.bits == row.analysis.bits && is_near(first)) {
            Some((_, others)) => *others += 1,
            None => groups.push((row, 0)),
        }
    }
    let point = |(row, others): (&Row, usize)| {
        // A custom name is too long for a label, but its first three fields tell it apart.
        let name = row.name.split(',').take(3).collect::<Vec<_>>().join(",");
        Some(Point {
            label: if others == 0 { name } else { format!("{name} (+{others})") },
            bytes: row.bytes as f64,
            quantum_bits: row.analysis.plotted_bits()?,
            status: row.kem.status(),
        })
    };
    groups.into_iter().filter_map(point).collect()
}
