//! A Tor client, watched through its control port and its log.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::network::{Build, Network, PATIENCE, Tor};
use crate::tools::net::free_port;

pub struct Client {
    pub tor: Tor,
    socks_port: u16,
    control_port: u16,
}

/// One hop of a circuit, as the client logged it.
pub struct Hop {
    pub circuit: String,
    pub position: String,
    pub relay: String,
    pub handshake: String,
}

impl Client {
    pub fn start(network: &Network, name: &str, build: Build, settings: &str) -> Result<Self> {
        let (socks_port, control_port) = (free_port()?, free_port()?);
        // A busy machine must not make Tor give up on circuits that it would have finished.
        let own = format!(
            "SocksPort 127.0.0.1:{socks_port}\nControlPort 127.0.0.1:{control_port}\n\
             LearnCircuitBuildTimeout 0\nCircuitBuildTimeout 60\n"
        );
        Ok(Self { tor: network.start_tor(name, build, &(own + settings))?, socks_port, control_port })
    }

    pub fn wait_until_ready(&mut self) -> Result<()> {
        self.tor.wait_for("Bootstrapped 100%").map(drop)
    }

    pub fn curl(&self, url: &str) -> Command {
        let mut curl = Command::new("curl");
        curl.args(["--disable", "--silent", "--show-error", "--fail", "--noproxy", "", "--max-time", "90"]);
        curl.args(["--socks5-hostname", &format!("127.0.0.1:{}", self.socks_port), url]);
        curl
    }

    /// A new control connection, which hears of `events`.
    pub fn control(&self, events: &str) -> Result<Control> {
        let socket = TcpStream::connect((Ipv4Addr::LOCALHOST, self.control_port))?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let mut control = Control(BufReader::new(socket));
        for command in ["AUTHENTICATE".into(), format!("SETEVENTS {events}")] {
            control.send(&command)?;
            control.next(|words| (words == ["250", "OK"]).then_some(()))?;
        }
        Ok(control)
    }

    /// Every hop that has been keyed so far. Only a patched Tor logs them.
    pub fn hops(&self) -> Vec<Hop> {
        let parse = |line: &str| {
            let (circuit, rest) = line.split_once("Circuit ")?.1.split_once(", hop ")?;
            let (position, rest) = rest.split_once(", ")?;
            let (description, handshake) = rest.strip_suffix('.')?.split_once(", is keyed by ")?;
            let relay = description.split_once('~').and_then(|(_, rest)| rest.split(' ').next()).unwrap_or("?");
            let [circuit, position, relay, handshake] = [circuit, position, relay, handshake].map(String::from);
            Some(Hop { circuit, position, relay, handshake })
        };
        self.tor.log().lines().filter_map(parse).collect()
    }

    /// Fails unless every hop of every circuit that got beyond one hop was keyed by `handshake`. Counts those hops.
    pub fn check_all_hops(&self, handshake: &str) -> Result<usize> {
        let hops = self.hops();
        let long: Vec<_> = hops.iter().filter(|hop| hop.position == "2").map(|hop| &hop.circuit).collect();
        let hops: Vec<_> = hops.iter().filter(|hop| long.contains(&&hop.circuit)).collect();
        if let Some(hop) = hops.iter().find(|hop| hop.handshake != handshake) {
            bail!("hop {} of {}'s circuit {} used {}", hop.position, self.tor.name, hop.circuit, hop.handshake);
        }
        Ok(hops.len())
    }
}

pub struct Control(BufReader<TcpStream>);

impl Control {
    pub fn send(&mut self, command: &str) -> Result<()> {
        Ok(self.0.get_mut().write_all(format!("{command}\r\n").as_bytes())?)
    }

    /// Reads replies and events until `wanted` makes something of one's words. An error reply is an error.
    pub fn next<T>(&mut self, mut wanted: impl FnMut(&[&str]) -> Option<T>) -> Result<T> {
        for line in (&mut self.0).lines() {
            let line = line.context("Tor's control port fell silent")?;
            if let Some(value) = wanted(&line.split(' ').collect::<Vec<_>>()) {
                return Ok(value);
            }
            ensure!(!line.starts_with(['4', '5']), "Tor's control port answered: {line}");
        }
        bail!("Tor closed its control port")
    }
}
