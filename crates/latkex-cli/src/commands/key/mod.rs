//! `latkex key`

mod input;
mod message;
mod show;

use std::path::PathBuf;

use latkex::{Kem, SecretKey, Status};
use zeroize::Zeroizing;

use self::input::KeyArgument;
use crate::file::{self, Force, Output, Readers, Sink};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::{limits, names, output, strength};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a secret key, in a new file that only you can read
    Generate(Generate),
    /// Print the public key of a secret key, a public key or a certificate
    Public(Public),
    /// Show a key's scheme, form and fingerprint
    Show(show::Args),
    /// Encrypt a message to a key of X-Wing or ML-KEM, by HPKE
    Seal(message::Args),
    /// Decrypt a sealed message with the secret key. It writes nothing unless the whole message is authentic
    Open(message::Args),
    /// Make a raw shared secret, and the ciphertext that gives it to the key's owner. To encrypt, use `seal`
    Encapsulate(Encapsulation),
    /// Recover a shared secret. The wrong key or an altered ciphertext usually gives another secret, and no error
    Decapsulate(Decapsulation),
}

#[derive(clap::Args)]
struct Generate {
    /// X-Wing, or a set of ML-KEM, FrodoKEM or NTRUEncrypt
    #[arg(value_parser = parse_reusable_scheme, default_value_t = Kem::default_for_stored_keys())]
    scheme: Kem,
    /// The file to make, or - for the output
    #[arg(long, value_name = "FILE")]
    out: Output,
    /// Write DER, not PEM
    #[arg(long)]
    der: bool,
    #[command(flatten)]
    replace: Force,
    #[command(flatten)]
    terminal: Terminal,
}

#[derive(clap::Args)]
struct Public {
    #[command(flatten)]
    key: KeyArgument,
    /// The file to write, in place of the output
    #[arg(long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    out: Output,
    /// Write DER, not PEM
    #[arg(long)]
    der: bool,
    #[command(flatten)]
    replace: Force,
}

#[derive(clap::Args)]
struct Encapsulation {
    #[command(flatten)]
    key: KeyArgument,
    /// The file for the ciphertext, in raw bytes, or - for the output
    #[arg(long, value_name = "FILE")]
    ciphertext: Output,
    #[command(flatten)]
    shared: SharedSecret,
}

#[derive(clap::Args)]
struct Decapsulation {
    #[command(flatten)]
    key: KeyArgument,
    /// The ciphertext's file, in raw bytes, or - for the input
    #[arg(long, value_name = "FILE")]
    ciphertext: PathBuf,
    #[command(flatten)]
    shared: SharedSecret,
}

#[derive(clap::Args)]
struct SharedSecret {
    /// The file for the shared secret, in raw bytes that only you can read, or - for the output
    #[arg(long, value_name = "FILE")]
    secret: Output,
    #[command(flatten)]
    replace: Force,
    #[command(flatten)]
    terminal: Terminal,
}

#[derive(Clone, Copy, clap::Args)]
struct Terminal {
    /// Let the secret go to a terminal, where raw bytes are shown in hex
    #[arg(long)]
    show_secret: bool,
}

pub fn run(args: Args) -> Outcome {
    limits::forbid_core_dumps();
    match args.action {
        Action::Generate(args) => generate(&args),
        Action::Public(args) => public(&args),
        Action::Show(args) => show::run(&args),
        Action::Seal(args) => message::seal(&args),
        Action::Open(args) => message::open(&args),
        Action::Encapsulate(args) => encapsulate(&args),
        Action::Decapsulate(args) => decapsulate(&args),
    }?;
    Ok(Verdict::Yes)
}

fn parse_reusable_scheme(name: &str) -> Result<Kem, String> {
    let kem = names::parse_scheme(name)?;
    if kem.is_reusable() {
        return Ok(kem);
    }
    Err(format!("a key of {kem} is safe for one use only; for a key that lasts, use X-Wing, ML-KEM or FrodoKEM"))
}

fn generate(args: &Generate) -> Result<(), Failure> {
    let sink = prepare_for_secret(&args.out, args.replace, args.terminal)?;
    let key = SecretKey::generate(&args.scheme).map_err(Failure::unknown)?;
    warn_if_not_standard(key.kem());
    if args.der {
        write_binary(sink, &key.to_der().map_err(Failure::usage)?)
    } else {
        sink.write(key.to_pem().as_bytes())
    }
}

fn public(args: &Public) -> Result<(), Failure> {
    let sink = args.out.prepare(Readers::Usual, args.replace.force)?;
    let key = args.key.public_key()?;
    if args.der {
        write_binary(sink, &key.to_der().map_err(Failure::usage)?)
    } else {
        sink.write(key.to_pem().map_err(Failure::unknown)?.as_bytes())
    }
}

fn encapsulate(args: &Encapsulation) -> Result<(), Failure> {
    let ciphertext_sink = args.ciphertext.prepare(Readers::Usual, args.shared.replace.force)?;
    let secret_sink = prepare_for_secret(&args.shared.secret, args.shared.replace, args.shared.terminal)?;
    let key = args.key.public_key()?;
    let (ciphertext, shared) = key.encapsulate().map_err(Failure::unknown)?;
    file::write_pair(
        (ciphertext_sink, &binary_for(ciphertext_sink, ciphertext.as_ref())),
        (secret_sink, &binary_for(secret_sink, shared.as_ref())),
    )
}

fn decapsulate(args: &Decapsulation) -> Result<(), Failure> {
    args.key.keep_apart_from(&args.ciphertext, "ciphertext")?;
    let sink = prepare_for_secret(&args.shared.secret, args.shared.replace, args.shared.terminal)?;
    let key = args.key.secret_key()?;
    let ciphertext = input::ciphertext(&args.ciphertext, key.kem())?;
    let shared = key.decapsulate(&ciphertext).map_err(|error| input::refusal(&args.ciphertext, error))?;
    write_binary(sink, shared.as_ref())
}

fn prepare_for_secret(output: &Output, replace: Force, terminal: Terminal) -> Result<Sink<'_>, Failure> {
    let sink = output.prepare(Readers::Owner, replace.force)?;
    if sink.is_terminal() && !terminal.show_secret {
        return Err(Failure::usage("the secret would go to a terminal; name a file, or add --show-secret"));
    }
    Ok(sink)
}

/// Only a terminal's bytes are copied, since a message may be long.
fn write_binary(sink: Sink, bytes: &[u8]) -> Result<(), Failure> {
    if sink.is_terminal() { sink.write(&output::hex_line(bytes)) } else { sink.write(bytes) }
}

/// A terminal gets hex, because raw bytes could steer it.
fn binary_for(sink: Sink, bytes: &[u8]) -> Zeroizing<Vec<u8>> {
    if sink.is_terminal() { output::hex_line(bytes) } else { Zeroizing::new(bytes.into()) }
}

fn warn_if_not_standard(kem: &Kem) {
    if kem.status() != Status::Standard {
        output::warn(format_args!("{kem} is a research scheme, and not for production"));
        strength::cautions(kem).iter().for_each(output::warn);
    }
}
