//! What a program pays before it does anything.

use std::process::Command;

use anyhow::Result;
use lab::tls::{self, Lab};
use lab::workspace;

use super::running;
use super::table::{PROGRAM, PROVIDER, Table};

/// A round has only a start or two.
const ROUNDS: usize = 300;

pub fn run(table: &mut Table) -> Result<()> {
    let lab = Lab::without_certificates(&workspace::latkex()?, &workspace::module()?)?;
    let (loaded, plain) = (lab.config("X25519MLKEM768:X25519:P-256")?, lab.empty_config());
    // The first only reads the configuration. The second also makes a context for TLS, which asks for every group.
    for arguments in ["prime 7", "ciphers"] {
        let openssl = |config| {
            let mut openssl = tls::under(config, "openssl");
            openssl.args(arguments.split(' '));
            running(openssl)
        };
        let cells = vec![(PROVIDER, openssl(&loaded)), ("without it", openssl(&plain))];
        table.row_of_rounds(&format!("Start: `openssl {arguments}`"), cells, ROUNDS)?;
    }
    let mut latkex = lab.latkex();
    latkex.arg("--version");
    let cells = vec![(PROGRAM, running(latkex)), ("`true`", running(Command::new("true")))];
    table.row_of_rounds("Start: `latkex --version`", cells, ROUNDS).map(drop)
}
