//! `fork` copies a one-use secret, and each copy would allow a use.

/// A process. Where we know of no `fork`, which is anywhere but on Unix with `std`, all are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(u32);

impl Process {
    /// The one that runs now. This costs a system call.
    pub fn current() -> Self {
        #[cfg(all(unix, feature = "std"))]
        return Self(std::process::id());
        #[cfg(not(all(unix, feature = "std")))]
        Self(0)
    }
}
