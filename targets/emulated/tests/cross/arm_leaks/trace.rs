//! Requires each step to run the same instructions on the same addresses in every run. QEMU lays all runs out alike.

use anyhow::{Result, ensure};

use super::findings::{Findings, Steered};
use super::log::{Event, Log};

/// `start` is given the number of a run.
pub fn compare<'a>(start: impl Fn(usize) -> Result<Log<'a>>) -> Result<Findings> {
    let mut first = start(0)?;
    let mut goes_on = first.skip_to_step()?;
    let mut others = (1..first.runs).map(start).collect::<Result<Vec<_>>>()?;
    ensure!(!others.is_empty(), "there is no run to compare with");

    let mut findings = Findings::default();
    loop {
        for other in &mut others {
            let keeps_up = other.skip_to_step()? == goes_on && other.case == first.case;
            ensure!(keeps_up, "the runs take different steps in or before {}", first.case);
        }
        if !goes_on {
            return Ok(findings);
        }
        compare_step(&mut first, &mut others, &mut findings)?;
        goes_on = first.skip_to_step()?;
    }
}

/// After a branch, the rest of the step cannot be compared.
fn compare_step(first: &mut Log, others: &mut [Log], findings: &mut Findings) -> Result<()> {
    findings.cases.insert(first.case.clone());
    loop {
        let jump = first.place(first.block().code.len() - 1);
        let ours = next_not_exempt(first)?;
        for other in &mut *others {
            match (ours, next_not_exempt(other)?) {
                (_, theirs) if ours == theirs => {}
                (Event::Access { index, .. }, Event::Access { .. }) => {
                    findings.faults.insert(first.fault(Steered::Address, first.place(index)));
                }
                _ => {
                    findings.faults.insert(first.fault(Steered::Branch, jump));
                    return Ok(());
                }
            }
        }
        match ours {
            Event::Block { .. } => findings.instructions += first.block().code.len() as u64,
            Event::StepEnds | Event::Exit => return Ok(()),
            _ => {}
        }
    }
}

/// Of an exempt function, only the entry is compared.
#[inline(always)]
fn next_not_exempt(log: &mut Log) -> Result<Event> {
    if log.block().is_exempt { skip_function(log) } else { log.next() }
}

/// From the function's first block, gives the first event after it has returned.
fn skip_function(log: &mut Log) -> Result<Event> {
    let mut depth = 1;
    loop {
        let jump = *log.block().code.last().expect("no block is empty");
        let event = log.next()?;
        ensure!(event != Event::StepEnds && event != Event::Exit, "an exempt function never returned in {}", log.case);
        if let Event::Block { .. } = event {
            depth += change_of_depth(jump);
        }
        if depth == 0 {
            return Ok(event);
        }
    }
}

fn change_of_depth(encoding: u32) -> i32 {
    const BL: u32 = 0b100101;
    const BLR: u32 = 0xd63f_0000;
    const RET: u32 = 0xd65f_0000;
    const REGISTER: u32 = 31 << 5;
    match encoding & !REGISTER {
        RET => -1,
        BLR => 1,
        _ => (encoding >> 26 == BL).into(),
    }
}
