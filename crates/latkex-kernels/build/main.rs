//! Tells the guard the CPU and the optimisation, which decide how large frames are, and writes X25519's table.

mod base_table;

use std::{env, fs, path::Path};

fn main() {
    println!("cargo::rerun-if-changed=build");
    let variable = |name| env::var(name).expect("Cargo sets it for build scripts");
    println!("cargo::rustc-env=KERNELS_OPT_LEVEL={}", variable("OPT_LEVEL"));
    println!("cargo::rustc-env=KERNELS_ARCHITECTURE={}", variable("TARGET").split('-').next().unwrap_or_default());

    let write =
        |name, text| fs::write(Path::new(&variable("OUT_DIR")).join(name), text).expect("Cargo made the folder");
    write("base_table.rs", format!("{:?}", base_table::table()));
    write("twice_d.rs", format!("{:?}", base_table::twice_d()));
}
