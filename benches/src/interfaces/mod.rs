//! `cargo xtask bench interfaces`: each feature through each interface that has it.
//!
//! C, Python and the provider are timed in programs of this folder, as `lab::sealed::Peer` describes. A request is
//! `CALL,SCHEME`, and the file `input` holds what the call reads.

mod circuits;
mod exchanges;
mod keys;
mod rustls;
mod seal;
mod start;
mod table;

use std::fmt::Display;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use lab::process::Run;
use lab::sealed::Peer;
use lab::{command, workspace};

use table::{C, Cell, PYTHON, Table};

type Contender<'a> = latkex_stopwatch::Contender<'a, 1>;

#[derive(clap::Args)]
pub struct Options {
    /// Time only these
    #[arg(value_name = "PART")]
    parts: Vec<Part>,
    /// Fail if a target is missed
    #[arg(long)]
    check: bool,
    /// A Python that has our package and the others. `cargo xtask` makes one.
    #[arg(long, hide = true)]
    interpreter: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    Exchanges,
    Rustls,
    Keys,
    Derive,
    Seal,
    Circuits,
    Start,
}

pub fn run(Options { parts, check, interpreter }: &Options) -> Result<()> {
    let parts = if parts.is_empty() { clap::ValueEnum::value_variants() } else { &parts[..] };
    let bindings = &mut Bindings::start(interpreter)?;
    let mut table = Table::start();
    for part in parts {
        match part {
            Part::Exchanges => exchanges::run(&mut table, bindings, interpreter),
            Part::Rustls => rustls::run(&mut table),
            Part::Keys => keys::run(&mut table, bindings),
            Part::Derive => exchanges::derive(&mut table, bindings),
            Part::Seal => seal::run(&mut table, interpreter),
            Part::Circuits => circuits::run(&mut table, &mut bindings.c),
            Part::Start => start::run(&mut table),
        }?;
    }
    let missed = table.finish();
    ensure!(!check || missed == 0, "{missed} of the targets were missed");
    Ok(())
}

/// `calls.c` and `calls.py`, running.
struct Bindings {
    c: Peer,
    python: Peer,
}

impl Bindings {
    fn start(interpreter: &Path) -> Result<Self> {
        let c = Peer::start(C, Command::new(workspace::c_program(&source("calls.c"))?))?;
        Ok(Self { c, python: python(PYTHON, interpreter)? })
    }

    fn cells(&mut self, call: &str, scheme: &str, input: &[u8]) -> Result<Vec<Cell<'_>>> {
        [&mut self.c, &mut self.python].into_iter().map(|program| cell(program, call, scheme, input)).collect()
    }
}

fn python(name: &'static str, interpreter: &Path) -> Result<Peer> {
    let script = source("calls.py");
    Peer::start(name, command!("{interpreter} -I {script}"))
}

fn source(name: &str) -> PathBuf {
    workspace::root().join("benches/src/interfaces").join(name)
}

fn cell<'a>(program: &'a mut Peer, call: &str, scheme: &str, input: &[u8]) -> Result<Cell<'a>> {
    program.request(&format!("{call},{scheme}"), input)?;
    Ok((lab::sealed::Party::name(program), program.timer()))
}

/// The time includes dropping the result.
fn time<T, E: Display>(call: impl FnOnce() -> Result<T, E>) -> Result<[Duration; 1]> {
    let start = Instant::now();
    black_box(call().map_err(|error| anyhow!("{error}"))?);
    Ok([start.elapsed()])
}

fn repeating<'a, T, E: Display>(mut call: impl FnMut() -> Result<T, E> + 'a) -> Contender<'a> {
    Box::new(move || time(&mut call))
}

/// A whole process, from its start to its end.
fn running(mut command: Command) -> Contender<'static> {
    repeating(move || command.read())
}

fn in_all(mut steps: latkex_stopwatch::Contender<'_, 3>) -> Contender<'_> {
    Box::new(move || Ok([latkex_stopwatch::total(&steps()?)]))
}
