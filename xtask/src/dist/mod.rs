//! `cargo xtask dist`: the Debian package, and a trial of every way to get latkex.

pub mod deb;
mod verify;

use anyhow::{Result, bail};

use crate::task;

const USAGE: &str = "cargo xtask dist                                 build the Debian package, and print its path
       cargo xtask dist --verify [STEP…] [--in FOLDER]  follow the README in a fresh clone of HEAD";

pub fn run(arguments: &[String]) -> Result<()> {
    match arguments {
        [] => println!("{}", deb::build()?.display()),
        _ if arguments.iter().any(|argument| task::asks_for_help(argument)) => {
            println!("Usage: {USAGE}\n\n{}", verify::help());
        }
        [flag, rest @ ..] if flag == "--verify" => verify::run(rest)?,
        _ => bail!("usage: {USAGE}"),
    }
    Ok(())
}
