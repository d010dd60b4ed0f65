//! `cargo xtask bounds`: proves the kernels' ranges and results, and then that injected faults fail those proofs.

use anyhow::Result;
use lab::process::Run;
use lab::workspace;

#[derive(clap::Args)]
pub struct Arguments {
    /// Run only these proofs
    #[arg(value_name = "PROOF")]
    names: Vec<String>,
}

pub fn run(Arguments { names }: &Arguments) -> Result<()> {
    for features in ["", "injections"] {
        let mut cargo = workspace::cargo();
        cargo.args(["run", "--release", "--package", "kernel-proofs", "--features", features, "--"]);
        // Capturing one for each error would be slow, and failed proofs are expected of the injected faults.
        cargo.args(names).env("RUST_LIB_BACKTRACE", "0").run()?;
    }
    println!("bounds: this ran the source that all back ends share, at both widths, and depends on no CPU");
    Ok(())
}
