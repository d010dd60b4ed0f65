//! What the Debian packages and the archive both hold. A `prefix` is a folder of the tree, such as `usr`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lab::process::Run;
use lab::{command, workspace};

use super::VERSION;
use super::tree::{self, Tree};

pub const MODULE: &str = "liblatkex_openssl.so";
const SONAME: &str = "liblatkex_ffi.so.0";
const SHARED_LIBRARY: &str = "liblatkex_ffi.so";
const STATIC_LIBRARY: &str = "liblatkex_ffi.a";
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/latkex"),
    ("zsh", "share/zsh/vendor-completions/_latkex"),
    ("fish", "share/fish/vendor_completions.d/latkex.fish"),
];

/// Adds the program with its completions and manuals, and returns its path.
pub fn add_program(tree: &Tree, prefix: &str, built: &Path) -> Result<PathBuf> {
    let latkex = built.join("latkex");
    for (shell, file) in COMPLETIONS {
        tree.write(&format!("{prefix}/{file}"), command!("{latkex} completions {shell}").read()?)?;
    }
    let manual = tree.place(&format!("{prefix}/share/man/man1"))?;
    command!("{latkex} man --out-dir {manual}").run()?;
    tree::compress(&manual)?;
    tree.copy(&format!("{prefix}/share/doc/latkex"), "docs")?;
    tree.copy_stripped(&format!("{prefix}/bin/latkex"), &latkex)
}

pub fn add_module(tree: &Tree, folder: &str, built: &Path) -> Result<PathBuf> {
    tree.copy_stripped(&format!("{folder}/{MODULE}"), &built.join(MODULE))
}

pub fn add_shared_library(tree: &Tree, folder: &str, built: &Path) -> Result<PathBuf> {
    tree.copy_stripped(&format!("{folder}/{SONAME}"), &built.join(SHARED_LIBRARY))
}

/// Adds what a C compiler needs, with `libraries` as the folder of libraries. Returns the path of the pkg-config file,
/// which takes that folder to be `lib` in the prefix.
pub fn add_development_files(tree: &Tree, prefix: &str, libraries: &str, built: &Path) -> Result<PathBuf> {
    tree.copy(&format!("{prefix}/include/latkex.h"), "crates/latkex-ffi/include/latkex.h")?;
    tree.copy_stripped(&format!("{libraries}/{STATIC_LIBRARY}"), &built.join(STATIC_LIBRARY))?;
    tree.link(&format!("{libraries}/{SHARED_LIBRARY}"), SONAME)?;
    let cmake = format!("{libraries}/cmake/latkex");
    tree.copy(&format!("{cmake}/latkexConfig.cmake"), "crates/latkex-ffi/cmake/latkexConfig.cmake")?;
    tree.write(&format!("{cmake}/latkexConfigVersion.cmake"), with_version("cmake/latkexConfigVersion.cmake.in")?)?;
    tree.write(&format!("{libraries}/pkgconfig/latkex.pc"), with_version("latkex.pc.in")?)
}

fn with_version(template: &str) -> Result<String> {
    Ok(fs::read_to_string(workspace::root().join("crates/latkex-ffi").join(template))?.replace("@VERSION@", VERSION))
}

pub fn add_c_examples(tree: &Tree, docs: &str) -> Result<()> {
    tree.copy(&format!("{docs}/examples"), "crates/latkex-ffi/examples").map(drop)
}
