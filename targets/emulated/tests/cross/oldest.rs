//! The oldest Rust that we support, on this CPU.

use std::process::Command;

use anyhow::Result;
use lab::process::Run;
use lab::workspace;

use crate::cpu::check_answers;
use crate::toolchain::{self, AARCH64, CORTEX_M4, X86_64, cargo};

#[test]
#[ignore = "needs the oldest Rust"]
fn every_scheme_gives_its_long_series_of_answers() -> Result<()> {
    check_answers("this CPU", Command::new(toolchain::known_answers(X86_64)?).arg("long"))
}

#[test]
#[ignore = "needs the oldest Rust"]
fn the_library_and_its_features_compile_without_std() -> Result<()> {
    let without_std = ["--package", "latkex", "--no-default-features", "--features", "hpke,kem,key-files"];
    // The vector code has conditions of its own, which WebAssembly never meets.
    cargo("check", X86_64)?.args(["--target", AARCH64]).args(without_std).run()?;
    // This target has no `std` that a dependency could bring in. A release build shares `core` with the firmware.
    cargo("build", CORTEX_M4)?.arg("--release").args(without_std).run()
}

#[test]
#[ignore = "needs the oldest Rust"]
fn every_crate_compiles() -> Result<()> {
    let mut check = cargo("check", X86_64)?;
    for folder in workspace::root().join("crates").read_dir()? {
        check.arg("--package").arg(folder?.file_name());
    }
    check.run()
}
