//! Installing the programs that a task needs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::process::{Run, find_program};
use super::workspace;

/// Debian starts a server as it installs it, unless `policy-rc.d` forbids that. A machine's own policy is left alone.
const INSTALL_WITHOUT_STARTING: &str = r#"
set -e
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
    trap 'rm -f $policy' EXIT
    trap 'exit 1' HUP INT TERM
    printf '#!/bin/sh\nexit 101\n' > $policy
    chmod +x $policy
fi
export DEBIAN_FRONTEND=noninteractive
apt-get -qq -o Acquire::Retries=3 update
apt-get -qq -o Acquire::Retries=3 -o DPkg::Lock::Timeout=600 -o DPkg::Options::=--force-confold \
    install --no-install-recommends "$@" > /dev/null
"#;

/// Installs those of Debian's `packages` that are missing, without starting any service.
pub fn apt(packages: &[&str]) -> Result<()> {
    let is_installed = |package: &str| {
        let status = Command::new("dpkg-query").args(["--show", "--showformat=${db:Status-Status}", package]).read();
        status.is_ok_and(|status| status.starts_with("installed"))
    };
    let missing: Vec<&str> = packages.iter().copied().filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    find_program("apt-get").with_context(|| format!("this task needs Debian or Ubuntu, to install {names}"))?;
    eprintln!("installing {names}");
    let mut shell = Command::new(if rustix::process::geteuid().is_root() { "env" } else { "sudo" });
    shell.args(["sh", "-c", INSTALL_WITHOUT_STARTING, "sh"]).args(missing).run()
}

/// Makes the conda-forge environment `name` in the target folder, unless it is there, and returns its prefix.
/// `packages` are match specifications, such as `openssl=3.5`.
pub fn conda(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = workspace::kept_dir("conda")?.join(name);
    // Written last, so that an interrupted installation is made again.
    let receipt = prefix.join("xtask-packages");
    let names = packages.join(" ");
    if fs::read_to_string(&receipt).is_ok_and(|installed| installed == names) {
        return Ok(prefix);
    }
    let micromamba = find_program("micromamba").with_context(|| {
        format!("micromamba is not on the path, and {names} comes from conda-forge; see https://mamba.readthedocs.io")
    })?;
    eprintln!("installing {names} from conda-forge");
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    Command::new(micromamba)
        .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
        .arg(&prefix)
        .args(packages)
        .env("MAMBA_ROOT_PREFIX", workspace::kept_dir("mamba")?)
        .run()?;
    fs::write(receipt, names)?;
    Ok(prefix)
}

/// A `go` command of version 1.26 or later, the first to encapsulate with given randomness: this machine's, or conda-forge's.
pub fn go() -> Result<Command> {
    let command = |program: PathBuf| {
        let mut go = Command::new(program);
        go.env("GOTOOLCHAIN", "local").env("CGO_ENABLED", "0");
        go
    };
    let is_recent = |program: &PathBuf| {
        let version = command(program.clone()).args(["env", "GOVERSION"]).read().unwrap_or_default();
        version.trim().split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok()).is_some_and(|minor| minor >= 26)
    };
    match find_program("go").filter(is_recent) {
        Some(program) => Ok(command(program)),
        None => Ok(command(conda("go", &["go>=1.26"])?.join("bin/go"))),
    }
}
