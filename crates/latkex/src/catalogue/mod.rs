//! The catalogue: every scheme, described once. Everything else in the project iterates over it.

mod advice;
mod entry;
mod lookup;
pub(crate) mod rows;

pub(crate) use advice::unknown_scheme;
pub(crate) use entry::{Body, Entry};
#[cfg(feature = "hpke")]
pub(crate) use lookup::letters;
pub(crate) use lookup::{by_name, by_tls_code};
pub(crate) use rows::{CATALOGUE, DEFAULT};
