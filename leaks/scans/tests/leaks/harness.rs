//! The program of `leaks/harness`, built with line numbers.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use lab::process::Run;
use lab::{backends, command, workspace};

/// The packages that are built at each level. Their dependencies are built once, as a release.
const OURS: [&str; 6] = ["latkex-kernels", "latkex", "latkex-onion", "latkex-ffi", "latkex-rustls", "leak-harness"];

pub struct Harness {
    /// Its `opt-level`.
    pub level: &'static str,
    pub program: PathBuf,
}

impl Harness {
    pub fn at_each_level() -> Result<Vec<Self>> {
        ["3", "s", "1"]
            .map(|level| Self::build(level, |_| if level == "s" { "'s'" } else { level }))
            .into_iter()
            .collect()
    }

    pub fn build(level: &'static str, level_of: impl Fn(&str) -> &'static str) -> Result<Self> {
        // One at a time, because Cargo puts every level's program in the same place.
        static BUILT: Mutex<Vec<&str>> = Mutex::new(Vec::new());
        let mut built = BUILT.lock().expect("no thread panics with the lock");
        let program = workspace::kept_dir("timing")?.join(format!("leak-harness-{level}"));
        if !built.contains(&level) {
            build_with_lines("leak-harness", level_of)?;
            // Moved and not copied: a file that was open for writing while another test forked could not be run.
            fs::rename(workspace::target_dir().join("release/leak-harness"), &program)?;
            built.push(level);
        }
        Ok(Self { level, program })
    }

    pub fn listing(&self) -> Result<String> {
        command!("objdump -d -C --no-show-raw-insn").arg(&self.program).read()
    }

    /// Each step must fit 16 KiB of its caller's stack, and leave nothing there or in a register.
    pub fn search_stack(&self) -> Result<()> {
        let Self { level, program } = self;
        backends::on_each(|backend| {
            let outcome = command!("{program} residue usual").env("LATKEX_BACKEND", backend.name()).read()?;
            println!("opt-level {level}, {}: {}", backend.name(), outcome.trim());
            Ok(())
        })
    }
}

/// Builds a release of `package`, except that our own packages have these levels, and line numbers.
pub fn build_with_lines(package: &str, level_of: impl Fn(&str) -> &'static str) -> Result<()> {
    let mut cargo = workspace::cargo();
    cargo.args(["build", "--quiet", "--release", "--package", package]);
    for ours in OURS {
        for setting in [&format!("opt-level={}", level_of(ours)), "debug='line-tables-only'", "strip=false"] {
            cargo.arg(format!("--config=profile.release.package.{ours}.{setting}"));
        }
    }
    cargo.run()
}
