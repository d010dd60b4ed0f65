//! `cargo xtask bench`: the program in `benches`, and what each benchmark needs.

use anyhow::Result;
use lab::process::Run;
use lab::workspace;

use crate::{cross, install, manual, tor};

const PYTHON_PEERS: &[&str] = &[manual::CRYPTOGRAPHY, "pqcrypto", "kyber-py"];

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    #[arg(allow_hyphen_values = true)]
    words: Vec<String>,
}

pub fn run(Arguments { words }: &Arguments) -> Result<()> {
    let mut benches = workspace::cargo();
    benches.args(["run", "--quiet", "--release", "--package", "benches", "--"]).args(words);
    match words.first().map(String::as_str) {
        Some("size") => return cross::size(),
        Some("tor") => return tor::bench(&words[1..]),
        Some("tls") => install::apt(&["apache2", "nginx", "openssl"])?,
        Some("rustls" | "status") => install::apt(&["openssl"])?,
        Some("estimate" | "fleet") => install::apt(&["time"])?,
        Some("python") => {
            benches.arg("--interpreter").arg(manual::python_with_latkex("python-peers", PYTHON_PEERS)?);
        }
        Some("seal") => {
            install::apt(&["gcc", "time"])?;
            install::go()?;
            benches.arg("--interpreter").arg(manual::python_with_latkex("python-peers", PYTHON_PEERS)?);
        }
        _ => {}
    }
    benches.run()
}
