//! When other Python threads may run.

use latkex::{Curve, Kem, Parameters};
use pyo3::marker::Ungil;
use pyo3::prelude::*;

/// Runs one operation of `kem`, and releases the GIL meanwhile if the scheme is slow.
///
/// The others take some tens of microseconds. Taking the GIL back from a busy thread can take five milliseconds.
pub fn run<T: Ungil>(py: Python<'_>, kem: &Kem, operation: impl Ungil + FnOnce() -> T) -> T {
    if is_slow(kem) { py.detach(operation) } else { operation() }
}

fn is_slow(kem: &Kem) -> bool {
    let is_frodo = matches!(kem.parameters(), Parameters::Frodo(_) | Parameters::FrodoKem(_));
    let has_p384 = kem.hybrid().is_some_and(|hybrid| hybrid.curve == Curve::P384);
    is_frodo || has_p384
}
