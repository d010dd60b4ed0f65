//! The subcommands. Each module has an `Args` and a `run`.

mod bench;
mod completions;
mod estimate;
mod exchange;
mod handshake;
mod key;
mod list;
mod man;
mod openssl;
mod papers;
mod probe;
mod serve;
#[cfg(target_os = "linux")]
mod status;

use crate::outcome::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make real TLS 1.3 handshakes over loopback, and show the size and time of each
    Handshake(handshake::Args),
    /// List the schemes, and the back end in use
    List(list::Args),
    /// Play one side of an unauthenticated exchange in hex, to test another implementation
    Exchange(exchange::Args),
    /// Make and inspect key files, and encrypt and decrypt messages with them
    Key(key::Args),
    /// Measure the time and size of each operation on this machine
    Bench(bench::Args),
    /// Find out whether browsers get post-quantum key exchange from a server, and if not, why
    Probe(probe::Args),
    /// Serve an HTTPS page that shows each visitor the group that it negotiated
    Serve(serve::Args),
    /// Set up the OpenSSL provider, for nginx, Apache, HAProxy and curl, and check that it works
    Openssl(openssl::Args),
    /// List this host's processes that use TLS, and what each needs to become post-quantum
    #[cfg(target_os = "linux")]
    Status(status::Args),
    /// Compute security, failure rates and noise tables, compare schemes, and search for parameters
    Estimate(estimate::Args),
    /// Repeat the tables of the BCNS15, Frodo, NewHope and Tor papers, with our figures beside theirs
    Papers(papers::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Print the manual page, or write one for each subcommand
    Man(man::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Handshake(args) => handshake::run(args),
            Self::List(args) => list::run(args),
            Self::Exchange(args) => exchange::run(args),
            Self::Key(args) => key::run(args),
            Self::Bench(args) => bench::run(args),
            Self::Probe(args) => probe::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Openssl(args) => openssl::run(args),
            #[cfg(target_os = "linux")]
            Self::Status(args) => status::run(args),
            Self::Estimate(args) => estimate::run(args),
            Self::Papers(args) => papers::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
        }
    }
}
