//! Installing the programs that a task needs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use lab::process::Run;
use lab::{command, installed, workspace};

/// What `lab::sandbox` and the test certificates need.
pub const LAB: &[&str] = &["iproute2", "mount", "openssl", "util-linux"];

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
    installed::program("apt-get").with_context(|| format!("this task needs Debian or Ubuntu, to install {names}"))?;
    eprintln!("installing {names}");
    let mut shell = Command::new(if rustix::process::geteuid().is_root() { "env" } else { "sudo" });
    // One at a time, or the first to finish would take the policy from under the other.
    shell.args(["flock", "/etc/apt", "sh", "-c", INSTALL_WITHOUT_STARTING, "sh"]).args(missing).run()
}

/// Has `make` create the folder that `lab::installed` knows as `name`, unless it holds what `request` describes.
pub fn once(name: &str, request: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let prefix = installed::place(name);
    let receipt = prefix.join(installed::RECEIPT);
    if !fs::read_to_string(&receipt).is_ok_and(|done| done == request) {
        eprintln!("installing {name}");
        fs::create_dir_all(&prefix)?;
        fs::remove_dir_all(&prefix)?;
        make(&prefix)?;
        // Written last, so that an interrupted installation is made again.
        fs::write(receipt, request)?;
    }
    Ok(prefix)
}

/// An environment from conda-forge. `packages` are match specifications, such as `openssl=3.5`.
pub fn conda(name: &str, packages: &[&str]) -> Result<PathBuf> {
    once(name, &packages.join(" "), |prefix| {
        let micromamba = installed::program("micromamba")
            .with_context(|| format!("{name} comes from conda-forge; see https://mamba.readthedocs.io"))?;
        command!("{micromamba} create --yes --quiet --override-channels --channel conda-forge --prefix {prefix}")
            .args(packages)
            .env("MAMBA_ROOT_PREFIX", workspace::kept_dir("mamba")?)
            .run()
    })
}

/// A virtual environment of Debian's Python.
pub fn pip(name: &str, packages: &[&str]) -> Result<PathBuf> {
    apt(&["python3-venv"])?;
    once(name, &packages.join(" "), |prefix| {
        command!("/usr/bin/python3 -m venv {prefix}").run()?;
        command!("{prefix}/bin/pip install --quiet --no-compile --only-binary=:all: {packages...}").read().map(drop)
    })
}

pub fn openssl(release: &str) -> Result<PathBuf> {
    conda(&format!("openssl-{release}"), &[&format!("openssl={release}")])
}

/// Go 1.26 is the first to encapsulate with given randomness, and to have `crypto/hpke`.
pub fn go() -> Result<PathBuf> {
    conda("go", &["go-nocgo>=1.26"])
}

/// Debian's package `openssl`, unpacked for its `openssl.cnf`.
pub fn debian_config() -> Result<PathBuf> {
    once("debian-openssl", "openssl", |prefix| {
        let script = r#"{ apt-get -qq download openssl || { apt-get -qq update; apt-get -qq download openssl; }; }
            dpkg-deb --extract openssl_*.deb "$1""#;
        let scratch = workspace::temp_dir()?;
        command!("sh -ec {script} sh {prefix}").current_dir(&scratch).read().map(drop)
    })
}
