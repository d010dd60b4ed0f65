//! The plain archive, for systems without dpkg. It works in any folder.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lab::process::Run;
use lab::{command, workspace};

use super::contents::{self, MODULE};
use super::tree::{self, CHANGELOG, Tree};
use super::{CRATES, VERSION, glibc, notices};

/// Packs the binaries in `built`, and returns the archive's path in `output`.
pub fn pack(built: &Path, output: &Path) -> Result<PathBuf> {
    let tree = Tree::new()?;
    let top = format!("latkex-{VERSION}-{ARCH}-linux");
    let libraries = format!("{top}/lib");

    let program = contents::add_program(&tree, &top, built)?;
    let module = contents::add_module(&tree, &libraries, built)?;
    let library = contents::add_shared_library(&tree, &libraries, built)?;
    for binary in [&program, &module, &library] {
        glibc::ensure_oldest_suffices(binary)?;
    }
    // OpenSSL's module folder differs from system to system, but the program always looks beside itself.
    tree.link(&format!("{top}/bin/{MODULE}"), &format!("../lib/{MODULE}"))?;
    contents::add_development_files(&tree, &top, &libraries, built)?;
    contents::add_c_examples(&tree, &format!("{top}/share/doc/latkex"))?;

    for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
        tree.copy(&format!("{top}/{licence}"), licence)?;
    }
    tree.copy(&format!("{top}/CHANGELOG"), CHANGELOG)?;
    notices::add(&tree, &top, &workspace::root(), &CRATES)?;
    tree.settle(&[program])?;

    let plain = output.join(format!("{top}.tar"));
    let mut tar = command!("tar --create --format=gnu --sort=name --owner=0 --group=0 --numeric-owner --file {plain}");
    tar.arg(&top).current_dir(tree.root()).env_remove("TAR_OPTIONS").run()?;
    tree::compress(&plain)?;
    Ok(plain.with_extension("tar.gz"))
}
