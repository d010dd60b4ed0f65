//! The checks of `leaks/tracer`, which run the release build and the provider's own file on this CPU.

use std::path::PathBuf;

use anyhow::Result;
use lab::process::{self, Run};
use lab::{backends, command, workspace};
use latkex::hazmat::Backend;

use crate::harness::build_with_lines;

#[test]
#[ignore = "needs nm and libcrypto"]
fn trace_shows_that_secrets_steer_nothing() -> Result<()> {
    match process::arguments().split_first() {
        Some((first, filters)) if first == "all" => run_tracer("trace", "all", filters),
        _ => run_tracer("trace", "usual", &process::arguments()),
    }
}

#[test]
#[ignore = "needs libcrypto"]
fn residue_is_left_by_no_step() -> Result<()> {
    run_tracer("residue", "all", &[])
}

pub fn run_tracer(check: &str, scope: &str, filters: &[String]) -> Result<()> {
    let module = workspace::module()?;
    // This shares its libraries with the harness. Line numbers change no instruction.
    build_with_lines("leak-tracer", |_| "3")?;
    let program = workspace::target_dir().join("release/leak-tracer");
    let tracer = Tracer { build: "release", program, module };
    backends::on_each(|backend| tracer.run(backend, check, scope, filters))
}

pub struct Tracer<'a> {
    pub build: &'a str,
    pub program: PathBuf,
    /// The provider of the same build.
    pub module: PathBuf,
}

impl Tracer<'_> {
    pub fn run(&self, backend: Backend, check: &str, scope: &str, filters: &[String]) -> Result<()> {
        let Self { build, program, module } = self;
        let mut tracer = command!("{program} {check} {scope} {module} {filters...}");
        // libc then takes the same routines on most CPUs, and never copies by shuffles, which would mix marks.
        tracer.env("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-SSSE3,-AVX512F,-AVX512VL,-AVX512BW");
        let outcome = tracer.env("LATKEX_BACKEND", backend.name()).read()?;
        println!("{check}, {build}, {}: {}", backend.name(), outcome.trim());
        Ok(())
    }
}
