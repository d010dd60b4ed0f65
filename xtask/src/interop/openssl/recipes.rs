//! The recipes of docs/openssl-servers.md, run as they are printed.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::servers::curl;
use super::{HYBRID, ends_with, says};
use crate::tls::server::{Setup, Software};
use crate::tls::{Certificate, Lab};
use crate::tools::{net, workspace};

pub fn run(lab: &Lab, enabled: &Path) -> Result<()> {
    let page = fs::read_to_string(workspace::root().join("docs/openssl-servers.md"))?;
    let pem = lab.certificate(Certificate::Ecdsa).display().to_string();
    // The provider is loaded but its groups aren't listed, so it is the recipe that turns them on.
    let setup = Setup { provider_log: true, ..Setup::new(lab.config("X25519:P-256")?) };

    for (software, language, logged) in [
        (Software::Nginx, "nginx", "TLSv1.3 0x11ec"),
        (Software::Apache, "apache", "latkex: server used X25519MLKEM768"),
        (Software::Haproxy, "haproxy", "TLSv1.3 11EC001D"),
    ] {
        let recipe = page.split(&format!("```{language}\n")).nth(1).and_then(|rest| rest.split("```").next());
        let (port, log) = (net::free_port()?, lab.path(format!("{language}.log")));
        let site = recipe
            .with_context(|| format!("the page has no recipe for {language}"))?
            .replace("*:443", " 443")
            .replace(" 443", &format!(" 127.0.0.1:{port}"))
            .replace("/etc/ssl/site.pem", &pem)
            .replace("/var/log/nginx/tls.log", &log.display().to_string());
        let mut server = lab.start_site(software, &setup, port, &site)?;
        lab.client(&[HYBRID, "X25519"])?.expect(port, HYBRID).context(language)?;
        lab.client(&["X25519"])?.expect(port, "X25519").context(language)?;
        server.process.wait_until(Duration::from_secs(5), |process| {
            (process.log() + &fs::read_to_string(&log).unwrap_or_default()).contains(logged).then_some(())
        })?;
        let said = ends_with(0, curl(lab, enabled, port).env("LATKEX_OPENSSL_LOG", "1"))?;
        says(&said, "latkex: client used X25519MLKEM768")?;
    }
    eprintln!("docs: each recipe negotiates {HYBRID} and logs it");
    Ok(())
}
