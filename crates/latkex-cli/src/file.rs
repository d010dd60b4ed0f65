//! Writing a file that the user named: whole or not at all, and through a symbolic link.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::FileTypeExt;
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

/// What becomes of a file that has the name already.
#[derive(Clone, Copy)]
pub enum Existing {
    Replace,
    Keep,
}

pub fn write(path: &Path, contents: &[u8], readers: Readers) -> Result<(), Failure> {
    let staged = Destination::open(path, readers).and_then(|destination| destination.stage(contents));
    staged.and_then(|staged| staged.finish(Existing::Replace)).context(cannot_write(path))
}

/// Fails as [`write()`] would for a bad path, but leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<(), Failure> {
    Destination::open(path, Readers::Owner).map(drop).context(cannot_write(path))
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The path without symbolic links, whether or not the file exists yet.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| {
        let path = std::path::absolute(path)?;
        let real_folder = path.parent().and_then(|folder| fs::canonicalize(folder).ok());
        Ok(real_folder.zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| folder.join(name)))
    })
}

pub enum Destination {
    /// Written beside its place and renamed, so that it has its readers from the start and is never half-written.
    Regular(NamedTempFile, PathBuf),
    /// A pipe, a device or a file that the shell has opened for us, which must not be replaced.
    Special(PathBuf),
}

/// A destination with its contents. A regular file does not have its name yet, and is removed if this is dropped.
pub struct Staged(Destination);

impl Destination {
    pub fn open(path: &Path, readers: Readers) -> io::Result<Self> {
        let is_descriptor =
            ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|place| path.starts_with(place));
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if is_descriptor || !found.is_file() => Ok(Self::Special(path.to_owned())),
            // The system would take the slash to mean a folder, but joining paths drops it.
            _ if path.as_os_str().as_encoded_bytes().ends_with(b"/") => Err(io::ErrorKind::NotADirectory.into()),
            _ => {
                let path = real_path(path)?;
                // The whole error would name the draft, which the user has never heard of.
                let draft = draft_for(&path, readers).map_err(|error| match error.kind() {
                    io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
                    kind => kind.into(),
                })?;
                Ok(Self::Regular(draft, path))
            }
        }
    }

    pub fn replaces_something(&self) -> bool {
        matches!(self, Self::Regular(_, path) if path.symlink_metadata().is_ok())
    }

    pub fn is_terminal(&self) -> bool {
        let Self::Special(path) = self else { return false };
        // To open a pipe only to ask would wait for its reader, and then give that an early end.
        let is_device = fs::metadata(path).is_ok_and(|found| found.file_type().is_char_device());
        is_device && File::options().append(true).open(path).is_ok_and(|device| device.is_terminal())
    }

    pub fn stage(mut self, contents: &[u8]) -> io::Result<Staged> {
        match &mut self {
            Self::Regular(draft, _) => {
                draft.as_file_mut().write_all(contents)?;
                draft.as_file().sync_all()?;
            }
            Self::Special(path) => File::options().append(true).open(path)?.write_all(contents)?,
        }
        Ok(Staged(self))
    }
}

impl Staged {
    pub fn finish(self, existing: Existing) -> io::Result<()> {
        let Destination::Regular(draft, path) = self.0 else { return Ok(()) };
        match existing {
            Existing::Replace => draft.persist(&path)?,
            Existing::Keep => draft.persist_noclobber(&path)?,
        };
        // So that the name outlasts a power cut. Some folders cannot be opened or synced, and the file is whole anyway.
        let _ = File::open(path.parent().unwrap_or(&path)).and_then(|folder| folder.sync_all());
        Ok(())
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
