//! `cargo xtask compat`: code that was written for the last release still builds and works on today's libraries.
//!
//! That code is the release's own program, examples and tests, and a use of each of its public items. The tests are
//! built and not run, because a result may have been corrected since.

mod workspace;

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use latkex::Kem;
use serde_json::Value;

use self::workspace::{Mixed, PREFIX};
use crate::tools;
use crate::tools::expect::says;
use crate::tools::process::Run;
use crate::tools::release::COMMIT;

pub fn run(arguments: &[String]) -> Result<()> {
    ensure!(arguments.is_empty(), "`cargo xtask compat` takes no arguments");
    let mixed = Mixed::new()?;
    let built = mixed.build().context("code that was written for the release no longer builds")?;
    run_program(&built.join(format!("{PREFIX}latkex")))?;
    run_examples(&built.join("examples"))?;
    run_c(&mixed.released_crate("latkex-ffi"), &built)?;
    println!("compat: the code of {COMMIT:.7} builds on today's libraries, and its program and examples work");
    Ok(())
}

/// Takes the released program through each library that it uses.
fn run_program(program: &Path) -> Result<()> {
    let latkex = |arguments: &[&str]| Command::new(program).args(arguments).read();
    let default = Kem::default();

    says(&latkex(&["list"])?, default.name())?;

    let report: Value = serde_json::from_str(&latkex(&["handshake", "--json"])?)?;
    let groups = report["groups"].as_array().context("`handshake` listed no groups")?;
    ensure!(groups.iter().any(|group| group["negotiated"] == default.name()), "no {default} in {report:#}");

    let table = ["estimate", "noise", "--variance", "1.75", "--bits", "12", "--order", "100", "--json"];
    says(&latkex(&table)?, "ln_renyi")?;

    // Only the file's name goes into the configuration.
    let module = program.to_str().context("the target folder's path is not UTF-8")?;
    says(&latkex(&["openssl", "config", "--module", module])?, default.name())?;

    let latkex = tools::latkex::Latkex::at(program.to_owned());
    let site = latkex.serve(&[])?;
    let probed = latkex.probe(site.port, &[])?;
    ensure!(probed.report["post_quantum"] == true, "the probe of the program's own server gave {probed:#?}");
    Ok(())
}

fn run_examples(examples: &Path) -> Result<()> {
    let output_of = |name: &str| Command::new(examples.join(format!("{PREFIX}{name}"))).read();
    says(&output_of("loopback")?, Kem::default().name())?;
    says(&output_of("pinned_server")?, "both ends hold the same keys")
}

/// With the released header, C programs test the binary interface. With today's, they test the declarations.
fn run_c(released: &Path, libraries: &Path) -> Result<()> {
    let folder = tools::workspace::temp_dir()?;
    let program = folder.path().join("program");
    for headers in [released.join("include"), tools::workspace::root().join("crates/latkex-ffi/include")] {
        let build = |source: &str| {
            let mut compiler = Command::new(env::var_os("CC").unwrap_or_else(|| "cc".into()));
            compiler.args(["-std=c11", "-Wall", "-Werror", "-Wno-deprecated-declarations", "-pthread"]);
            compiler.arg("-I").arg(&headers).arg(released.join(source));
            compiler.arg("-L").arg(libraries).args(["-llatkex_ffi", "-o"]).arg(&program).run()
        };
        build("tests/api.c")?;
        build("examples/example.c")?;
        says(&Command::new(&program).env("LD_LIBRARY_PATH", libraries).read()?, "the keys agree")?;
    }
    Ok(())
}
