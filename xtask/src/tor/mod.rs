//! `cargo xtask tor`: builds Tor with the hybrid handshake, and tries it in a private network.

mod build;
mod c_source;
mod checks;
mod client;
mod debian;
mod hooks;
mod namespace;
mod network;
mod web;

use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};

use crate::task;
use crate::tools::process::Run;
use crate::tools::{install, workspace};
use build::Programs;
use client::Client;
use network::Build::{Patched, Stock};
use network::Network;
use web::WebServer;

const USAGE: &str = "Usage:
  cargo xtask tor                   build Tor, and run every check in a private network
  cargo xtask tor demo [HANDSHAKE]  fetch one page over mlkem768, newhope2016, ees443ep1 or null
  cargo xtask tor build             only build Tor, and write the change as a diff";

const HANDSHAKES: [&str; 4] = ["mlkem768", "newhope2016", "ees443ep1", "null"];

/// The first argument of the run inside the namespace.
const INSIDE: &str = "--inside-namespace";

pub fn run(arguments: &[String]) -> Result<()> {
    let programs = Programs::locate()?;
    match *Vec::from_iter(arguments.iter().map(String::as_str)) {
        [] => {
            programs.build(true)?;
            enter_namespace(&["check", &build_test_client()?])
        }
        ["build"] => {
            programs.build(false)?;
            println!("The patched Tor: {}", programs.patched().display());
            Ok(())
        }
        ["demo"] => run(&["demo".into(), HANDSHAKES[0].into()]),
        ["demo", name] => {
            let handshake = name.to_ascii_lowercase().replace(['-', '_'], "");
            ensure!(HANDSHAKES.contains(&&*handshake), "{name:?} is none of {}", HANDSHAKES.join(", "));
            programs.build(false)?;
            enter_namespace(&["demo", &handshake])
        }
        [INSIDE, "demo", handshake] => inside(&programs, |folder, web| demo(&programs, folder, web, handshake)),
        [INSIDE, "check", tests] => inside(&programs, |folder, web| check(&programs, folder, web, Path::new(tests))),
        [first] if task::asks_for_help(first) => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("{USAGE}"),
    }
}

/// Builds the tests that speak to relays, while Cargo still has the network, and returns their program's path.
fn build_test_client() -> Result<String> {
    let arguments = ["test", "--release", "--package", "latkex-onion", "--test", "tor", "--no-run"];
    let messages = workspace::cargo().args(arguments).arg("--message-format=json-render-diagnostics").read()?;
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    messages.find_map(|message| Some(message["executable"].as_str()?.into())).context("Cargo built no test program")
}

fn enter_namespace(arguments: &[&str]) -> Result<()> {
    install::apt(&["curl", "iproute2", "openssl", "util-linux"])?;
    namespace::rerun()?.args(["tor", INSIDE]).args(arguments).run()
}

/// Gives `job` an empty folder, which keeps every Tor's log until the next run.
fn inside(programs: &Programs, job: impl FnOnce(&Path, &WebServer) -> Result<()>) -> Result<()> {
    namespace::bring_up_loopback()?;
    let folder: PathBuf = programs.folder.join("run");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    eprintln!("starting a private network, with its logs in {}", folder.display());
    job(&folder, &WebServer::start()?)
}

fn hybrid_client(network: &Network, handshake: &str) -> Result<Client> {
    Client::start(network, &format!("client-{handshake}"), Patched, &format!("HybridHandshake {handshake}"))
}

fn demo(programs: &Programs, folder: &Path, web: &WebServer, handshake: &str) -> Result<()> {
    let mut network = Network::start(programs, folder, &[Patched; 3])?;
    let mut client = hybrid_client(&network, handshake)?;
    client.wait_until_ready()?;
    checks::page_arrives(&client, handshake, web)?;
    network.check_health().map(drop)
}

fn check(programs: &Programs, folder: &Path, web: &WebServer, test_client: &Path) -> Result<()> {
    checks::unit_tests_pass(programs)?;
    // An onion service needs five usable relays. The stock ones are there to be avoided, and for our own ntor.
    let builds = [Patched, Patched, Patched, Patched, Patched, Stock, Stock, Stock];
    let (mixed, short, exitless) = thread::scope(|scope| {
        let short = scope.spawn(|| Network::start(programs, &folder.join("short"), &[Stock, Patched, Patched]));
        let exitless = scope
            .spawn(|| Network::with_exits(programs, &folder.join("exitless"), &[Stock, Patched, Patched, Patched], 1));
        let mixed = Network::start(programs, &folder.join("mixed"), &builds);
        (mixed, short.join().expect("no panic"), exitless.join().expect("no panic"))
    });
    let (mut mixed, mut short, mut exitless) = (mixed?, short?, exitless?);

    let mut stranded = hybrid_client(&short, HANDSHAKES[0])?;
    let mut shut_in = hybrid_client(&exitless, HANDSHAKES[0])?;
    let mut clients = HANDSHAKES.iter().map(|name| hybrid_client(&mixed, name)).collect::<Result<Vec<_>>>()?;
    let only_patched = "ExcludeNodes stock5,stock6,stock7\nStrictNodes 1";
    let ordinary = [
        Client::start(&mixed, "stock-client", Stock, only_patched)?,
        Client::start(&mixed, "patched-client-without-the-option", Patched, only_patched)?,
    ];
    let settings = format!("HybridHandshake mlkem768\nHiddenServiceDir onion\nHiddenServicePort 80 {}", web.port);
    let mut service = Client::start(&mixed, "onion-service", Patched, &settings)?;

    for (client, handshake) in clients.iter_mut().zip(HANDSHAKES) {
        client.wait_until_ready()?;
        checks::page_arrives(client, handshake, web)?;
        checks::file_arrives(client, handshake, web)?;
        checks::many_circuits_work(client, handshake, web)?;
    }
    println!();
    for mut client in ordinary {
        client.wait_until_ready()?;
        checks::ordinary_client_is_served(&client, &mixed, web)?;
    }
    checks::onion_service_works(&mut service, &clients[0], HANDSHAKES[0])?;
    checks::stock_relay_is_refused(&mut clients[1], &mixed)?;
    checks::too_few_relays_fail_clearly(&mut stranded, web)?;
    checks::no_patched_exit_fails_clearly(&mut shut_in, web)?;
    checks::bad_option_is_refused(&short)?;
    checks::test_client_passes(test_client, &mixed)?;

    let mut hops = 0;
    for (client, handshake) in clients.iter().zip(HANDSHAKES) {
        hops += client.check_all_hops(handshake)?;
    }
    drop((clients, service, stranded, shut_in));
    let logs = mixed.check_health()? + short.check_health()? + exitless.check_health()?;
    println!("All {hops} hops of the hybrid clients' circuits were hybrid, and none of {logs} logs holds `Bug:`.");
    Ok(())
}
