//! `cargo xtask tor`: fetches Debian's Tor, and starts the program or the tests in `tor/checks`.
//!
//! Remove `target/xtask/installed/tor` to start again from Debian's latest release.

use std::fs;

use anyhow::Result;
use lab::process::Run;
use lab::{command, workspace};

use crate::install;
use crate::start::Selection;

const DEBIAN: &[&[&str]] = &[
    install::LAB,
    &["autoconf", "automake", "curl", "gcc", "libevent-dev", "libssl-dev", "make", "patch", "zlib1g-dev"],
    // For Debian's own build of Tor.
    &["libcap2", "liblzma5", "libseccomp2", "libsystemd0", "libzstd1"],
];

/// Unpacks Tor's source and Debian's package into `$1`. Installing that would start a service that joins the public
/// network. apt keeps its lists in the current folder, so the machine's configuration needs no `deb-src` line.
const UNPACK_TOR: &str = r#"
mkdir -p lists/partial archives/partial "$1/source"
. /etc/os-release
apt-get indextargets --no-release-info --format '$(IDENTIFIER) $(COMPONENT) $(REPO_URI) $(RELEASE)' |
    sed -n "s/^Packages main \(.* $VERSION_CODENAME.*\)/deb \1 main\ndeb-src \1 main/p" | sort -u > sources
apart() {
    "$@" -o Acquire::Retries=3 -o Acquire::Languages=none -o APT::Sandbox::User=root -o Dir::Cache="$PWD" \
        -o Dir::Etc::SourceList="$PWD/sources" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$PWD/lists"
}
# Repositories other than Debian's may fail here, for want of their keys or of source. They don't matter.
apart apt-get -qq update || true
version=$(apart apt-cache madison tor | awk '/Packages$/ && $3 ~ /^0\.4\.9\./ { print $3; exit }')
apart apt-get -qq download "tor=${version:?apt offers no Tor 0.4.9}"
apart apt-get -qq source --download-only "tor=$version"
dpkg-deb --extract tor_*.deb "$1/stock"
tar --extract --no-same-owner --strip-components=1 --directory "$1/source" --file tor_*.orig.tar.gz
"#;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    task: Option<Task>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Subcommand)]
enum Task {
    /// Only build Tor, and write the change as diffs
    Build,
    /// Fetch a page and a file through a private network
    Demo {
        /// mlkem768, newhope2016, ees443ep1 or null
        #[arg(default_value = "mlkem768")]
        handshake: String,
    },
}

pub fn run(arguments: &Arguments) -> Result<()> {
    match &arguments.task {
        Some(Task::Build) => start("build", &[]),
        Some(Task::Demo { handshake }) => start("demo", std::slice::from_ref(handshake)),
        // A network spends most of its start waiting for the first vote, so all tests start together.
        None => arguments.selection.run("patched_tor", 16, || {
            install::openssl("3.5")?;
            install::go()?;
            start("build", &[])
        }),
    }
}

/// `cargo xtask bench tor`
pub fn bench(arguments: &[String]) -> Result<()> {
    start("bench", arguments)
}

fn start(task: &str, arguments: &[String]) -> Result<()> {
    install::apt(&DEBIAN.concat())?;
    install::once("tor", UNPACK_TOR, |prefix| {
        // The builds there were made from another source.
        fs::remove_dir_all(workspace::kept_dir("tor")?)?;
        let scratch = workspace::temp_dir()?;
        command!("sh -ec {UNPACK_TOR} sh {prefix}").current_dir(&scratch).read().map(drop)
    })?;
    workspace::cargo()
        .args(["run", "--quiet", "--release", "--package", "tor-checks", "--", task])
        .args(arguments)
        .run()
}
