//! Each exchange in units of X, beside its targets and other implementations. The peers are heavy to build, so the
//! measuring is done by a package of its own, `xtask/exchange-bench`.

use std::process::Command;

use anyhow::Result;

use crate::tools::process::Run;
use crate::tools::workspace;

pub fn run(arguments: &[String]) -> Result<()> {
    let program = workspace::build_release(&["exchange-bench"])?.join("exchange-bench");
    let results = workspace::kept_dir("bench")?;
    Command::new(&program).arg(results.join("exchange.json")).args(arguments).run()?;
    if arguments.iter().all(|argument| argument.starts_with("--")) {
        // A process has one back end for its whole life.
        let mut portable = Command::new(&program);
        portable.env("LATKEX_BACKEND", "portable").arg(results.join("exchange-portable.json"));
        portable.args(["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"]).run()?;
    }
    Ok(())
}
