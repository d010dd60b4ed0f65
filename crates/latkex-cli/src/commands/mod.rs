//! The subcommands. Each module has an `Args` and a `run`.

mod completions;
mod man;
mod openssl;

use crate::outcome::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Set up the OpenSSL provider, for nginx, Apache, HAProxy and curl, and check that it works
    Openssl(openssl::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Print the manual page, or write one for each subcommand
    Man(man::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Openssl(args) => openssl::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
        }
    }
}
