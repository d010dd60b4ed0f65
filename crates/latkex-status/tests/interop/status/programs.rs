//! `latkex openssl check --program` says yes or no only for what is known.

use std::path::Path;

use anyhow::{Context, Result};
use lab::expect::{ends_with, says};
use lab::tls::peers::go_peer;
use serde_json::Value;

use crate::host::*;
use crate::services::{POSTGRES_15, postgres_18};

const YES: i32 = 0;
const NO: i32 = 1;
const UNKNOWN: i32 = 3;

#[test]
#[ignore = "needs root and Debian's servers and clients"]
fn check_says_yes_or_no_only_where_a_program_s_file_shows_it() -> Result<()> {
    on_enabled_host(|host| {
        let [postgres, psql] = &["postgres", "psql"].map(|name| format!("{POSTGRES_15}/{name}"));
        let go = &go_peer()?.display().to_string();
        let (enabled, empty, unlisted) = (&host.config, &host.lab.empty_config(), &host.lab.config("X25519:P-256")?);
        for (program, config, status, reason) in [
            ("curl", enabled, YES, None),
            (psql, enabled, YES, None),
            ("curl", unlisted, NO, Some("group-not-listed")),
            ("nginx", empty, NO, Some("provider-not-configured")),
            ("apache2", empty, NO, Some("provider-not-configured")),
            ("stunnel", empty, NO, Some("provider-not-configured")),
            (postgres, enabled, NO, Some("program-sets-groups")),
            ("gnutls-serv", enabled, NO, Some("program-without-libssl")),
            // Its recipe works under this file.
            ("nginx", unlisted, UNKNOWN, Some("group-not-listed")),
            ("nginx", enabled, UNKNOWN, Some("program-may-set-groups")),
            ("apache2", enabled, UNKNOWN, Some("program-may-set-groups")),
            ("haproxy", enabled, UNKNOWN, Some("program-may-set-groups")),
            ("/usr/lib/postfix/sbin/smtpd", enabled, UNKNOWN, Some("program-sets-groups")),
            ("postfix", enabled, UNKNOWN, Some("program-sets-groups")),
            ("stunnel", enabled, UNKNOWN, Some("program-sets-groups")),
        ] {
            let problem = check(host, program, config, status)?;
            assert_eq!(problem["reason"].as_str(), reason, "{program}: {problem:#}");
        }
        // Each of these can be post-quantum, or starts the program that is.
        for program in
            ["/usr/bin/python3", "ruby", "lighttpd", "/usr/bin/psql", "/usr/lib/dovecot/imap-login", "node", go]
        {
            check(host, program, enabled, UNKNOWN)?;
        }
        let fix =
            |program: &str, status| check(host, program, enabled, status).map(|problem| problem["fix"].to_string());
        says(&fix("postfix", UNKNOWN)?, "tls_eecdh_auto_curves")?;
        says(&fix(postgres, NO)?, "Upgrade to PostgreSQL 18")?;
        says(&fix(&postgres_18()?.join("postgres").to_string_lossy(), UNKNOWN)?, "ssl_groups")
    })
}

/// The problem that the check finds.
fn check(host: &Host, program: &str, config: &Path, status: i32) -> Result<Value> {
    let said =
        ends_with(status, host.latkex("openssl check --json --program").arg(program).arg("--config").arg(config))?;
    let report: Value = serde_json::from_str(&said).context(said)?;
    assert_eq!(report["post_quantum"].as_bool(), (status != UNKNOWN).then_some(status == YES), "{report:#}");
    if status == UNKNOWN {
        says(&report["problem"]["fix"].to_string(), "latkex status --connect")?;
    }
    Ok(report["problem"].clone())
}
