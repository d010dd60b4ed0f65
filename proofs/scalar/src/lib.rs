//! Proves facts about scalar Rust, for every input. It knows nothing of latkex, and of no particular prime.
//!
//! A [`Program`] is a source file. Its functions run on [`Integer`]s, which are [`Polynomial`]s in the unknowns of a
//! [`Case`], and every operation must be shown not to overflow. A claim may answer a call in the callee's place, with
//! what another claim has proved of it.
//!
//! It may fail to prove what is true, and it refuses any Rust that it has no rule for. It may not prove what is false.

mod case;
mod divsteps;
mod integer;
mod interpreter;
mod polynomial;
mod simplex;
#[cfg(test)]
mod tests;
mod word;

pub use case::{Case, for_all};
pub use divsteps::divsteps_suffice;
pub use integer::{Integer, Range, two_to};
pub use interpreter::{Call, Program, Value};
pub use polynomial::{Monomial, Polynomial};
pub use word::Type;
