//! Writes `kernels.rs`, which declares the kernels' own source files as modules of this program.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[allow(dead_code)]
#[path = "src/injections/mod.rs"]
mod injections;

#[path = "../../crates/latkex-kernels/build/base_table.rs"]
mod base_table;
#[path = "../../crates/latkex-kernels/build/nist.rs"]
mod nist;

/// The first has macros for the others.
const MODULES: [&str; 8] = ["simd", "bcns", "divide", "ml_kem", "newhope", "nist", "ring", "x25519"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut sources = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../crates/latkex-kernels/src");
    println!("cargo::rerun-if-changed={}", sources.display());
    println!("cargo::rustc-env=KERNELS_SOURCE={}", sources.display());
    if cfg!(feature = "injections") {
        copy_with_injections(&sources, &out.join("injected"))?;
        sources = out.join("injected");
    }

    base_table::write(&out)?;
    nist::write(&out)?;

    let declare = |name: &str, file: &str| {
        // They are linted in their own crate.
        let allowed = "dead_code, unused_imports, unused_parens, clippy::all";
        format!("#[allow({allowed})] #[path = {:?}] pub(crate) mod {name};\n", sources.join(file))
    };
    let modules: String = MODULES.iter().map(|name| declare(name, &format!("{name}/mod.rs"))).collect();
    // The kernels declare these only for their tests.
    let plain = declare("twin", "simd/twin.rs") + &declare("quad_plain", "simd/quad_plain.rs");
    Ok(fs::write(
        out.join("kernels.rs"),
        format!("#[macro_use] {modules}mod beside_simd {{ use crate::simd::*; {plain} }}\n"),
    )?)
}

/// Each fault is an alternative to the correct expression, taken only while it is switched on.
fn copy_with_injections(from: &Path, to: &Path) -> Result<(), Box<dyn Error>> {
    for module in MODULES {
        fs::create_dir_all(to.join(module))?;
        for file in fs::read_dir(from.join(module))? {
            let file = file?;
            fs::copy(file.path(), to.join(module).join(file.file_name()))?;
        }
    }
    for injections::Injection { file, correct, .. } in injections::all() {
        if fs::read_to_string(from.join(file))?.matches(correct).count() != 1 {
            return Err(format!("src/injections expects {file} to hold `{correct}` exactly once").into());
        }
    }
    for (index, injections::Injection { file, correct, faulty, .. }) in injections::compiled().enumerate() {
        let either = format!("(if crate::injections::is_on({index}) {{ {faulty} }} else {{ {correct} }})");
        fs::write(to.join(file), fs::read_to_string(to.join(file))?.replace(correct, &either))?;
    }
    Ok(())
}
