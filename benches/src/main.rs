//! Measurements, each beside its target. `cargo xtask bench` installs what they need, and starts this program.

mod charts;
mod estimate;
mod exchange;
mod fleet;
mod interfaces;
mod measure;
mod status;
mod tls;
mod x25519;
mod x_wing;

use anyhow::Result;
use clap::{Parser, Subcommand};

const OTHERS: &str = "Also:
  size           Flash, stack and heap of an exchange on a Cortex-M4
  tor [--check]  Whole circuits in a private network, beside ntor-v3";

/// Times exchanges beside other implementations, or runs another benchmark
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", args_conflicts_with_subcommands = true, after_help = OTHERS)]
struct Arguments {
    #[command(subcommand)]
    benchmark: Option<Benchmark>,
    #[command(flatten)]
    exchange: exchange::Options,
}

#[derive(Subcommand)]
enum Benchmark {
    /// Each feature through Rust, C, Python, the provider, rustls and the program
    Interfaces(interfaces::Options),
    /// The bare curve, beside Graviola
    X25519,
    /// X-Wing beside X25519MLKEM768
    XWing,
    /// The provider in Apache and nginx
    Tls(tls::Options),
    /// Time and peak memory of latkex estimate
    Estimate,
    /// latkex probe on 10,000 targets, and latkex serve among idle connections
    Fleet(fleet::Options),
    /// latkex status among 2,000 processes
    Status,
    /// Draw the saved results again
    Charts {
        /// Copy the charts to docs/images
        #[arg(long)]
        publish: bool,
    },
}

fn main() -> Result<()> {
    let Arguments { benchmark, exchange } = Arguments::parse();
    match benchmark {
        None => exchange::run(&exchange),
        Some(Benchmark::Interfaces(options)) => interfaces::run(&options),
        Some(Benchmark::X25519) => x25519::run(),
        Some(Benchmark::XWing) => x_wing::run(),
        Some(Benchmark::Tls(options)) => tls::run(&options),
        Some(Benchmark::Estimate) => estimate::run(),
        Some(Benchmark::Fleet(options)) => fleet::run(&options),
        Some(Benchmark::Status) => status::run(),
        Some(Benchmark::Charts { publish }) => charts::run(publish),
    }
}
