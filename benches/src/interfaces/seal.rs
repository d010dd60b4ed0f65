//! Sealed messages, beside other implementations of HPKE and beside the bare cipher.
//!
//! Each library parses its key beforehand, and is timed in its own language. The time includes allocating and freeing
//! the result, except in place. Go's collector frees it later, and may use another core. On Linux, latkex asks for huge
//! pages for a long result, which helps where the system gives them only on request.

use std::hint::black_box;
use std::path::Path;

use anyhow::{Result, ensure};
use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};
use lab::sealed::{Action, HpkeCrate, Job, Party, Peer, Program, Rust};
use lab::workspace;
use latkex::hpke::{Context, Layout};
use latkex::{Kem, SecretKey};

use super::table::{C, Cell, PROGRAM, PYTHON, RUST, Table};
use super::{Contender, repeating, time};
use crate::measure::cost_of;

const SHORT: usize = 32;
const MEDIUM: usize = 65_536;
const LONG: usize = 100_000_000;
const LONG_ROUNDS: usize = 5;
const INFO: &[u8] = b"latkex benchmark";
const ACTIONS: [Action; 2] = [Action::Seal, Action::Open];

const IN_PLACE: &str = "Rust in place";
const BARE_CIPHER: &str = "chacha20poly1305 alone";
const KEM_STEP: &str = "the KEM alone";

/// A short message may take this multiple of the KEM's step, and [`SHORT_ALLOWANCE`] µs more.
const SHORT_FACTOR: f64 = 1.2;
const SHORT_ALLOWANCE: f64 = 2.0;
/// The program's peak memory may be this multiple of a long text.
const MEMORY_FACTOR: f64 = 1.25;

/// A text, and the same sealed to a new key.
struct Message {
    key: SecretKey,
    text: Vec<u8>,
    sealed: Vec<u8>,
}

impl Message {
    fn new(scheme: &str, length: usize) -> Result<Self> {
        let (key, text) = (SecretKey::generate(&Kem::by_name(scheme)?)?, vec![0x5a; length]);
        let sealed = key.public_key().seal(&text, &Context::new(INFO))?;
        Ok(Self { key, text, sealed })
    }

    fn job(&self, action: Action) -> Job<'_> {
        let input = if action == Action::Seal { &self.text } else { &self.sealed };
        Job { action, key: &self.key, context: Context::new(INFO), input }
    }

    fn contenders<'a>(&'a self, parties: &'a mut Parties, action: Action) -> Result<Vec<Cell<'a>>> {
        parties.iter_mut().map(|(column, party)| Ok((*column, self.contender(&mut **party, action)?))).collect()
    }

    /// Only a party whose output is right gets timed.
    fn contender<'a>(&'a self, party: &'a mut dyn Party, action: Action) -> Result<Contender<'a>> {
        let (name, job) = (party.name(), self.job(action));
        let (output, timer) = party.perform(job)?;
        let is_right = match action {
            Action::Seal => *self.key.open(&output, &job.context)? == self.text,
            Action::Open => output == self.text,
        };
        ensure!(is_right, "the output of {name} is wrong");
        Ok(timer)
    }

    /// Our calls that allocate nothing, as the bare cipher's does not.
    fn in_place(&self, action: Action) -> Result<Contender<'_>> {
        let (public_key, context) = (self.key.public_key(), Context::new(INFO));
        let (place, mut buffer) = (Layout::of_text(self.key.kem(), self.text.len())?.text(), self.sealed.clone());
        Ok(Box::new(move || match action {
            Action::Seal => {
                buffer[place.clone()].copy_from_slice(&self.text);
                time(|| public_key.seal_in_place(&mut buffer, &context))
            }
            Action::Open => {
                buffer.copy_from_slice(&self.sealed);
                time(|| self.key.open_in_place(&mut buffer, &context))
            }
        }))
    }

    fn bare_cipher(&self) -> Contender<'_> {
        let (cipher, mut buffer) = (ChaCha20Poly1305::new(&[1; 32].into()), self.text.clone());
        Box::new(move || {
            buffer.copy_from_slice(&self.text);
            time(|| cipher.encrypt_inout_detached(&[2; 12].into(), b"", black_box(&mut buffer[..]).into()))
        })
    }

    /// The encapsulation or decapsulation alone.
    fn kem_step(&self, action: Action) -> Contender<'_> {
        let (public_key, enc) = (self.key.public_key(), &self.sealed[..self.key.kem().ciphertext_len()]);
        match action {
            Action::Seal => repeating(move || public_key.encapsulate()),
            Action::Open => repeating(move || self.key.decapsulate(enc)),
        }
    }
}

/// The parties that are timed, each with its column. The others' go by their own names.
type Parties = Vec<(&'static str, Box<dyn Party>)>;

pub fn run(table: &mut Table, python: &Path) -> Result<()> {
    let mut parties: Parties = vec![
        (RUST, Box::new(Rust)),
        (C, Box::new(Peer::c()?)),
        (PYTHON, Box::new(Peer::python(python)?)),
        (PROGRAM, Box::new(Program::build()?)),
    ];
    let others: [Box<dyn Party>; 3] =
        [Box::new(Peer::go()?), Box::new(Peer::cryptography(python)?), Box::new(HpkeCrate)];
    parties.extend(others.map(|party| (party.name(), party)));

    for scheme in ["X-Wing", "ML-KEM-768"] {
        short(table, &mut parties, scheme)?;
    }
    for scheme in ["ML-KEM-512", "ML-KEM-1024"] {
        short(table, &mut vec![(RUST, Box::new(Rust))], scheme)?;
    }
    let medium = Message::new("X-Wing", MEDIUM)?;
    for action in ACTIONS {
        table.row(&format!("X-Wing: {} 64 KiB", action.name()), medium.contenders(&mut parties, action)?)?;
    }
    long(table, &mut parties)
}

fn short(table: &mut Table, parties: &mut Parties, scheme: &str) -> Result<()> {
    let message = Message::new(scheme, SHORT)?;
    for action in ACTIONS {
        let feature = format!("{scheme}: {} {SHORT} B", action.name());
        let mut contenders = message.contenders(parties, action)?;
        contenders.push((KEM_STEP, message.kem_step(action)));
        let times = table.row(&feature, contenders)?;
        table.judge(&format!("{feature}, µs"), times[RUST], SHORT_FACTOR * times[KEM_STEP] + SHORT_ALLOWANCE);
    }
    Ok(())
}

fn long(table: &mut Table, parties: &mut Parties) -> Result<()> {
    let message = Message::new("X-Wing", LONG)?;
    for action in ACTIONS {
        let feature = format!("X-Wing: {} {} MB", action.name(), LONG / 1_000_000);
        let mut contenders = message.contenders(parties, action)?;
        contenders.extend([(IN_PLACE, message.in_place(action)?), (BARE_CIPHER, message.bare_cipher())]);
        let times = table.row_of_rounds(&feature, contenders, LONG_ROUNDS)?;
        for call in [RUST, IN_PLACE] {
            table.judge(&format!("{feature}, {call}, × the cipher alone"), times[call] / times[BARE_CIPHER], 1.0);
        }

        let program = Program::build()?;
        let arguments = program.prepare(message.job(action))?;
        let (cost, output) = cost_of(&workspace::latkex()?, &Vec::from_iter(arguments.iter().map(String::as_str)))?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        table.judge(&format!("{feature}, the program's peak MB"), cost.megabytes, MEMORY_FACTOR * LONG as f64 / 1e6);
    }
    Ok(())
}
