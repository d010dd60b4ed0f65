//! What a check found, and whether that passes.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, ensure};

/// The harness's case that leaks on purpose.
const INJECTED: &str = "injected leaks";

#[derive(Default)]
pub struct Findings {
    /// Those of one run.
    pub instructions: u64,
    pub cases: BTreeSet<String>,
    pub faults: BTreeSet<Fault>,
}

/// What a secret must not steer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Steered {
    Branch,
    Address,
    Division,
    /// Only locks and counters are atomic, so no taint is followed through them.
    AtomicWrite,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub case: String,
    pub step: String,
    pub steered: Steered,
    pub function: String,
    /// In the harness, as `objdump` gives it.
    pub offset: u64,
}

/// What is steered, and the end of the function's name.
pub type Injection = (Steered, &'static str);

/// The start of a function's name, and how many of its branches may be on values that came from secrets.
pub type Excuse = (&'static str, usize);

impl Findings {
    /// Requires the injected faults and no other fault, and then says how much was checked.
    pub fn judge(mut self, injections: &[Injection], excuses: &[Excuse]) -> Result<String> {
        for &(steered, function) in injections {
            let caught = self.take(|fault| fault.case == INJECTED && fault.is(steered, function));
            ensure!(!caught.is_empty(), "{function} was not caught");
        }
        for &(function, branches) in excuses {
            let excused = self.take(|fault| fault.steered == Steered::Branch && fault.function.starts_with(function));
            if excused.iter().map(|fault| fault.offset).collect::<BTreeSet<_>>().len() > branches {
                self.faults.extend(excused);
            }
        }
        let faults: Vec<String> = self.faults.iter().map(Fault::to_string).collect();
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        self.cases.remove(INJECTED);
        ensure!(!self.cases.is_empty(), "no case ran but the injected one");
        Ok(format!("{} million instructions in {} cases", self.instructions / 1_000_000, self.cases.len()))
    }

    fn take(&mut self, is_wanted: impl Fn(&Fault) -> bool) -> BTreeSet<Fault> {
        let (taken, left) = std::mem::take(&mut self.faults).into_iter().partition(is_wanted);
        self.faults = left;
        taken
    }
}

impl Fault {
    fn is(&self, steered: Steered, function: &str) -> bool {
        self.steered == steered && self.function.ends_with(function)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { case, step, steered, function, offset } = self;
        let what = match steered {
            Steered::Branch => "a branch",
            Steered::Address => "an address",
            Steered::Division => "a division",
            Steered::AtomicWrite => "an atomic write",
        };
        write!(formatter, "{case}: {step}: secrets steer {what} in {function}, at {offset:#x}")
    }
}
