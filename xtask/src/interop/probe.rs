//! The probe's verdict and exit status for each cause, from real servers.

use std::io::{self, Read};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::{fs, thread};

use anyhow::{Result, ensure};

use super::peers::Peers;
use crate::tls::server::{Setup, Software};
use crate::tls::{Certificate, Lab, under};
use crate::tools::latkex::{Latkex, Probed};
use crate::tools::{install, net};

const HYBRID: &str = "X25519MLKEM768";
const OPENSSL_CURVES: &str = "X25519:secp256r1:secp384r1:secp521r1:X448";
const FINITE_FIELDS: &str = "ffdhe2048:ffdhe3072:ffdhe4096:ffdhe6144:ffdhe8192";

pub fn run(_: &[String]) -> Result<()> {
    let latkex = Latkex::build()?;
    let peers = Peers::new()?;
    openssl(&latkex, &peers)?;
    go(&latkex, &peers)?;
    let lab = Lab::new()?;
    nginx(&latkex, &lab)?;
    mail(&latkex, &lab)?;
    expect("a closed port", &latkex.probe(net::free_port()?, &[])?, Some("unreachable"), None, Some(""))
}

fn expect(
    server: &str,
    probed: &Probed,
    reason: Option<&str>,
    negotiated: Option<&str>,
    supported: Option<&str>,
) -> Result<()> {
    let (post_quantum, status) = match reason {
        None => (Some(true), 0),
        Some("not-tls" | "unreachable") => (None, 3),
        Some(_) => (Some(false), 1),
    };
    let report = &probed.report;
    let found =
        (report["post_quantum"].as_bool(), report["reason"].as_str(), report["negotiated"].as_str(), probed.status);
    let expected = (post_quantum, reason, negotiated, Some(status));
    ensure!(found == expected, "{server}: expected {expected:?}, but got {found:?}\n{report:#}");
    ensure!(
        supported.is_none_or(|groups| groups == probed.supported()),
        "{server}: expected {supported:?}\n{report:#}"
    );
    eprintln!("{server}: {}, status {status}", reason.unwrap_or("post-quantum"));
    Ok(())
}

fn expect_retry(probed: &Probed, asks: bool) -> Result<()> {
    ensure!(probed.report["asks_to_retry"] == asks, "expected asks_to_retry to be {asks}\n{:#}", probed.report);
    Ok(())
}

fn openssl(latkex: &Latkex, peers: &Peers) -> Result<()> {
    let check = |arguments: &str, reason, negotiated, supported| {
        let (port, _server) = peers.openssl_server(arguments)?;
        let probed = latkex.probe(port, &[])?;
        expect(&format!("OpenSSL 3.5 {arguments}"), &probed, reason, negotiated, supported).map(|()| probed)
    };
    expect_retry(&check("", None, Some(HYBRID), None)?, true)?;
    expect_retry(&check("-groups X25519MLKEM768:X25519", None, Some(HYBRID), Some("X25519MLKEM768:X25519"))?, false)?;
    check("-groups X25519/X25519MLKEM768", Some("pq-not-chosen"), Some("X25519"), Some("X25519MLKEM768:X25519"))?;
    check("-groups MLKEM1024:P-256", Some("pq-not-in-browsers"), Some("secp256r1"), Some("MLKEM1024:secp256r1"))?;
    check("-groups SecP384r1MLKEM1024", Some("pq-not-in-browsers"), None, Some("SecP384r1MLKEM1024"))?;
    let classical =
        format!("{OPENSSL_CURVES}:brainpoolP256r1tls13:brainpoolP384r1tls13:brainpoolP512r1tls13:{FINITE_FIELDS}");
    check(&format!("-groups {classical}"), Some("no-pq-group"), Some("X25519"), Some(&classical))?;
    check("-groups X448", Some("no-pq-group"), None, Some("X448"))?;
    check("-tls1_2", Some("no-tls13"), Some("X25519"), Some(OPENSSL_CURVES))?;
    check("-Verify 1", None, Some(HYBRID), None)?;

    // Certificates that a browser would not take, and cipher suites that rustls lacks.
    let weak = format!("-cipher ALL:@SECLEVEL=0 -cert {}", peers.certificate("weak", "rsa:1024")?);
    check(&format!("{weak} -tls1_2 -cipher AES128-SHA:@SECLEVEL=0"), Some("no-tls13"), None, Some(""))?;
    for arguments in [weak, format!("-cert {}", peers.certificate("ed448", "ed448")?)] {
        let probed = check(&arguments, None, Some(HYBRID), None)?;
        ensure!(probed.report["certificate_problem"].is_string(), "{probed:#?}");
    }
    Ok(())
}

