//! `latkex key`

mod input;
mod show;
mod target;

use std::path::{Path, PathBuf};

use latkex::key_file::{Form, Key, KeyFile, Problem};
use latkex::{Error, Kem, SecretKey, Status};

use crate::outcome::{Failure, Outcome, Verdict};
use crate::{names, output, strength};
use target::{Contents, Target};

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
    /// Make a new shared secret, and the ciphertext that gives it to the key's owner
    Encapsulate(Encapsulation),
    /// Recover a shared secret. The wrong key or an altered ciphertext usually gives another secret, and no error
    Decapsulate(Encapsulation),
}

#[derive(clap::Args)]
struct Generate {
    /// X-Wing, or a set of ML-KEM, FrodoKEM or NTRUEncrypt
    #[arg(value_parser = parse_reusable_scheme, default_value_t = Kem::default_for_stored_keys())]
    scheme: Kem,
    /// The file to make, which must not exist, or - for the output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Write DER, not PEM
    #[arg(long)]
    der: bool,
    #[command(flatten)]
    terminal: Terminal,
}

#[derive(clap::Args)]
struct Public {
    /// A key file, in PEM or DER, or - for the input
    file: PathBuf,
    /// The file to write, in place of the output
    #[arg(long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    out: PathBuf,
    /// Write DER, not PEM
    #[arg(long)]
    der: bool,
}

#[derive(clap::Args)]
struct Encapsulation {
    /// A key file, in PEM or DER, or - for the input
    key: PathBuf,
    /// The ciphertext's file, in raw bytes, or -
    #[arg(long, value_name = "FILE")]
    ciphertext: PathBuf,
    /// The file for the shared secret, in raw bytes that only you can read, or - for the output
    #[arg(long, value_name = "FILE")]
    secret: PathBuf,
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
    match args.action {
        Action::Generate(args) => generate(&args),
        Action::Public(args) => public(&args),
        Action::Show(args) => show::run(&args),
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
    let target = Target::open(&args.out, Contents::SecretKey)?.allow_terminal(args.terminal)?;
    let key = SecretKey::generate(&args.scheme).map_err(Failure::unknown)?;
    warn_if_not_standard(key.kem());
    if args.der {
        target.write_binary(&key.to_der().map_err(Failure::usage)?)
    } else {
        target.write_text(&key.to_pem())
    }
}

fn public(args: &Public) -> Result<(), Failure> {
    let key = read_and_warn(&args.file)?.key.public_key();
    let target = Target::open(&args.out, Contents::PublicKey(&key))?;
    if args.der {
        target.write_binary(&key.to_der().map_err(Failure::usage)?)
    } else {
        target.write_text(&key.to_pem().map_err(Failure::unknown)?)
    }
}

fn encapsulate(args: &Encapsulation) -> Result<(), Failure> {
    target::check_distinct(&args.ciphertext, &args.secret)?;
    let key = read_and_warn(&args.key)?.key.public_key();
    let ciphertext_target = Target::open(&args.ciphertext, Contents::Ciphertext)?;
    let secret_target = Target::open(&args.secret, Contents::SharedSecret)?.allow_terminal(args.terminal)?;
    let (ciphertext, shared) = key.encapsulate().map_err(Failure::unknown)?;

    // Both are on the disk before either takes its name, so that a full disk cannot leave an unmatched pair.
    let ciphertext = ciphertext_target.stage_binary(ciphertext.as_ref())?;
    let shared = secret_target.stage_binary(shared.as_ref())?;
    target::finish_both(ciphertext, shared)
}

fn decapsulate(args: &Encapsulation) -> Result<(), Failure> {
    if !input::is_standard_stream(&args.ciphertext) {
        target::check_distinct(&args.ciphertext, &args.secret)?;
    } else if input::is_standard_stream(&args.key) {
        return Err(Failure::usage("the key and the ciphertext cannot both come from standard input"));
    }
    let Key::Secret(key) = input::key_file(&args.key)?.key else {
        return Err(input::refusal(&args.key, Error::KeyFile(Problem::NotSecret)));
    };
    warn_if_not_standard(key.kem());
    let ciphertext = input::ciphertext(&args.ciphertext, key.kem())?;
    let target = Target::open(&args.secret, Contents::SharedSecret)?.allow_terminal(args.terminal)?;
    let shared = key.decapsulate(&ciphertext).map_err(|error| input::refusal(&args.ciphertext, error))?;
    target.write_binary(shared.as_ref())
}

fn read_and_warn(path: &Path) -> Result<KeyFile, Failure> {
    let file = input::key_file(path)?;
    warn_if_not_standard(file.key.public_key().kem());
    if file.form == Form::Certificate {
        output::warn("the key comes from a certificate, whose signature, dates and names were not checked");
    }
    Ok(file)
}

fn warn_if_not_standard(kem: &Kem) {
    if kem.status() != Status::Standard {
        output::warn(format_args!("{kem} is a research scheme, and not for production"));
        strength::cautions(kem).iter().for_each(output::warn);
    }
}
