//! A rustls server's time for one full handshake, with its own default provider and with ours. Both ends are in this
//! thread and there is no socket, so only the server's calls are timed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use lab::tls::client::{Client, Group};
use lab::tls::{Certificate, Lab};
use rustls::crypto::CryptoProvider;
use rustls::crypto::aws_lc_rs::{default_provider, kx_group};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConnection, HandshakeKind, ServerConfig, ServerConnection};

use super::table::{Cell, RUSTLS, Table};

struct Pair {
    name: &'static str,
    group: Group,
    server: Arc<ServerConfig>,
    client: Client,
}

pub fn run(table: &mut Table) -> Result<()> {
    let lab = Lab::new()?;
    let pairs = [
        Pair::new(&lab, RUSTLS, latkex_rustls::provider(default_provider()), kx_group::X25519MLKEM768)?,
        Pair::new(&lab, "rustls's default provider", default_provider(), kx_group::X25519MLKEM768)?,
        Pair::new(&lab, "the same with X25519", default_provider(), kx_group::X25519)?,
    ];
    let cells = pairs.iter().map(|pair| -> Cell { (pair.name, Box::new(|| Ok([pair.handshake()?]))) });
    table.row("X25519MLKEM768: a server's handshake", cells.collect()).map(drop)
}

impl Pair {
    /// The client has only `group`.
    fn new(lab: &Lab, name: &'static str, provider: CryptoProvider, group: Group) -> Result<Self> {
        let pem = lab.certificate(Certificate::Ecdsa);
        let mut server = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![CertificateDer::from_pem_file(&pem)?], PrivateKeyDer::from_pem_file(&pem)?)?;
        server.send_tls13_tickets = 0;
        let client = lab.client_with(vec![group], &default_provider().cipher_suites)?;
        Ok(Self { name, group, server: server.into(), client })
    }

    fn handshake(&self) -> Result<Duration> {
        let mut client = ClientConnection::new(self.client.config.clone(), "localhost".try_into()?)?;
        let mut server = ServerConnection::new(self.server.clone())?;
        let mut spent = Duration::ZERO;
        // The hello, and then the client's Finished.
        for _ in 0..2 {
            let (mut request, mut reply) = (Vec::new(), Vec::new());
            while client.wants_write() {
                client.write_tls(&mut request)?;
            }
            let start = Instant::now();
            server.read_tls(&mut &request[..])?;
            server.process_new_packets()?;
            while server.wants_write() {
                server.write_tls(&mut reply)?;
            }
            spent += start.elapsed();

            if !reply.is_empty() {
                client.read_tls(&mut &reply[..])?;
                client.process_new_packets()?;
            }
        }
        let negotiated = server.negotiated_key_exchange_group().map(|group| group.name());
        let is_complete = !server.is_handshaking() && server.handshake_kind() == Some(HandshakeKind::Full);
        ensure!(is_complete && negotiated == Some(self.group.name()), "{}: another handshake was measured", self.name);
        Ok(spent)
    }
}
