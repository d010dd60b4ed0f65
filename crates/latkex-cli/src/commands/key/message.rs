//! `latkex key seal` and `latkex key open`. Both work in place, so they hold the message only once.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use latkex::hpke::{Aead, Context, Kdf, LONGEST_TEXT, Layout};
use latkex::{Error, Kem};

use super::input::{self, KeyArgument, Room};
use super::write_binary;
use crate::file::{Force, Output, Readers, Sink};
use crate::outcome::Failure;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    key: KeyArgument,
    /// Names the message's purpose. Both sides must give the same, as for --aad, --kdf and --aead
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    info: OsString,
    /// The file to read, in place of the input. A text may have up to 1 GiB
    #[arg(long = "in", value_name = "FILE", default_value = "-", hide_default_value = true)]
    source: PathBuf,
    /// The file to write, in place of the output. A terminal gets at most 1 MiB, as hex or as escaped text
    #[arg(long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    out: Output,
    #[command(flatten)]
    replace: Force,
    /// Associated data, which is authenticated with the message but is not a part of it
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    aad: OsString,
    /// HKDF-SHA256, HKDF-SHA384 or HKDF-SHA512
    #[arg(long, value_name = "NAME", default_value_t)]
    kdf: Kdf,
    /// ChaCha20-Poly1305, AES-128-GCM or AES-256-GCM
    #[arg(long, value_name = "NAME", default_value_t)]
    aead: Aead,
}

pub fn seal(args: &Args) -> Result<(), Failure> {
    args.key.keep_apart_from(&args.source, "message")?;
    let sink = args.out.prepare(Readers::Usual, args.replace.force)?;
    let key = args.key.public_key()?;
    let empty = args.empty_message(key.kem())?;
    let room = Room { before: empty.text().start, most: LONGEST_TEXT, after: empty.sealed_len() - empty.text().end };
    let mut message = input::message(&args.source, room)?;
    key.seal_in_place(&mut message, &args.context()).map_err(Failure::unknown)?;
    check_fits(sink, &message)?;
    write_binary(sink, &message)
}

pub fn open(args: &Args) -> Result<(), Failure> {
    args.key.keep_apart_from(&args.source, "message")?;
    let sink = args.out.prepare(Readers::Owner, args.replace.force)?;
    let key = args.key.secret_key()?;
    let most = args.empty_message(key.kem())?.sealed_len() + LONGEST_TEXT;
    let mut message = input::message(&args.source, Room { before: 0, most, after: 0 })?;
    let text = key.open_in_place(&mut message, &args.context()).map_err(|error| input::refusal(&args.source, error))?;
    check_fits(sink, text)?;
    // Anyone can have sealed it, so it must not steer a terminal.
    if sink.is_terminal() { sink.write(output::secret_lines(text).as_bytes()) } else { sink.write(text) }
}

/// A terminal gets a copy, which may be many times as long.
fn check_fits(sink: Sink, result: &[u8]) -> Result<(), Failure> {
    const LONGEST_SHOWN: usize = 1 << 20;
    if result.len() > LONGEST_SHOWN && sink.is_terminal() {
        return Err(Failure::usage("over 1 MiB would go to a terminal; name a file with --out"));
    }
    Ok(())
}

impl Args {
    fn context(&self) -> Context<'_> {
        Context { info: self.info.as_bytes(), aad: self.aad.as_bytes(), kdf: self.kdf, aead: self.aead }
    }

    /// A scheme that has no sealed messages is refused here, before any input is awaited.
    fn empty_message(&self, kem: &Kem) -> Result<Layout, Failure> {
        let refusal = |error: Error| input::refusal(&self.key.key, format_args!("the key is for {kem}, but {error}"));
        Layout::of_text(kem, 0).map_err(refusal)
    }
}