fn go(latkex: &Latkex, peers: &Peers) -> Result<()> {
    for (groups, version, reason, negotiated, supported) in [
        ("default", "1.3", None, Some(HYBRID), None),
        ("29:23", "1.3", Some("no-pq-group"), Some("X25519"), Some("X25519:secp256r1")),
        ("default", "1.2", Some("no-tls13"), Some("X25519"), Some("X25519:secp256r1:secp384r1:secp521r1")),
        ("default", "1.0", Some("no-tls13"), None, Some("")),
    ] {
        let (port, _server) = peers.go_server(groups, version)?;
        let name = format!("Go, groups {groups}, up to TLS {version}");
        expect(&name, &latkex.probe(port, &[])?, reason, negotiated, supported)?;
    }
    Ok(())
}

fn nginx(latkex: &Latkex, lab: &Lab) -> Result<()> {
    let check = |name: &str, setup: &Setup, reason, negotiated, supported| {
        let server = lab.start(Software::Nginx, setup)?;
        let probed = latkex.probe(server.port, &[])?;
        expect(&format!("nginx {name}"), &probed, reason, negotiated, supported).map(|()| probed)
    };
    let stock = Setup::new(lab.empty_config());
    // Said outright, because OpenSSL has post-quantum groups by default from 3.5 on.
    let classical = format!("{OPENSSL_CURVES}:{FINITE_FIELDS}");
    let without = Setup { directives: format!("ssl_ecdh_curve {classical};"), ..stock.clone() };
    check("without the provider", &without, Some("no-pq-group"), Some("X25519"), Some(&classical))?;
    let no_name = Setup { directives: "ssl_reject_handshake on;".into(), ..stock.clone() };
    check("that rejects unknown names", &no_name, Some("unreachable"), None, Some(""))?;

    let provider = Setup::new(lab.config("X25519MLKEM768:X25519:P-256")?);
    let probed = check("with the provider", &provider, None, Some(HYBRID), Some("X25519MLKEM768:X25519:secp256r1"))?;
    expect_retry(&probed, false)?;
    let old = Setup { protocols: "TLSv1.2", ..provider.clone() };
    check("with TLS 1.2 only", &old, Some("no-tls13"), Some("X25519"), Some("X25519:secp256r1"))?;
    let frodo = Setup::new(lab.config("x25519_frodo640aes:X25519")?);
    check("with FrodoKEM", &frodo, Some("pq-not-in-browsers"), Some("X25519"), Some("x25519_frodo640aes:X25519"))?;

    // The advice must work: a list of the server's own hides the provider, until the probe's setting replaces it.
    let hidden = Setup { directives: "ssl_ecdh_curve X25519;".into(), ..provider.clone() };
    let probed = check("with a list of its own", &hidden, Some("no-pq-group"), Some("X25519"), Some("X25519"))?;
    let detail = probed.report["detail"].as_str().unwrap_or_default();
    for (software, label) in [(Software::Nginx, "nginx"), (Software::Apache, "Apache"), (Software::Haproxy, "HAProxy")]
    {
        let setting =
            detail.split(&format!("{label}: `")).nth(1).and_then(|rest| rest.split('`').next()).unwrap_or_default();
        // HAProxy's setting belongs in its global section, ahead of the frontend.
        let setup = Setup::new(lab.config("X25519")?);
        let server = if software == Software::Haproxy {
            let (port, pem) = (net::free_port()?, lab.certificate(setup.certificate));
            let site = format!("global\n {setting}\nfrontend site\n bind 127.0.0.1:{port} ssl crt {}", pem.display());
            lab.start_site(software, &setup, port, &site)?
        } else {
            lab.start(software, &Setup { directives: setting.into(), ..setup })?
        };
        expect(&format!("{label} with `{setting}`"), &latkex.probe(server.port, &[])?, None, Some(HYBRID), None)?;
    }

    let server = lab.start(Software::Nginx, &provider)?;
    let probed = latkex.probe(one_packet_proxy(server.port)?, &[])?;
    expect("nginx behind a proxy that expects one packet", &probed, Some("large-hello"), None, None)?;

    let port = net::free_port()?;
    let _plain = lab.start_site(Software::Nginx, &stock, port, &format!("server {{ listen 127.0.0.1:{port}; }}"))?;
    expect("nginx with plain HTTP", &latkex.probe(port, &[])?, Some("not-tls"), None, Some(""))
}

