//! Faults that are injected in the kernels' source, one at a time. Each must make its proof fail.
//!
//! They are dropped reductions and carries, wrong twiddles and formulas, too few steps, and bounds that are off by one.
//! Some show in one form of a kernel only, or for one input in 2³².

mod compiled;
mod interpreted;
mod nist;

use std::cell::Cell;

pub struct Injection {
    pub name: &'static str,
    pub file: &'static str,
    /// Text that the file holds once. If the injected fault is compiled, it is an expression.
    pub correct: &'static str,
    pub faulty: &'static str,
    /// If it ends in `-`, every proof whose name starts so.
    pub proof: &'static str,
    /// Part of the message with which the proof must fail.
    pub failure: &'static str,
}

impl Injection {
    pub fn must_fail(&self, proof: &str) -> bool {
        proof == self.proof || self.proof.ends_with('-') && proof.starts_with(self.proof)
    }
}

thread_local! {
    /// The injected fault that is switched on, by its place in [`all`].
    pub static ACTIVE: Cell<Option<usize>> = const { Cell::new(None) };
}

pub fn compiled() -> impl Iterator<Item = &'static Injection> {
    compiled::COMPILED.iter().chain(nist::COMPILED)
}

pub fn all() -> impl Iterator<Item = &'static Injection> {
    compiled().chain(interpreted::INTERPRETED).chain(nist::INTERPRETED)
}

pub fn is_on(injection: usize) -> bool {
    ACTIVE.get() == Some(injection)
}

/// A file's text for the interpreter, with the injected fault that is switched on.
pub fn injected_in(file: &str, text: String) -> String {
    match ACTIVE.get().and_then(|index| all().nth(index)) {
        Some(injection) if injection.file == file => text.replace(injection.correct, injection.faulty),
        _ => text,
    }
}
