//! latkex as a Rust library, and as a program.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use tempfile::TempDir;

use super::{Action, Job, Party, Timer, perform_here};
use crate::process::Run;
use crate::workspace;

pub struct Rust;

impl Party for Rust {
    fn name(&self) -> &'static str {
        "latkex, in Rust"
    }

    fn perform<'a>(&'a mut self, Job { action, key, context, input }: Job<'a>) -> Result<(Vec<u8>, Timer<'a>)> {
        let public_key = key.public_key();
        match action {
            Action::Seal => perform_here(move || Ok(public_key.seal(input, &context)?)),
            Action::Open => perform_here(move || Ok(key.open(input, &context)?)),
        }
    }
}

/// `latkex key`, from a file to a file. Its times are those of the whole process.
pub struct Program {
    latkex: PathBuf,
    folder: TempDir,
}

impl Program {
    pub fn build() -> Result<Self> {
        Ok(Self { latkex: workspace::latkex()?, folder: workspace::temp_dir()? })
    }

    /// Writes the job's files, and gives the arguments that do it.
    pub fn prepare(&self, Job { action, key, context, input }: Job) -> Result<Vec<String>> {
        let [key_file, input_file, output_file] =
            ["key.pem", "input", "output"].map(|name| self.folder.path().join(name).display().to_string());
        match action {
            Action::Seal => fs::write(&key_file, key.public_key().to_pem()?)?,
            Action::Open => fs::write(&key_file, key.to_pem())?,
        }
        fs::write(&input_file, input)?;
        let arguments = [
            &["key", action.name(), &key_file, "--in", &input_file, "--out", &output_file][..],
            &["--info", str::from_utf8(context.info)?, "--aad", str::from_utf8(context.aad)?],
            &["--kdf", context.kdf.name(), "--aead", context.aead.name()],
        ];
        Ok(arguments.concat().into_iter().map(String::from).collect())
    }
}

impl Party for Program {
    fn name(&self) -> &'static str {
        "latkex, the program"
    }

    fn perform<'a>(&'a mut self, job: Job<'a>) -> Result<(Vec<u8>, Timer<'a>)> {
        let (mut command, file) = (Command::new(&self.latkex), self.folder.path().join("output"));
        command.args(self.prepare(job)?).read()?;
        let output = fs::read(&file)?;
        fs::remove_file(&file)?;
        let timer = move || {
            let start = Instant::now();
            command.read()?;
            let time = start.elapsed();
            fs::remove_file(&file)?;
            Ok([time])
        };
        Ok((output, Box::new(timer)))
    }
}
