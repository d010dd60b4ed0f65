//! `cargo xtask guides`: the pages in `docs/guides` as they are printed, and the manual's links.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use lab::page::Page;
use lab::process::Run;
use lab::{command, installed, workspace};
use manual::guide::{self, Step};
use manual::host;

/// Each new project compiles our crates again, and optimising them would take most of the run.
const UNOPTIMISED: &str = "[profile.release.package]\nlatkex.opt-level = 0\nlatkex-kernels.opt-level = 0\n";

#[test]
#[ignore = "needs lychee"]
fn links_and_anchors_between_the_pages_lead_somewhere() -> Result<()> {
    let (root, lychee) = (workspace::root(), installed::prefix("lychee")?.join("bin/lychee"));
    let listing = command!("git ls-files *.md").current_dir(&root).read()?;
    let pages: Vec<&str> = listing.lines().collect();
    ensure!(pages.contains(&"README.md"), "git does not list the manual's pages");
    command!("{lychee} --offline --include-fragments --no-progress {pages...}").current_dir(root).run()
}

#[test]
#[ignore = "makes a release build"]
fn research_reproduces_a_paper_and_judges_new_parameters() -> Result<()> {
    follow_in_clone("docs/guides/research.md")
}

#[test]
#[ignore = "needs gcc, make, pkg-config and Python"]
fn programs_in_rust_c_and_python_agree_on_keys() -> Result<()> {
    follow_in_clone("docs/guides/programs.md")
}

/// `cargo xtask dist` compiles everything again, so the package is made of the ordinary release build.
#[test]
#[ignore = "needs root, nginx and the Debian package"]
fn host_becomes_post_quantum_and_classical_again() -> Result<()> {
    host::follow(&guide::steps_of(&Page::read("docs/guides/host.md")?)?, &[installed::package()?])
}

/// Upgrades the package `openssl` to one that differs in a comment of its conffile, and takes the answer to the prompt.
const UPGRADE: &str = r#"
upgrade() {
    mkdir -p new/DEBIAN
    dpkg --listfiles openssl | tar --create --no-recursion --ignore-failed-read --files-from - 2> /dev/null | tar -xC new
    cp openssl.cnf new/etc/ssl
    echo "$1" | sed 's/^/# Changed for the answer /' >> new/etc/ssl/openssl.cnf
    echo /etc/ssl/openssl.cnf > new/DEBIAN/conffiles
    dpkg-query --show --showformat 'Package: openssl\nVersion: ${Version}.1\nArchitecture: ${Architecture}\n' openssl \
        > new/DEBIAN/control
    dpkg-deb --build -Znone new new.deb 2> /dev/null
    echo "$1" | dpkg --refuse-confold,confnew,confdef --install new.deb
}
"#;

#[test]
#[ignore = "needs root, nginx, promtool and the Debian package"]
fn an_upgrade_of_openssl_asks_and_the_alert_fires_if_the_new_file_is_taken() -> Result<()> {
    let rules = Page::read("docs/guides/host.md")?.block("yaml", "alert")?.to_owned();
    let status = "latkex status --connect --expect 443 --format prometheus";
    let prompt = "… Configuration file '/etc/ssl/openssl.cnf' … (Y/I/N/O/D/Z) [default=N] …";
    let steps = [
        Step::new(&format!("promtool check rules /dev/stdin << 'END'\n{rules}END")).prints("… 1 rules found"),
        Step::new(UPGRADE),
        Step::new("apt install ./latkex_*.deb\nlatkex openssl enable"),
        Step::new("upgrade N").prints(prompt),
        Step::new("test -f /etc/ssl/openssl.cnf.dpkg-dist\nsystemctl restart nginx"),
        Step::new(status).prints("… latkex_status_exit_status 0 … latkex_status_run_timestamp_seconds …"),
        Step::new("upgrade Y").prints(prompt),
        Step::new("latkex probe localhost"),
        Step::new(&format!("{status} # exit status 1")).prints("… latkex_status_exit_status 1 …"),
    ];
    host::follow(&steps, &[installed::package()?])
}

/// Starts in this clone, whose builds are reused. The folders that the guide makes with `mktemp` are removed after it.
fn follow_in_clone(page: &str) -> Result<()> {
    let scratch = workspace::temp_dir()?;
    fs::create_dir(scratch.path().join(".cargo"))?;
    fs::write(scratch.path().join(".cargo/config.toml"), UNOPTIMISED)?;

    let mut bash = Command::new("bash");
    bash.current_dir(workspace::root()).env("TMPDIR", scratch.path()).env("CARGO_TARGET_DIR", workspace::target_dir());
    // A guide takes the target folder to be inside the clone, which a developer's need not be. Cargo gave us the
    // variables that go, and `ring` is built again whenever they change.
    let preamble = "PATH=$CARGO_TARGET_DIR/release:$PATH; unset ${!CARGO_PKG_*} ${!CARGO_MANIFEST_*}";
    guide::follow(&guide::steps_of(&Page::read(page)?)?, preamble, &mut bash)
}
