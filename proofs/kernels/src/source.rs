//! The kernels' scalar code, as text for the interpreter.

use anyhow::Result;
use num_bigint::BigInt;
use scalar_prover::{Case, Integer, Program, Type, Value};

pub const U64: Type = Type::Unsigned(64);

/// One of the files that this program was also compiled from.
pub fn program(file: &str) -> Result<Program> {
    let text = std::fs::read_to_string(std::path::Path::new(env!("KERNELS_SOURCE")).join(file))?;
    #[cfg(feature = "injections")]
    let text = crate::injections::injected_in(file, text);
    Program::parse(&text)
}

/// A known `u64` or `usize`.
pub fn known(value: impl Into<BigInt>) -> Value {
    Value::word(Integer::constant(value), U64)
}

/// Stands for a value of which the proof knows only where it came from.
pub fn token(case: &Case) -> Value {
    Value::word(case.unknown(U64.range()), U64)
}
