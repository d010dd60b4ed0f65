//! Servers on loopback.

use std::net::{Ipv4Addr, SocketAddrV4, TcpStream};
use std::process::Command;
use std::sync::Mutex;

use anyhow::Result;
use rustix::net::{self, AddressFamily, SocketFlags, SocketType};

use crate::process::{Guard, Run};

/// A loopback port that is free now, and that no earlier call has given out.
pub fn free_port() -> Result<u16> {
    static GIVEN: Mutex<Vec<u16>> = Mutex::new(Vec::new());
    let mut given = GIVEN.lock().expect("no thread panics with the lock");
    loop {
        let port = unused_port()?;
        if !given.contains(&port) {
            given.push(port);
            return Ok(port);
        }
    }
}

/// A child that another thread is starting may hold a copy of our socket for a while. So it must not listen, or it would
/// pass for the server, and it must share its address, or the server could not bind.
fn unused_port() -> Result<u16> {
    let socket = net::socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
    net::sockopt::set_socket_reuseaddr(&socket, true)?;
    net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0))?;
    Ok(SocketAddrV4::try_from(net::getsockname(&socket)?)?.port())
}

/// Starts a server, which must stay in the foreground, and waits until `port` accepts a connection.
pub fn start_server(command: &mut Command, port: u16) -> Result<Guard> {
    let mut server = command.start()?;
    server.wait_until(|_| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).ok())?;
    Ok(server)
}
