//! `cargo xtask interop`: the tests named `interop*` in each crate, and the programs that they need.

use std::fs;

use anyhow::Result;
use lab::process::Run;
use lab::{command, installed, workspace};

use crate::start::{self, Selection};
use crate::{dist, install};

const WEB_SERVERS: &[&str] = &["apache2", "haproxy", "nginx"];

const DEBIAN: &[&[&str]] = &[
    install::LAB,
    WEB_SERVERS,
    &["cron", "libnginx-mod-mail", "lighttpd", "lighttpd-mod-openssl", "postgresql", "socat", "stunnel4", "systemd"],
    // The core package has MariaDB's server, without the cluster and backup tools.
    &["dovecot-imapd", "dovecot-pop3d", "mariadb-server-core", "openssh-server", "postfix", "slapd"],
    &["dovecot-managesieved", "openvpn", "redis-server", "vsftpd"],
    // Debian's promtool comes with Prometheus.
    &[
        "chromium",
        "curl",
        "fonts-dejavu-core",
        "gnutls-bin",
        "libbcprov-java",
        "nodejs",
        "prometheus",
        "python3",
        "ruby",
    ],
    &["binutils", "cmake", "g++", "gcc", "libgc-dev", "libssl-dev", "make", "pkg-config", "valgrind"],
    &["acl", "attr", "debian-archive-keyring", "libcap2-bin", "strace"],
];

const OPENSSL: [&str; 8] = ["1.0.2", "1.1.1", "3.0.0", "3.0.2", "3.4", "3.5.5", "3.5", "4.0"];

/// Unpacks Postfix with all that it needs, and Docker's proxy, into `$1`. apt keeps its state in the current folder, so
/// the machine's own is left alone.
const UNPACK_DEBIAN_13: &str = r#"
set -e
mkdir -p lists/partial archives/partial root
touch status
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian trixie main" > sources
apt() {
    apt-get -qq -o Acquire::Retries=3 -o Acquire::Languages=none -o APT::Sandbox::User=root \
        -o Dir::Etc::SourceList="$PWD/sources" -o Dir::Etc::SourceParts=- -o Dir::Cache="$PWD" \
        -o Dir::State="$PWD" -o Dir::State::Status="$PWD/status" "$@"
}
apt update
apt install --download-only --no-install-recommends postfix
for package in archives/*.deb; do dpkg-deb --extract "$package" root; done
apt download docker.io
dpkg-deb --fsys-tarfile docker.io_*.deb | tar --extract --directory root ./usr/sbin/docker-proxy
mv root "$1"
"#;

pub fn run(selection: &Selection) -> Result<()> {
    // These tests mostly wait for other programs.
    selection.run_command(|| start::ignored_tests("interop*"), 2 * start::cores(), prepare, lab::backends::gather)
}

pub fn soak() -> Result<()> {
    Selection::default().run("soak", 1, || install::apt(&[install::LAB, WEB_SERVERS].concat()))
}

fn prepare() -> Result<()> {
    install::apt(&DEBIAN.concat())?;
    if installed::program("javac").is_err() {
        install::apt(&["default-jdk-headless"])?;
    }
    for release in OPENSSL {
        install::openssl(release)?;
    }
    install::conda("postgresql-18", &["postgresql=18"])?;
    // OpenSSL 3.4 is the last without ML-KEM.
    install::conda("mysql-8.4", &["mysql-server=8.4", "openssl=3.4"])?;
    install::conda("node-18", &["nodejs=18", "openssl=3.4"])?;
    install::conda("node-20", &["nodejs=20", "openssl=3.4"])?;
    install::pip("cyclonedx", &["cyclonedx-python-lib[json-validation]>=11,<12"])?;
    install::debian_config()?;
    install::once("debian-13", UNPACK_DEBIAN_13, |prefix| {
        let scratch = workspace::temp_dir()?;
        command!("sh -c {UNPACK_DEBIAN_13} sh {prefix}").current_dir(&scratch).run()
    })?;
    build_go_peer()?;
    dist::deb::build_for_tests()
}

fn build_go_peer() -> Result<()> {
    install::go()?;
    let source = workspace::root().join("lab/src/tls/tls_peer.go");
    install::once("go-peer", &fs::read_to_string(&source)?, |prefix| {
        installed::go()?.args(["build", "-o"]).arg(prefix.join("tls_peer")).arg(&source).run()
    })?;
    Ok(())
}
