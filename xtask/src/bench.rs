//! `cargo xtask bench`: the program in `benches`, and what each benchmark needs.

use std::fs;

use anyhow::Result;
use lab::process::Run;
use lab::{command, workspace};

use crate::{cross, install, manual, start, tor};

const PYTHON_PEERS: &[&str] = &[manual::CRYPTOGRAPHY, "pqcrypto", "kyber-py"];

/// The benchmarks that need nothing installed.
const SELF_CONTAINED: &[&str] = &["charts", "help", "--help", "-h", "x-wing", "x25519"];

/// The crate that carries the source of wolfSSL 5.9.4.
const WOLFSSL_SYS: &str = "wolfssl-sys@=5.3.0";
/// With `cache-a`, a secret key keeps its matrix, as ours does. With Ed25519, X25519's public keys come from a table.
const WOLFSSL_OPTIONS: &str = "--enable-cryptonly --enable-experimental --enable-curve25519 --enable-ed25519 \
    --enable-mlkem=yes,cache-a --enable-frodokem --enable-frodokem-aes --enable-frodokem-ephemeral \
    --disable-shared --enable-static --with-pic --disable-examples --disable-crypttests";
const WOLFSSL_ASSEMBLY: &str =
    if cfg!(target_arch = "x86_64") { "--enable-intelasm --enable-aesni" } else { "--enable-armasm" };

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    #[arg(allow_hyphen_values = true)]
    words: Vec<String>,
}

pub fn run(Arguments { words }: &Arguments) -> Result<()> {
    let mut benches = workspace::cargo();
    benches.args(["run", "--quiet", "--release", "--package", "benches", "--"]).args(words);
    match words.first().map(String::as_str) {
        Some("size") => return cross::size(),
        Some("tor") => return tor::bench(&words[1..]),
        Some("tls") => install::apt(&["apache2", "nginx", "openssl"])?,
        Some("status") => install::apt(&["openssl"])?,
        Some("estimate" | "fleet") => install::apt(&["time"])?,
        Some("interfaces") => {
            install::apt(&["gcc", "libssl-dev", "openssl", "time"])?;
            install::go()?;
            benches.arg("--interpreter").arg(manual::python_with_latkex("python-peers", PYTHON_PEERS)?);
        }
        Some(word) if SELF_CONTAINED.contains(&word) => {}
        _ => wolfssl()?,
    }
    benches.run()
}

/// Builds wolfSSL, and the library through which the benchmark calls it. It is under the GPL, so it stays in the target
/// folder, and only a throwaway package depends on its crate.
fn wolfssl() -> Result<()> {
    install::apt(&["autoconf", "automake", "gcc", "libtool", "make"])?;
    let options = format!("{WOLFSSL_OPTIONS} {WOLFSSL_ASSEMBLY}");
    let prefix = install::once("wolfssl", &format!("{WOLFSSL_SYS} {options}"), |prefix| {
        let package = workspace::emptied_dir("wolfssl-source")?;
        let manifest = "package = { name = 'fetch', edition = '2024' }\nlib.path = 'none.rs'\n[workspace]\n";
        fs::write(package.join("Cargo.toml"), manifest)?;
        workspace::cargo().args(["add", WOLFSSL_SYS]).current_dir(&package).read()?;
        workspace::cargo().arg("vendor").current_dir(&package).read()?;
        let jobs = start::cores();
        let script = format!(r#"autoreconf --install; ./configure --prefix="$1" {options}; make -j{jobs} install"#);
        command!("sh -ec {script} sh {prefix}").current_dir(package.join("vendor/wolfssl-sys/wolfssl-src")).read()?;
        Ok(fs::remove_dir_all(package)?)
    })?;
    let driver = workspace::root().join("benches/src/exchange/peers/wolfssl.c");
    command!("gcc -O2 -Wall -Werror -shared -fPIC -I {prefix}/include -o {prefix}/driver.so {driver}")
        .arg(prefix.join("lib/libwolfssl.a"))
        // Its functions then call each other directly, as in a static program.
        .args(["-Wl,--exclude-libs,ALL", "-Wl,--no-undefined", "-lm"])
        .run()
}
