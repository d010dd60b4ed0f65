//! The program, as a user runs it.

mod estimate;
mod evidence;
mod exchange;
mod files;
mod folder;
mod inventories;
mod key;
mod papers;
mod probe;
mod program;
mod reports;
mod sealed;
mod serve;
mod status;
mod strength;
