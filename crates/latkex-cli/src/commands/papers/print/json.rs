//! The report for programs. These fields are a public contract, so they are kept apart from the model.

use serde::Serialize;

use crate::commands::papers::figure::{self, Value};
use crate::commands::papers::machine::Machine;
use crate::commands::papers::model::{self, Paper, Place};

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    machine: &'a Machine,
    rounds: u16,
    tables: Vec<Table<'a>>,
    left_out: Vec<LeftOut>,
    differences: Vec<Difference>,
}

#[derive(Serialize)]
struct Table<'a> {
    paper: &'static str,
    table: String,
    title: &'static str,
    remark: &'static str,
    printed_hardware: Option<&'static str>,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    built: bool,
    figures: Vec<Figure<'a>>,
    notes: &'a [&'static str],
}

#[derive(Serialize)]
struct Figure<'a> {
    name: &'static str,
    unit: Option<&'static str>,
    timed: bool,
    printed: Option<Number<'a>>,
    ours: Option<Number<'a>>,
    replayed: Option<Number<'a>>,
    agrees: Option<bool>,
}

#[derive(Serialize)]
struct Number<'a> {
    text: &'a str,
    value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deviation: Option<f64>,
}

#[derive(Serialize)]
struct LeftOut {
    paper: &'static str,
    table: String,
    title: &'static str,
    why: &'static str,
}

#[derive(Serialize)]
struct Difference {
    paper: &'static str,
    what: &'static str,
    why: &'static str,
}

pub fn json(report: &model::Report) -> Report<'_> {
    let mut json = Report {
        machine: &report.machine,
        rounds: report.rounds,
        tables: Vec::new(),
        left_out: Vec::new(),
        differences: Vec::new(),
    };
    for chapter in &report.chapters {
        let paper = chapter.paper;
        json.tables.extend(chapter.tables.iter().map(|each| table(paper, each)));
        for &model::LeftOut { place, title, why } in paper.left_out {
            json.left_out.push(LeftOut { paper: paper.name, table: label(place), title, why });
        }
        for &model::Difference { what, why } in paper.differences {
            json.differences.push(Difference { paper: paper.name, what, why });
        }
    }
    json
}

/// A table goes by its number alone.
fn label(place: Place) -> String {
    match place {
        Place::Table(number) => number.to_owned(),
        Place::Section(_) => place.to_string(),
    }
}

fn table<'a>(paper: &Paper, table: &'a model::Table) -> Table<'a> {
    Table {
        paper: paper.name,
        table: label(table.place),
        title: table.title,
        remark: table.remark,
        printed_hardware: table.printed_on,
        rows: table.rows.iter().map(row).collect(),
    }
}

fn row(row: &model::Row) -> Row<'_> {
    let filled = row.figures.iter().filter(|figure| figure.printed.is_some() || figure.ours.is_some());
    Row { name: &row.name, built: row.built, figures: filled.map(figure).collect(), notes: &row.notes }
}

fn figure(figure: &figure::Figure) -> Figure<'_> {
    Figure {
        name: figure.name,
        unit: Some(figure.unit).filter(|unit| !unit.is_empty()),
        timed: figure.timed,
        printed: figure.printed.as_ref().map(number),
        ours: figure.ours.as_ref().map(number),
        replayed: figure.replayed.as_ref().map(number),
        agrees: figure.agrees(),
    }
}

fn number(value: &Value) -> Number<'_> {
    Number { text: &value.text, value: value.number, deviation: value.deviation }
}
