//! Libraries of other languages, each in a program of this folder that answers one line with another.
//!
//! | Request | What the program does | Answer |
//! |---|---|---|
//! | `ACTION,SCHEME,KDF,AEAD,INFO,AAD` | Seals or opens the file `input` into `output` | `done` |
//! | `time` | Repeats the last call for 3 ms, a round of the stopwatch, and at least once | The median, in ns |
//!
//! The KDF and the AEAD are numbers. The file `key` holds the raw public key to seal, and the seed to open. Any failure
//! ends the program.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{Action, Job, Party, Timer};
use crate::process::Run;
use crate::{command, installed, workspace};

pub struct Peer {
    name: &'static str,
    has_aad: bool,
    child: Child,
    answers: BufReader<ChildStdout>,
    folder: TempDir,
}

impl Peer {
    pub fn c() -> Result<Self> {
        let program = workspace::c_program(&source("c"))?;
        Self::start("latkex, in C", Command::new(program))
    }

    pub fn python(interpreter: &Path) -> Result<Self> {
        let script = source("py");
        Self::start("latkex, in Python", command!("{interpreter} -I {script} latkex"))
    }

    pub fn cryptography(interpreter: &Path) -> Result<Self> {
        let script = source("py");
        let mut peer = Self::start("Python's cryptography", command!("{interpreter} -I {script} cryptography"))?;
        peer.has_aad = false;
        Ok(peer)
    }

    pub fn go() -> Result<Self> {
        let program = workspace::kept_dir("peers")?.join("seal_peer_go");
        installed::go()?.args(["build", "-o"]).arg(&program).arg(source("go")).run()?;
        Self::start("Go's crypto/hpke", Command::new(program))
    }

    /// Also for the benchmarks' programs, which have requests of their own.
    pub fn start(name: &'static str, mut command: Command) -> Result<Self> {
        let folder = workspace::temp_dir()?;
        command.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        let answers = BufReader::new(child.stdout.take().context("it has no output")?);
        Ok(Self { name, has_aad: true, child, answers, folder })
    }

    /// Has it do `request` once, with `input` in the file of that name.
    pub fn request(&mut self, request: &str, input: &[u8]) -> Result<()> {
        let input_file = self.folder.path().join("input");
        fs::write(&input_file, input)?;
        let answer = self.ask(request)?;
        ensure!(answer == "done", "{} answered `{answer}`", self.name);
        Ok(fs::remove_file(input_file)?)
    }

    /// Has it repeat the last request.
    pub fn timer(&mut self) -> Timer<'_> {
        Box::new(|| Ok([Duration::from_nanos(self.ask("time")?.parse()?)]))
    }

    fn ask(&mut self, request: &str) -> Result<String> {
        self.child.stdin.as_ref().context("it has no input")?.write_all(format!("{request}\n").as_bytes())?;
        let answer = (&mut self.answers).lines().next();
        Ok(answer.with_context(|| format!("{} ended on `{request}`", self.name))??)
    }
}

impl Party for Peer {
    fn name(&self) -> &'static str {
        self.name
    }

    fn has_aad(&self) -> bool {
        self.has_aad
    }

    fn perform<'a>(&'a mut self, Job { action, key, context, input }: Job<'a>) -> Result<(Vec<u8>, Timer<'a>)> {
        let [key_file, output_file] = ["key", "output"].map(|name| self.folder.path().join(name));
        match action {
            Action::Seal => fs::write(&key_file, key.public_key())?,
            Action::Open => fs::write(&key_file, key.to_seed().context("the key has no seed")?)?,
        }
        let (kdf, aead) = (context.kdf as u16, context.aead as u16);
        let (info, aad) = (str::from_utf8(context.info)?, str::from_utf8(context.aad)?);
        self.request(&format!("{},{},{kdf},{aead},{info},{aad}", action.name(), key.kem().name()), input)?;

        let output = fs::read(&output_file)?;
        // No file may stand in for a later job's, or be written to the disk while something is timed.
        [key_file, output_file].iter().try_for_each(fs::remove_file)?;
        Ok((output, self.timer()))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}

fn source(extension: &str) -> PathBuf {
    workspace::root().join("lab/src/sealed/seal_peer").with_extension(extension)
}
