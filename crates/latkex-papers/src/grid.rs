//! A table's figures as lines of cells, with its notes numbered.

use crate::figure::{Figure, Value};
use crate::model::{Layout, Row, Table};

const NOT_BUILT: &str = "not built";

/// The cells of a table.
pub struct Grid {
    /// One for each column.
    pub headings: Vec<String>,
    /// How many columns hold words. The others hold numbers.
    pub label_columns: usize,
    /// Each has a cell for each column.
    pub lines: Vec<Vec<String>>,
    /// The first is note 1.
    pub(crate) notes: Vec<&'static str>,
}

/// What stands before and after a figure of ours.
pub struct Marks {
    /// Computed, and not what the paper gives.
    pub differs: [&'static str; 2],
    /// Measured in this run.
    pub measured: [&'static str; 2],
}

impl Grid {
    pub(crate) fn new(table: &Table, marks: &Marks) -> Self {
        let mut grid = Self {
            headings: headings(table),
            label_columns: if let Layout::Beneath = table.layout { 2 } else { 1 },
            lines: Vec::new(),
            notes: Vec::new(),
        };
        let has_notes = table.rows.iter().any(|row| !row.notes.is_empty());
        grid.headings.extend(has_notes.then(|| "Note".to_owned()));
        for row in &table.rows {
            let mut numbers = grid.number_notes(row);
            for mut line in lines(table, row, marks) {
                // The numbers go on the row's first line.
                line.extend(has_notes.then(|| std::mem::take(&mut numbers)));
                grid.lines.push(line);
            }
        }
        grid
    }

    /// The numbers of the row's notes. Rows that share a note share its number.
    fn number_notes(&mut self, row: &Row) -> String {
        let mut numbers = Vec::new();
        for note in &row.notes {
            let index = self.notes.iter().position(|known| known == note).unwrap_or_else(|| {
                self.notes.push(note);
                self.notes.len() - 1
            });
            numbers.push((index + 1).to_string());
        }
        numbers.join(", ")
    }
}

/// The sign that ties published times to the line that names their hardware.
fn dagger(table: &Table) -> &'static str {
    if table.printed_hardware.is_some() { " †" } else { "" }
}

fn with_unit(name: &str, figure: &Figure) -> String {
    figure.unit.map_or_else(|| name.to_owned(), |unit| format!("{name}, {unit}"))
}

fn headings(table: &Table) -> Vec<String> {
    let figures = &table.rows[0].figures;
    let names = figures.iter().map(|figure| with_unit(figure.name, figure));
    let mut headings = vec![String::new()];
    match table.layout {
        Layout::Beneath => {
            headings.push(String::new());
            headings.extend(names);
        }
        Layout::Beside => {
            headings.extend(names.map(|name| name + dagger(table)));
            headings.extend(figures.last().map(|figure| with_unit("Ours", figure)));
        }
        Layout::List => headings.extend([format!("Published{}", dagger(table)), "Ours".to_owned()]),
    }
    headings
}

fn lines(table: &Table, row: &Row, marks: &Marks) -> Vec<Vec<String>> {
    let printed = row.figures.iter().map(|figure| figure.printed.as_ref().map_or("", |value| &value.text).to_owned());
    let mut ours = row.figures.iter().map(|figure| marked(figure, figure.ours.as_ref(), marks));
    let name = match table.layout {
        Layout::Beside => row.name.clone(),
        Layout::List => with_unit(&row.name, &row.figures[0]),
        Layout::Beneath => {
            let mut lines = vec![
                labelled([&row.name, &format!("published{}", dagger(table))], printed),
                labelled(["", if row.built { "ours" } else { NOT_BUILT }], ours),
            ];
            if row.figures.iter().any(|figure| figure.replayed.is_some()) {
                let replayed = row.figures.iter().map(|figure| marked(figure, figure.replayed.as_ref(), marks));
                lines.push(labelled(["", "replayed"], replayed));
            }
            return lines;
        }
    };
    let ours = if row.built { ours.find(|cell| !cell.is_empty()).unwrap_or_default() } else { NOT_BUILT.into() };
    vec![labelled([&name], printed.chain([ours]))]
}

fn labelled<const N: usize>(labels: [&str; N], cells: impl Iterator<Item = String>) -> Vec<String> {
    labels.into_iter().map(String::from).chain(cells).collect()
}

fn marked(figure: &Figure, value: Option<&Value>, marks: &Marks) -> String {
    let Some(value) = value else { return String::new() };
    let [before, after] = match figure.matches_published(value) {
        Some(false) => marks.differs,
        _ if figure.timed && value.number.is_some() => marks.measured,
        _ => ["", ""],
    };
    format!("{before}{}{after}", value.text)
}
