//! Memcheck reports each branch and address that depends on undefined memory, and the harness makes secrets undefined.
//! Nothing is suppressed.

use std::process::Command;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::Harness;
use crate::tools::process::Run;

pub fn run(levels: &[String]) -> Result<()> {
    let harnesses = Harness::build_levels(levels)?;
    let mut jobs = Vec::new();
    for harness in &harnesses {
        catch_plants(harness)?;
        let visible = under_valgrind(harness).arg("backends").read()?;
        for backend in harness.command().arg("backends").read()?.lines() {
            // Natively too: Valgrind hides the fastest code, which must also be right and fit its stack at this level.
            harness.command().arg("cases").env("LATKEX_BACKEND", backend).read()?;
            if visible.lines().any(|name| name == backend) {
                jobs.push((harness, backend.to_owned()));
            } else {
                println!("opt-level {}, {backend}: NOT CHECKED, because Valgrind cannot run it", harness.level);
            }
        }
    }

    // The portable runs are the longest, so they go first.
    jobs.sort_by_key(|(_, backend)| backend == "portable");
    let (jobs, failures) = (Mutex::new(jobs), Mutex::new(Vec::new()));
    let next = || jobs.lock().expect("no worker panics").pop();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((harness, backend)) = next() {
                    if let Err(error) = check(harness, &backend) {
                        eprintln!("{error:#}");
                        failures.lock().expect("no worker panics").push(format!("{backend} at {}", harness.level));
                    }
                }
            });
        }
    });
    let failures = failures.into_inner()?;
    ensure!(failures.is_empty(), "Valgrind found fault with {}", failures.join(", "));
    Ok(())
}

fn under_valgrind(harness: &Harness) -> Command {
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=1", "--leak-check=no", "--num-callers=16"]).arg(&harness.program);
    valgrind
}

fn catch_plants(harness: &Harness) -> Result<()> {
    let output = under_valgrind(harness).arg("plants").output()?;
    let report = String::from_utf8_lossy(&output.stderr);
    for plant in ["planted_branch", "planted_lookup"] {
        ensure!(!output.status.success() && report.contains(plant), "Valgrind missed {plant}:\n{report}");
    }
    println!("opt-level {}: Valgrind caught the planted branch and the planted look-up", harness.level);
    Ok(())
}

fn check(harness: &Harness, backend: &str) -> Result<()> {
    let start = Instant::now();
    let cases = under_valgrind(harness).arg("cases").env("LATKEX_BACKEND", backend).read()?.lines().count();
    ensure!(cases > 0, "the harness ran no case");
    println!("opt-level {}, {backend}: {cases} cases clean under Valgrind in {:.0?}", harness.level, start.elapsed());
    Ok(())
}
