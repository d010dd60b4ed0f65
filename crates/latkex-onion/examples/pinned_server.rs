//! Authenticates a server with no certificate. The client knows the server's 32-byte public key, as an SSH client does,
//! and one round trip over TCP gives it post-quantum keys that only that server shares. An impostor is found out.
//!
//! ```sh
//! cargo run -p latkex-onion --example pinned_server
//! ```

use std::error::Error;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::thread;

use latkex_onion::{Descriptor, Handshake, KeyStream, OnionKey, Relay};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const SERVER_ID: [u8; 20] = *b"backup.example.org/1";

fn accept(handshake: &Handshake, server: &Relay, listener: &TcpListener) -> Result<KeyStream> {
    let (mut socket, _) = listener.accept()?;
    let mut request = vec![0; handshake.request_len()];
    socket.read_exact(&mut request)?;
    let (reply, keys) = handshake.respond(server, &request)?;
    socket.write_all(&reply)?;
    Ok(keys)
}

fn connect(handshake: &Handshake, pinned: &Descriptor, address: SocketAddr) -> Result<KeyStream> {
    let mut socket = TcpStream::connect(address)?;
    let (client, request) = handshake.start(pinned)?;
    socket.write_all(&request)?;
    let mut reply = vec![0; handshake.reply_len()];
    socket.read_exact(&mut reply)?;
    Ok(client.finish(&reply)?)
}

fn main() -> Result<()> {
    let handshake = Handshake::by_name("ML-KEM-768")?;
    let genuine = Relay::new(SERVER_ID, OnionKey::generate()?);
    let pinned = genuine.descriptor();
    // The impostor can claim the public key, but has another secret.
    let impostor = Relay::new(SERVER_ID, OnionKey::from_pair(OnionKey::generate()?.secret(), &pinned.onion_key));

    for (name, server) in [("the server", genuine), ("an impostor", impostor)] {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        let serving = thread::spawn({
            let handshake = handshake.clone();
            move || accept(&handshake, &server, &listener)
        });
        let outcome = connect(&handshake, &pinned, address);
        let server_keys = serving.join().expect("the server doesn't panic")?;

        match outcome {
            Ok(client_keys) => {
                // An application would cut these into a key for each direction.
                assert_eq!(client_keys.take::<64>(), server_keys.take::<64>());
                println!("{name}: authenticated by {}, and both ends hold the same keys", handshake.protocol_id());
            }
            Err(error) => println!("{name}: {error}"),
        }
    }
    Ok(())
}
