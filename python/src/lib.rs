//! The native half of the Python package `latkex`. The comments on what it exports are Python's docstrings.
//!
//! Every class is frozen and final, so threads may share any object, and no subclass can undo a refusal.

// Each module uses only those that are declared before it.

mod errors;
mod gil;

mod buffer;
mod scheme;

mod hpke;
mod secrets;

mod public_key;

mod derive;
mod private_key;

mod kem;

use pyo3::prelude::*;

/// The name of the back end in use: the fastest that the CPU has, unless LATKEX_BACKEND caps it.
#[pyfunction]
fn backend() -> &'static str {
    latkex::backend()
}

#[pymodule]
mod _latkex {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        backend,
        derive::derive_key,
        private_key::PrivateKey,
        public_key::PublicKey,
        scheme::Kem,
        secrets::{Secret, SharedSecret},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // The CPU is detected once, under a lock. Done now, that lock cannot be held when another thread forks.
        latkex::backend();
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
