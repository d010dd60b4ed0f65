//! Namespaces with only loopback, our own names and our own processes, so that no look-up, range or `status --connect`
//! can reach anything else.

use std::path::PathBuf;
use std::process::{self, Command};
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::tools::process::Run;
use crate::tools::{install, workspace};

/// Holds the namespace that we left.
const OUTSIDE: &str = "LATKEX_OUTER_NETWORK";

const HOSTS: &str = "127.0.0.1 localhost\n127.0.0.2 pair.test\n127.0.0.3 pair.test\n127.0.0.2 one.test\n";

/// Takes the folder with our files, and then the command. sshd wants a folder in /run, and the machine's is left alone.
const ENTER: &str = r#"
set -e
PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
mount --bind "$1/hosts" /etc/hosts
mount --bind "$1/nsswitch.conf" /etc/nsswitch.conf
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/sshd
shift
RESOLV_MULTI=on exec "$@"
"#;

fn network() -> Result<PathBuf> {
    Ok(fs::read_link("/proc/self/ns/net")?)
}

pub fn is_inside() -> Result<bool> {
    let Some(outside) = env::var_os(OUTSIDE) else { return Ok(false) };
    let is_first_process = process::id() == 1 && fs::read_link("/proc/self")?.as_os_str() == "1";
    ensure!(is_first_process && network()? != outside, "{OUTSIDE} is set, but these namespaces are not our own");
    Ok(true)
}

/// Runs an interop suite inside.
pub fn rerun(suite: &str) -> Result<()> {
    ensure!(rustix::process::geteuid().is_root(), "this suite needs root, for namespaces and the servers' own users");
    install::apt(&["iproute2", "mount", "openssl"])?;
    // Inside, Cargo can fetch nothing.
    workspace::latkex()?;
    workspace::build_release(&["latkex-openssl"])?;

    let folder = workspace::temp_dir()?;
    fs::write(folder.path().join("hosts"), HOSTS)?;
    fs::write(folder.path().join("nsswitch.conf"), "passwd: files\ngroup: files\nhosts: files\nservices: files\n")?;
    let mut unshare = Command::new("unshare");
    unshare.args(["--net", "--pid", "--mount-proc", "--kill-child", "sh", "-c", ENTER, "sh"]).arg(folder.path());
    unshare.arg(env::current_exe()?).args(["interop", suite]).env(OUTSIDE, network()?).run()
}
