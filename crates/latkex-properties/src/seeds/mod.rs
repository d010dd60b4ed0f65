//! Valid inputs for each fuzz target to start from. They are made from the catalogue, so a new scheme gets its own.

mod exchanges;
mod key_files;
mod names;
mod openssl_config;
mod probe;
mod schemes;
mod script;

use crate::Reached;

/// A valid input.
pub struct Seed {
    /// What the fuzzer is given.
    pub input: Vec<u8>,
    /// The accepting ending that it must reach.
    pub ending: Reached,
}

/// A fuzz target.
pub struct Target {
    /// The name of its file in `fuzz/targets`.
    pub name: &'static str,
    /// The function that the fuzzer calls.
    pub check: fn(&[u8]) -> Reached,
    /// Makes its seeds.
    pub seeds: fn() -> Vec<Seed>,
}

/// Every fuzz target.
pub const TARGETS: &[Target] = &[
    Target { name: "backends", check: crate::backends, seeds: exchanges::backends },
    Target { name: "c_api", check: crate::c_api, seeds: exchanges::c_api },
    Target { name: "circuits", check: crate::circuits, seeds: exchanges::circuits },
    Target { name: "circuits_v2", check: crate::circuits_v2, seeds: exchanges::circuits },
    Target { name: "key_files", check: crate::key_files, seeds: key_files::seeds },
    Target { name: "messages", check: crate::messages, seeds: exchanges::messages },
    Target { name: "names", check: crate::names, seeds: names::seeds },
    Target { name: "openssl_config", check: crate::openssl_config, seeds: openssl_config::seeds },
    Target { name: "probe", check: crate::probe, seeds: probe::seeds },
    Target { name: "sealed", check: crate::sealed, seeds: exchanges::sealed },
    Target { name: "stored_keys", check: crate::stored_keys, seeds: exchanges::stored_keys },
];
