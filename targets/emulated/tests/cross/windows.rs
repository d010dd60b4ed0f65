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
    let (source, folder) = (workspace::root().join("crates/latkex-ffi"), workspace::temp_dir()?);
    let mut gcc = command!(
        "x86_64-w64-mingw32-gcc -Wall -Werror -I{source}/include -o example.exe {source}/examples/example.c
        {library} {SYSTEM_LIBRARIES...}"
    );
    gcc.current_dir(&folder).run()?;

    let prefix = folder.path().join("wine");
    for scheme in ["X25519MLKEM768", "SecP256r1MLKEM768", "X-Wing", "FrodoKEM-640-AES", "newhope2016", "ees443ep1"] {
        let mut wine = command!("{WINE} example.exe {scheme}");
        let printed = wine.current_dir(&folder).env("WINEPREFIX", &prefix).env("WINEDEBUG", "-all").read()?;
        says(printed.lines().find(|line| line.starts_with(scheme)).unwrap_or_default(), "the keys agree")?;
    }
    // Its server would outlive the test by some seconds.
    command!("/usr/lib/wine/wineserver --wait").env("WINEPREFIX", prefix).run()
}
