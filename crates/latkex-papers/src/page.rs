//! What the report says, and in what order, as text or as Markdown.

use crate::grid::{Grid, Marks};
use crate::model::{Paper, Table};
use crate::report::Report;

const METHOD: &str = "In each round, every operation runs for at least 3 ms and five times, on one thread, and its \
    median run counts. We give the median round, or, with a ±, the rounds' mean and standard deviation. Whole steps go \
    from bytes to bytes, with system randomness and the wiping of secrets. Published times (†) are from other \
    hardware, so the gap between them and ours is not that of the code alone.";

/// What differs between text and Markdown.
struct Style {
    /// A sentence that explains the marks.
    legend: &'static str,
    marks: Marks,
    /// Stands on both sides of a paper's title.
    quote: char,
    /// Level 1 is the page's title.
    heading: fn(usize, &str) -> String,
    grid: fn(&Grid) -> String,
}

impl Report {
    /// The report for a terminal. `escape` makes outside text safe there, and `align` lays out a table.
    pub fn text(&self, escape: fn(&str) -> String, align: fn(&Grid) -> String) -> String {
        let style = Style {
            legend: "A * marks a computed figure that differs from the published value.",
            marks: Marks { differs: ["*", ""], measured: ["", ""] },
            quote: '"',
            heading: |level, text| {
                format!("{text}\n{}", if level < 3 { "=" } else { "-" }.repeat(text.chars().count()))
            },
            grid: align,
        };
        self.page(&escape(&self.hardware), &style)
    }

    /// The report as a page of the manual. `escape` makes outside text safe for a terminal.
    pub fn markdown(&self, escape: fn(&str) -> String) -> String {
        let style = Style {
            legend: "This page is its output with `--markdown`. Our measurements are in *italics*, and a computed \
                     figure that differs from the published value is **bold**.",
            marks: Marks { differs: ["**", "**"], measured: ["*", "*"] },
            quote: '*',
            heading: |level, text| format!("{} {text}", "#".repeat(level)),
            grid: markdown_table,
        };
        self.page(&escape_markdown(&escape(&self.hardware)), &style)
    }

    fn page(&self, hardware: &str, style: &Style) -> String {
        let Self { backend, rounds, .. } = self;
        let warning = if self.debug_build { " This is a debug build, so they are far too long." } else { "" };
        let mut blocks = vec![
            (style.heading)(1, "The papers' tables, ours beside theirs"),
            format!(
                "`latkex papers` computed or measured each of our figures in the run that wrote this. {} A \
                 \"replayed\" line is our computation with the paper's mistake put in. lg is the base-2 logarithm. Our \
                 security is rounded down, unless a table says otherwise.",
                style.legend
            ),
            format!("Our times are from {hardware}, with the `{backend}` back end, in {rounds} rounds.{warning}"),
            METHOD.to_owned(),
        ];
        for paper in &self.papers {
            self.add_chapter(&mut blocks, paper, style);
        }
        blocks.join("\n\n")
    }

    fn add_chapter(&self, blocks: &mut Vec<String>, paper: &Paper, style: &Style) {
        let Style { heading, quote, .. } = style;
        blocks.push(heading(2, paper.heading));
        blocks.push(format!("{}, {quote}{}{quote} ({}).", paper.authors, paper.title, paper.version));
        for table in self.tables.iter().filter(|table| table.paper == paper.name) {
            add_table(blocks, &table.item, style);
        }
        if !paper.left_out.is_empty() {
            blocks.push(heading(3, "Not repeated here"));
            blocks.push(lines(
                paper.left_out.iter().map(|each| format!("- {}: {}. {}", each.place, each.title, each.why)),
            ));
        }
        blocks.push(heading(3, "What we built differently, and why"));
        blocks.push(lines(paper.differences.iter().map(|each| format!("- {} {}", each.what, each.why))));
    }
}

fn add_table(blocks: &mut Vec<String>, table: &Table, style: &Style) {
    blocks.push((style.heading)(3, &format!("{}: {}", table.place, table.title)));
    blocks.push(table.remark.to_owned());
    if let Some(hardware) = table.printed_hardware {
        blocks.push(format!("† The published times are from other hardware: {hardware}."));
    }
    let grid = Grid::new(table, &style.marks);
    blocks.push((style.grid)(&grid));
    if !grid.notes.is_empty() {
        blocks.push(lines(grid.notes.iter().zip(1..).map(|(note, number)| format!("{number}. {note}"))));
    }
}

fn markdown_table(grid: &Grid) -> String {
    let cell = |text: &String| if text.is_empty() { " |".to_owned() } else { format!(" {text} |") };
    let line = |cells: &Vec<String>| format!("|{}", cells.iter().map(cell).collect::<String>());
    let number_columns = grid.headings.len() - grid.label_columns;
    let rule = format!("|{}{}", "---|".repeat(grid.label_columns), "--:|".repeat(number_columns));
    lines([line(&grid.headings), rule].into_iter().chain(grid.lines.iter().map(line)))
}

/// For the middle of a line, where only these characters begin any markup.
fn escape_markdown(text: &str) -> String {
    text.chars().map(|c| if r"\`*_[]<>&|~$".contains(c) { format!("\\{c}") } else { c.into() }).collect()
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}
