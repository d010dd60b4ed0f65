//! Runs a case with different secrets. No secret may reach a sink, and the traces must be the same.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::io::PipeWriter;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use leak_harness::traces::{self, RUNS};
use leak_harness::{Case, Fork, Observer, Session, Source};

use super::effects::Sink;
use super::record::{Record, Stop};
use super::stepper::Stepper;
use super::symbols::{Location, Symbols};

pub struct Comparer(Symbols);

pub struct Outcome {
    /// Those of one run.
    pub instructions: u64,
    pub faults: Vec<Fault>,
}

#[derive(Debug)]
pub struct Fault {
    pub step: &'static str,
    pub evidence: Evidence,
    pub sink: Sink,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// The sink's operand was computed from a secret.
    Taint,
    /// It was not the same in all runs.
    Difference,
}

/// Each fault of a step once, however often its loop runs.
type Findings = BTreeSet<(Evidence, Sink, u64)>;

impl Display for Fault {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { step, evidence, sink, location: Location { function, file, offset } } = self;
        let what = if *evidence == Evidence::Taint { "a secret reaches" } else { "the runs differ in" };
        write!(out, "{step}: {what} {} in {function}, from {offset:#x} of {file}", sink.name())
    }
}

struct StepNames(Vec<&'static str>);

impl Observer for StepNames {
    fn watch(&mut self, step: &'static str, work: &mut dyn FnMut()) {
        self.0.push(step);
        work();
    }
}

impl Comparer {
    pub fn new(module: &Path) -> Result<Self> {
        Symbols::read(module).map(Self)
    }

    pub fn compare(&self, case: &Case) -> Result<Outcome> {
        // This run also gets all that is done only once out of the way.
        let mut steps = StepNames(Vec::new());
        (case.run)(&mut Session::with(0, Source::new(0), Some(&mut steps)));

        let mut runs = Fork::each::<RUNS>(|run, log| self.trace(case, run, log))?;
        let mut outcome = Outcome { instructions: 0, faults: Vec::new() };
        for step in steps.0 {
            self.compare_step(step, runs.first_chunk_mut().expect("each run has started"), &mut outcome)
                .with_context(|| format!("{}: {step} died", case.name))?;
        }
        ensure!(runs.into_iter().all(Fork::succeeds), "{}: a run failed", case.name);
        ensure!(outcome.instructions > 0, "{}: nothing was traced", case.name);
        Ok(outcome)
    }

    fn compare_step(
        &self,
        step: &'static str,
        [first, second]: &mut [Fork; RUNS],
        outcome: &mut Outcome,
    ) -> Result<()> {
        let (mut findings, mut previous) = (Findings::new(), 0);
        let last_stops = loop {
            let stops = [next_stop(first, &mut findings)?, next_stop(second, &mut findings)?];
            match stops {
                [Some(a), Some(b)] if a.at == b.at => {
                    findings.extend((a.addresses != b.addresses).then_some((
                        Evidence::Difference,
                        Sink::Address,
                        a.at,
                    )));
                    findings.extend((a.masks != b.masks).then_some((Evidence::Difference, Sink::Mask, a.at)));
                    outcome.instructions += a.instructions;
                    previous = a.at;
                }
                _ => break stops,
            }
        };
        // After a branch, the rest of the step cannot be compared.
        for (stop, run) in last_stops.into_iter().zip([first, second]) {
            if stop.is_some() {
                findings.insert((Evidence::Difference, Sink::Branch, previous));
                while next_stop(run, &mut findings)?.is_some() {}
            }
        }
        let fault = |(evidence, sink, at)| Fault { step, evidence, sink, location: self.0.locate(at) };
        outcome.faults.extend(findings.into_iter().map(fault));
        Ok(())
    }

    fn trace(&self, case: &Case, run: usize, log: PipeWriter) {
        let stepper = Stepper::install(&self.0, log).unwrap_or_else(|error| panic!("{error}"));
        stepper.step_through(|steps| (case.run)(&mut traces::session(run, steps)));
    }
}

/// `None` at the end of the step. The sinks that secrets reached on the way are added to the findings.
fn next_stop(run: &mut Fork, findings: &mut Findings) -> Result<Option<Stop>> {
    loop {
        match Record::read(&mut run.output)? {
            Record::Stop(stop) => return Ok(Some(stop)),
            Record::Reached(sink, at) => _ = findings.insert((Evidence::Taint, sink, at)),
            Record::EndOfStep => return Ok(None),
        }
    }
}
