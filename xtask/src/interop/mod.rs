//! `cargo xtask interop [SUITE…]`: latkex against other implementations. Without a name, every suite runs.

mod bouncy_castle;
mod peers;
mod rustls;

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::task::{self, Task};

const SUITES: &[Task] = &[
    Task { name: "bouncy-castle", about: "newhope2016 against Bouncy Castle", run: bouncy_castle::run },
    Task { name: "rustls", about: "our rustls groups against OpenSSL 3.5 and Go", run: rustls::run },
];

pub fn run(names: &[String]) -> Result<()> {
    if names.iter().any(|name| task::asks_for_help(name)) {
        return task::print_help("cargo xtask interop [SUITE…]", SUITES);
    }
    let suites: Vec<&Task> = match names {
        [] => SUITES.iter().collect(),
        _ => names.iter().map(|name| task::find(SUITES, name)).collect::<Result<_>>()?,
    };
    let mut failed = Vec::new();
    for suite in suites {
        eprintln!("== {}: {}", suite.name, suite.about);
        let start = Instant::now();
        match (suite.run)(&[]) {
            Ok(()) => eprintln!("== {} passed in {:.0?}", suite.name, start.elapsed()),
            Err(error) => {
                eprintln!("== {} FAILED: {error:#}", suite.name);
                failed.push(suite.name);
            }
        }
    }
    ensure!(failed.is_empty(), "failed suites: {}", failed.join(", "));
    Ok(())
}
