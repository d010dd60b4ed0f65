//! One compiler for every target: the oldest that we support, so that the same builds test that promise too.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use lab::process::Run;
use lab::{installed, workspace};
use serde_json::Value;

pub const X86_64: &str = "x86_64-unknown-linux-gnu";
pub const AARCH64: &str = "aarch64-unknown-linux-gnu";
pub const WASM32: &str = "wasm32-unknown-unknown";

// conda-forge has no standard library for these, so Cargo builds one from its source.
pub const ARMV7: &str = "armv7-unknown-linux-gnueabihf";
pub const WASI: &str = "wasm32-wasip1";
pub const WINDOWS: &str = "x86_64-pc-windows-gnu";
pub const CORTEX_M4: &str = "thumbv7em-none-eabihf";

pub const AARCH64_GCC: &str = "aarch64-linux-gnu-gcc";
const ARMV7_GCC: &str = "arm-linux-gnueabihf-gcc";
/// Debian's `wasi-libc`, in place of the copy that comes with a prebuilt standard library.
const WASI_LINKER_FLAGS: [&str; 3] =
    ["-Clink-self-contained=no", "-L/usr/lib/wasm32-wasi", "-Clink-arg=/usr/lib/wasm32-wasi/crt1-command.o"];

/// It builds apart from the everyday builds, which another compiler would invalidate.
pub fn cargo(subcommand: &str, target: &str) -> Result<Command> {
    let programs = installed::prefix("rust-oldest")?.join("bin");
    let mut cargo = Command::new(programs.join("cargo"));
    cargo.current_dir(workspace::root()).args([subcommand, "--quiet", "--locked", "--target", target]);
    cargo.env("RUSTC", programs.join("rustc")).env("CARGO_TARGET_DIR", workspace::kept_dir("cross")?);
    cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", AARCH64_GCC).env("CARGO_INCREMENTAL", "0");
    cargo.env("CARGO_TARGET_ARMV7_UNKNOWN_LINUX_GNUEABIHF_LINKER", ARMV7_GCC);
    // Overrides every other source of flags: a `target-cpu` there would defeat the purpose.
    let flags = match target {
        WASI => WASI_LINKER_FLAGS.join("\x1f"),
        // Where a build script that tries code out finds the standard library.
        ARMV7 => format!("-L{}", built(ARMV7, "release/deps")?.display()),
        _ => String::new(),
    };
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags);
    let standard_crates = match target {
        ARMV7 | WASI | WINDOWS => "std,panic_abort",
        CORTEX_M4 => "core,alloc",
        _ => return Ok(cargo),
    };
    // The option is unstable, but the compiler's version is fixed. No features means no backtraces, which is quicker.
    cargo.env("RUSTC_BOOTSTRAP", "1").arg(format!("-Zbuild-std={standard_crates}")).arg("-Zbuild-std-features=");
    Ok(cargo)
}

/// Where [`cargo`] puts `file`, which starts with the profile's folder.
pub fn built(target: &str, file: &str) -> Result<PathBuf> {
    Ok(workspace::kept_dir("cross")?.join(target).join(file))
}

/// Builds the known-answer program. On AArch64 the leak harness is built beside it, on the same copy of the library.
pub fn known_answers(target: &str) -> Result<PathBuf> {
    let harness = (target == AARCH64).then_some("--package=leak-harness");
    cargo("build", target)?.args(["--release", "--package=known-answers"]).args(harness).run()?;
    built(target, "release/known-answers")
}

/// Builds `leaks/harness` for AArch64.
pub fn leak_harness() -> Result<PathBuf> {
    Ok(known_answers(AARCH64)?.with_file_name("leak-harness"))
}

/// Builds the kernels' unit tests.
pub fn kernel_tests(target: &str) -> Result<PathBuf> {
    let mut cargo = cargo("test", target)?;
    cargo.args(["--release", "--package", "latkex-kernels", "--lib", "--no-run"]);
    let messages = cargo.arg("--message-format=json-render-diagnostics").read()?;
    let executable = |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    messages.lines().find_map(executable).context("Cargo built no test program")
}
