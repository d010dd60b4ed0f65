//! A network namespace with only loopback, so that no Tor can reach the public network.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::tools::process::{Run, find_program};

/// This program, in a new namespace.
pub fn rerun() -> Result<Command> {
    let mut unshare = Command::new("unshare");
    unshare.arg("--net").args((!rustix::process::geteuid().is_root()).then_some("--map-root-user"));
    unshare.arg(env::current_exe()?);
    Ok(unshare)
}

pub fn bring_up_loopback() -> Result<()> {
    ensure_only_loopback()?;
    Command::new(find_program("ip").context("`ip` is not installed")?).args(["link", "set", "lo", "up"]).run()
}

pub fn ensure_only_loopback() -> Result<()> {
    // Some kernels give every namespace these tunnel devices, which are down and lead nowhere.
    const INERT: &[&str] =
        &["tunl0", "sit0", "gre0", "gretap0", "erspan0", "ip_vti0", "ip6_vti0", "ip6tnl0", "ip6gre0"];
    let table = fs::read_to_string("/proc/self/net/dev")?;
    let mut devices = table.lines().filter_map(|line| line.split_once(':')).map(|(name, _)| name.trim());
    let other = devices.find(|name| *name != "lo" && !INERT.contains(name));
    ensure!(other.is_none(), "Tor runs only where loopback is alone, but here is {}", other.unwrap_or_default());
    Ok(())
}
