//! Every operation that handles a secret, as a list of cases. Valgrind, the tracer and the memory tests run
//! the same list.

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
