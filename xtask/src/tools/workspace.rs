//! The workspace's folders, and Cargo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::process::Run;

pub fn root() -> PathBuf {
    // Cargo sets the variable for `cargo run` too, and that value stays right when the clone is moved.
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&package).parent().expect("xtask is inside the workspace").to_owned()
}

/// Cargo's target folder, wherever it is configured to be: this program is `release/xtask` in it.
pub fn target_dir() -> PathBuf {
    let program = env::current_exe().expect("the system knows this program's path");
    program.ancestors().nth(2).expect("xtask is inside the target folder").to_owned()
}

/// The folder `xtask/NAME` in the target folder, for what outlives a run: installed tools, results, screenshots.
pub fn kept_dir(name: &str) -> Result<PathBuf> {
    let folder = target_dir().join("xtask").join(name);
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

/// A folder that is removed when dropped.
pub fn temp_dir() -> Result<TempDir> {
    TempDir::with_prefix("latkex-").context("cannot make a temporary folder")
}

/// `cargo`, in the workspace's root.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    // `cargo run` gave us these, and `ring` is built again whenever they change.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Builds `packages` with the release profile, and returns the folder that holds the results.
pub fn build_release(packages: &[&str]) -> Result<PathBuf> {
    cargo().args(["build", "--release"]).args(packages.iter().flat_map(|package| ["--package", package])).run()?;
    Ok(target_dir().join("release"))
}

/// Builds the `latkex` program, and returns its path.
pub fn latkex() -> Result<PathBuf> {
    Ok(build_release(&["latkex-cli"])?.join("latkex"))
}
