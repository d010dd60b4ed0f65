//! The report as a page of the manual.

use super::grid::{Cell, Grid, Mark};
use super::page::{self, Voice};
use crate::commands::papers::model::Report;
use crate::output;

const VOICE: Voice = Voice {
    legend: "This page is its output with `--markdown`. Our measurements are in *italics*, and a computed figure that \
             differs from the print is **bold**.",
    escape,
    cite: |title| format!("*{title}*"),
};

pub fn markdown(report: &Report) -> String {
    page::join(&page::blocks(report, &VOICE), heading, grid)
}

/// For the middle of a line, where only these characters begin any markup.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in output::escape(text).chars() {
        if r"\`*_[]<>&|~$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn heading(level: usize, text: &str) -> String {
    format!("{} {text}", "#".repeat(level))
}

fn grid(grid: &Grid) -> String {
    let number_columns = grid.headings.len() - grid.label_columns;
    let rule = format!("|{}{}", "---|".repeat(grid.label_columns), "--:|".repeat(number_columns));
    let body = grid.lines.iter().map(|cells| line(cells.iter().map(cell)));
    page::lines([line(grid.headings.iter().cloned()), rule].into_iter().chain(body))
}

fn line(cells: impl Iterator<Item = String>) -> String {
    let mut line = String::from("|");
    for cell in cells {
        line += &if cell.is_empty() { " |".to_owned() } else { format!(" {cell} |") };
    }
    line
}

fn cell(cell: &Cell) -> String {
    match cell.mark {
        Some(Mark::Differs) => format!("**{}**", cell.text),
        Some(Mark::Measured) => format!("*{}*", cell.text),
        None => cell.text.clone(),
    }
}
