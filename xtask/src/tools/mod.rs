//! What the tasks share.

pub mod install;
pub mod latkex;
pub mod net;
pub mod process;
pub mod workspace;
