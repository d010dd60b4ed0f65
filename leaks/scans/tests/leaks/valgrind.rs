//! Memcheck reports each branch and address that depends on undefined memory, and the harness makes secrets undefined.
//! Nothing is suppressed.
//!
//! Valgrind hides VAES, AVX-512 and ADX, so it runs neither `avx2-vaes`, `avx512`, the fast NIST curves nor Graviola's
//! X25519. Those, and the provider, have the trace. Dependencies choose their own code: under Valgrind, `aes` takes
//! AES-NI even on `portable`, and `keccak` takes AVX2. They are built once, at level 3, except for the generic and
//! inline code that is compiled into our crates.

use std::process::Command;

use anyhow::{Result, ensure};
use lab::expect::{ends_with, says};
use lab::process::Run;
use lab::{backends, command};
use latkex::hazmat::Backend;

use crate::harness::Harness;

#[test]
#[ignore = "needs Valgrind"]
fn secrets_steer_no_branch_or_address() -> Result<()> {
    for harness in &Harness::at_each_level()? {
        let report = ends_with(1, &mut valgrind(harness, "injections"))?;
        says(&report, "injected_branch")?;
        says(&report, "injected_lookup")?;

        // Valgrind hides the other back ends from the harness. Those have the trace.
        let visible = valgrind(harness, "backends").read()?;
        let is_visible = |backend: &Backend| visible.lines().any(|name| name == backend.name());
        ensure!(Backend::available().any(|backend| is_visible(&backend)), "the harness named no back end");
        backends::on_these(Backend::available().filter(is_visible), |backend| {
            let cases = valgrind(harness, "cases").env("LATKEX_BACKEND", backend.name()).read()?.lines().count();
            ensure!(cases > 0, "the harness ran no case");
            println!("opt-level {}, {}: {cases} cases clean under Valgrind", harness.level, backend.name());
            Ok(())
        })?;
    }
    Ok(())
}

fn valgrind(Harness { program, .. }: &Harness, task: &str) -> Command {
    command!("valgrind --quiet --error-exitcode=1 --leak-check=no --num-callers=16 {program} {task}")
}
