//! A build with `-Ctarget-cpu`, as users make. The compiler may then use AVX-512 on every back end and in every
//! dependency.
//!
//! The build gets the trace and the search for residue, and the default one is also scanned for masks. On a CPU without
//! AVX-512 that one can only be scanned.

use anyhow::Result;
use lab::process::{self, Run};
use lab::{backends, workspace};
use latkex::hazmat::Backend;

use crate::harness::Harness;
use crate::masks::{self, Avx512};
use crate::shipped::Tracer;

/// Naming it keeps the flag away from build scripts, which must run on this CPU.
const TARGET: &str = "x86_64-unknown-linux-gnu";
const USUAL_CPU: &str = "x86-64-v4";
/// Those that a CPU with AVX-512 gets: its first generations take `avx2`.
const USUAL_BACKENDS: [&str; 2] = ["avx2", "avx512"];

#[test]
#[ignore = "builds every dependency again"]
fn a_build_for_one_cpu_is_as_clean() -> Result<()> {
    let named_cpu = process::arguments().into_iter().next();
    let cpu = named_cpu.as_deref().unwrap_or(USUAL_CPU);
    let folder = workspace::kept_dir("tuned")?;
    let mut cargo = workspace::cargo();
    cargo.args(["build", "--quiet", "--release", "--target", TARGET, "--target-dir"]).arg(&folder);
    cargo.args(["leak-harness", "leak-tracer", workspace::MODULE_CRATE].map(|name| format!("--package={name}")));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", format!("-Ctarget-cpu={cpu}")).run()?;
    let built = folder.join(TARGET).join("release");

    let harness = Harness { level: "3, tuned", program: built.join("leak-harness") };
    // The scan knows this build's public masks, and stands in for the trace where that does not run.
    if named_cpu.is_none() {
        masks::scan(&harness, Avx512::Everywhere)?;
        if !runs_usual_build() {
            println!("{cpu}: scanned, but not traced, since this CPU has no AVX-512");
            return Ok(());
        }
    }
    harness.search_stack()?;
    let tracer = Tracer { build: cpu, program: built.join("leak-tracer"), module: built.join("liblatkex_openssl.so") };
    let is_wanted = |backend: &Backend| named_cpu.is_some() || USUAL_BACKENDS.contains(&backend.name());
    backends::on_these(Backend::available().filter(is_wanted), |backend| tracer.run(backend, "trace", "usual", &[]))
}

fn runs_usual_build() -> bool {
    is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512cd")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
}
