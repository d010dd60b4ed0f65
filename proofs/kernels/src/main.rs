//! Proves the ranges and results of the kernels of ML-KEM, NewHope, BCNS15 and the curves: see
//! `docs/contributing/bounds.md`.
//!
//! The kernels' source files are compiled into this program, over vectors that record what is done to them. The curves'
//! scalar code is interpreted. The arguments, if any, are starts of the names of the proofs to run.

extern crate alloc;

#[macro_use]
mod backend;
#[cfg(feature = "injections")]
#[allow(dead_code)]
mod injections;
mod proofs;
mod recorder;
mod source;
mod stand_ins;
mod symbolic;
mod trace;
mod traced;
mod unknowns;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use backend::Backend;
use proofs::Proof;
use stand_ins::{NoiseSource, keccak, pack, rejection, secret};

fn main() -> Result<()> {
    let starts: Vec<String> = std::env::args().skip(1).collect();
    for start in &starts {
        let names: Vec<&str> = proofs::all().map(|proof| proof.name).collect();
        ensure!(names.iter().any(|name| name.starts_with(start)), "{start:?} starts none of {}", names.join(", "));
    }
    let is_wanted = |proof: &&Proof| starts.is_empty() || starts.iter().any(|start| proof.name.starts_with(start));
    check(&proofs::all().filter(is_wanted).collect::<Vec<_>>())
}

#[cfg(not(feature = "injections"))]
fn check(proofs: &[&Proof]) -> Result<()> {
    let failures = count_failures(proofs, |proof| match (proof.run)() {
        Ok(()) => Ok(format!("proved  {}", proof.name)),
        Err(error) => Err(format!("FAILED  {}: {error:#}", proof.name)),
    });
    ensure!(failures == 0, "{failures} of {} proofs failed", proofs.len());
    println!("All {} proofs hold, on plain arrays and on vectors of 256 and 512 bits.", proofs.len());
    Ok(())
}

#[cfg(feature = "injections")]
fn check(proofs: &[&Proof]) -> Result<()> {
    let mut jobs = Vec::new();
    for (index, injection) in injections::all().enumerate() {
        ensure!(proofs::all().any(|proof| injection.must_fail(proof.name)), "there is no proof {}", injection.proof);
        jobs.extend(
            proofs.iter().filter(|proof| injection.must_fail(proof.name)).map(|proof| (index, injection, proof)),
        );
    }
    let failures = count_failures(&jobs, |&(index, injection, proof)| {
        injections::ACTIVE.set(Some(index));
        match (proof.run)().map_err(|error| format!("{error:#}")) {
            Err(error) if error.contains(injection.failure) => {
                Ok(format!("caught  {}: {}: {error}", injection.name, proof.name))
            }
            Err(error) => Err(format!("MISSED  {}: {} failed for another reason: {error}", injection.name, proof.name)),
            Ok(()) => Err(format!("MISSED  {}: {} passed", injection.name, proof.name)),
        }
    });
    ensure!(failures == 0, "{failures} of {} injected faults were missed", jobs.len());
    println!("All {} injected faults were caught.", jobs.len());
    Ok(())
}

/// Runs the jobs on all cores, and prints the line that each gives. A job that panics ends the program.
fn count_failures<T: Sync>(jobs: &[T], run: impl Fn(&T) -> Result<String, String> + Sync) -> usize {
    let fails = |job: &&T| {
        let started = Instant::now();
        let outcome = run(job);
        let (Ok(line) | Err(line)) = &outcome;
        println!("{:5.1} s  {line}", started.elapsed().as_secs_f32());
        outcome.is_err()
    };
    jobs.iter().par_bridge().filter(fails).count()
}
