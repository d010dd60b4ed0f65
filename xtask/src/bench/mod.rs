//! `cargo xtask bench [WHAT] [ARGUMENT…]`: measurements, each beside its target.

use anyhow::Result;

use crate::task::{self, Task};

/// `exchange` is the default, and takes any arguments that name no benchmark.
const BENCHMARKS: &[Task] = &[];

pub fn run(arguments: &[String]) -> Result<()> {
    let Some((name, rest)) = arguments.split_first() else { return default(&[]) };
    if task::asks_for_help(name) {
        return task::print_help("cargo xtask bench [WHAT] [ARGUMENT…]", BENCHMARKS);
    }
    match task::find(BENCHMARKS, name) {
        Ok(benchmark) => (benchmark.run)(rest),
        Err(_) => default(arguments),
    }
}

fn default(arguments: &[String]) -> Result<()> {
    (task::find(BENCHMARKS, "exchange")?.run)(arguments)
}
