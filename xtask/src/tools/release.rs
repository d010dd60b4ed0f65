//! The last release, from the repository's history.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::process::Run;
use super::workspace;

/// The commit of release 0.1.0.
pub const COMMIT: &str = "0e06a1c06d6eca42cd6e1ea2ec99cf6cb63a4976";

/// Puts the release's `path`, which may be `.`, into `folder`.
pub fn unpack(path: &str, folder: &Path) -> Result<()> {
    let archive = tempfile::NamedTempFile::new()?;
    let mut git = Command::new("git");
    git.current_dir(workspace::root()).args(["archive", "--output"]).arg(archive.path()).args([COMMIT, path]);
    git.read().with_context(|| {
        format!("cannot take the release, {COMMIT}, from git; a shallow clone needs `git fetch --unshallow`")
    })?;
    fs::create_dir_all(folder)?;
    Command::new("tar").arg("-xf").arg(archive.path()).current_dir(folder).run()
}
