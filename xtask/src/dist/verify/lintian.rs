//! The Debian packages, judged by Debian's own checker.

use std::process::Command;

use anyhow::{Result, ensure};

use super::Newcomer;
use crate::tools::install;
use crate::tools::process::Run;

/// The project has no mail address. Debian wants one in the field `Maintainer`, and in a changelog of its own form.
const OVERRIDDEN: &str = "malformed-contact Maintainer";
const TOLERATED_WARNING: &str = "syntax-error-in-debian-changelog \"not a Debian changelog\"";

pub fn run(newcomer: &Newcomer) -> Result<String> {
    install::apt(&["lintian"])?;
    let packages = newcomer.released("*.deb")?;
    let mut lintian = Command::new("lintian");
    lintian.args(["--no-cfg", "--allow-root", "--show-overrides", "--fail-on", "error"]);
    let report = lintian.args(&packages).read()?;
    eprint!("{report}");

    for (kind, accepted) in [("O:", OVERRIDDEN), ("W:", TOLERATED_WARNING)] {
        let other = report.lines().find(|line| line.starts_with(kind) && !line.contains(accepted));
        ensure!(other.is_none(), "lintian says: {}", other.unwrap_or_default());
    }
    Ok(format!(
        "no error in {} packages; the one override and the one warning come of having no address",
        packages.len()
    ))
}
