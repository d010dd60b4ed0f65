//! What the tests against real programs share. `cargo xtask` installs those programs, and a test fails without them.

// The names say most of it, and nothing here is published.
#![allow(missing_docs)]

pub mod backends;
pub mod expect;
pub mod installed;
pub mod net;
pub mod page;
pub mod process;
pub mod sandbox;
#[cfg(feature = "sealed")]
pub mod sealed;
#[cfg(feature = "tls")]
pub mod tls;
pub mod validators;
pub mod workspace;

#[doc(hidden)]
pub use xshell;

/// A [`Command`](std::process::Command) from a command line. As in [`xshell::cmd`], `{path}` is one argument whatever
/// it holds, `{options...}` is any number of them, and no shell takes part.
#[macro_export]
macro_rules! command {
    ($line:literal) => {{
        let shell = $crate::xshell::Shell::new().expect("the current folder exists");
        ::std::process::Command::from($crate::xshell::cmd!(shell, $line))
    }};
}
