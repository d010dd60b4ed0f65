//! The report for a terminal.

use unicode_width::UnicodeWidthStr;

use super::grid::{Cell, Grid, Mark};
use super::page::{self, Voice};
use crate::commands::papers::model::Report;
use crate::output;
use crate::table::Column::{Left, Right};
use crate::table::Table;

const VOICE: Voice = Voice {
    legend: "A * marks a computed figure that differs from the print.",
    escape: output::escape,
    cite: |title| format!("\"{title}\""),
};

pub fn text(report: &Report) -> String {
    page::join(&page::blocks(report, &VOICE), heading, grid)
}

fn heading(level: usize, text: &str) -> String {
    let rule = if level < 3 { "=" } else { "-" };
    format!("{text}\n{}", rule.repeat(text.width()))
}

fn grid(grid: &Grid) -> String {
    let (labels, numbers) = grid.headings.split_at(grid.label_columns);
    let labels = labels.iter().map(|heading| Left(heading));
    let mut table = Table::new(labels.chain(numbers.iter().map(|heading| Right(heading))));
    for line in &grid.lines {
        table.row(line.iter().map(cell));
    }
    table.to_string()
}

fn cell(cell: &Cell) -> String {
    match cell.mark {
        Some(Mark::Differs) => format!("*{}", cell.text),
        Some(Mark::Measured) | None => cell.text.clone(),
    }
}
