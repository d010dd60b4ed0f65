//! A TLS 1.3 client and server that meet over a loopback socket.
//!
//! One thread plays both, so a handshake's time is the work of both ends, without the scheduler's delays.

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use latkex_probe::Group;
use rustls::client::Resumption;
use rustls::crypto::SupportedKxGroup;
use rustls::{ClientConfig, ClientConnection, Connection, RootCertStore, ServerConfig, ServerConnection};

use crate::identity::{self, Identity};

pub const SERVER_NAME: &str = "localhost";

/// Nothing here waits for anybody, so this only ends what would otherwise hang.
const TIMEOUT: Duration = Duration::from_secs(10);

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Peers {
    client: Arc<ClientConfig>,
    server: Arc<ServerConfig>,
}

/// One finished handshake.
pub struct Handshake {
    pub negotiated: Group,
    pub client_bytes: usize,
    pub server_bytes: usize,
    pub time: Duration,
}

pub fn listen() -> io::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
}

impl Peers {
    /// Two ends that have only `group`. The client verifies the server's certificate.
    pub fn new(identity: &Identity, group: &'static dyn SupportedKxGroup) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add(identity.certificate().clone())?;
        let builder = ClientConfig::builder_with_provider(identity::provider(group));
        let builder = builder.with_protocol_versions(&[&rustls::version::TLS13])?;
        let mut client = builder.with_root_certificates(roots).with_no_client_auth();
        client.resumption = Resumption::disabled();
        Ok(Self { client: client.into(), server: identity.server_config(group)? })
    }

    /// Connects, shakes hands and sends data both ways. Only the handshake is timed and counted.
    pub fn meet(&self, listener: &TcpListener) -> Result<Handshake> {
        let (client_socket, server_socket) = socket_pair(listener)?;
        let start = Instant::now();
        let tls = ClientConnection::new(self.client.clone(), SERVER_NAME.try_into()?)?.into();
        let mut client = End { tls, socket: client_socket };
        let mut server = End { tls: ServerConnection::new(self.server.clone())?.into(), socket: server_socket };
        let (mut client_bytes, mut server_bytes) = (0, 0);
        while client.tls.wants_write() {
            client_bytes += client.send_to(&mut server)?;
            server_bytes += server.send_to(&mut client)?;
        }
        let time = start.elapsed();

        client.say(b"ping", &mut server)?;
        server.say(b"pong", &mut client)?;
        let negotiated =
            client.tls.negotiated_key_exchange_group().and_then(|group| Group::by_code(group.name().into()));
        Ok(Handshake { negotiated: negotiated.ok_or("no group was negotiated")?, client_bytes, server_bytes, time })
    }
}

fn socket_pair(listener: &TcpListener) -> io::Result<(TcpStream, TcpStream)> {
    let client = TcpStream::connect_timeout(&listener.local_addr()?, TIMEOUT)?;
    let server = loop {
        // Another program may have found the port.
        let (socket, peer) = listener.accept()?;
        if peer == client.local_addr()? {
            break socket;
        }
    };
    for socket in [&client, &server] {
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        socket.set_write_timeout(Some(TIMEOUT))?;
    }
    Ok((client, server))
}

struct End {
    tls: Connection,
    socket: TcpStream,
}

impl End {
    /// Sends what is waiting, has `peer` take it in, and returns its size. Any flight fits the sockets' buffers.
    fn send_to(&mut self, peer: &mut Self) -> Result<usize> {
        let mut sent = 0;
        while self.tls.wants_write() {
            sent += self.tls.write_tls(&mut self.socket)?;
        }
        let mut received = 0;
        while received < sent {
            match peer.tls.read_tls(&mut peer.socket)? {
                0 => return Err("the connection was closed".into()),
                len => received += len,
            }
            peer.tls.process_new_packets()?;
        }
        Ok(sent)
    }

    fn say(&mut self, word: &[u8; 4], peer: &mut Self) -> Result<()> {
        self.tls.writer().write_all(word)?;
        self.send_to(peer)?;
        let mut heard = [0; 4];
        peer.tls.reader().read_exact(&mut heard)?;
        if heard == *word { Ok(()) } else { Err("the data arrived altered".into()) }
    }
}
