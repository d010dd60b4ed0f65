//! Our rustls groups against OpenSSL 3.5 and Go. `latkex serve` is our server, and `latkex probe` our client.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::peers::Peers;
use crate::tools::latkex::Latkex;

const STANDARD_GROUPS: [&str; 6] =
    ["X25519MLKEM768", "SecP256r1MLKEM768", "SecP384r1MLKEM1024", "MLKEM512", "MLKEM768", "MLKEM1024"];

pub fn run(_: &[String]) -> Result<()> {
    let (latkex, peers) = (Latkex::build()?, Peers::new()?);
    let site = latkex.serve(&["--groups", "all", "--cert", &peers.pem])?;

    for group in STANDARD_GROUPS {
        // In the second list, the first share is for a group that we lack.
        for (list, retried) in [(group.to_owned(), false), (format!("X448:{group}"), true)] {
            let printed = peers.openssl_client(site.port, &format!("-groups {list}"))?;
            ensure!(printed.contains(&format!("Negotiated TLS1.3 group: {group}\n")), "{list}:\n{printed}");
            let page = page(&printed)?;
            ensure!(page["group"] == group && page["retried"] == retried, "{list}: {page:#}");
            let sizes = format!("has read {} bytes and written {} bytes", page["server_bytes"], page["client_bytes"]);
            ensure!(printed.contains(&sizes), "OpenSSL did not count as we did ({sizes}):\n{printed}");
        }
        let (port, _server) = peers.openssl_server(&format!("-groups {group}"))?;
        let probed = latkex.probe(port, &[])?;
        ensure!(probed.supported() == group, "{probed:#?}");
        eprintln!("{group}: negotiated with OpenSSL in both roles");
    }

    // A server that has only X25519 takes the half of our hybrid share.
    for (go_groups, version, group) in
        [("default", "1.3", "X25519MLKEM768"), ("29", "1.3", "X25519"), ("default", "1.2", "X25519")]
    {
        let printed = peers.go_client(site.port, go_groups, version)?;
        let page = page(&printed)?;
        ensure!(printed.lines().next() == Some(group) && page["group"] == group, "{printed}");
        ensure!(page["post_quantum"] == (group != "X25519"), "{printed}");

        let (port, mut server) = peers.go_server(go_groups, version)?;
        let probed = latkex.probe(port, &[])?;
        ensure!(probed.report["negotiated"] == group, "{probed:#?}");
        server.wait_until(Duration::from_secs(10), |server| {
            server.log().lines().any(|line| line == group).then_some(())
        })?;
        eprintln!("{group}, TLS {version}: negotiated with Go in both roles");
    }
    Ok(())
}

/// The JSON of `latkex serve`, in what a client printed.
fn page(printed: &str) -> Result<Value> {
    let (_, body) = printed.split_once("\r\n\r\n").with_context(|| format!("no answer in:\n{printed}"))?;
    Ok(serde_json::Deserializer::from_str(body).into_iter().next().context("the answer is empty")??)
}
