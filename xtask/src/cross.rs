//! `cargo xtask cross`: the tests in `targets/emulated`, and the emulators and compilers that they need.

use std::process::Command;

use anyhow::{Result, ensure};
use lab::process::{self, Run};
use lab::{backends, installed, workspace};

use crate::install;
use crate::start::{self, Selection};

const DEBIAN: &[&[&str]] = &[
    &["qemu-system-arm", "qemu-user", "wasi-libc"],
    &["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"],
    &["gcc-arm-linux-gnueabihf", "libc6-dev-armhf-cross"],
    &["gcc-mingw-w64-x86-64-win32", "wine64"],
];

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
    /// Only install. Afterwards this task never calls apt, so it can run beside one that does
    Tools,
    /// Only on demand: count the instructions of an exchange on AArch64, beside peers
    Count { schemes: Vec<String> },
}

pub fn run(Arguments { selection, part }: &Arguments) -> Result<()> {
    match part {
        None => selection.run_command(|| tests("--skip=on_demand", &[]), start::cores(), prepare, backends::gather),
        Some(Part::Tools) => prepare(),
        Some(Part::Count { schemes }) => print_table("on_demand::count", schemes),
    }
}

/// `cargo xtask bench size`
pub fn size() -> Result<()> {
    print_table("on_demand::size", &[])
}

fn print_table(test: &str, arguments: &[String]) -> Result<()> {
    Selection::of(test).run_command(|| tests("--quiet", arguments), 1, prepare, Run::run)
}

/// A profile of their own gives them a folder of their own, so no other build waits for Cargo's lock on it.
fn tests(option: &str, arguments: &[String]) -> Command {
    let mut cargo = workspace::cargo();
    cargo.args(["test", "--profile=cross", "--package=emulated", "--", "--ignored", "--nocapture", option]);
    cargo.env(process::ARGUMENTS, arguments.join(" "));
    cargo
}

fn prepare() -> Result<()> {
    ensure!(cfg!(all(target_arch = "x86_64", target_os = "linux")), "this task needs Linux on x86-64");
    install::apt(&DEBIAN.concat())?;
    if installed::program("node").is_err() {
        install::apt(&["nodejs"])?;
    }
    let libraries = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "wasm32-unknown-unknown"];
    let names = ["rust".into(), "rust-src".into()].into_iter().chain(libraries.map(|name| format!("rust-std-{name}")));
    let oldest: Vec<String> = names.map(|name| format!("{name}={}", env!("CARGO_PKG_RUST_VERSION"))).collect();
    // Its dependencies are a C compiler and a C library, and the machine's own will do.
    let request: Vec<&str> = ["--no-deps"].into_iter().chain(oldest.iter().map(String::as_str)).collect();
    install::conda("rust-oldest", &request).map(drop)
}
