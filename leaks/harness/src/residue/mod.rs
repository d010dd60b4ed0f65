//! What a step leaves on its stack and in the registers, seen from outside. There are three searches:
//!
//! - for any eight bytes of the randomness, of the seeds derived from it, or of the results;
//! - for any word that changes with the randomness and is not public, which finds a secret in every other form;
//! - for anything but paint on the guard's private stacks.
//!
//! The same runs measure how much of its caller's stack a step takes.

mod injections;
mod private_stacks;
mod public_bytes;
mod report;
mod stack;
mod words;

use std::collections::BTreeSet;
use std::io;

use crate::{Case, Fork, Session, Source};
use public_bytes::{MANY_SEEDS, PublicBytes};
use report::Report;
use stack::{OwnStack, PAINT, Remains};
use words::{Known, Word, words};

/// The most that a step may take of its caller's stack.
const STACK_LIMIT: usize = 16 * 1024;

/// The seed of each run. The third repeats the second, which tells secrets from clocks and counters.
const SEEDS: [usize; 3] = [1, 2, 2];
/// One run can still differ from the other two by chance: a clock ticks, or CPUID names another core. A secret differs
/// in every trial, and chance in at most a third of them, since the runs take turns to start first.
const TRIALS: usize = 12;

/// Searches after every step of the cases, having made sure that the searches find what is injected.
pub fn check(cases: &[Case]) -> Result<(), String> {
    // The first draw looks `getrandom` up, deep in the C library, before there is any secret.
    getrandom::u32().map_err(|error| error.to_string())?;
    let caught = injections::catch_all(faults)?;
    let mut all = Vec::new();
    for case in cases {
        all.extend(faults(case)?.iter().map(|fault| format!("{} on {}: {fault}", case.name, latkex::backend())));
        // AArch64 is checked under an emulator, which would translate the same code anew in each fork.
        if cfg!(target_arch = "aarch64") {
            search(case, 0);
        }
    }
    if !all.is_empty() {
        return Err(all.join("\n"));
    }
    println!("nothing left after any step of {} cases; {caught} injected faults caught", cases.len());
    Ok(())
}

/// Prints the bytes of its caller's stack that each step takes.
pub fn print_stack_use(cases: &[Case]) {
    for case in cases {
        let mut stack = OwnStack::new();
        (case.run)(&mut Session::with(1, Source::new(1), Some(&mut stack)));
        for remains in &stack.remains {
            println!("{:>6}  {}: {}", stack_taken(case, remains), case.name, remains.step);
        }
    }
}

fn stack_taken(case: &Case, remains: &Remains) -> usize {
    // A step without such a result is too shallow to hold one.
    remains.stack.len().checked_sub(case.result_len).unwrap_or(remains.stack.len())
}

fn faults(case: &Case) -> Result<BTreeSet<String>, String> {
    let (mut faults, mut suspects) = trial(case, 0)?;
    if !suspects.is_empty() {
        let reports = reports(case, MANY_SEEDS)?;
        let public = PublicBytes::of(&reports);
        suspects.retain(|place| !public.explain(place));
    }
    for number in 1..TRIALS {
        if suspects.is_empty() {
            break;
        }
        let (_, again) = trial(case, number)?;
        suspects.retain(|place| again.contains(place));
    }
    // One line for each step is enough.
    faults.extend(suspects.iter().map(|place| place.split(" (").next().unwrap_or(place).into()));
    Ok(faults)
}

/// Gives the faults that one run can show, and the places of the words that changed with the seed.
fn trial(case: &Case, number: usize) -> Result<(BTreeSet<String>, BTreeSet<String>), String> {
    let turn = number % SEEDS.len();
    let mut seeds = SEEDS;
    seeds.rotate_left(turn);
    let mut reports = reports(case, seeds)?;
    reports.rotate_right(turn);
    let [first, second, repeated] = reports;
    let is_suspect = |place: &&String| {
        let is_public = first.is_public(place) || second.is_public(place);
        first.word(place) != second.word(place) && second.word(place) == repeated.word(place) && !is_public
    };
    let suspects = first.places().chain(second.places()).filter(is_suspect).cloned().collect();
    Ok((first.faults.into_iter().chain(second.faults).collect(), suspects))
}

/// Runs the case with each seed, in forks of this process.
fn reports<const N: usize>(case: &Case, seeds: [usize; N]) -> Result<[Report; N], String> {
    let failed = |error: io::Error| format!("{}: {error}", case.name);
    let run = |run: usize, output| search(case, seeds[run]).write(output).expect("the report is being read");
    let mut reports = [(); N].map(|()| Report::default());
    for (report, mut fork) in reports.iter_mut().zip(Fork::each::<N>(run).map_err(failed)?) {
        *report = Report::read(&mut fork.output).map_err(failed)?;
        if !fork.succeeds() {
            return Err(format!("{}: a run failed", case.name));
        }
    }
    Ok(reports)
}

/// One run of the case, with the searches that need no other run.
fn search(case: &Case, seed: usize) -> Report {
    let mut stack = OwnStack::new();
    let mut session = Session::with(seed, Source::new(seed as u64), Some(&mut stack)).failing_each_draw();
    (case.run)(&mut session);
    assert!(session.source().draws().next().is_some(), "{}: nothing was drawn through getrandom", case.name);
    let known = Known::after(&session);

    let mut report = Report::default();
    for (number, remains) in stack.remains.iter().enumerate() {
        let step = remains.step;
        if !remains.are_private_stacks_wiped {
            report.faults.push(format!("{step} left something on a private stack"));
        }
        if stack_taken(case, remains) > STACK_LIMIT {
            report.faults.push(format!("{step} took {} bytes of its caller's stack", stack_taken(case, remains)));
        }
        for (place, bytes) in [("on the stack", &remains.stack), ("in a register", &remains.registers)] {
            for kind in words(bytes).filter(|word| !is_blank(word)).filter_map(|word| known.secret.get(&word)) {
                report.faults.push(format!("{step} left {kind} {place}"));
            }
            // Counted from the top, where all runs start.
            for (depth, word) in bytes.as_chunks().0.iter().rev().enumerate().filter(|(_, word)| !is_blank(word)) {
                let place = format!("{step} left a trace of the randomness {place} (step {number}, word {depth})");
                report.note(place, *word, known.public.contains(word));
            }
        }
    }
    report.transcript = known.transcript;
    report
}

fn is_blank(word: &Word) -> bool {
    *word == [0; 8] || *word == [PAINT; 8]
}
