//! Aligned columns for a terminal.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::output::escape;

/// A column's heading, and the side that its cells keep to.
#[derive(Clone, Copy)]
pub enum Column<'a> {
    Left(&'a str),
    Right(&'a str),
}

/// A table to hand to `output::line`. Cells may hold outside text: they are escaped.
pub struct Table {
    keeps_left: Vec<bool>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<'a>(columns: impl IntoIterator<Item = Column<'a>>) -> Self {
        let columns: Vec<_> = columns.into_iter().collect();
        let headings = columns.iter().map(|(Column::Left(text) | Column::Right(text))| text.to_string()).collect();
        let keeps_left = columns.iter().map(|column| matches!(column, Column::Left(_))).collect();
        Self { keeps_left, rows: vec![headings] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let row: Vec<_> = cells.into_iter().map(|cell| escape(cell.as_ref())).collect();
        assert_eq!(row.len(), self.keeps_left.len(), "a row has one cell for each column");
        self.rows.push(row);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |index: usize| self.rows.iter().map(|row| row[index].width()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.keeps_left.len()).map(widest).collect();
        for (index, row) in self.rows.iter().enumerate() {
            let mut line = String::from(if index == 0 { "" } else { "\n" });
            for ((cell, &keeps_left), width) in row.iter().zip(&self.keeps_left).zip(&widths) {
                let padding = " ".repeat(width - cell.width());
                line.extend(if keeps_left { [cell, padding.as_str(), "  "] } else { [padding.as_str(), cell, "  "] });
            }
            f.write_str(line.trim_end_matches(' '))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Column, Table};

    #[test]
    fn cells_are_escaped_and_aligned_by_their_width_on_screen() {
        let mut table = Table::new([Column::Left("Name"), Column::Right("Bytes")]);
        table.row(["日本語", "32"]);
        table.row(["a\tb", "1184"]);
        assert_eq!(table.to_string(), "Name    Bytes\n日本語     32\na\\tb     1184");
    }
}
