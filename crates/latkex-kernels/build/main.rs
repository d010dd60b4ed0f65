//! Tells the guard whether it has a private stack, and else what decides the size of frames. Writes the curves' tables.

mod base_table;
mod nist;

use std::{env, path::PathBuf};

/// Those on which `corosensei` can switch stacks. `Cargo.toml` has the same list.
const SWITCHING_ARCHITECTURES: [&str; 7] = ["x86_64", "aarch64", "x86", "arm", "riscv64", "loongarch64", "powerpc64"];

fn main() {
    println!("cargo::rerun-if-changed=build");
    let variable = |name| env::var(name).expect("Cargo sets it for build scripts");
    println!("cargo::rustc-env=KERNELS_OPT_LEVEL={}", variable("OPT_LEVEL"));
    println!("cargo::rustc-env=KERNELS_ARCHITECTURE={}", variable("TARGET").split('-').next().unwrap_or_default());

    println!("cargo::rustc-check-cfg=cfg(private_stack)");
    let is_hosted = env::var_os("CARGO_FEATURE_STD").is_some() && env::var_os("CARGO_CFG_UNIX").is_some();
    if is_hosted && SWITCHING_ARCHITECTURES.contains(&variable("CARGO_CFG_TARGET_ARCH").as_str()) {
        println!("cargo::rustc-cfg=private_stack");
    }

    let folder = PathBuf::from(variable("OUT_DIR"));
    base_table::write(&folder).expect("Cargo made the folder");
    if variable("CARGO_CFG_TARGET_ARCH") == "x86_64" {
        nist::write(&folder).expect("Cargo made the folder");
    }
}
