//! The library's known answers as a program that needs no test harness, for emulated CPUs and for WebAssembly.

#![cfg_attr(target_arch = "wasm32", no_std, no_main)]

extern crate alloc;

#[cfg(not(target_arch = "wasm32"))]
mod hosted;
#[path = "../../../crates/latkex/tests/suite/transcript.rs"]
mod transcript;
#[cfg(target_arch = "wasm32")]
mod wasm;

use alloc::{format, string::String, vec::Vec};
use latkex::{Kem, hazmat::Backend};

#[cfg(not(target_arch = "wasm32"))]
fn main() -> Result<(), String> {
    hosted::main()
}

/// Compares every scheme on each of `backends` with its pinned digest: that of one run, or of the `long` series.
fn check(backends: &[Backend], long: bool) -> Result<String, String> {
    let mut wrong = Vec::new();
    for kem in Kem::all() {
        let [one, many] = transcript::pinned(&kem).ok_or_else(|| format!("{kem} has no pinned digests"))?;
        let (runs, pinned) = if long { (transcript::long_runs(&kem), many) } else { (1, one) };
        for backend in backends {
            if transcript::digest(&backend.run(&kem), runs) != pinned {
                wrong.push(format!("{kem} on {}", backend.name()));
            }
        }
    }
    if !wrong.is_empty() {
        return Err(format!("wrong answers: {}", wrong.join(", ")));
    }
    let names: Vec<_> = backends.iter().map(|backend| backend.name()).collect();
    Ok(format!("{} schemes right on {}", Kem::all().count(), names.join(", ")))
}
