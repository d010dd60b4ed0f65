//! The private parsers, for the fuzz targets. Not a stable interface.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener};
use std::time::{Duration, Instant};

use crate::link::Link;
use crate::{StartTls, Target, hello};

/// A target's host and port.
pub fn place(target: &Target) -> Result<(String, Option<u16>), String> {
    target.place.clone().map(|place| (place.host.to_str().into_owned(), place.port))
}

/// The version and the group that a server chose, and whether it asks for a retry.
pub fn read_answer(input: impl Read) -> Result<(u16, Option<u16>, bool), String> {
    let hello = hello::read_answer(input).map_err(|fault| fault.to_string())?;
    Ok((hello.version, hello.group, hello.is_retry))
}

/// Gives what is left for TLS after a server on `listener` says `said`, which must fit a socket's buffer.
pub fn negotiate(protocol: StartTls, listener: &TcpListener, said: &[u8]) -> io::Result<Result<Vec<u8>, String>> {
    let link = Link::connect(&[listener.local_addr()?], Instant::now() + Duration::from_secs(60));
    let mut link = link.map_err(|fault| io::Error::other(fault.to_string()))?;
    let (mut server, _) = listener.accept()?;
    server.write_all(said)?;
    server.shutdown(Shutdown::Write)?;

    let outcome = protocol.negotiate(&mut link);
    link.read_to_end(&mut Vec::new())?;
    // Closing with a byte unread resets the connection, so that a long run doesn't use up the ports.
    link.write_all(&[0])?;
    drop(server);
    Ok(outcome.map(|()| link.received().to_vec()).map_err(|fault| fault.to_string()))
}
