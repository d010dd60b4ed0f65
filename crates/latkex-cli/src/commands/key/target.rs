//! Where a result of `latkex key` goes: never over a key, and to a terminal only as text.

use std::io::{self, IsTerminal};
use std::path::Path;

use latkex::key_file::{self, Key, Problem};
use latkex::{Error, ParsedPublicKey};
use zeroize::Zeroizing;

use super::Terminal;
use super::input::{self, is_standard_stream};
use crate::file::{self, Destination, Existing, Readers, Staged};
use crate::outcome::{Context, Failure};
use crate::output;

const DER_SEQUENCE: u8 = 0x30;

#[derive(Clone, Copy)]
pub enum Contents<'a> {
    SecretKey,
    PublicKey(&'a ParsedPublicKey),
    Ciphertext,
    SharedSecret,
}

/// A place that has been found fit to write to.
pub struct Target<'a> {
    path: &'a Path,
    /// `None` for standard output.
    destination: Option<Destination>,
    existing: Existing,
}

/// Contents that only have to take their file's name, or to be sent.
pub struct Ready<'a> {
    path: &'a Path,
    file: Option<Staged>,
    existing: Existing,
    bytes: Zeroizing<Vec<u8>>,
}

impl<'a> Target<'a> {
    pub fn open(path: &'a Path, contents: Contents) -> Result<Self, Failure> {
        let (readers, existing) = match contents {
            Contents::SecretKey => (Readers::Owner, Existing::Keep),
            Contents::SharedSecret => (Readers::Owner, Existing::Replace),
            Contents::PublicKey(_) | Contents::Ciphertext => (Readers::Usual, Existing::Replace),
        };
        if is_standard_stream(path) {
            return Ok(Self { path, destination: None, existing });
        }
        let destination = Destination::open(path, readers).context(file::cannot_write(path))?;
        if destination.replaces_something() {
            check_replaceable(path, contents)?;
        }
        Ok(Self { path, destination: Some(destination), existing })
    }

    /// Refuses a terminal, unless the user has asked to see the secret.
    pub fn allow_terminal(self, terminal: Terminal) -> Result<Self, Failure> {
        if self.is_terminal() && !terminal.show_secret {
            return Err(Failure::usage("the secret would go to a terminal; name a file, or add --show-secret"));
        }
        Ok(self)
    }

    pub fn write_text(self, text: &str) -> Result<(), Failure> {
        self.stage(Zeroizing::new(text.into()))?.finish()
    }

    pub fn write_binary(self, bytes: &[u8]) -> Result<(), Failure> {
        self.stage_binary(bytes)?.finish()
    }

    /// A terminal gets hex, because raw bytes could steer it.
    pub fn stage_binary(self, bytes: &[u8]) -> Result<Ready<'a>, Failure> {
        let bytes = if self.is_terminal() { output::hex_line(bytes) } else { Zeroizing::new(bytes.into()) };
        self.stage(bytes)
    }

    fn stage(self, bytes: Zeroizing<Vec<u8>>) -> Result<Ready<'a>, Failure> {
        let Self { path, destination, existing } = self;
        let file = destination.map(|destination| destination.stage(&bytes)).transpose();
        Ok(Ready { path, file: file.context(file::cannot_write(path))?, existing, bytes })
    }

    fn is_terminal(&self) -> bool {
        self.destination.as_ref().map_or_else(|| io::stdout().is_terminal(), Destination::is_terminal)
    }
}

impl Ready<'_> {
    fn finish(self) -> Result<(), Failure> {
        let written = match self.file {
            Some(file) => file.finish(self.existing),
            // A closed pipe is a failure here: nobody has the result.
            None => output::raw(&self.bytes),
        };
        written.context(file::cannot_write(self.path))
    }
}

/// Sending can still fail where renaming hardly can, so standard output goes first.
pub fn finish_both(ciphertext: Ready, secret: Ready) -> Result<(), Failure> {
    let in_order = if secret.file.is_none() { [secret, ciphertext] } else { [ciphertext, secret] };
    in_order.into_iter().try_for_each(Ready::finish)
}

/// The secret would take the ciphertext's place, or be mixed with it.
pub fn check_distinct(ciphertext: &Path, secret: &Path) -> Result<(), Failure> {
    let place =
        |path: &Path| file::real_path(if is_standard_stream(path) { Path::new("/dev/stdout") } else { path }).ok();
    let is_discarded = place(secret).is_some_and(|place| place == Path::new("/dev/null"));
    if place(ciphertext) == place(secret) && !is_discarded {
        return Err(Failure::usage("--ciphertext and --secret must name different files"));
    }
    Ok(())
}

fn check_replaceable(path: &Path, contents: Contents) -> Result<(), Failure> {
    if matches!(contents, Contents::SecretKey) {
        return Err(input::refusal(path, "it exists already, and a new key never replaces a file"));
    }
    let old = input::contents(path).context(format_args!("cannot check that {} holds no key", path.display()))?;
    let holds_another_key = match (key_file::read(&old).map(|file| (file.key, file.form)), contents) {
        (Ok((Key::Public(old), key_file::Form::Public)), Contents::PublicKey(new)) => old != *new,
        (Err(Error::KeyFile(Problem::NoKey | Problem::TooLong)), _) => false,
        // Damaged PEM may yet be mended. Damaged DER is more likely an earlier ciphertext that begins like it.
        (Err(Error::KeyFile(Problem::Malformed(_))), _) => old.first() != Some(&DER_SEQUENCE),
        _ => true,
    };
    if holds_another_key {
        return Err(input::refusal(path, "it holds a key or a certificate, which is never overwritten"));
    }
    Ok(())
}
