//! The C library for Windows, built with MinGW and run under Wine.

use anyhow::Result;
use lab::expect::says;
use lab::process::Run;
use lab::{command, workspace};

use crate::toolchain::{self, WINDOWS};

const WINE: &str = "/usr/lib/wine/wine64";
/// What Rust's standard library takes from Windows.
const SYSTEM_LIBRARIES: [&str; 3] = ["-lntdll", "-luserenv", "-lws2_32"];

#[test]
#[ignore = "needs MinGW and Wine"]
fn the_c_example_agrees_on_keys() -> Result<()> {
    let mut cargo = toolchain::cargo("rustc", WINDOWS)?;
    cargo.args(["--release", "--package=latkex-ffi", "--crate-type=staticlib"]).run()?;
    let library = toolchain::built(WINDOWS, "release/liblatkex_ffi.a")?;
    let (root, folder) = (workspace::root(), workspace::temp_dir()?);
    let (ffi, gcc) = (root.join("crates/latkex-ffi"), || command!("x86_64-w64-mingw32-gcc -Wall -Werror"));
    let mut example = gcc();
    example.arg(ffi.join("examples/example.c")).arg("-I").arg(ffi.join("include")).arg(library).args(SYSTEM_LIBRARIES);
    example.args(["-o", "example.exe"]).current_dir(&folder).run()?;
    let mut randomness = gcc();
    randomness.arg(root.join("targets/emulated/tests/cross/bcryptprimitives.c"));
    randomness.args(["-shared", "-o", "bcryptprimitives.dll"]).current_dir(&folder).run()?;

    let prefix = folder.path().join("wine");
    for scheme in ["X25519MLKEM768", "SecP256r1MLKEM768", "X-Wing", "FrodoKEM-640-AES", "newhope2016", "ees443ep1"] {
        let mut wine = command!("{WINE} example.exe {scheme}");
        // Without these two, Wine does not offer to download .NET and a browser.
        wine.env("WINEDLLOVERRIDES", "mscoree,mshtml=").env("WINEPREFIX", &prefix);
        let printed = wine.current_dir(&folder).read()?;
        says(printed.lines().find(|line| line.starts_with(scheme)).unwrap_or_default(), "the keys agree")?;
    }
    // Its server would outlive the test by some seconds.
    command!("/usr/lib/wine/wineserver --wait").env("WINEPREFIX", prefix).run()
}
