//! Gives the shared library its SONAME.

use std::env;

/// The number rises only when a program that was linked earlier would break. The Makefile has it too.
const SONAME: &str = "liblatkex_ffi.so.0";
const SYSTEMS_WITH_VERSIONED_NAMES: [&str; 5] = ["linux", "freebsd", "netbsd", "openbsd", "dragonfly"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let system = env::var("CARGO_CFG_TARGET_OS").expect("Cargo names the target");
    if SYSTEMS_WITH_VERSIONED_NAMES.contains(&system.as_str()) {
        // Not `rustc-cdylib-link-arg`, which would give this name to any shared library that depends on this crate.
        println!("cargo::rustc-link-arg=-Wl,-soname,{SONAME}");
        #[cfg(unix)]
        link_the_soname();
    }
}

/// A program asks the loader for the SONAME, and Cargo makes no file of that name. These links let it run against
/// Cargo's own folders. They are a convenience, so a layout that we don't know, or a failure, stops no build.
#[cfg(unix)]
fn link_the_soname() {
    let out_dir = std::path::PathBuf::from(env::var_os("OUT_DIR").expect("Cargo names the folder"));
    let Some(build) = out_dir.ancestors().find(|folder| folder.ends_with("build")) else { return };
    for link in [build.with_file_name(SONAME), build.with_file_name("deps").join(SONAME)] {
        let _ = std::os::unix::fs::symlink("liblatkex_ffi.so", link);
    }
}
