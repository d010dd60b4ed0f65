//! Reading keys, ciphertexts and messages.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use latkex::key_file::{Form, KeyFile, LONGEST_FILE, Problem, Wanted};
use latkex::{Error, Kem, ParsedPublicKey, SecretKey};
use latkex_kernels::buffer;
use latkex_kernels::secret::SecretVec;

use super::{parse_reusable_scheme, warn_if_not_standard};
use crate::file::is_standard_stream;
use crate::outcome::{Context, Failure};
use crate::output;

/// A key file, and the scheme that it must have.
#[derive(clap::Args)]
pub struct KeyArgument {
    /// A key file or a certificate, in PEM or DER, or - for the input
    pub key: PathBuf,
    /// Refuse a key of any other scheme. A public key of a research scheme needs this
    #[arg(long, value_name = "NAME", value_parser = parse_reusable_scheme)]
    scheme: Option<Kem>,
}

impl KeyArgument {
    /// That of a secret key, a public key or a certificate.
    pub fn public_key(&self) -> Result<ParsedPublicKey, Failure> {
        let contents = read(&self.key)?;
        let public_key = self.accept(self.parse(&contents))?.key.public_key();
        // That is the secret key's, if the file has one. A library would take the public key beside it.
        match Wanted::scheme(public_key.kem()).public_key(&contents) {
            Ok(beside) if beside != public_key => Err(refusal(&self.key, Problem::SeveralKeys)),
            Err(Error::KeyFile(Problem::OtherScheme { .. } | Problem::SeveralKeys)) => {
                Err(refusal(&self.key, Problem::SeveralKeys))
            }
            _ => Ok(public_key),
        }
    }

    pub fn secret_key(&self) -> Result<SecretKey, Failure> {
        let wanted = Wanted { scheme: self.scheme.as_ref(), encoding: None };
        let key = wanted.secret_key(&read(&self.key)?).map_err(|error| refusal(&self.key, error))?;
        warn_if_not_standard(key.kem());
        Ok(key)
    }

    /// The file, of whatever scheme. It is only to be described, which is how one learns what scheme to name.
    pub fn to_describe(&self) -> Result<KeyFile, Failure> {
        let contents = read(&self.key)?;
        self.accept(self.parse(&contents).or_else(|error| match error {
            Error::KeyFile(Problem::SchemeNotNamed(name)) => Wanted::scheme(&name.parse()?).any_key(&contents),
            other => Err(other),
        }))
    }

    /// Reading the key would use up a stream, and leave `other` empty.
    pub fn keep_apart_from(&self, other: &Path, what: &str) -> Result<(), Failure> {
        if stream_of(&self.key).is_some_and(|stream| Some(stream) == stream_of(other)) {
            let cause = format_args!("the key and the {what} cannot both come from standard input, or from one pipe");
            return Err(Failure::usage(cause));
        }
        Ok(())
    }

    fn parse(&self, contents: &[u8]) -> Result<KeyFile, Error> {
        Wanted { scheme: self.scheme.as_ref(), encoding: None }.any_key(contents)
    }

    fn accept(&self, parsed: Result<KeyFile, Error>) -> Result<KeyFile, Failure> {
        let file = parsed.map_err(|error| match error {
            Error::KeyFile(Problem::SchemeNotNamed(_)) => refusal(&self.key, format_args!("{error} with --scheme")),
            _ => refusal(&self.key, error),
        })?;
        warn_if_not_standard(file.key.kem());
        if file.form == Form::Certificate {
            output::warn("the key comes from a certificate, whose signature, dates and names were not checked");
        }
        Ok(file)
    }
}

pub fn ciphertext(path: &Path, kem: &Kem) -> Result<Vec<u8>, Failure> {
    let bytes = read(path)?;
    let expected = kem.ciphertext_len();
    let actual = match bytes.len() {
        length if length == expected => return Ok(bytes.to_vec()),
        length if length > LONGEST_FILE => format!("over {LONGEST_FILE}"),
        length => length.to_string(),
    };
    Err(refusal(
        path,
        format_args!("the ciphertext has the wrong length: {actual} bytes, where {kem} has {expected} raw bytes"),
    ))
}

/// The most bytes that a message may have, and how many to leave free around it.
#[derive(Clone, Copy)]
pub struct Room {
    pub before: usize,
    pub most: usize,
    pub after: usize,
}

pub fn message(path: &Path, room: Room) -> Result<SecretVec, Failure> {
    let too_long = || refusal(path, format_args!("the message is longer than the limit of {} bytes", room.most));
    read_within(path, room).context(cannot_read(path))?.ok_or_else(too_long)
}

/// `None` if there is more than fits.
fn read_within(path: &Path, Room { before, most, after }: Room) -> io::Result<Option<SecretVec>> {
    /// An allocator maps a block of this size by itself, so when a pipe's message outgrows it, no copy stays behind.
    const LEAST_CAPACITY: usize = 4 << 20;

    let source = open(path)?;
    let stated_len = usize::try_from(source.metadata()?.len()).unwrap_or(usize::MAX);
    if stated_len > most {
        return Ok(None);
    }
    let capacity = LEAST_CAPACITY.max(before + stated_len + after);
    let mut message = SecretVec(buffer::zeroed(capacity).ok_or(io::ErrorKind::OutOfMemory)?);
    message.0.truncate(before);
    let length = source.take(most as u64 + 1).read_to_end(&mut message.0)?;
    message.0.try_reserve_exact(after)?;
    message.0.resize(before + length + after, 0);
    Ok((length <= most).then_some(message))
}

pub fn refusal(path: &Path, cause: impl Display) -> Failure {
    Failure::refused(format_args!("{}: {cause}", name_of(path)))
}

/// At most one byte more than a key file may have.
fn read(path: &Path) -> Result<SecretVec, Failure> {
    // The buffer never grows, which would leave a copy. Only what was read is wiped, so the rest is never touched.
    let mut contents = SecretVec(Vec::with_capacity(LONGEST_FILE + 1));
    let fill = |source: File| source.take(LONGEST_FILE as u64 + 1).read_to_end(&mut contents.0);
    open(path).and_then(fill).context(cannot_read(path))?;
    Ok(contents)
}

fn open(path: &Path) -> io::Result<File> {
    // `Stdin` would keep a copy in its buffer.
    if is_standard_stream(path) { io::stdin().as_fd().try_clone_to_owned().map(File::from) } else { File::open(path) }
}

/// The device and inode of an input that can be read only once.
fn stream_of(path: &Path) -> Option<(u64, u64)> {
    // To open a named pipe only to ask would wait for its writer.
    let found =
        if is_standard_stream(path) { open(path).and_then(|it| it.metadata()) } else { path.metadata() }.ok()?;
    (is_standard_stream(path) || !found.is_file()).then(|| (found.dev(), found.ino()))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name_of(path))
}

fn name_of(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".into() } else { output::escape(&path.to_string_lossy()) }
}
