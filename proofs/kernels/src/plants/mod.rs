//! Faults that are planted in the kernels' source, one at a time. Each must make its proof fail.

mod compiled;
mod interpreted;
mod nist;

use std::cell::Cell;

pub struct Plant {
    pub name: &'static str,
    pub file: &'static str,
    /// Text that the file holds once. If the plant is compiled, it is an expression.
    pub correct: &'static str,
    pub faulty: &'static str,
    /// If it ends in `-`, every proof whose name starts so.
    pub proof: &'static str,
    /// Part of the message with which the proof must fail.
    pub failure: &'static str,
}

impl Plant {
    pub fn must_fail(&self, proof: &str) -> bool {
        proof == self.proof || self.proof.ends_with('-') && proof.starts_with(self.proof)
    }
}

thread_local! {
    /// The plant that is switched on, by its place in [`all`].
    pub static ACTIVE: Cell<Option<usize>> = const { Cell::new(None) };
}

pub fn compiled() -> impl Iterator<Item = &'static Plant> {
    compiled::COMPILED.iter().chain(nist::COMPILED)
}

pub fn all() -> impl Iterator<Item = &'static Plant> {
    compiled().chain(interpreted::INTERPRETED).chain(nist::INTERPRETED)
}

pub fn is_on(plant: usize) -> bool {
    ACTIVE.get() == Some(plant)
}

/// A file's text for the interpreter, with the plant that is switched on.
pub fn planted_in(file: &str, text: String) -> String {
    match ACTIVE.get().and_then(|index| all().nth(index)) {
        Some(plant) if plant.file == file => text.replace(plant.correct, plant.faulty),
        _ => text,
    }
}
