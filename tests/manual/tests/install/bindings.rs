//! The C library and the Python package, installed from the clone as their pages say.

use std::fs;

use anyhow::{Result, ensure};
use lab::expect::says;

use crate::newcomer::Newcomer;

/// A private prefix needs neither root nor the system's cache of libraries. Unlike `PKG_CONFIG_PATH`,
/// `PKG_CONFIG_LIBDIR` hides a copy that the machine may have.
const PRIVATE_PREFIX: &str = r#"
sudo() { test "$1" = ldconfig || "$@"; }
export PREFIX="$SCRATCH" DESTDIR= PKG_CONFIG_LIBDIR="$SCRATCH/lib/pkgconfig" LD_LIBRARY_PATH="$SCRATCH/lib"
"#;

const NEW_ENVIRONMENT: &str = r#"
/usr/bin/python3 -m venv "$SCRATCH/venv"
. "$SCRATCH/venv/bin/activate"
export CARGO_TARGET_DIR="$CLONE/target"
"#;

#[test]
#[ignore = "needs gcc, make and pkg-config"]
fn c_library_installs_and_runs_the_example() -> Result<()> {
    let newcomer = Newcomer::arrive()?;
    let commands = newcomer.page("docs/c-api.md")?.commands("pkg-config")?.join("\n");
    let output = newcomer.follow(&format!("{PRIVATE_PREFIX}{commands}"))?;
    for file in ["include/latkex.h", "lib/liblatkex_ffi.a", "lib/liblatkex_ffi.so", "lib/pkgconfig/latkex.pc"] {
        ensure!(newcomer.scratch.path().join(file).is_file(), "{file} was not installed");
    }
    says(&output, &crate::c_example_line())
}

#[test]
#[ignore = "needs Python"]
fn python_package_installs_and_runs_the_guides_program() -> Result<()> {
    let newcomer = Newcomer::arrive()?;
    let page = newcomer.page("docs/python.md")?;
    newcomer.follow(&format!("{NEW_ENVIRONMENT}{}", page.command("pip install ./")?))?;
    run_the_guides_program(&newcomer)
}

#[test]
#[ignore = "needs Python and micromamba"]
fn wheel_installs_without_rust_and_has_the_notices() -> Result<()> {
    let newcomer = Newcomer::arrive()?;
    newcomer.released("*-abi3-manylinux_2_28_*.whl")?;
    let page = newcomer.page("docs/python.md")?;
    // With only the environment's own programs, and no index, pip can neither compile nor fetch.
    let bare = r#"export PATH="$SCRATCH/venv/bin" PIP_NO_INDEX=1"#;
    newcomer.follow(&format!("{NEW_ENVIRONMENT}{bare}\n{}", page.command(".whl")?))?;
    let notices = newcomer.follow(r#"cat "$SCRATCH"/venv/lib/*/site-packages/latkex-*/licenses/THIRD-PARTY"#)?;
    says(&notices, "pyo3 v")?;
    run_the_guides_program(&newcomer)
}

fn run_the_guides_program(newcomer: &Newcomer) -> Result<()> {
    let guide = newcomer.page("docs/guides/programs.md")?;
    fs::write(newcomer.scratch.path().join("demo.py"), guide.block("python", "import latkex")?)?;
    // Away from the clone, it can import only what was installed.
    let output = newcomer.follow(r#"cd "$SCRATCH"; venv/bin/python -I demo.py"#)?;
    assert_eq!(output, guide.block("text", "the keys agree: True")?);
    Ok(())
}
