//! What every tracer does alike: the runs that it compares, and the functions in which they may differ.

use crate::{Observer, Session, Source};

/// The secrets of each run: random ones, and ones that are nearly all zeros.
///
/// NTRUEncrypt throws about one attempt in a thousand away, in the open. With these seeds it never has to.
const SOURCES: [fn(u64) -> Source; 2] = [Source::new, Source::sparse];

/// How many runs of each case are compared.
pub const RUNS: usize = SOURCES.len();

/// The functions, with all that they call, that are given only public values. Valgrind and the taint on AArch64 show
/// that they are.
pub const EXEMPT: [&str; 2] = [
    // ML-KEM's matrix, by rejection from the public seed ρ.
    "latkex_kernels::ml_kem::Transform::sample_vartime",
    // NewHope's polynomial a, likewise.
    "latkex_kernels::newhope::Transform::parse_vartime",
];

/// The session for a run whose number is below [`RUNS`].
pub fn session(run: usize, tracer: &mut dyn Observer) -> Session<'_> {
    Session::with(run, SOURCES[run](run as u64 + 1), Some(tracer))
}
