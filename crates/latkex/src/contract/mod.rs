//! The ground floor: what a scheme must provide, what can go wrong, and the words for sizes and parameters.

mod curve;
mod description;
mod error;
mod frodo_name;
mod frodo_parameters;
#[cfg(feature = "key-files")]
mod key_file_problem;
mod random;
mod scheme;

pub use curve::Curve;
pub use description::{Claim, Parameters, Status, Strength, TlsGroup};
pub use error::{Error, Input};
pub use frodo_parameters::Parameters as FrodoParameters;
#[cfg(feature = "key-files")]
pub use key_file_problem::{LONGEST_FILE, Problem};
pub use random::Replay;
pub(crate) use random::{DrawnAhead, Generator, Random};
pub(crate) use scheme::{Decapsulator, Draws, Encapsulator, Initiator, Scheme, Sizes, StoredSizes};
