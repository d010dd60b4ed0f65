//! The `latkex` program. It parses arguments and prints; the libraries do the work.

mod commands;
mod outcome;
mod output;
mod progress;
mod table;

use std::process::ExitCode;

use clap::Parser;

/// Post-quantum lattice key exchange: try it, measure it, turn it on and check that it is on.
#[derive(Parser)]
#[command(name = "latkex", version, after_help = "Exit status: 0 yes, 1 no, 2 wrong usage, 3 could not find out.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    outcome::exit_code(Cli::parse().command.run())
}
