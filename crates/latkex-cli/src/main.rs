//! The `latkex` program. It parses arguments and prints; the libraries do the work.

mod commands;
mod demands;
mod examples;
mod explanations;
mod file;
mod identity;
mod limits;
mod names;
mod outcome;
mod output;
mod overview;
mod progress;
mod randomness;
mod reports;
mod strength;
mod table;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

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
    overview::add(examples::add(Cli::command()))
}

fn main() -> ExitCode {
    let matches = interface().try_get_matches().unwrap_or_else(|error| suggest_nested_commands(error).exit());
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    exit_code(run(command, &matches))
}

fn run(command: commands::Command, matches: &ArgMatches) -> Outcome {
    randomness::check(&command)?;
    names::check_backend()?;
    file::check_arguments(matches)?;
    command.run()
}

/// Someone who types `latkex enable` means `latkex openssl enable`.
fn suggest_nested_commands(mut error: clap::Error) -> clap::Error {
    let Some(ContextValue::String(typed)) = error.get(ContextKind::InvalidSubcommand) else { return error };
    let interface = interface();
    let parents = interface.get_subcommands().filter(|parent| parent.find_subcommand(typed).is_some());
    let nested = Vec::from_iter(parents.map(|parent| format!("{} {typed}", parent.get_name())));
    if !nested.is_empty() {
        error.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(nested));
    }
    error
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
