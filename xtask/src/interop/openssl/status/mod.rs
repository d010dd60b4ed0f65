//! `latkex status` and `check --program`, among Debian's servers. `--connect` meets every listener, so it runs in PID
//! and network namespaces that hold only ours.

mod cures;
mod host;
mod programs;
mod protocols;
mod recipes;
mod report;
mod services;
mod sight;

use anyhow::{Context, Result};

use self::host::Host;
use super::OpenSsl;
use crate::interop::peers::build_go_peer;
use crate::interop::{self, isolation};
use crate::tools::install;

const PACKAGES: &[&str] = &[
    "apache2",
    "curl",
    "gnutls-bin",
    "haproxy",
    "lighttpd",
    "lighttpd-mod-openssl",
    "nginx",
    "nodejs",
    "postgresql",
    "python3",
    "ruby",
    "stunnel4",
];

pub fn run(_: &[String]) -> Result<()> {
    if !isolation::is_inside()? {
        install::apt(PACKAGES)?;
        interop::services::install()?;
        OpenSsl::release("3.5")?;
        build_go_peer()?;
        return isolation::rerun("status");
    }
    let host = Host::new()?;
    cures::run(&host).context("following the cures")?;
    recipes::run(&host).context("the recipes")?;
    protocols::run(&host).context("other protocols")?;
    sight::run(&host).context("what /proc shows")?;
    programs::run(&host).context("check --program")
}
