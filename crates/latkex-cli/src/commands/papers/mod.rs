//! `latkex papers`
//!
//! Each paper has a module, which holds the printed figures and makes ours. `model` is what they all return, and
//! `print` shows it.

mod bcns15;
mod classical;
mod figure;
mod frodo;
mod machine;
mod model;
mod newhope;
mod print;
mod stopwatch;
mod tor;

use crate::outcome::{Context, Failure, Outcome, Verdict};
use crate::output::{self, Format};
use crate::progress;
use machine::Machine;
use model::{Chapter, Paper, Report};
use stopwatch::Stopwatch;

const PAPERS: [&Paper; 4] = [&bcns15::PAPER, &frodo::PAPER, &newhope::PAPER, &tor::PAPER];

#[derive(clap::Args)]
pub struct Args {
    /// bcns15, frodo, newhope or tor [default: all four]
    #[arg(value_name = "PAPER", value_parser = parse_paper)]
    papers: Vec<&'static Paper>,
    /// Print the report as a Markdown page
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// What the report calls this machine [default: the name of its CPU]
    #[arg(long, value_name = "TEXT")]
    hardware: Option<String>,
    /// How many turns each timed operation gets, from 2 up
    #[arg(long, default_value_t = stopwatch::DEFAULT_ROUNDS, value_parser = clap::value_parser!(u16).range(2..))]
    rounds: u16,
    #[command(flatten)]
    format: Format,
}

fn parse_paper(name: &str) -> Result<&'static Paper, String> {
    let wanted = name.trim().replace(['-', '_'], "");
    let paper = PAPERS.into_iter().find(|paper| paper.name.eq_ignore_ascii_case(&wanted));
    paper.ok_or_else(|| format!("the papers are {}", PAPERS.map(|paper| paper.name).join(", ")))
}

pub fn run(args: Args) -> Outcome {
    let report = Report {
        machine: Machine::new(args.hardware),
        rounds: args.rounds,
        chapters: repeat(&chosen(&args.papers), args.rounds)?,
    };
    if args.format.json {
        output::json(&print::json(&report))?;
    } else if args.markdown {
        output::line(print::markdown(&report))?;
    } else {
        output::line(print::text(&report))?;
    }
    Ok(Verdict::Yes)
}

/// Each paper that was named, once, or else all of them.
fn chosen(named: &[&'static Paper]) -> Vec<&'static Paper> {
    let mut papers: Vec<&Paper> = Vec::new();
    for &paper in if named.is_empty() { &PAPERS } else { named } {
        if papers.iter().all(|earlier| earlier.name != paper.name) {
            papers.push(paper);
        }
    }
    papers
}

fn repeat(papers: &[&'static Paper], rounds: u16) -> Result<Vec<Chapter>, Failure> {
    let bar = progress::bar("Tables", papers.iter().map(|paper| paper.tables.len()).sum());
    let stopwatch = Stopwatch::new(rounds, &bar);
    let mut chapters = Vec::new();
    for &paper in papers {
        bar.set_message(paper.heading);
        let mut tables = Vec::new();
        for make_table in paper.tables {
            tables.push(make_table(&stopwatch).context(format_args!("cannot repeat a table of {}", paper.heading))?);
            bar.inc(1);
        }
        chapters.push(Chapter { paper, tables });
    }
    Ok(chapters)
}
