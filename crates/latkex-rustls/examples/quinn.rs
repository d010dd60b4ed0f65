//! A QUIC client and server: `cargo run -p latkex-rustls --example quinn`.
//!
//! quinn does not tell which group a connection got. So the server has only one, and every connection must use that.

mod support;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn::{Connection, Endpoint};
use rustls::crypto::aws_lc_rs;
use rustls::{ClientConfig, NamedGroup, RootCertStore};

use support::Result;

const LOOPBACK: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 0);
const ALPN: &[u8] = b"greeting";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (address, roots) = start_server()?;
    let config = latkex_rustls::client_config(aws_lc_rs::default_provider(), roots)?;
    let connection = connect(config, address).await?;

    let greeting = connection.accept_uni().await?.read_to_end(64).await?;
    assert_eq!(greeting, b"hello");
    println!("quinn over X25519MLKEM768");
    Ok(())
}

async fn connect(mut config: ClientConfig, address: SocketAddr) -> Result<Connection> {
    config.alpn_protocols = vec![ALPN.to_vec()];
    let config = quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(config)?));
    Ok(Endpoint::client(LOOPBACK.into())?.connect_with(config, address, "127.0.0.1")?.await?)
}

fn start_server() -> Result<(SocketAddr, RootCertStore)> {
    let provider = latkex_rustls::post_quantum_only(aws_lc_rs::default_provider());
    let groups: Vec<_> = provider.kx_groups.iter().map(|group| group.name()).collect();
    assert_eq!(groups, [NamedGroup::X25519MLKEM768]);

    let (mut config, roots) = support::server_and_roots(provider)?;
    config.alpn_protocols = vec![ALPN.to_vec()];
    let config = quinn::ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(config)?));
    let endpoint = Endpoint::server(config, LOOPBACK.into())?;
    let address = endpoint.local_addr()?;
    tokio::spawn(async move {
        while let Some(incoming) = endpoint.accept().await {
            tokio::spawn(greet(incoming));
        }
    });
    Ok((address, roots))
}

async fn greet(incoming: quinn::Incoming) -> Result<()> {
    let connection = incoming.await?;
    let mut stream = connection.open_uni().await?;
    stream.write_all(b"hello").await?;
    stream.finish()?;
    connection.closed().await;
    Ok(())
}

#[test]
fn negotiates_the_hybrid() -> Result<()> {
    main()
}

#[tokio::test]
async fn a_classical_client_is_refused() -> Result<()> {
    let (address, roots) = start_server()?;
    let mut classical = aws_lc_rs::default_provider();
    classical.kx_groups = vec![aws_lc_rs::kx_group::X25519];
    let builder = ClientConfig::builder_with_provider(classical.into()).with_safe_default_protocol_versions()?;
    let refusal = connect(builder.with_root_certificates(roots).with_no_client_auth(), address).await.unwrap_err();
    assert!(refusal.to_string().contains("NoKxGroupsInCommon"), "{refusal}");
    Ok(())
}
