//! What `cargo xtask dist` builds, and the Debian packages in use.

use anyhow::{Result, bail, ensure};
use lab::process::Run;
use lab::{command, workspace};
use latkex::Kem;
use manual::guide::{self, Step};
use manual::host;

use crate::newcomer::Newcomer;

/// The project has no mail address. Debian wants one in the field `Maintainer`, and in a changelog of its own form.
const OVERRIDDEN: &str = "malformed-contact Maintainer";
const TOLERATED_WARNING: &str = "syntax-error-in-debian-changelog \"not a Debian changelog\"";

const WITH_CMAKE: &str = "cmake -S /usr/share/doc/liblatkex-ffi-dev/examples -B build\ncmake --build build";

#[test]
#[ignore = "needs micromamba"]
fn build_gives_files_that_match_their_checksums() -> Result<()> {
    let checksums = &Newcomer::arrive()?.released("SHA256SUMS")?[0];
    command!("sha256sum --check {checksums}").current_dir(checksums.with_file_name("")).run()
}

/// The second builder has nothing of the first but its compilers.
#[test]
#[ignore = "needs micromamba"]
fn reproduce_gives_the_same_bytes_elsewhere() -> Result<()> {
    const DIGESTS: &str = "sha256sum target/xtask/dist/*";
    let first = Newcomer::arrive()?;
    first.released("*")?;
    let expected = first.follow(DIGESTS)?;
    let folder = workspace::temp_dir()?;
    let second = Newcomer::arrive_in(&folder.path().join("a second builder"))?;
    second.follow("umask 077; TZ=Pacific/Auckland cargo xtask dist")?;
    let rebuilt = second.follow(DIGESTS)?;
    ensure!(rebuilt == expected, "first:\n{expected}second, which is kept in {:?}:\n{rebuilt}", folder.keep());
    Ok(())
}

#[test]
#[ignore = "needs lintian"]
fn lintian_misses_only_a_mail_address() -> Result<()> {
    let packages = &Newcomer::arrive()?.released("*.deb")?;
    // Its status would count an overridden error that it is asked to show, so we judge the report.
    let report = command!("lintian --no-cfg --allow-root --show-overrides --fail-on none {packages...}").read()?;

    let is_override = |line: &str| line.starts_with("O:") && line.contains(OVERRIDDEN);
    let is_tolerated = |line: &str| line.starts_with("W:") && line.contains(TOLERATED_WARNING);
    let is_expected = |line: &str| is_override(line) || is_tolerated(line) || line.starts_with("N:");
    ensure!(report.lines().all(is_expected), "lintian says:\n{report}");
    let checked = report.lines().filter(|line| is_override(line)).count();
    ensure!(checked == packages.len(), "lintian did not check every package:\n{report}");
    Ok(())
}

#[test]
#[ignore = "needs root and nginx"]
fn deb_and_the_readme_make_nginx_post_quantum() -> Result<()> {
    let newcomer = Newcomer::arrive()?;
    let readme = newcomer.page("README.md")?;
    let [build, install, ref enable @ .., probe] = readme.commands("apt install")?[..] else {
        bail!("the README must build, install, enable and probe");
    };
    let steps = [
        Step::new(build),
        Step::new(install),
        // nginx must begin classical, which needs OpenSSL before 3.5.
        Step::new("latkex probe localhost # exit status 1").prints("… no-pq-group …"),
        Step::new(&enable.join("\n")),
        Step::new(probe).prints(&format!("… localhost yes {} …", Kem::default())),
    ];
    host::follow(&steps, &newcomer.released("*.deb")?)
}

/// The operator's guide runs `latkex status --connect` before and after `enable`.
#[test]
#[ignore = "needs root and nginx"]
fn status_finds_nginx_classical_and_then_post_quantum() -> Result<()> {
    let newcomer = Newcomer::arrive()?;
    let page = newcomer.page("docs/guides/host.md")?;
    page.command("latkex status --connect")?;
    page.block("text", "no (no-pq-group)")?;
    page.block("text", "Listeners: 1 post-quantum")?;
    host::follow(&guide::steps_of(&page)?, &newcomer.released("*.deb")?)
}

#[test]
#[ignore = "needs root, nginx, gcc, pkg-config and CMake"]
fn dev_packages_build_the_c_example_shared_and_static() -> Result<()> {
    let newcomer = Newcomer::arrive()?;
    let page = newcomer.page("docs/install.md")?;
    let exchange = format!("… {} …", crate::c_example_line());
    let steps = [
        Step::new(page.command("cargo xtask dist")?),
        Step::new(page.block("sh", "liblatkex-ffi-dev/examples")?).prints(&exchange),
        Step::new(WITH_CMAKE),
        Step::new("build/example").prints(&exchange),
        Step::new("apt remove liblatkex-ffi-dev"),
        Step::new("./example").prints(&exchange),
        Step::new("apt remove liblatkex-ffi0"),
        Step::new("./example # exit status 127").prints("… liblatkex_ffi.so.0: cannot open …"),
        Step::new("build/example_static").prints(&exchange),
    ];
    host::follow(&steps, &newcomer.released("*.deb")?)
}
