//! Why a command stopped.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::Problem;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a function of this crate stopped. No file has been changed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with the configuration, the module or the OpenSSL, and we know what.
    Problem(Problem),
    /// A group list that we can't use.
    BadGroups(String),
    /// The system refused an operation on a file.
    #[non_exhaustive]
    Io {
        /// What was tried, such as "read".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// OpenSSL could not be found, or could not be asked.
    NoAnswer(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Problem(problem) => write!(f, "{problem}\n{}", problem.cure()),
            Self::BadGroups(cause) | Self::NoAnswer(cause) => f.write_str(cause),
            Self::Io { action, path, cause } => write!(f, "cannot {action} {}: {cause}", path.display()),
        }
    }
}

impl std::error::Error for Error {}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

/// For `map_err`: names what was being done, and to which file.
pub(crate) fn cannot(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io { action, path: path.to_owned(), cause }
}
