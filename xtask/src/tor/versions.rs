//! Relays and clients of release 0.1.0, which know only version 1, together with today's.

use std::path::Path;
use std::slice;

use anyhow::{Result, ensure};

use super::build::Build::{self, Patched, Released};
use super::build::Programs;
use super::checks;
use super::choice::Choice;
use super::client::Client;
use super::network::{Network, Plan};
use super::web::WebServer;

const FIRST: Choice = Choice { version: 1, ..Choice::DEFAULT };
const SECOND: Choice = Choice::DEFAULT;

/// Between them, these have each kind of relay extend to each kind.
const PATHS: [[Build; 3]; 4] =
    [[Released; 3], [Patched; 3], [Released, Patched, Released], [Patched, Released, Patched]];

pub fn start_network<'a>(programs: &'a Programs, folder: &Path) -> Result<Network<'a>> {
    // Conflux needs two guards and two middles besides its exit.
    Network::start(programs, folder, Plan::of(&[Released, Released, Released, Patched, Patched, Patched]))
}

pub struct Clients {
    released: Client,
    adapting: Client,
    insisting: Client,
}

impl Clients {
    pub fn start(network: &Network) -> Result<Self> {
        let settings = SECOND.settings();
        Ok(Self {
            released: Client::start(network, "released-client", Released, &settings)?,
            adapting: Client::start(network, "adapting-client", Patched, &settings)?,
            insisting: Client::start(network, "insisting-client", Patched, &(settings + "HybridHandshakeVersion 2"))?,
        })
    }

    pub fn check(mut self, network: &Network, web: &WebServer) -> Result<()> {
        println!("\nWith relays of release 0.1.0");
        self.released.wait_until_ready()?;
        self.adapting.wait_until_ready()?;
        for builds in PATHS {
            let path = network.path(&builds)?;
            carry_page(&self.released, &path, web)?;
            let hops = self.adapting.hops_of(&carry_page(&self.adapting, &path, web)?);
            let expected = builds.map(|build| if build == Released { FIRST } else { SECOND });
            let is_right = hops.len() == 3 && hops.iter().zip(expected).all(|(hop, choice)| choice.keyed(hop));
            ensure!(is_right, "{path} has the wrong versions");
            let versions = expected.map(|choice| choice.version);
            println!("  {path}: carried the page for the release's client, and for today's with versions {versions:?}");
        }
        self.released.check_all_hops(|hop| hop.handshake == FIRST.handshake)?;
        self.adapting
            .check_all_hops(|hop| (if hop.relay.starts_with("released") { FIRST } else { SECOND }).keyed(hop))?;
        checks::file_arrives_by_conflux(&mut self.adapting, web)?;

        self.insisting.wait_until_ready()?;
        checks::page_arrives(&self.insisting, SECOND, web)?;
        let objection = "does not advertise the version in HybridHandshakeVersion.";
        checks::unfit_relay_is_refused(&mut self.insisting, network, Released, objection)?;
        self.insisting.check_all_hops(|hop| SECOND.keyed(hop)).map(drop)
    }
}

/// Builds a circuit through `path`, fetches the page over it, and returns its number.
fn carry_page(client: &Client, path: &str, web: &WebServer) -> Result<String> {
    let circuit = client.control("CIRC")?.build_all(path, 1)?.remove(0);
    client.fetch_page_over(slice::from_ref(&circuit), web)?;
    Ok(circuit)
}
