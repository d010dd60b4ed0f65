//! Writing a file that the user named: whole or not at all, and through a symbolic link.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::outcome::{Context, Failure};

/// Who may read a file.
#[derive(Clone, Copy)]
pub enum Readers {
    Owner,
    /// Those of the file that it replaces, or else those of any new file.
    Usual,
}

pub fn write(path: &Path, contents: &[u8], readers: Readers) -> Result<(), Failure> {
    Destination::open(path, readers).and_then(|destination| destination.write(contents)).context(cannot_write(path))
}

/// Fails as [`write`] would for a bad path, but leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<(), Failure> {
    Destination::open(path, Readers::Owner).map(drop).context(cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

enum Destination {
    /// Written beside its place and renamed, so that it has its readers from the start and is never half-written.
    Regular(NamedTempFile, PathBuf),
    /// A pipe, a device or a file that the shell has opened for us, which must not be replaced.
    Special(PathBuf),
}

impl Destination {
    fn open(path: &Path, readers: Readers) -> io::Result<Self> {
        let is_descriptor =
            ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|place| path.starts_with(place));
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if is_descriptor || !found.is_file() => Ok(Self::Special(path.to_owned())),
            _ => {
                let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
                // The whole error would name the draft, which the user has never heard of.
                let draft = draft_for(&path, readers).map_err(|error| match error.kind() {
                    io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
                    kind => kind.into(),
                })?;
                Ok(Self::Regular(draft, path))
            }
        }
    }

    fn write(self, contents: &[u8]) -> io::Result<()> {
        match self {
            Self::Regular(mut draft, path) => {
                draft.write_all(contents)?;
                draft.as_file().sync_all()?;
                Ok(draft.persist(path).map(drop)?)
            }
            Self::Special(path) => File::options().append(true).open(path)?.write_all(contents),
        }
    }
}

fn draft_for(path: &Path, readers: Readers) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    match readers {
        Readers::Owner => NamedTempFile::new_in(folder),
        Readers::Usual => {
            let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
            if let Ok(old) = fs::metadata(path) {
                draft.as_file().set_permissions(old.permissions())?;
            }
            Ok(draft)
        }
    }
}
