//! Whatever seals and opens messages, behind one interface for the tests and the benchmark.

mod hpke_crate;
mod ours;
mod peer;
mod swap;

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use latkex::SecretKey;
use latkex::hpke::Context;

pub use hpke_crate::HpkeCrate;
pub use ours::{Program, Rust};
pub use peer::Peer;
pub use swap::{Suites, swap_messages};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Seal,
    Open,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Seal => "seal",
            Self::Open => "open",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub action: Action,
    /// Whoever seals takes only its public key.
    pub key: &'a SecretKey,
    pub context: Context<'a>,
    /// The text to seal, or the message to open.
    pub input: &'a [u8],
}

/// Does a job again, and says how long that took. It is a contender for the stopwatch.
pub type Timer<'a> = Box<dyn FnMut() -> Result<[Duration; 1]> + 'a>;

pub trait Party {
    fn name(&self) -> &'static str;

    /// Whether it takes associated data.
    fn has_aad(&self) -> bool {
        true
    }

    /// Does the job once, and gives its output.
    fn perform<'a>(&'a mut self, job: Job<'a>) -> Result<(Vec<u8>, Timer<'a>)>;
}

/// [`Party::perform`] for a call in this process. The time includes dropping the output.
fn perform_here<'a, T: AsRef<[u8]>>(call: impl Fn() -> Result<T> + 'a) -> Result<(Vec<u8>, Timer<'a>)> {
    let output = call()?.as_ref().to_vec();
    let timer = move || {
        let start = Instant::now();
        black_box(call()?);
        Ok([start.elapsed()])
    };
    Ok((output, Box::new(timer)))
}
