//! Why a command stopped.

use std::io;
use std::path::{Path, PathBuf};

use crate::Problem;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a function of this crate stopped. No file has been changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with the configuration, the module or the OpenSSL, and we know what.
    #[error("{0}\n{fix}", fix = .0.fix())]
    Problem(Problem),
    /// A group list that we can't use.
    #[error("{0}")]
    BadGroups(String),
    /// The system refused an operation on a file.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, such as "read".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// OpenSSL could not be found, or could not be asked.
    #[error("{0}")]
    NoAnswer(String),
}

// `#[from]` would make the problem a source as well, and a chain of errors would show it twice.
impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

/// For `map_err`: names what was being done, and to which file.
pub(crate) fn cannot(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io { action, path: path.to_owned(), cause }
}
