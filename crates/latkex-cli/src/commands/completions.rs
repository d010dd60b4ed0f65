//! `latkex completions`

use crate::outcome::{Outcome, Verdict};
use crate::{interface, output};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Outcome {
    // The generator panics when a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut interface(), "latkex", &mut script);
    output::bytes(&script)?;
    Ok(Verdict::Yes)
}
