//! Reading a configuration file, and replacing it in one step.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};

use crate::Problem;
use crate::error::{Result, cannot};

/// Some 300 times Debian's file.
const LARGEST: u64 = 4 << 20;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        // Opening a pipe would wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let mut text = Vec::new();
        File::open(path)?.take(LARGEST + 1).read_to_end(&mut text)?;
        if text.len() as u64 > LARGEST { Err(io::Error::other("larger than 4 MiB")) } else { Ok(text) }
    };
    let text = read().map_err(cannot("read", path))?;
    if text.contains(&0) {
        return Err(Problem::BadConfig("the file holds NUL bytes; if it is UTF-16, save it as UTF-8".into()).into());
    }
    Ok(text)
}

/// A proved change to a configuration file. Nothing is written until [`Edit::apply`].
#[derive(Debug)]
pub struct Edit {
    pub(crate) path: PathBuf,
    pub(crate) old: Vec<u8>,
    pub(crate) new: Vec<u8>,
    pub(crate) negotiated: Option<String>,
}

impl Edit {
    /// An edit that changes nothing yet.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let path = fs::canonicalize(path).map_err(cannot("read", path))?;
        let old = read(&path)?;
        Ok(Self { path, new: old.clone(), old, negotiated: None })
    }

    /// The file, with symbolic links followed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the file will hold.
    pub fn contents(&self) -> &[u8] {
        &self.new
    }

    /// The group of the handshake that proved an [`enable`](crate::enable).
    pub fn negotiated(&self) -> Option<&str> {
        self.negotiated.as_deref()
    }

    /// Whether there is anything to write.
    pub fn changes_file(&self) -> bool {
        self.old != self.new
    }

    /// The lines that go and the lines that come, from the first difference to the last.
    pub fn difference(&self) -> (Vec<String>, Vec<String>) {
        let lines = |text| String::from_utf8_lossy(text).lines().map(String::from).collect::<Vec<_>>();
        let (mut old, mut new) = (lines(&self.old), lines(&self.new));
        while !old.is_empty() && old.last() == new.last() {
            old.pop();
            new.pop();
        }
        let same = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        (old.split_off(same), new.split_off(same))
    }

    /// Replaces the file atomically, with the same owner, mode and extended attributes.
    pub fn apply(&self) -> Result<()> {
        if self.changes_file() { self.replace().map_err(cannot("replace", &self.path)) } else { Ok(()) }
    }

    fn replace(&self) -> io::Result<()> {
        // A rename would get round the file's own permissions, so ask for them first.
        let original = File::options().append(true).open(&self.path)?.metadata()?;
        let folder = self.path.parent().unwrap_or(Path::new("/"));
        // The name doesn't end in .cnf, so an `.include` of the folder skips it.
        let mut replacement = tempfile::Builder::new().prefix(".latkex-").suffix(".new").tempfile_in(folder)?;
        replacement.write_all(&self.new)?;
        fchown(replacement.as_file(), Some(original.uid()), Some(original.gid()))?;
        replacement.as_file().set_permissions(original.permissions())?;
        // Access lists and SELinux labels. Signatures of the old contents would be wrong for the new.
        let attributes = xattr::list(&self.path).into_iter().flatten();
        for name in attributes.filter(|name| name != "security.ima" && name != "security.evm") {
            if let Some(value) = xattr::get(&self.path, &name)? {
                xattr::set(replacement.path(), &name, &value)?;
            }
        }
        replacement.as_file().sync_all()?;
        if fs::read(&self.path)? != self.old {
            return Err(io::Error::other("it was changed by somebody else meanwhile; try again"));
        }
        replacement.persist(&self.path)?;
        // The file is replaced by now, so a file system that can't flush a folder is no failure.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_is_followed_and_the_mode_kept() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        fs::write(&file, "a\nz\n").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();

        let edit = Edit { new: b"a\nb\nz\n".to_vec(), ..Edit::open(&link).unwrap() };
        assert_eq!(edit.difference(), (vec![], vec!["b".to_owned()]));
        edit.apply().unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), edit.new);
        assert_eq!(fs::metadata(&file).unwrap().mode() & 0o7777, 0o640);
    }

    #[test]
    fn a_change_made_meanwhile_is_not_lost() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "old").unwrap();
        let edit = Edit { new: b"ours".to_vec(), ..Edit::open(&file).unwrap() };
        fs::write(&file, "theirs").unwrap();

        assert!(edit.apply().is_err());
        assert_eq!(fs::read(&file).unwrap(), b"theirs");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
