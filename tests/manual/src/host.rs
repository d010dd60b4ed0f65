//! The reader's Debian server: a throwaway copy of this machine, with its apt, its nginx and its OpenSSL.

use std::path::PathBuf;

use anyhow::Result;
use lab::process::Run;
use lab::sandbox::Sandbox;
use lab::{command, installed, workspace};

use crate::guide::{self, Step};

/// The host has Debian's settings, and serves one site that names no group. Here we are root already, and the packages
/// are built. systemd does not run, so it only judges our own units, and we run their commands.
const PREAMBLE: &str = r#"
sudo() { "$@"; }
systemctl() {
    local unit=/etc/systemd/system/${!#}
    case $1:$unit in
        *.timer) test -z "$(systemd-analyze verify "$unit" 2>&1)" && command systemctl "$1" "${!#}" ;;
        start:*.service) $(sed -n 's/^ExecStart=//p' "$unit") ;;
        *) service "$2" "$1" > /dev/null ;;
    esac
}
apt() { DEBIAN_FRONTEND=noninteractive apt-get --yes "$@"; }
cargo() { test "$*" = "xtask dist" && install -D --target-directory=target/xtask/dist ./*.deb; }

cp openssl.cnf /etc/ssl
ln -sf /etc/ssl/openssl.cnf /usr/lib/ssl
openssl req -x509 -noenc -newkey rsa:2048 -subj /CN=localhost \
    -out /etc/ssl/site.pem -keyout /etc/ssl/site.key 2> /dev/null
rm -f /etc/nginx/sites-enabled/*
echo 'server { listen 443 ssl; ssl_certificate /etc/ssl/site.pem; ssl_certificate_key /etc/ssl/site.key; }' \
    > /etc/nginx/sites-enabled/site
systemctl start nginx
"#;

/// Follows `steps` on a new host, where `cargo xtask dist` gives these `packages`.
pub fn follow(steps: &[Step], packages: &[PathBuf]) -> Result<()> {
    let (folder, config) = (workspace::temp_dir()?, installed::debian_config()?);
    command!("cp {config} {packages...}").arg(folder.path()).run()?;
    let mut bash = Sandbox::CopiedFiles.command("env")?;
    bash.args(["--ignore-environment", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "bash"]).current_dir(&folder);
    guide::follow(steps, PREAMBLE, &mut bash)
}
