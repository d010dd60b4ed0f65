//! Compiling what is shipped: for this machine, or for an old glibc and with no trace of this machine.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use lab::process::Run;
use lab::{command, workspace};

use super::glibc::Sysroot;

const BUILD_FOLDER: &str = "dist-build";
/// How the names of the variables begin by which a builder's own settings would reach the compilers.
const SETTINGS: [&str; 7] =
    ["CARGO_PROFILE_", "CARGO_INCREMENTAL", "AWS_LC_", "CFLAGS", "TARGET_CFLAGS", "HOST_CFLAGS", "CPATH"];

/// The ordinary release build, which may need this machine's glibc. Returns the folder that holds the results.
pub fn build_native(crates: &[&str]) -> Result<PathBuf> {
    crates.iter().try_for_each(|name| workspace::build_release(name).map(drop))?;
    Ok(workspace::target_dir().join("release"))
}

/// The build for the glibc of `sysroot`. Returns the folder that holds the results.
pub fn build_portable(crates: &[&str], sysroot: &Sysroot) -> Result<PathBuf> {
    for name in crates {
        make_portable(workspace::cargo().args(["build", "--package", name]), sysroot)?.run()?;
    }
    Ok(workspace::kept_dir(BUILD_FOLDER)?.join(rustc_print("host-tuple")?).join("release"))
}

/// Adds the options and variables of that build to a `cargo build`, or to a tool that takes the same.
pub fn make_portable<'a>(build: &'a mut Command, sysroot: &Sysroot) -> Result<&'a mut Command> {
    let (target, folder) = (rustc_print("host-tuple")?, workspace::kept_dir(BUILD_FOLDER)?);
    let mut c_flags = vec![sysroot.compiler_flag()];
    let mut rust_flags: Vec<_> = sysroot.linker_flags().iter().map(|flag| format!("-Clink-arg={flag}")).collect();
    for (path, stand_in) in local_paths(&folder)? {
        c_flags.push(format!("-ffile-prefix-map={}={stand_in}", path.display()));
        rust_flags.push(format!("--remap-path-prefix={}={stand_in}", path.display()));
    }
    let c_flags = shlex::try_join(c_flags.iter().map(String::as_str))?;

    for (variable, _) in env::vars_os() {
        if SETTINGS.iter().any(|start| variable.to_string_lossy().starts_with(start)) {
            build.env_remove(variable);
        }
    }
    // With a target named, the flags stay away from build scripts, which run here.
    build.args(["--release", "--locked", "--target", &target, "--target-dir"]).arg(folder);
    build.env("CARGO_ENCODED_RUSTFLAGS", rust_flags.join("\x1f"));
    Ok(build.env("CFLAGS", c_flags).env("CC_SHELL_ESCAPED_FLAGS", "1"))
}

/// The folders that messages of panics and assertions would name, each with what they name instead. The last match wins.
fn local_paths(build_folder: &Path) -> Result<[(PathBuf, String); 4]> {
    let rust_sources = Path::new(&rustc_print("sysroot")?).join("lib/rustlib/src/rust");
    let version = command!("rustc -vV").current_dir(workspace::root()).read()?;
    let commit = version.lines().find_map(|line| line.strip_prefix("commit-hash: ")).context("rustc has no commit")?;
    Ok([
        (workspace::root(), "/latkex".into()),
        (workspace::cargo_home()?, "/cargo".into()),
        // What a toolchain without the component rust-src says.
        (rust_sources, format!("/rustc/{commit}")),
        (build_folder.into(), "/build".into()),
    ])
}

pub fn rustc_print(what: &str) -> Result<String> {
    Ok(command!("rustc --print {what}").current_dir(workspace::root()).read()?.trim().into())
}
