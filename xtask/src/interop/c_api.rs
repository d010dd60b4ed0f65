//! The C API as its users get it: installed by its makefile, found by pkg-config, and run under valgrind.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::process::Run;
use crate::tools::{install, workspace};

/// What is still reachable at the end is no leak: the library computes a public table on first use, and keeps it.
const VALGRIND: &[&str] =
    &["--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=definite,indirect,possible", "--log-fd=1"];

pub fn run(_: &[String]) -> Result<()> {
    install::apt(&["gcc", "g++", "make", "pkg-config", "valgrind"])?;
    let (package, prefix) = (workspace::root().join("crates/latkex-ffi"), workspace::temp_dir()?);
    Command::new("make")
        .args(["--silent", "build", "install"])
        .current_dir(&package)
        .env("CARGO_TARGET_DIR", workspace::target_dir())
        .env("PREFIX", prefix.path())
        .run()?;

    let (libraries, program) = (prefix.path().join("lib"), prefix.path().join("program"));
    let flags = |options: &[&str]| {
        Command::new("pkg-config")
            .args(options)
            .arg("latkex")
            .env("PKG_CONFIG_PATH", libraries.join("pkgconfig"))
            .read()
    };
    let shared = flags(&["--cflags", "--libs"])?;
    let archive = flags(&["--cflags", "--libs", "--static"])?.replace("-llatkex_ffi", "-l:liblatkex_ffi.a");
    Command::new("g++")
        .args(["-fsyntax-only", "-Wall", "-Werror", "-x", "c++"])
        .arg(prefix.path().join("include/latkex.h"))
        .run()?;

    for (source, linking, flags) in [
        ("examples/example.c", "shared", &shared),
        ("examples/example.c", "static", &archive),
        ("tests/api.c", "shared", &shared),
    ] {
        let mut compiler = Command::new("gcc");
        compiler.args(["-g", "-pthread", "-o"]).arg(&program).arg(package.join(source));
        compiler.args(flags.split_whitespace()).run()?;
        let mut valgrind = Command::new("valgrind");
        valgrind.args(VALGRIND).arg(&program).envs((linking == "shared").then_some(("LD_LIBRARY_PATH", &libraries)));
        let report = valgrind.read()?;
        ensure!(report.contains("ERROR SUMMARY: 0 errors"), "{report}");
        println!("{source}, {linking}: no errors and no leaks under valgrind");
        report.lines().filter(|line| !line.starts_with("==")).for_each(|line| println!("  {line}"));
    }
    Ok(())
}
