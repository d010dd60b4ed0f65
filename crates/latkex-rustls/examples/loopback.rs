//! A client and a server that talk over a post-quantum group: `cargo run -p latkex-rustls --example loopback [GROUP]`.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use rustls::{ClientConfig, ClientConnection, RootCertStore, ServerConfig, ServerConnection, StreamOwned};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // This is all that latkex needs. The rest is ordinary rustls.
    let group = std::env::args().nth(1).unwrap_or_else(|| "X25519MLKEM768".into());
    let provider = Arc::new(latkex_rustls::provider_with(rustls::crypto::aws_lc_rs::default_provider(), [group])?);

    let identity = rcgen::generate_simple_self_signed(["localhost".into()])?;
    let mut roots = RootCertStore::empty();
    roots.add(identity.cert.der().clone())?;
    let server = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.der().clone()], identity.signing_key.serialize_der().try_into()?)?;
    let client = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();

    let listener = TcpListener::bind("127.0.0.1:0")?;
    let socket = TcpStream::connect(listener.local_addr()?)?;
    let mut client = StreamOwned::new(ClientConnection::new(client.into(), "localhost".try_into()?)?, socket);
    let mut server = StreamOwned::new(ServerConnection::new(server.into())?, listener.accept()?.0);
    std::thread::spawn(move || server.write_all(b"hello").and_then(|()| server.flush()));

    let mut greeting = [0; 5];
    client.read_exact(&mut greeting)?;
    let kem = latkex_rustls::negotiated(&client.conn).ok_or("the connection is not post-quantum")?;
    println!("{} over {kem}", String::from_utf8_lossy(&greeting));
    Ok(())
}
