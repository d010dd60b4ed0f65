//! A connection that costs bounded time and memory, whatever the peer does.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use rustls::AlertDescription;
use rustls::pki_types::ServerName;

use crate::target::Place;

/// Twice what the largest certificate chain and key share take together.
const MAX_RECEIVED: usize = 256 << 10;

/// Why a connection gave no answer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fault {
    /// No connection was made.
    Unreachable(String),
    Stalled,
    Closed,
    Flooded,
    /// The peer speaks something else.
    NotTls(String),
    Alert(AlertDescription),
    /// The peer broke the rules of TLS.
    Protocol(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable(cause) | Self::NotTls(cause) | Self::Protocol(cause) => f.write_str(cause),
            Self::Stalled => f.write_str("it timed out"),
            Self::Closed => f.write_str("it closed the connection"),
            Self::Flooded => write!(f, "it sent over {} KiB", MAX_RECEIVED >> 10),
            Self::Alert(alert) => write!(f, "it sent the alert {alert:?}"),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match (error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()), error.kind()) {
            (Some(tls), _) => tls.clone().into(),
            (None, ErrorKind::TimedOut | ErrorKind::WouldBlock) => Self::Stalled,
            (None, ErrorKind::FileTooLarge) => Self::Flooded,
            (None, _) => Self::Closed,
        }
    }
}

impl From<rustls::Error> for Fault {
    fn from(error: rustls::Error) -> Self {
        match error {
            rustls::Error::AlertReceived(alert) => Self::Alert(alert),
            other => Self::Protocol(other.to_string()),
        }
    }
}

pub(crate) fn resolve(place: &Place, port: u16, timeout: Duration) -> Result<Vec<SocketAddr>, Fault> {
    if let ServerName::IpAddress(address) = &place.host {
        return Ok(vec![SocketAddr::new(IpAddr::from(*address), port)]);
    }
    // The system's resolver has no time limit, so it gets a thread that we can walk away from.
    let (sender, receiver) = mpsc::channel();
    let name = place.host.to_str().into_owned() + if place.is_absolute { "." } else { "" };
    let found = thread::Builder::new()
        .spawn(move || sender.send((name.as_str(), port).to_socket_addrs()))
        .and_then(|_| receiver.recv_timeout(timeout).map_err(|_| ErrorKind::TimedOut)?);
    found.map(Iterator::collect).map_err(|error| Fault::Unreachable(format!("its name did not resolve ({error})")))
}

pub(crate) struct Link {
    socket: TcpStream,
    deadline: Instant,
    /// All that the peer has sent, of which `position` bytes have been read.
    received: Vec<u8>,
    position: usize,
    pub(crate) peer: SocketAddr,
}

impl Link {
    /// Connects to the first of `addresses` that accepts. They share the time that there is.
    pub(crate) fn connect(addresses: &[SocketAddr], deadline: Instant) -> Result<Self, Fault> {
        let mut error = io::Error::other("its name has no address");
        for (index, &peer) in addresses.iter().enumerate() {
            let share = |left: Duration| left / (addresses.len() - index).min(3) as u32;
            match time_left(deadline).and_then(|left| TcpStream::connect_timeout(&peer, share(left))) {
                Ok(socket) => {
                    socket.set_nodelay(true)?;
                    return Ok(Self { socket, deadline, received: Vec::new(), position: 0, peer });
                }
                Err(latest) => error = latest,
            }
        }
        Err(Fault::Unreachable(format!("connecting failed ({error})")))
    }

    pub(crate) fn local_ip(&self) -> io::Result<IpAddr> {
        Ok(self.socket.local_addr()?.ip())
    }

    /// Forgets what has been read, so that [`Self::received`] starts here.
    pub(crate) fn restart_transcript(&mut self) {
        self.received.drain(..self.position);
        self.position = 0;
    }

    pub(crate) fn received(&self) -> &[u8] {
        &self.received
    }

    fn fill(&mut self) -> io::Result<()> {
        if self.received.len() >= MAX_RECEIVED {
            return Err(ErrorKind::FileTooLarge.into());
        }
        self.socket.set_read_timeout(Some(time_left(self.deadline)?))?;
        let mut chunk = [0; 4096];
        let len = self.socket.read(&mut chunk)?;
        self.received.extend_from_slice(&chunk[..len]);
        Ok(())
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position == self.received.len() {
            self.fill()?;
        }
        let len = (&self.received[self.position..]).read(buffer)?;
        self.position += len;
        Ok(len)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.set_write_timeout(Some(time_left(self.deadline)?))?;
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn time_left(deadline: Instant) -> io::Result<Duration> {
    deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero()).ok_or(ErrorKind::TimedOut.into())
}

/// The start of what a peer said, as printable ASCII in quotes.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes[..bytes.len().min(48)].trim_ascii_end().escape_ascii())
}