/// STARTTLS, against the mail proxy of nginx.
fn mail(latkex: &Latkex, lab: &Lab) -> Result<()> {
    install::apt(&["libnginx-mod-mail"])?;
    let [smtp, imap, plain, unused] = [net::free_port()?, net::free_port()?, net::free_port()?, net::free_port()?];
    let (file, pem) = (lab.path("mail.conf"), lab.certificate(Certificate::Ecdsa));
    let text = format!(
        "load_module /usr/lib/nginx/modules/ngx_mail_module.so; daemon off; pid {pid}; events {{}}
        mail {{
            auth_http 127.0.0.1:{unused}; server_name localhost;
            starttls on; ssl_protocols TLSv1.3; ssl_certificate {pem}; ssl_certificate_key {pem};
            server {{ listen 127.0.0.1:{smtp}; protocol smtp; }}
            server {{ listen 127.0.0.1:{imap}; protocol imap; }}
            server {{ listen 127.0.0.1:{plain}; protocol smtp; starttls off; }}
        }}",
        pid = lab.path("mail.pid").display(),
        pem = pem.display()
    );
    fs::write(&file, text)?;
    let groups = "X25519MLKEM768:X25519";
    let mut nginx = under(&lab.config(groups)?, Software::Nginx.program()?);
    let _nginx = net::start_server(nginx.args(["-e", "stderr", "-c"]).arg(file), plain)?;
    for (protocol, port) in [("smtp", smtp), ("imap", imap)] {
        let probed = latkex.probe(port, &["--starttls", protocol])?;
        expect(&format!("nginx with {protocol}"), &probed, None, Some(HYBRID), Some(groups))?;
    }
    expect(
        "nginx with smtp and no TLS",
        &latkex.probe(plain, &["--starttls", "smtp"])?,
        Some("not-tls"),
        None,
        Some(""),
    )
}

/// A middlebox with the usual fault: it drops a connection whose first record is longer than one Ethernet packet.
fn one_packet_proxy(upstream: u16) -> Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port();
    let relay = move |mut client: TcpStream| {
        let mut header = [0; 5];
        client.read_exact(&mut header)?;
        if header.len() + usize::from(u16::from_be_bytes([header[3], header[4]])) > 1460 {
            return Ok(());
        }
        let server = TcpStream::connect((Ipv4Addr::LOCALHOST, upstream))?;
        thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &server, &mut &client).and(client.shutdown(Shutdown::Write)));
            io::copy(&mut header.chain(&client), &mut &server).and(server.shutdown(Shutdown::Both))
        })
    };
    thread::spawn(move || listener.incoming().flatten().for_each(|client| _ = thread::spawn(move || relay(client))));
    Ok(port)
}
