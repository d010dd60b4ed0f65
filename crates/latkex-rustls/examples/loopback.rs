//! A client and a server that talk over a post-quantum group: `cargo run -p latkex-rustls --example loopback [GROUP]`.

mod support;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use latkex::Kem;
use rustls::crypto::aws_lc_rs;
use rustls::{ClientConnection, ServerConnection, StreamOwned};

fn main() -> support::Result<()> {
    let group = std::env::args().nth(1).unwrap_or_else(|| "X25519MLKEM768".into());
    let (greeting, kem) = talk(&group)?;
    println!("{greeting} over {kem}");
    Ok(())
}

fn talk(group: &str) -> support::Result<(String, Kem)> {
    let provider = latkex_rustls::provider_with(aws_lc_rs::default_provider(), [group])?;
    let (server, roots) = support::server_and_roots(provider.clone())?;
    let client = latkex_rustls::client_config(provider, roots)?;

    let listener = TcpListener::bind("127.0.0.1:0")?;
    let socket = TcpStream::connect(listener.local_addr()?)?;
    let mut client = StreamOwned::new(ClientConnection::new(client.into(), "127.0.0.1".try_into()?)?, socket);
    let mut server = StreamOwned::new(ServerConnection::new(server.into())?, listener.accept()?.0);
    std::thread::spawn(move || server.write_all(b"hello").and_then(|()| server.flush()));

    let mut greeting = [0; 5];
    client.read_exact(&mut greeting)?;
    let kem = latkex_rustls::negotiated(&client.conn).ok_or("the connection is not post-quantum")?;
    Ok((String::from_utf8(greeting.into())?, kem))
}

#[test]
fn negotiates_the_named_group() -> support::Result<()> {
    for group in ["X25519MLKEM768", "newhope2016"] {
        assert_eq!(talk(group)?, ("hello".into(), Kem::by_name(group)?));
    }
    Ok(())
}
