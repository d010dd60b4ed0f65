//! `cargo xtask guides`, `python` and `dist --verify`: the tests in `tests/manual`, and the programs that they need.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lab::process::Run;
use lab::{command, workspace};

use crate::dist::deb;
use crate::dist::glibc::{self, Sysroot};
use crate::install;
use crate::start::Selection;

const DEBIAN: &[&str] = &["gcc", "git", "make", "nginx", "pkg-config", "prometheus", "python3-venv", "systemd"];
/// Bounded, so that a new release's rules cannot fail a commit that passed.
const PYTHON_TOOLS: &[&str] = &["ruff~=0.17.5", "mypy~=2.5.0", "pytest~=9.2", CRYPTOGRAPHY];
/// The peer for sealed messages.
pub const CRYPTOGRAPHY: &str = "cryptography~=51.0";
/// The wheel is tested on these as well as on Debian's: the oldest that it claims, and a recent one.
const OTHER_PYTHONS: [&str; 2] = ["3.9", "3.14"];
const GLIBC_OF_RHEL_9: u32 = 34;
/// The tests of each set build in one target folder.
const THREADS: usize = 1;

pub fn guides(selection: &Selection) -> Result<()> {
    selection.run("guides", THREADS, || {
        prepare_host()?;
        install::conda("lychee", &["lychee"])?;
        deb::build_for_tests()
    })
}

pub fn python(selection: &Selection) -> Result<()> {
    selection.run("python", THREADS, || {
        install::apt(&["gcc", "git"])?;
        install::go()?;
        python_with_latkex("python-checks", PYTHON_TOOLS)?;
        for version in OTHER_PYTHONS {
            let prefix =
                install::conda(&format!("python-{version}"), &[&format!("python={version}"), "pip", "pytest"])?;
            install_wheel(&prefix.join("bin/python"))?;
        }
        Ok(())
    })
}

/// Runs these `steps`, or all. The clone and its builds go in `kept`, or else in a temporary folder.
pub fn verify(steps: &[String], kept: Option<&Path>) -> Result<()> {
    let temporary = workspace::temp_dir()?;
    let folder = std::path::absolute(kept.unwrap_or(temporary.path()))?;
    let selection = Selection { names: steps.iter().map(|step| format!("::{step}_")).collect(), list: false };
    selection.run("install", THREADS, || {
        // The tests find the folder by this link.
        symlink(folder, workspace::emptied_dir("verify")?.join("folder"))?;
        prepare_host()?;
        install::apt(&["busybox-static", "cmake", "lintian"])?;
        install::openssl("3.0")?;
        Sysroot::install(glibc::OLDEST)?;
        Sysroot::install(GLIBC_OF_RHEL_9)?;
        if !command!("git status --porcelain").current_dir(workspace::root()).read()?.is_empty() {
            eprintln!("warning: only HEAD is checked, and there are uncommitted changes");
        }
        Ok(())
    })
}

/// The interpreter of the virtual environment `name`, with these `packages` and a new wheel of the working tree.
pub fn python_with_latkex(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let python = install::pip(name, packages)?.join("bin/python");
    let (source, wheels) = (workspace::root().join("python"), workspace::emptied_dir("wheel")?);
    let mut pip = command!("{python} -I -m pip wheel --no-cache-dir --wheel-dir {wheels} {source}");
    pip.env("CARGO_TARGET_DIR", workspace::target_dir()).read()?;
    install_wheel(&python)?;
    Ok(python)
}

fn install_wheel(python: &Path) -> Result<()> {
    let wheel = fs::read_dir(workspace::kept_dir("wheel")?)?.next().context("pip built no wheel")??.path();
    command!("{python} -I -m pip install --force-reinstall {wheel}").read().map(drop)
}

fn prepare_host() -> Result<()> {
    install::apt(&[install::LAB, DEBIAN].concat())?;
    install::debian_config().map(drop)
}
