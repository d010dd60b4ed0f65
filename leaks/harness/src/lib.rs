//! Every operation that handles a secret, as a list of cases. Valgrind, the tracer and the memory tests run
//! the same list.
//!
//! A case is a series of steps, and a step is one public call. Each random byte is marked secret as it is drawn, and so
//! are imported keys. Each shared secret must still be marked when it comes out, or a silent check would prove nothing.
//! The searches for residue also take the refusals, and refuse each step at each of its draws.

mod cases;
#[cfg(target_os = "linux")]
mod fork;
mod generators;
mod process_id;
mod randomness;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub mod residue;
mod session;
pub mod source_text;
pub mod traces;

pub use cases::{Case, Scope, cases, current_backend};
#[cfg(target_os = "linux")]
pub use fork::Fork;
pub use process_id::as_if_forked;
pub use randomness::{Seeded, Source};
pub use session::{Observer, Session};
