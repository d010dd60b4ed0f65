//! AArch64 CPUs with all the cryptographic extensions, with some and with none, and 32-bit ARM.
//!
//! QEMU has no AArch64 CPU without the extensions, so a preloaded `getauxval` hides them.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use lab::process::Run;
use lab::{command, workspace};

use crate::cpu::Cpu;
use crate::toolchain::{self, AARCH64, AARCH64_GCC, ARMV7};

/// The other two CPUs run the kernels' tests: one on every back end, the other with no extension in any dependency.
#[test]
#[ignore = "needs QEMU"]
fn a_cpu_with_aes_takes_neon_aes() -> Result<()> {
    cortex_a53().check(&toolchain::known_answers(AARCH64)?, &["full", "portable", "neon-aes"])
}

#[test]
#[ignore = "needs QEMU"]
fn a_cpu_with_sha3_takes_neon_sha3() -> Result<()> {
    check(&with_sha3(), &["full", "neon-sha3"])
}

/// The hidden instructions still work, so QEMU's log of all the code that it ran must show that none was used.
#[test]
#[ignore = "needs QEMU"]
fn a_cpu_without_extensions_takes_neon_and_uses_none() -> Result<()> {
    let folder = workspace::temp_dir()?;
    let log = folder.path().join("log");
    let extension_used = |cpu: Cpu, arguments: &[&str]| {
        let cpu = cpu.with_option("-d", "in_asm").with_option("-D", log.display());
        cpu.run(&toolchain::known_answers(AARCH64)?).args(arguments).read()?;
        anyhow::Ok(fs::read_to_string(&log)?.lines().find(|line| needs_extension(line)).map(String::from))
    };

    check(&without_extensions()?, &["quick"])?;
    let control = extension_used(cortex_a53(), &["backend"])?;
    ensure!(control.is_some(), "QEMU's log shows no extension even where one is used");
    let used = extension_used(without_extensions()?, &["full", "neon"])?;
    ensure!(used.is_none(), "it ran {used:?}");
    Ok(())
}

/// An emulator gives the same frames and registers as the hardware, though not its timing.
#[test]
#[ignore = "needs QEMU"]
fn no_step_leaves_a_secret_on_any_neon_back_end() -> Result<()> {
    let harness = toolchain::leak_harness()?;
    for cpu in [with_sha3(), cortex_a53(), without_extensions()?] {
        let outcome = cpu.run(&harness).args(["residue", "usual"]).env("LATKEX_BACKEND", cpu.best).read()?;
        print!("{}: {outcome}", cpu.best);
    }
    Ok(())
}

/// The Cortex-A8 is that of the Frodo paper's board.
#[test]
#[ignore = "needs QEMU"]
fn armv7_takes_portable() -> Result<()> {
    // The build script of `corosensei` tries code out on this target, so the standard library must exist first.
    toolchain::cargo("build", ARMV7)?.args(["--release", "--package", "cfg-if"]).run()?;
    let cpu = Cpu::new("qemu-arm -cpu cortex-a8 -L /usr/arm-linux-gnueabihf", &["portable"], "portable");
    cpu.check(&toolchain::known_answers(ARMV7)?, &["full"])
}

/// AES and SHA-2, but no SHA-3.
pub fn cortex_a53() -> Cpu {
    model("cortex-a53", "neon-aes")
}

/// Every extension that QEMU has.
pub fn with_sha3() -> Cpu {
    model("max", "neon-sha3")
}

/// A Cortex-A53 that reports no extensions, as in a Raspberry Pi 3.
pub fn without_extensions() -> Result<Cpu> {
    Ok(model("cortex-a53", "neon").with_library(&library("hide_extensions")?))
}

/// One of QEMU's CPUs. They all have AES.
fn model(name: &str, best: &'static str) -> Cpu {
    let emulator = format!("qemu-aarch64 -cpu {name} -L /usr/aarch64-linux-gnu");
    Cpu::new(&emulator, &["portable", "neon", "neon-aes", "neon-sha3"], best)
}

/// Compiles a library for AArch64.
pub fn library(name: &str) -> Result<PathBuf> {
    shared_library(&[AARCH64_GCC], name)
}

/// Compiles a plugin for QEMU.
pub fn plugin(name: &str) -> Result<PathBuf> {
    shared_library(&["cc", &format!("-DPLUGIN_VERSION={}", plugin_version()?)], name)
}

/// QEMU 9 stopped accepting plugins of version 1, though it kept the functions that ours use.
fn plugin_version() -> Result<u32> {
    let banner = command!("qemu-aarch64 --version").read()?;
    let major = banner.split_whitespace().nth(2).and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    Ok(if major.with_context(|| format!("no version in {banner:?}"))? < 9 { 1 } else { 2 })
}

/// Compiles `NAME.c` of this folder. It is moved into place, because another test may be using the last one.
fn shared_library(compiler: &[&str], name: &str) -> Result<PathBuf> {
    let (root, folder) = (workspace::root(), workspace::kept_dir("cross")?);
    let (draft, library) =
        (tempfile::NamedTempFile::new_in(&folder)?.into_temp_path(), folder.join(format!("{name}.so")));
    command!("env {compiler...} -O2 -Wall -shared -fPIC -o {draft} {root}/targets/emulated/tests/cross/{name}.c")
        .run()?;
    draft.persist(&library)?;
    Ok(library)
}

/// The known answers with the arguments `which`, and the kernels' unit tests.
fn check(cpu: &Cpu, which: &[&str]) -> Result<()> {
    cpu.check(&toolchain::known_answers(AARCH64)?, which)?;
    let output = cpu.run(&toolchain::kernel_tests(AARCH64)?).read()?;
    let (_, summary) = output.split_once("test result: ok. ").context("the kernels' tests gave no result")?;
    ensure!(!summary.starts_with("0 "), "no kernel test ran");
    Ok(())
}

/// Takes an address, an encoding, a mnemonic and operands. Of PMULL, only the 64-bit form belongs to an extension.
fn needs_extension(line: &str) -> bool {
    let mnemonic = line.split_whitespace().nth(2).unwrap_or_default();
    ["aes", "sha1", "sha256"].iter().any(|prefix| mnemonic.starts_with(prefix))
        || mnemonic.starts_with("pmull") && line.contains(".1q")
}
