//! `cargo xtask timing`: the tests in `leaks/scans`, and the programs that they need.

use anyhow::{Result, ensure};
use lab::{backends, process};

use crate::install;
use crate::start::{self, Selection};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[command(subcommand)]
    part: Option<Part>,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Trace the usual cases, or with `all [TEXT…]` those of all schemes whose names hold the texts
    Trace { words: Vec<String> },
    /// Scan and trace a build with `-Ctarget-cpu=x86-64-v4`, or trace one for the CPU named, such as `native`
    Tuned { cpu: Option<String> },
    /// Only on demand: compare real timings; takes `[SECONDS [SCHEME…]]`
    Statistics { words: Vec<String> },
    /// Only on demand: `stack`, built with link-time optimisation
    Lto,
    /// Only on demand: list the stack that each step takes
    StackUse,
}

pub fn run(Arguments { selection, part }: &Arguments) -> Result<()> {
    let (selection, words): (_, &[String]) = match part {
        None => (selection, &[]),
        Some(Part::Trace { words }) => (&Selection::of("trace"), words),
        Some(Part::Tuned { cpu }) => (&Selection::of("tuned"), cpu.as_slice()),
        Some(Part::Statistics { words }) => (&Selection::of("statistics"), words),
        Some(Part::Lto) => (&Selection::of("lto"), &[]),
        Some(Part::StackUse) => (&Selection::of("stack-use"), &[]),
    };
    let tests = || {
        let mut tests = start::ignored_tests("leaks");
        tests.arg("--nocapture").args(part.is_none().then_some("--skip=on_demand"));
        tests.env(process::ARGUMENTS, words.join(" "));
        tests
    };
    selection.run_command(tests, start::cores(), prepare, backends::gather)
}

fn prepare() -> Result<()> {
    ensure!(cfg!(all(target_arch = "x86_64", target_os = "linux")), "this task needs Linux on x86-64");
    install::apt(&["binutils", "nginx", "openssl", "valgrind"])
}
