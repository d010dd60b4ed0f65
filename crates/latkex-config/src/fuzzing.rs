//! The private parsers, for the fuzz targets. Not a stable interface.

pub use crate::block::{Kind, Marked, append};
pub use crate::openssl::hello::supported_groups;
pub use crate::plan::Plan;
pub use crate::settings::{Settings, TOP};
use crate::{Groups, enable};

pub fn groups_before(groups: &Groups, old: &str, has_tiers: bool) -> String {
    groups.before(old, has_tiers)
}

pub fn has_relative_include(text: &[u8]) -> bool {
    enable::refuse_relative_includes(text).is_err()
}
