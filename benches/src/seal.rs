//! Sealed messages through each of our interfaces, beside other implementations of HPKE and beside their targets.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};
use lab::sealed::{Action, HpkeCrate, Job, Party, Peer, Program, Rust};
use lab::workspace;
use latkex::hpke::{Context, Layout};
use latkex::{Kem, SecretKey};
use latkex_stopwatch::{Contender, best_rounds, microseconds};

use crate::measure::{self, cost_of};

const SHORT: usize = 32;
const LONG: usize = 100_000_000;
const SHORT_ROUNDS: usize = 100;
const LONG_ROUNDS: usize = 7;
const INFO: &[u8] = b"latkex benchmark";
const ACTIONS: [Action; 2] = [Action::Seal, Action::Open];

const COMPARED_SCHEMES: [&str; 2] = ["X-Wing", "ML-KEM-768"];
const ALL_SCHEMES: [&str; 4] = ["X-Wing", "ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"];

/// A short message may take this multiple of the KEM's step, and [`SHORT_ALLOWANCE`] more.
const SHORT_FACTOR: f64 = 1.2;
const SHORT_ALLOWANCE: Duration = Duration::from_micros(2);
/// The program's peak memory may be this multiple of a long text.
const MEMORY_FACTOR: f64 = 1.25;

#[derive(clap::Args)]
pub struct Options {
    /// A Python that has our package and cryptography. `cargo xtask` makes one.
    #[arg(long, hide = true)]
    interpreter: PathBuf,
}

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

    /// Only a party whose output is right gets timed.
    fn contender<'a>(&'a self, party: &'a mut dyn Party, action: Action) -> Result<Contender<'a, 1>> {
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
    fn in_place(&self, action: Action) -> Result<Contender<'_, 1>> {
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

    fn bare_cipher(&self) -> Contender<'_, 1> {
        let (cipher, mut buffer) = (ChaCha20Poly1305::new(&[1; 32].into()), self.text.clone());
        Box::new(move || {
            buffer.copy_from_slice(&self.text);
            time(|| cipher.encrypt_inout_detached(&[2; 12].into(), b"", black_box(&mut buffer[..]).into()))
        })
    }

    /// The encapsulation or decapsulation alone.
    fn kem_step(&self, action: Action) -> Contender<'_, 1> {
        let (public_key, enc) = (self.key.public_key(), &self.sealed[..self.key.kem().ciphertext_len()]);
        match action {
            Action::Seal => Box::new(move || time(|| public_key.encapsulate())),
            Action::Open => Box::new(move || time(|| self.key.decapsulate(enc))),
        }
    }
}

pub fn run(Options { interpreter }: &Options) -> Result<()> {
    let parties: &mut [&mut dyn Party] = &mut [
        &mut Rust,
        &mut Peer::c()?,
        &mut Peer::python(interpreter)?,
        &mut Program::build()?,
        &mut Peer::go()?,
        &mut Peer::cryptography(interpreter)?,
        &mut HpkeCrate,
    ];
    println!("HKDF-SHA256 and ChaCha20-Poly1305, on {} with back end {}.", measure::cpu(), latkex::backend());
    println!("The program's times include its start, and reading and writing its files.");

    println!("\n{SHORT} bytes, in µs: the median call in the best of {SHORT_ROUNDS} rounds");
    compare(parties, SHORT, SHORT_ROUNDS, microseconds)?;
    println!("\n{} MB, in ms: the best of {LONG_ROUNDS} calls", LONG / 1_000_000);
    let long_times = compare(parties, LONG, LONG_ROUNDS, milliseconds)?;

    println!("\n{:<52}{:>10}{:>10}", "Targets", "Measured", "At most");
    let missed = short_targets()? + long_targets(&long_times) + memory_targets()?;
    ensure!(missed == 0, "{missed} of the targets were missed");
    Ok(())
}

/// One column of a table: what was done, and the time of each party, of our call in place, and of the bare cipher.
type Column = (String, Vec<Duration>);

fn compare(
    parties: &mut [&mut dyn Party],
    length: usize,
    rounds: usize,
    unit: fn(Duration) -> f64,
) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    for scheme in COMPARED_SCHEMES {
        let message = Message::new(scheme, length)?;
        for action in ACTIONS {
            let contenders = parties.iter_mut().map(|party| message.contender(*party, action));
            let mut contenders = contenders.collect::<Result<Vec<_>>>()?;
            contenders.extend([message.in_place(action)?, message.bare_cipher()]);
            let times = best_rounds(&mut contenders, rounds, || ())?.concat();
            columns.push((format!("{scheme} {}", action.name()), times));
        }
    }

    println!("{:<30}{}", "", String::from_iter(columns.iter().map(|(heading, _)| format!("{heading:>17}"))));
    let names = parties.iter().map(|party| party.name());
    for (row, name) in names.chain(["latkex, in Rust, in place", "chacha20poly1305, encrypting"]).enumerate() {
        let cells = columns.iter().map(|(_, times)| format!("{:>17.1}", unit(times[row])));
        println!("{name:<30}{}", String::from_iter(cells));
    }
    Ok(columns)
}

fn short_targets() -> Result<usize> {
    let mut missed = 0;
    for scheme in ALL_SCHEMES {
        let message = Message::new(scheme, SHORT)?;
        for action in ACTIONS {
            let rust = &mut Rust;
            let mut contenders = [message.contender(rust, action)?, message.kem_step(action)];
            let times = best_rounds(&mut contenders, SHORT_ROUNDS, || ())?.concat();
            let [whole, step, allowance] = [times[0], times[1], SHORT_ALLOWANCE].map(microseconds);
            let label = format!("{scheme} {}, {SHORT} bytes, µs (KEM alone {step:.2})", action.name());
            missed += judge(&label, whole, SHORT_FACTOR * step + allowance);
        }
    }
    Ok(missed)
}

fn long_targets(columns: &[Column]) -> usize {
    let judge_column = |(heading, times): &Column| {
        let [in_rust, .., in_place, bare_cipher] = times[..] else { unreachable!("a column has these rows") };
        let judge_call =
            |call, time| judge(&format!("{heading}{call}, ms"), milliseconds(time), milliseconds(bare_cipher));
        judge_call(", long", in_rust) + judge_call(", long, in place", in_place)
    };
    columns.iter().map(judge_column).sum()
}

fn memory_targets() -> Result<usize> {
    let (message, mut missed) = (Message::new("X-Wing", LONG)?, 0);
    for action in ACTIONS {
        let program = Program::build()?;
        let arguments = program.prepare(message.job(action))?;
        let (cost, output) = cost_of(&workspace::latkex()?, &Vec::from_iter(arguments.iter().map(String::as_str)))?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let label = format!("latkex key {}, long, peak MB", action.name());
        missed += judge(&label, cost.megabytes, MEMORY_FACTOR * LONG as f64 / 1e6);
    }
    Ok(missed)
}

/// Prints a target's row, and counts 1 for a miss.
fn judge(label: &str, measured: f64, limit: f64) -> usize {
    let is_met = measured <= limit;
    println!("{label:<52}{measured:>10.2}{limit:>10.2}  {}", if is_met { "met" } else { "MISSED" });
    usize::from(!is_met)
}

fn time<T, E: std::fmt::Display>(call: impl FnOnce() -> Result<T, E>) -> Result<[Duration; 1]> {
    let start = Instant::now();
    black_box(call().map_err(|error| anyhow!("{error}"))?);
    Ok([start.elapsed()])
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
