//! The Debian packages, judged by Debian's own checker.

use std::process::Command;

use anyhow::{Result, ensure};

use super::Newcomer;
use crate::tools::install;
use crate::tools::process::Run;

pub fn run(newcomer: &Newcomer) -> Result<String> {
    install::apt(&["lintian"])?;
    let packages = newcomer.released("*.deb")?;
    let mut lintian = Command::new("lintian");
    lintian.args(["--no-cfg", "--allow-root", "--show-overrides", "--fail-on", "error,warning"]);
    let report = lintian.args(&packages).read()?;
    eprint!("{report}");

    let overridden: Vec<_> = report.lines().filter(|line| line.starts_with("O:")).collect();
    let is_address = |line: &&str| line.contains("Maintainer");
    ensure!(
        overridden.len() == packages.len() && overridden.iter().all(is_address),
        "each package may override only the tag for the maintainer's address:\n{report}"
    );
    Ok(format!("no error or warning in {} packages, but for the maintainer's address", packages.len()))
}
