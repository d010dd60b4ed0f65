//! Every kind of client, among patched and stock relays.
//!
//! A small client of our own, in `crates/latkex-onion/tests/tor`, also speaks to the relays. It has its own AES-256
//! relay encryption, so it would notice shorter keys, and it sends each kind of bad fragment, cell and extension.

use std::env;

use anyhow::{Result, ensure};
use lab::expect::says;
use lab::process::{Run, wait_for};
use lab::workspace;
use tor_checks::build::Build::{Patched, Stock};
use tor_checks::network::{Choice, Client, HANDSHAKES, LINKED, Network, Plan, web};

use crate::refusals::unfit_relay_is_refused;

const CIRCUITS_AT_ONCE: usize = 200;
const OBJECTION: &str = "does not advertise hybrid handshakes.";

/// Such a service may have no SOCKS port. The slash takes back the one that every client gets.
const SINGLE_ONION: &str = "
HiddenServiceNonAnonymousMode 1
HiddenServiceSingleHopMode 1
/SocksPort
SocksPort 0
";

#[test]
#[ignore = "needs Tor"]
fn every_kind_of_client_works_among_patched_and_stock_relays() -> Result<()> {
    // An onion service needs five usable relays, and a visitor who keeps to stock ones needs four.
    let builds = [Patched, Patched, Patched, Patched, Patched, Stock, Stock, Stock, Stock];
    crate::in_network("mixed", Plan::of(&builds), |network| {
        // They start together, because each spends a while fetching the directory.
        let choices = [HANDSHAKES.map(Choice::V2), HANDSHAKES.map(Choice::V1)].concat();
        for client in Vec::from_iter(choices.into_iter().map(|choice| Client::of(network, choice))) {
            hybrid_client_works(client?, network)?;
        }
        ordinary_clients_are_served(network)?;
        onion_services_work(network)?;
        our_own_client_passes(network)
    })
}

fn hybrid_client_works(mut client: Client, network: &Network) -> Result<()> {
    client.wait_until_ready()?;
    client.fetch_page()?;
    if let Choice::V1(name) = client.choice {
        client.check_circuits(&[client.fetch_file()?])?;
        let log = client.tor.log();
        ensure!(!log.contains(LINKED) && !log.contains("Failed to choose an exit"), "{name} tried conflux");
    } else {
        client.fetch_file_by_conflux()?;
    }
    client.fetch_page_over_new_circuits("", CIRCUITS_AT_ONCE)?;
    unfit_relay_is_refused(&mut client, network, Stock, OBJECTION)?;
    client.check_all_hops()
}

fn ordinary_clients_are_served(network: &Network) -> Result<()> {
    let only_patched = "ExcludeNodes stock5,stock6,stock7,stock8\nStrictNodes 1";
    for build in [Stock, Patched] {
        let mut client = Client::start(network, &(build.name() + "-ordinary"), build, Choice::NtorV3, only_patched)?;
        client.wait_until_ready()?;
        client.control("CIRC")?.build(&network.path(&[Patched; 3])?, 1)?;
        client.fetch_file()?;
        if build == Patched {
            client.check_all_hops()?;
        }
    }
    Ok(())
}

fn onion_services_work(network: &Network) -> Result<()> {
    let settings = format!("HiddenServiceDir onion\nHiddenServicePort 80 {}", web::ADDRESS);
    let mut service = Client::start(network, "service", Patched, Choice::DEFAULT, &settings)?;
    let mut single = Client::start(network, "single-service", Patched, Choice::DEFAULT, &(settings + SINGLE_ONION))?;
    let mut visitor = Client::start(network, "visitor", Patched, Choice::DEFAULT, "")?;
    let only_stock = "ExcludeNodes patched0,patched1,patched2,patched3,patched4\nVanguardsLiteEnabled 0";
    let mut stock_visitor = Client::start(network, "stock-visitor", Stock, Choice::NtorV3, only_stock)?;
    visitor.wait_until_ready()?;
    stock_visitor.wait_until_ready()?;

    for service in [&mut service, &mut single] {
        let host = service.tor.wait_for_file("onion/hostname", |name| name.strip_suffix('\n').map(String::from))?;
        // The descriptor may not have been published yet.
        let page = wait_for("the onion service's page", || Ok(visitor.curl(&host).read().ok()))?;
        ensure!(page == web::PAGE, "the page was altered");
        unfit_rendezvous_is_refused(service, &host, &stock_visitor)?;
        service.check_all_hops()?;
    }
    single_hops_are_hybrid(&single)?;
    visitor.check_all_hops()
}

/// `visitor` keeps to stock relays, and so asks the service to come to one. It picks anew for each SOCKS user.
fn unfit_rendezvous_is_refused(service: &Client, host: &str, visitor: &Client) -> Result<()> {
    // More than there are stock relays: Tor fails in another way when it has a link to the relay already.
    const REFUSALS: usize = 12;
    let is_refusal = |line: &&str| line.contains(": hop ") && line.ends_with(OBJECTION);
    let refusals = || service.tor.log().lines().filter(is_refusal).count();
    let mut visits = 0;
    wait_for("enough refusals", || {
        let before = refusals();
        visits += 1;
        let mut visit = visitor.curl(host).args(["--proxy-user", &format!("visitor{visits}:x")]).start()?;
        // Nobody tells a visitor of a refusal. One that finds no descriptor ends.
        wait_for("a refusal", || Ok((refusals() > before || visit.child.try_wait()?.is_some()).then_some(())))?;
        Ok((refusals() >= REFUSALS).then_some(()))
    })
}

/// A single onion service that has had a visitor reaches its introduction and rendezvous points in one hop.
fn single_hops_are_hybrid(service: &Client) -> Result<()> {
    for purpose in ["HS_SERVICE_INTRO", "HS_SERVICE_REND"] {
        let circuits = service.control("")?.circuits_for(purpose)?;
        let paths = Vec::from_iter(circuits.iter().map(|circuit| service.hops_of(circuit)));
        ensure!(paths.iter().any(|hops| hops.len() == 1), "no circuit for {purpose} has one hop");
        ensure!(paths.iter().flatten().all(|hop| service.choice.keyed(hop)), "a hop for {purpose} is not hybrid");
    }
    Ok(())
}

/// Runs the tests of latkex-onion that speak to relays directly.
fn our_own_client_passes(network: &Network) -> Result<()> {
    let mut apart = Network::empty("apart")?;
    let (unlisted, _) = apart.start_unlisted("unlisted", Patched, "")?;
    let folders = |build| env::join_paths(network.relays_of(build).map(|relay| &relay.folder));
    // One at a time, because one of them fills a relay's room for fragments.
    let printed = workspace::cargo()
        .args(["test", "--offline", "--workspace", "--test", "tor", "--", "--ignored", "--test-threads=1"])
        .env("LATKEX_TOR_PATCHED", folders(Patched)?)
        .env("LATKEX_TOR_STOCK", folders(Stock)?)
        .env("LATKEX_TOR_UNLISTED", &unlisted.folder)
        .read()?;
    says(&printed, "every_handshake_carries_data_through_patched_relays ... ok")?;
    apart.check_health()
}
