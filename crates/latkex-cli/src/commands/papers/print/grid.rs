//! A table's figures as lines of cells, with its notes numbered.

use crate::commands::papers::figure::{Figure, Value};
use crate::commands::papers::model::{Layout, Row, Table};

const NOT_BUILT: &str = "not built";

pub struct Grid {
    pub headings: Vec<String>,
    /// How many columns hold words. The others hold numbers.
    pub label_columns: usize,
    pub lines: Vec<Vec<Cell>>,
    /// The first is note 1.
    pub notes: Vec<&'static str>,
}

#[derive(Default)]
pub struct Cell {
    pub text: String,
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy)]
pub enum Mark {
    /// Computed, and not what the paper prints.
    Differs,
    /// Measured in this run.
    Measured,
}

impl Grid {
    pub fn new(table: &Table) -> Self {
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
            for mut line in lines(table, row) {
                // The numbers go on the row's first line.
                line.extend(has_notes.then(|| Cell::plain(std::mem::take(&mut numbers))));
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

/// The sign that ties printed times to the line that names their hardware.
fn dagger(table: &Table) -> &'static str {
    if table.printed_on.is_some() { " †" } else { "" }
}

fn with_unit(name: &str, figure: &Figure) -> String {
    if figure.unit.is_empty() { name.to_owned() } else { format!("{name}, {}", figure.unit) }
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
        Layout::List => headings.extend([format!("Printed{}", dagger(table)), "Ours".to_owned()]),
    }
    headings
}

fn lines(table: &Table, row: &Row) -> Vec<Vec<Cell>> {
    let name = match table.layout {
        Layout::Beneath => return lines_beneath(table, row),
        Layout::Beside => row.name.clone(),
        Layout::List => with_unit(&row.name, &row.figures[0]),
    };
    let ours = row.figures.iter().find(|figure| figure.ours.is_some()).map(Cell::ours);
    let mut line = vec![Cell::plain(name)];
    line.extend(row.figures.iter().map(Cell::printed));
    line.push(if row.built { ours.unwrap_or_default() } else { Cell::plain(NOT_BUILT) });
    vec![line]
}

fn lines_beneath(table: &Table, row: &Row) -> Vec<Vec<Cell>> {
    let line = |name: &str, source: &str, cell: fn(&Figure) -> Cell| {
        [Cell::plain(name), Cell::plain(source)].into_iter().chain(row.figures.iter().map(cell)).collect()
    };
    let mut lines = vec![
        line(&row.name, &format!("printed{}", dagger(table)), Cell::printed),
        line("", if row.built { "ours" } else { NOT_BUILT }, Cell::ours),
    ];
    if row.figures.iter().any(|figure| figure.replayed.is_some()) {
        lines.push(line("", "replayed", Cell::replayed));
    }
    lines
}

impl Cell {
    fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), mark: None }
    }

    fn printed(figure: &Figure) -> Self {
        figure.printed.as_ref().map(|value| Self::plain(&value.text)).unwrap_or_default()
    }

    fn ours(figure: &Figure) -> Self {
        figure.ours.as_ref().map(|value| Self::marked(figure, value)).unwrap_or_default()
    }

    fn replayed(figure: &Figure) -> Self {
        figure.replayed.as_ref().map(|value| Self::marked(figure, value)).unwrap_or_default()
    }

    fn marked(figure: &Figure, value: &Value) -> Self {
        let mark = match figure.matches_print(value) {
            Some(false) => Some(Mark::Differs),
            _ if figure.timed && value.number.is_some() => Some(Mark::Measured),
            _ => None,
        };
        Self { text: value.text.clone(), mark }
    }
}
