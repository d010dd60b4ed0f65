//! Follows the secrets of one run through registers and memory, byte by byte, as Valgrind does on x86-64. A byte is
//! *tainted* if it was computed from a secret, whatever its value. So a branch is found even if no run takes it.

use anyhow::{Context, Result, bail, ensure};

use super::findings::Findings;
use super::flow::Flow;
use super::log::{Event, Log};
use super::program::Disassembly;
use super::shadow::Shadow;

// The requests of `latkex_kernels::checker`.
const MARK_SECRET: u64 = 0x4d43_0001;
const MARK_PUBLIC: u64 = 0x4d43_0002;

/// From the first step on, and between steps too, since secrets wait there in memory that the cases move about.
pub fn follow(mut log: Log, disassembly: &Disassembly) -> Result<Findings> {
    let (mut findings, mut shadow) = (Findings::default(), Shadow::new());
    // By the numbers of the blocks. They are empty until the block runs.
    let mut flows: Vec<Vec<Flow>> = Vec::new();
    let mut results = 0;
    ensure!(log.skip_to_step()?, "the harness took no step");
    let mut event = Event::StepBegins;
    loop {
        match event {
            Event::Block { .. } => {
                flows.resize_with(flows.len().max(log.current + 1), Vec::new);
                let block = &mut flows[log.current];
                if block.is_empty() {
                    *block = log
                        .block()
                        .code
                        .iter()
                        .map(|&code| Flow::of(disassembly.text(code)?))
                        .collect::<Result<_>>()?;
                }
                findings.instructions += block.len() as u64;
                event = run_block(block, &mut log, &mut shadow, &mut findings)?;
                continue;
            }
            Event::Secret { address, length } => {
                let has_arrived = shadow.has_taint_in_each_word(address, length);
                ensure!(has_arrived, "{}: the taint was lost on its way to the result", log.case);
                results += 1;
            }
            Event::StepBegins => _ = findings.cases.insert(log.case.clone()),
            Event::StepEnds => {}
            Event::Exit => break,
            Event::Access { .. } | Event::Request { .. } => bail!("{}: an access belongs to no instruction", log.case),
        }
        event = log.next()?;
    }
    ensure!(results > 0, "the harness announced no secret result");
    Ok(findings)
}

/// Gives the first event after the block's own.
fn run_block(block: &[Flow], log: &mut Log, shadow: &mut Shadow, findings: &mut Findings) -> Result<Event> {
    let start = log.place(0);
    let mut event = log.next()?;
    for (index, flow) in block.iter().enumerate() {
        if let Some(steered) = shadow.steers(flow) {
            findings.faults.insert(log.fault(steered, start.after(index)));
        }
        let address = event.address_of(index);
        shadow.apply(&flow.effect, address).context("QEMU shows no address for a load or a store")?;
        if address.is_some() {
            event = log.next()?;
            if let Event::Request { code, address, length } = event {
                if code == MARK_SECRET || code == MARK_PUBLIC {
                    shadow.mark(address, length, code == MARK_SECRET);
                }
                event = log.next()?;
            }
        }
    }
    Ok(event)
}
