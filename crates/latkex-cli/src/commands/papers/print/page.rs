//! What the report says, and in what order.

use super::grid::Grid;
use crate::commands::papers::model::{Chapter, Report, Table};

pub enum Block {
    /// Level 1 is the page's title.
    Heading {
        level: usize,
        text: String,
    },
    Paragraph(String),
    Bullets(Vec<String>),
    Grid(Grid),
}

/// What differs between text and Markdown within a sentence.
pub struct Voice {
    /// A sentence that explains how the cells are marked.
    pub legend: &'static str,
    /// Makes outside text stay text.
    pub escape: fn(&str) -> String,
    /// Sets off the title of a paper.
    pub cite: fn(&str) -> String,
}

pub fn blocks(report: &Report, voice: &Voice) -> Vec<Block> {
    let mut blocks = vec![
        Block::Heading { level: 1, text: "The papers' tables, ours beside theirs".to_owned() },
        Block::Paragraph(format!(
            "`latkex papers` computed or measured each of our figures in the run that printed this. {} A \"replayed\" \
             line is our computation with the paper's mistake put in. lg is the base-2 logarithm. Our security is \
             rounded down, unless a table says otherwise.",
            voice.legend
        )),
        Block::Paragraph(machine(report, voice)),
        Block::Paragraph(
            "Operations take turns of at least 3 ms and five runs, on one thread. A turn counts as its median run. We \
             give the median turn, or, with a ±, the turns' mean and standard deviation. Whole steps go from bytes to \
             bytes, with system randomness and the wiping of secrets. Printed times (†) are from other hardware, so \
             the gap between them and ours is not that of the code alone."
                .to_owned(),
        ),
    ];
    for chapter in &report.chapters {
        add_chapter(&mut blocks, chapter, voice);
    }
    blocks
}

fn machine(report: &Report, voice: &Voice) -> String {
    let machine = &report.machine;
    let hardware = (voice.escape)(&machine.hardware);
    let warning = if machine.debug_build { " This is a debug build, so they are far too long." } else { "" };
    format!(
        "Our times are from {hardware}, with the `{}` back end, in {} turns.{warning}",
        machine.backend, report.rounds
    )
}

fn add_chapter(blocks: &mut Vec<Block>, chapter: &Chapter, voice: &Voice) {
    let paper = chapter.paper;
    blocks.push(Block::Heading { level: 2, text: paper.heading.to_owned() });
    blocks.push(Block::Paragraph(format!("{}, {} ({}).", paper.authors, (voice.cite)(paper.title), paper.version)));
    for table in &chapter.tables {
        add_table(blocks, table);
    }
    if !paper.left_out.is_empty() {
        blocks.push(Block::Heading { level: 3, text: "Not repeated here".to_owned() });
        let results = paper.left_out.iter().map(|result| format!("{}: {}. {}", result.place, result.title, result.why));
        blocks.push(Block::Bullets(results.collect()));
    }
    blocks.push(Block::Heading { level: 3, text: "What we built differently, and why".to_owned() });
    let differences = paper.differences.iter().map(|difference| format!("{} {}", difference.what, difference.why));
    blocks.push(Block::Bullets(differences.collect()));
}

fn add_table(blocks: &mut Vec<Block>, table: &Table) {
    blocks.push(Block::Heading { level: 3, text: format!("{}: {}", table.place, table.title) });
    blocks.push(Block::Paragraph(table.remark.to_owned()));
    if let Some(hardware) = table.printed_on {
        blocks.push(Block::Paragraph(format!("† The printed times are from other hardware: {hardware}.")));
    }
    blocks.push(Block::Grid(Grid::new(table)));
}

/// Joins the blocks with blank lines. Only headings and grids need a form of their own.
pub fn join(blocks: &[Block], heading: fn(usize, &str) -> String, grid: fn(&Grid) -> String) -> String {
    let mut parts = Vec::new();
    for block in blocks {
        match block {
            Block::Heading { level, text } => parts.push(heading(*level, text)),
            Block::Paragraph(text) => parts.push(text.clone()),
            Block::Bullets(items) => parts.push(lines(items.iter().map(|item| format!("- {item}")))),
            Block::Grid(cells) => {
                parts.push(grid(cells));
                if !cells.notes.is_empty() {
                    parts.push(lines(cells.notes.iter().zip(1..).map(|(note, number)| format!("{number}. {note}"))));
                }
            }
        }
    }
    parts.join("\n\n")
}

pub fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}
