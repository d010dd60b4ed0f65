//! `cargo xtask python`: the Python package is linted, installed and tested.

mod sealed_messages;
mod shared_keys;

use std::path::PathBuf;

use anyhow::Result;
use lab::expect::says;
use lab::process::Run;
use lab::{command, installed, workspace};

/// Debian's Python, with the linters and `cryptography`.
const DEBIAN: &str = "checks";

const EXCHANGE: &str = "
import latkex
key = latkex.PrivateKey.from_pem(latkex.PrivateKey.generate().to_pem())
ciphertext, sent = key.public_key().encapsulate()
print(key.decapsulate(ciphertext) == sent)
";

#[test]
#[ignore = "needs ruff"]
fn ruff_accepts_every_python_file() -> Result<()> {
    let (python, files) = (interpreter(DEBIAN)?, &python_files()?);
    for action in [&["format", "--check"][..], &["check"]] {
        let mut ruff = command!("{python} -m ruff {action...} --no-cache --config pyproject.toml {files...}");
        ruff.current_dir(source()).run()?;
    }
    Ok(())
}

/// mypy reads the source. stubtest compares the installed stubs with the compiled module.
#[test]
#[ignore = "needs mypy"]
fn mypy_and_stubtest_accept_the_types() -> Result<()> {
    let (python, source, scratch) = (interpreter(DEBIAN)?, source(), workspace::temp_dir()?);
    let mypy = || command!("{python} -I -m mypy --config-file {source}/pyproject.toml");
    let (tests, others): (Vec<_>, _) =
        python_files()?.into_iter().partition(|file| file.starts_with(source.join("tests")));
    mypy().args(others).current_dir(&scratch).run()?;
    // The package's tests pass wrong types on purpose, and use optional values that they know to be there.
    let allowed = ["arg-type", "no-untyped-call", "operator", "union-attr"];
    mypy().args(allowed.map(|code| format!("--disable-error-code={code}"))).args(tests).current_dir(&scratch).run()?;
    command!("{python} -I -m mypy.stubtest latkex").current_dir(&scratch).run()
}

/// The crate is a workspace of its own, which the main one's commands do not reach.
#[test]
#[ignore = "needs rustfmt and clippy"]
fn rustfmt_and_clippy_accept_the_extension() -> Result<()> {
    workspace::cargo().current_dir(source()).args(["fmt", "--check"]).run()?;
    let mut clippy = workspace::cargo();
    clippy.current_dir(source()).env("CARGO_TARGET_DIR", workspace::target_dir());
    // An extension on the stable ABI needs no interpreter to build against.
    clippy.env("PYO3_NO_PYTHON", "1").env("PYO3_BUILD_EXTENSION_MODULE", "1");
    clippy.args(["clippy", "--quiet", "--locked", "--", "-D", "warnings"]).run()
}

#[test]
#[ignore = "needs the wheel"]
fn the_wheel_is_tagged_for_every_python_from_3_9() -> Result<()> {
    says(&command!("ls").arg(workspace::kept_dir("wheel")?).read()?, "-cp39-abi3-")
}

#[test]
#[ignore = "needs the wheel, and Python 3.9, Debian's and 3.14"]
fn pytest_passes_on_each_python() -> Result<()> {
    let (source, scratch) = (source(), workspace::temp_dir()?);
    for python in ["3.9", DEBIAN, "3.14"].map(interpreter) {
        let python = python?;
        command!("{python} -I -m pytest --quiet -p no:cacheprovider {source}/tests").current_dir(&scratch).run()?;
    }
    Ok(())
}

/// The developer's guide installs from the folder. Cargo must compile pip's clone anew, and only the packaging is on
/// trial, so our own crates are not optimised.
#[test]
#[ignore = "needs pip and git"]
fn pip_installs_the_last_commit_from_git() -> Result<()> {
    let (python, root, folder) = (interpreter(DEBIAN)?, workspace::root(), workspace::temp_dir()?);
    let unoptimised =
        ["latkex-kernels", "latkex"].map(|name| format!("--config profile.release.package.{name}.opt-level=0"));
    let mut pip = command!("{python} -I -m pip install --no-cache-dir git+file://{root}#subdirectory=python --target");
    pip.arg(folder.path()).env("CARGO_TARGET_DIR", workspace::target_dir());
    pip.env("MATURIN_PEP517_ARGS", unoptimised.join(" ")).read()?;
    // These options leave only the current folder to import from, and not the installed wheel.
    let printed = command!("{python} -E -S -c {EXCHANGE}").current_dir(&folder).read()?;
    assert_eq!(printed, "True\n");
    Ok(())
}

/// One that has the wheel installed. With `-I`, it can import only what is installed.
fn interpreter(name: &str) -> Result<PathBuf> {
    Ok(installed::prefix(&format!("python-{name}"))?.join("bin/python"))
}

fn source() -> PathBuf {
    workspace::root().join("python")
}

/// All in the repository, committed or not.
fn python_files() -> Result<Vec<PathBuf>> {
    let root = workspace::root();
    let listing = command!("git -C {root} ls-files --cached --others --exclude-standard *.py *.pyi").read()?;
    says(&listing, "python/package/latkex/__init__.py")?;
    Ok(listing.lines().map(|file| root.join(file)).collect())
}
