//! `latkex papers`

use latkex_papers::{DEFAULT_ROUNDS, Grid, PAPERS, Paper, Report};

use crate::outcome::{Failure, Outcome, Verdict};
use crate::output::{self, Format};
use crate::progress;
use crate::table::Column::{Left, Right};
use crate::table::Table;

const JSON_HELP: &str = "\
Print the report as JSON, with these fields:

hardware, backend, debug_build, rounds: how our times were measured
tables[]: paper, table (such as \"II\" or \"Section 4.3\"), title, remark, rows, and
  printed_hardware, which the published times are from, or null
rows[]: name, built (false if latkex lacks the scheme), figures, and notes
figures[]: name, unit, timed (it depends on the machine), and
  printed, ours, replayed: the published value, ours, and ours with the paper's
    mistake put in. Each is null, or has a text, an unrounded value (null for a
    word), and a deviation if there is a spread
  agrees: whether the first two texts are equal; null if timed, or one is missing
left_out[]: paper, table, title, why
differences[]: paper, what (we built differently), why

A figure that differs from the published value is no failure: the exit status is 0.";

#[derive(clap::Args)]
#[command(mut_arg("json", |json| json.long_help(JSON_HELP)))]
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
    /// How many rounds each timed operation gets, from 2 up
    #[arg(long, default_value_t = DEFAULT_ROUNDS, value_parser = clap::value_parser!(u16).range(2..))]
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
    let bar = progress::bar("Tables", 0);
    let report = Report::new(chosen(&args.papers), args.hardware.as_deref(), args.rounds, |paper, done, all| {
        bar.set_message(paper.heading);
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    });
    drop(bar);

    let report = report.map_err(|error| Failure::unknown(format_args!("{error:#}")))?;
    if args.format.json {
        output::json(&report)?;
    } else if args.markdown {
        output::line(report.markdown(output::escape))?;
    } else {
        output::line(report.text(output::escape, aligned))?;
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

fn aligned(grid: &Grid) -> String {
    let (labels, numbers) = grid.headings.split_at(grid.label_columns);
    let labels = labels.iter().map(|heading| Left(heading));
    let mut table = Table::new(labels.chain(numbers.iter().map(|heading| Right(heading))));
    grid.lines.iter().for_each(|line| table.row(line));
    table.to_string()
}
