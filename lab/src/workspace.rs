//! The workspace's folders, and Cargo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::process::Run;
use crate::{command, sandbox};

pub fn root() -> PathBuf {
    let folder = env::var_os("CARGO_WORKSPACE_DIR").expect("Cargo starts this program, inside the clone");
    PathBuf::from(folder).components().collect()
}

/// Cargo's target folder, wherever it is configured to be. This program is in `PROFILE` or `PROFILE/deps` there.
pub fn target_dir() -> PathBuf {
    let program = env::current_exe().expect("the system knows this program's path");
    let mut folders = program.ancestors().skip(1).skip_while(|folder| folder.ends_with("deps"));
    folders.nth(1).expect("this program is inside the target folder").to_owned()
}

/// The folder `xtask/NAME` in the target folder, for what outlives a run: builds, results, screenshots.
pub fn kept_dir(name: &str) -> Result<PathBuf> {
    let folder = target_dir().join("xtask").join(name);
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

/// The same, without what an earlier run left there.
pub fn emptied_dir(name: &str) -> Result<PathBuf> {
    fs::remove_dir_all(kept_dir(name)?)?;
    kept_dir(name)
}

/// A folder that is removed when dropped.
pub fn temp_dir() -> Result<TempDir> {
    TempDir::with_prefix("latkex-").context("cannot make a temporary folder")
}

/// `cargo`, in the workspace's root.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    // Cargo gave us these, and `ring` is built again whenever they change.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            cargo.env_remove(name);
        }
    }
    cargo
}

pub fn cargo_home() -> Result<PathBuf> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    home.context("cannot find Cargo's home: set CARGO_HOME")
}

/// Builds `package` alone with the release profile, once in each run, and returns the folder that holds the results.
pub fn build_release(package: &str) -> Result<PathBuf> {
    static BUILT: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut built = BUILT.lock().expect("no thread panics with the lock");
    // Before a sandbox starts, the program and the module are built for it.
    let is_built_outside = sandbox::is_inside()? && [PROGRAM_CRATE, MODULE_CRATE].contains(&package);
    if !is_built_outside && !built.iter().any(|name| name == package) {
        cargo().args(["build", "--quiet", "--release", "--package", package]).run()?;
        built.push(package.into());
    }
    Ok(target_dir().join("release"))
}

pub const PROGRAM_CRATE: &str = "latkex-cli";
pub const MODULE_CRATE: &str = "latkex-openssl";

/// The release build of the `latkex` program.
pub fn latkex() -> Result<PathBuf> {
    Ok(build_release(PROGRAM_CRATE)?.join("latkex"))
}

/// Compiles one file of C with the release build of our static library, and returns the program.
pub fn c_program(source: &Path) -> Result<PathBuf> {
    let (root, library) = (root(), build_release("latkex-ffi")?.join("liblatkex_ffi.a"));
    let program = kept_dir("peers")?.join(source.file_stem().context("the source has no name")?);
    command!("gcc -O2 -Wall -Wextra -Werror -I {root}/crates/latkex-ffi/include -o {program} {source} {library}")
        .args(["-lpthread", "-ldl", "-lm"])
        .run()?;
    Ok(program)
}

/// The release build of the OpenSSL provider.
pub fn module() -> Result<PathBuf> {
    Ok(build_release(MODULE_CRATE)?.join("liblatkex_openssl.so"))
}
