//! The `latkex` program. It parses arguments and prints; the libraries do the work.

mod commands;
mod examples;
mod file;
mod identity;
mod limits;
mod names;
mod outcome;
mod output;
mod progress;
mod randomness;
mod strength;
mod table;
mod timing;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::outcome::{Failure, Outcome};

/// Post-quantum lattice key exchange: try it, measure it, turn it on and check that it is on.
#[derive(Parser)]
#[command(name = "latkex", version, after_help = "Exit status: 0 yes, 1 no, 2 wrong usage, 3 could not find out.")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// The command line, as the parser, the help and the manual pages see it.
fn interface() -> clap::Command {
    examples::add(Cli::command())
}

fn main() -> ExitCode {
    if let Err(failure) = randomness::check() {
        return exit_code(Err(failure));
    }
    let command = Cli::from_arg_matches(&interface().get_matches()).unwrap_or_else(|error| error.exit()).command;
    exit_code(names::check_backend().and_then(|()| command.run()))
}

/// Prints the cause of a failure, and gives the exit status.
fn exit_code(outcome: Outcome) -> ExitCode {
    let (status, cause) = match outcome {
        Ok(verdict) => return ExitCode::from(verdict as u8),
        Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
        Err(Failure::Refused(cause)) => (1, cause),
        Err(Failure::Usage(cause)) => (2, cause),
        Err(Failure::Unknown(cause)) => (3, cause),
    };
    output::note(format_args!("error: {cause}"));
    ExitCode::from(status)
}
