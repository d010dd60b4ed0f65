//! An emulated CPU, and what the library must do on it.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use lab::backends;
use lab::process::Run;

#[derive(Clone)]
pub struct Cpu {
    /// QEMU and its options.
    pub emulator: Vec<String>,
    /// Shared libraries for the emulated program.
    pub preloaded: Vec<String>,
    /// The architecture's back ends, slowest first.
    pub backends: &'static [&'static str],
    /// The one that must be chosen.
    pub best: &'static str,
}

impl Cpu {
    /// `emulator` is a command line whose words hold no space.
    pub fn new(emulator: &str, backends: &'static [&'static str], best: &'static str) -> Self {
        Self { emulator: emulator.split(' ').map(String::from).collect(), preloaded: Vec::new(), backends, best }
    }

    pub fn with_option(mut self, option: &str, value: impl ToString) -> Self {
        self.emulator.extend([option.into(), value.to_string()]);
        self
    }

    pub fn with_library(mut self, library: &Path) -> Self {
        self.preloaded.push(library.display().to_string());
        // QEMU takes the last setting of a variable.
        let setting = format!("LD_PRELOAD={}", self.preloaded.join(":"));
        self.with_option("-E", setting)
    }

    /// A command that runs `program` on this CPU.
    pub fn run(&self, program: &Path) -> Command {
        let mut emulator = Command::new(&self.emulator[0]);
        emulator.args(&self.emulator[1..]).arg(program).env_remove("LATKEX_BACKEND");
        emulator
    }

    /// Checks which back end is chosen under each value of `LATKEX_BACKEND`, and then the known answers with the
    /// arguments `which`.
    pub fn check(&self, known_answers: &Path, which: &[&str]) -> Result<()> {
        let name = self.emulator.join(" ");
        let best = self.backends.iter().position(|&name| name == self.best).context("no such back end")?;
        let caps = self.backends.iter().enumerate().map(|(rank, &cap)| (Some(cap), self.backends[rank.min(best)]));
        for (cap, expected) in caps.chain([(None, self.best), (Some("sve9"), "portable")]) {
            let chosen = self.run(known_answers).arg("backend").envs(cap.map(|cap| ("LATKEX_BACKEND", cap))).read()?;
            let (chosen, cap) = (chosen.trim(), cap.unwrap_or_default());
            ensure!(chosen == expected, "{name} with LATKEX_BACKEND={cap} chose {chosen}, not {expected}");
        }
        check_answers(&name, self.run(known_answers).args(which))
    }
}

/// Runs the known-answer program, and records the back ends that it says it ran.
pub fn check_answers(place: &str, known_answers: &mut Command) -> Result<()> {
    let outcome = known_answers.read()?;
    print!("{place}: {outcome}");
    let (_, ran) = outcome.trim().split_once(" schemes right on ").context("the program gave no verdict")?;
    backends::record(&ran.split(", ").collect::<Vec<_>>())
}
