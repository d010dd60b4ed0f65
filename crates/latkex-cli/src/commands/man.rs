//! `latkex man`

use std::fs;
use std::path::PathBuf;

use crate::outcome::{Context, Outcome, Verdict};
use crate::{interface, output};

#[derive(clap::Args)]
pub struct Args {
    /// Write latkex.1 and a page for each subcommand into this folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    if let Some(folder) = args.out_dir {
        fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(interface(), &folder))
            .context(format_args!("cannot write to {}", folder.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(interface()).render(&mut page).context("cannot render the page")?;
        output::bytes(&page)?;
    }
    Ok(Verdict::Yes)
}
