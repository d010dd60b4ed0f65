//! The kernels' scalar code, as text for the interpreter.

use anyhow::Result;
use scalar_prover::Program;

/// One of the files that this program was also compiled from.
pub fn program(file: &str) -> Result<Program> {
    let text = std::fs::read_to_string(std::path::Path::new(env!("KERNELS_SOURCE")).join(file))?;
    #[cfg(feature = "plants")]
    let text = crate::plants::planted_in(file, text);
    Program::parse(&text)
}
