//! `cargo xtask dist`: the Debian packages, the archive and the wheel, and a trial of every way to get latkex.

mod archive;
pub mod compiler;
mod contents;
pub mod deb;
pub mod glibc;
mod notices;
mod tree;
mod wheel;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use lab::process::Run;
use lab::workspace::{MODULE_CRATE, PROGRAM_CRATE};
use lab::{command, installed, workspace};

use crate::{install, manual};
use glibc::Sysroot;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LIBRARY_CRATE: &str = "latkex-ffi";
/// Each is built alone, as the checks of timing build it, so that it gets no feature that only another one needs.
const CRATES: [&str; 3] = [PROGRAM_CRATE, MODULE_CRATE, LIBRARY_CRATE];
const TOOLS: &[&str] = &["binutils", "dpkg-dev"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Follow the manual in a fresh clone of HEAD: all of it, or some of the steps run, test, build, lintian, deb,
    /// status, dev, archive, reproduce, c, python, wheel, install and library
    #[arg(long, value_name = "STEP", num_args = 0..)]
    verify: Option<Vec<String>>,
    /// Keep the clone and its builds in this folder, for the next run to reuse
    #[arg(long = "in", value_name = "DIR", requires = "verify")]
    kept: Option<PathBuf>,
}

pub fn run(Arguments { verify, kept }: &Arguments) -> Result<()> {
    match verify {
        Some(steps) => manual::verify(steps, kept.as_deref()),
        None => release(),
    }
}

fn release() -> Result<()> {
    install::apt(TOOLS)?;
    // The manual's patterns must match no file of an earlier version.
    let output = workspace::emptied_dir("dist")?;
    let files = if installed::program("micromamba").is_ok() {
        let sysroot = Sysroot::install(glibc::OLDEST)?;
        let built = compiler::build_portable(&CRATES, &sysroot)?;
        let others = vec![archive::pack(&built, &output)?, wheel::pack(&sysroot, &output)?];
        [deb::pack_all(&built, &output)?, others].concat()
    } else {
        let files = deb::pack_all(&compiler::build_native(&CRATES)?, &output)?;
        eprintln!(
            "warning: micromamba is not on the path, so these packages are for this machine's glibc, they are not \
             reproducible, and there is no archive or wheel; see docs/install.md"
        );
        files
    };
    let names = files.iter().filter_map(|file| file.file_name());
    fs::write(output.join("SHA256SUMS"), command!("sha256sum {names...}").current_dir(&output).read()?)?;
    for file in files {
        println!("{}", file.display());
    }
    Ok(())
}
