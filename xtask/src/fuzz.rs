//! `cargo xtask fuzz [TARGET…] [--seconds N] [--jobs N]`: libFuzzer on the checks of `latkex-properties`.
//!
//! Corpora grow from run to run in `target/xtask/fuzz/corpus`, and are not committed. To repeat a failure, give its
//! file in `target/xtask/fuzz/results` to the target's program in `target/xtask/fuzz/build`. `c_api` draws keys from
//! the system, so a failure there may need a few tries.

use std::fs::{self, File};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Child;

use anyhow::{Context, Result, ensure};
use lab::process::Run;
use lab::{command, installed, workspace};

use crate::dist::compiler::rustc_print;
use crate::{install, start};

const CARGO_FUZZ_VERSION: &str = "0.13.2";

/// An input is a few choices, not a whole message, so it is short. Quick inputs are tried most.
const LIBFUZZER_OPTIONS: [&str; 5] =
    ["-max_len=512", "-len_control=0", "-entropic_scale_per_exec_time=1", "-timeout=120", "-print_final_stats=1"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Names of files in fuzz/targets; by default, all
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The time for each target
    #[arg(long, default_value = "300")]
    seconds: NonZero<usize>,
    /// How many targets run at once; by default, one on each core
    #[arg(long)]
    jobs: Option<NonZero<usize>>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (seconds, jobs) = (arguments.seconds.get(), arguments.jobs.map_or_else(start::cores, NonZero::get));
    let mut targets = known_targets()?;
    for target in &arguments.targets {
        ensure!(targets.contains(target), "`{target}` is none of: {}", targets.join(", "));
    }
    targets.retain(|target| arguments.targets.is_empty() || arguments.targets.contains(target));

    write_seeds(&targets)?;
    let (programs, mut failures) = (build()?, 0);
    for batch in targets.chunks(jobs) {
        eprintln!("fuzzing {} for {seconds} s", batch.join(", "));
        let runs: Vec<_> = batch.iter().map(|target| (target, start_fuzzer(&programs, target, seconds))).collect();
        for (target, fuzzer) in runs {
            let report = fuzzer.and_then(|fuzzer| wait_for_report(target, fuzzer));
            failures += usize::from(report.is_err());
            println!("{target:<16}{}", report.unwrap_or_else(|error| format!("FAILED: {error:#}")));
        }
    }
    ensure!(failures == 0, "{failures} of {} targets failed", targets.len());
    Ok(())
}

fn known_targets() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for file in fs::read_dir(workspace::root().join("fuzz/targets"))? {
        names.extend(file?.file_name().to_string_lossy().strip_suffix(".rs").map(String::from));
    }
    names.sort();
    Ok(names)
}

fn seed_folder(target: &str) -> Result<PathBuf> {
    workspace::kept_dir(&format!("fuzz/seeds/{target}"))
}

/// Seeds are made afresh for each run, because a change to a check changes what its old ones mean.
fn write_seeds(targets: &[String]) -> Result<()> {
    for target in targets {
        fs::remove_dir_all(seed_folder(target)?)?;
        let writer = ["run", "--quiet", "--package", "latkex-properties", "--bin", "write-seeds", "--"];
        workspace::cargo().args(writer).arg(target).arg(seed_folder(target)?).run()?;
    }
    Ok(())
}

/// Builds every target, and returns the folder that holds them.
fn build() -> Result<PathBuf> {
    if installed::program("c++").is_err() {
        install::apt(&["g++"])?;
    }
    let (root, folder) = (workspace::root(), workspace::kept_dir("fuzz")?);
    let cargo_fuzz = folder.join("bin/cargo-fuzz");
    if !cargo_fuzz.exists() {
        let install = ["install", "--debug", "--locked", "cargo-fuzz", "--version", CARGO_FUZZ_VERSION, "--root"];
        workspace::cargo().args(install).arg(&folder).run()?;
    }
    // So that the fuzzers run the same versions of our dependencies as everything else.
    fs::copy(root.join("Cargo.lock"), root.join("fuzz/Cargo.lock"))?;
    let host = rustc_print("host-tuple")?;
    command!("{cargo_fuzz} build --sanitizer none --target {host} --target-dir {folder}/build")
        .current_dir(root)
        .run()?;
    Ok(folder.join("build").join(host).join("release"))
}

/// Starts one target on its seeds and on the corpus that earlier runs left. New inputs go to the first folder named.
fn start_fuzzer(programs: &Path, target: &str, seconds: usize) -> Result<Child> {
    let results = workspace::kept_dir("fuzz/results")?;
    let mut fuzzer = command!("{programs}/{target} {LIBFUZZER_OPTIONS...} -artifact_prefix={results}/{target}-");
    fuzzer.arg(format!("-max_total_time={seconds}")).arg(workspace::kept_dir(&format!("fuzz/corpus/{target}"))?);
    Ok(fuzzer.arg(seed_folder(target)?).stderr(File::create(results.join(format!("{target}.log")))?).spawn()?)
}

fn wait_for_report(target: &str, mut fuzzer: Child) -> Result<String> {
    let (status, log) = (fuzzer.wait()?, workspace::kept_dir("fuzz/results")?.join(format!("{target}.log")));
    ensure!(status.success(), "it ended with {status}; see {}", log.display());
    let summary = summary(&String::from_utf8_lossy(&fs::read(&log)?));
    let summary = summary.with_context(|| format!("{} holds no totals", log.display()))?;
    Ok(format!("{:>4} seeds {summary}", fs::read_dir(seed_folder(target)?)?.count()))
}

/// The runs in libFuzzer's log, and the edges covered before the first mutation and after the last.
fn summary(log: &str) -> Option<String> {
    let last = |label| log.rsplit_once(label)?.1.split_whitespace().next();
    let runs = last("number_of_executed_units:")?;
    let edges_at_start = last("INITED cov:")?;
    let edges_at_end = last(" cov:")?;
    Some(format!("{runs:>10} runs {edges_at_start:>6} edges at the start {edges_at_end:>6} at the end"))
}
