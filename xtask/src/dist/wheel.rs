//! The Python package, as one manylinux wheel for every CPython that it supports.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lab::process::Run;
use lab::{command, workspace};

use super::glibc::{self, Sysroot};
use super::tree::{self, Tree};
use super::{VERSION, compiler, notices};
use crate::install;

/// The wheel names the tool that made it, so a reproducible one needs these very versions.
const TOOLS: &[&str] = &["maturin=1.12.6", "wheel=0.48.0"];

/// Builds the wheel for the glibc of `sysroot`, and returns its path in `output`.
pub fn pack(sysroot: &Sysroot, output: &Path) -> Result<PathBuf> {
    let tools = install::conda("maturin", TOOLS)?.join("bin");
    let (stage, drafts, tree) = (Tree::new()?, workspace::temp_dir()?, Tree::new()?);
    let source = stage_source(&stage)?;

    // maturin refuses a binary that needs more than this tag promises.
    let tag = format!("manylinux_2_{}", glibc::OLDEST);
    let mut maturin = command!("{tools}/maturin build --strip --compatibility {tag} --out");
    compiler::make_portable(maturin.arg(drafts.path()).current_dir(&source), sysroot)?.run()?;
    let draft = fs::read_dir(&drafts)?.next().context("maturin built no wheel")??;

    // `-m`, because a script's first line can't hold a path with spaces.
    let wheel = || command!("{tools}/python -I -m wheel");
    wheel().arg("unpack").arg(draft.path()).arg("--dest").arg(tree.root()).read()?;
    let top = format!("latkex-{VERSION}");
    let metadata = format!("{top}/{top}.dist-info");
    notices::add(&tree, &format!("{metadata}/licenses"), &source, &["latkex-python"])?;
    // maturin's bill of materials names the builder's folders.
    fs::remove_dir_all(tree.root().join(metadata).join("sboms"))?;
    tree.settle(&[])?;

    let mut pack = wheel();
    pack.arg("pack").arg(tree.root().join(top)).arg("--dest-dir").arg(output);
    pack.env("SOURCE_DATE_EPOCH", tree::release_time()?).read()?;
    Ok(output.join(draft.file_name()))
}

/// Cargo hashes into symbols the full path of a crate that lies outside the workspace's folder. So a reproducible build
/// needs a copy of the package that has our other crates inside it, behind a link.
fn stage_source(stage: &Tree) -> Result<PathBuf> {
    let source = stage.copy("python", "python")?;
    symlink(workspace::root(), source.join("repository"))?;
    let manifest = fs::read_to_string(source.join("Cargo.toml"))?
        .replace("path = \"../", "path = \"repository/")
        .replace("[workspace]", "[workspace]\nexclude = [\"repository\"]");
    fs::write(source.join("Cargo.toml"), manifest)?;
    Ok(source)
}
