//! What the patched Tor must do, one function each. They run inside the namespace.

use std::collections::HashSet;
use std::env;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::build::Programs;
use super::client::{Client, Control};
use super::network::{Build, Network};
use super::web::{PAGE, WebServer};
use crate::tools::process::Run;

const CIRCUITS_AT_ONCE: usize = 200;

/// Far below Tor's own time-outs: 60 seconds for a circuit, and 120 for a stream.
const PROMPTLY: Duration = Duration::from_secs(15);

/// Runs curl, and returns what it fetched and the circuit that carried it.
fn fetch(client: &Client, url: &str) -> Result<(Vec<u8>, String)> {
    let mut control = client.control("STREAM")?;
    let curl = client.curl(url).output()?;
    ensure!(curl.status.success(), "through {}, {}", client.tor.name, String::from_utf8_lossy(&curl.stderr));
    let circuit = control.next(|words| match words {
        ["650", "STREAM", _, "SUCCEEDED", circuit, target, ..] if url.contains(target) => Some(circuit.to_string()),
        _ => None,
    })?;
    Ok((curl.stdout, circuit))
}

fn check_circuit(client: &Client, circuit: &str, handshake: &str) -> Result<()> {
    let keyed = client.hops().iter().filter(|hop| hop.circuit == circuit && hop.handshake == handshake).count();
    ensure!(keyed == 3, "circuit {circuit} has {keyed} hops keyed by {handshake}");
    Ok(())
}

pub fn page_arrives(client: &Client, handshake: &str, web: &WebServer) -> Result<()> {
    let (page, circuit) = fetch(client, &web.url("/"))?;
    ensure!(page == PAGE.as_bytes(), "the page was altered");
    println!("\nHybridHandshake {handshake}\n  curl: {}", PAGE.trim_end());
    for hop in client.hops().iter().filter(|hop| hop.circuit == circuit) {
        println!("  hop {}, {}: {}", hop.position, hop.relay, hop.handshake);
    }
    check_circuit(client, &circuit, handshake)
}

pub fn file_arrives(client: &Client, handshake: &str, web: &WebServer) -> Result<()> {
    let (file, circuit) = fetch(client, &web.url("/file"))?;
    ensure!(file == *web.file, "the file was altered");
    check_circuit(client, &circuit, handshake)?;
    println!("  {} bytes arrived intact over three such hops", file.len());
    Ok(())
}

/// Asks for circuits through each of `paths` at once. Returns the numbers of those that were built, in no order.
fn build_circuits(control: &mut Control, paths: &[&str]) -> Result<Vec<String>> {
    control.send(&Vec::from_iter(paths.iter().map(|path| format!("EXTENDCIRCUIT 0 {path}"))).join("\r\n"))?;
    let (mut launched, mut built, mut failed) = (HashSet::new(), HashSet::new(), HashSet::new());
    let mut refused = 0;
    control.next(|words| {
        match words {
            ["250", "EXTENDED", circuit] => _ = launched.insert(circuit.to_string()),
            ["650", "CIRC", circuit, "BUILT", ..] => _ = built.insert(circuit.to_string()),
            ["650", "CIRC", circuit, "FAILED", ..] => _ = failed.insert(circuit.to_string()),
            ["551", ..] => refused += 1,
            _ => {}
        }
        let is_settled = |circuit| built.contains(circuit) || failed.contains(circuit);
        (launched.len() + refused == paths.len() && launched.iter().all(is_settled)).then_some(())
    })?;
    Ok(launched.intersection(&built).cloned().collect())
}

/// Builds many circuits at once, and then fetches the page over each.
pub fn many_circuits_work(client: &Client, handshake: &str, web: &WebServer) -> Result<()> {
    let mut control = client.control("CIRC STREAM")?;
    let circuits = build_circuits(&mut control, &[""; CIRCUITS_AT_ONCE])?;
    ensure!(circuits.len() == CIRCUITS_AT_ONCE, "only {} circuits were built", circuits.len());
    let hops = client.hops();
    let keyed = hops.iter().filter(|hop| circuits.contains(&hop.circuit) && hop.handshake == handshake).count();
    ensure!(keyed == 3 * CIRCUITS_AT_ONCE, "only {keyed} hops were keyed by {handshake}");

    control.send("SETCONF __LeaveStreamsUnattached=1")?;
    control.next(|words| (words == ["250", "OK"]).then_some(()))?;
    let mut curl = client.curl(&web.url(&format!("/[1-{CIRCUITS_AT_ONCE}]")));
    let mut curl = curl.args(["--parallel", "--parallel-immediate", "--no-progress-meter"]).start()?;
    let address = format!("127.0.0.1:{}", web.port);
    for circuit in &circuits {
        let stream = control.next(|words| match words {
            ["650", "STREAM", stream, "NEW", _, target, ..] if *target == address => Some(stream.to_string()),
            _ => None,
        })?;
        control.send(&format!("ATTACHSTREAM {stream} {circuit}"))?;
    }
    let all_pages = PAGE.repeat(CIRCUITS_AT_ONCE);
    curl.wait_until(super::network::PATIENCE, |curl| (curl.log() == all_pages).then_some(()))?;
    control.send("SETCONF __LeaveStreamsUnattached=0")?;
    println!("  {CIRCUITS_AT_ONCE} circuits were built at once, and each carried the page");
    Ok(())
}

pub fn ordinary_client_is_served(client: &Client, network: &Network, web: &WebServer) -> Result<()> {
    let path = Vec::from_iter(network.relays_of(Build::Patched).take(3).map(|relay| &*relay.name)).join(",");
    let built = build_circuits(&mut client.control("CIRC")?, &[&path])?;
    ensure!(built.len() == 1, "{} built no circuit through {path}", client.tor.name);
    ensure!(fetch(client, &web.url("/file"))?.0 == *web.file, "the file was altered");
    println!("{}: the file arrived through patched relays", client.tor.name);
    Ok(())
}

pub fn onion_service_works(service: &mut Client, client: &Client, handshake: &str) -> Result<()> {
    let host = service.tor.wait_for_file("onion/hostname", |name| Some(name.strip_suffix('\n')?.to_owned()))?;
    // The descriptor may not have been published yet.
    let deadline = Instant::now() + super::network::PATIENCE;
    let page = loop {
        match client.curl(&format!("http://{host}/")).read() {
            Err(_) if Instant::now() < deadline => client.control("")?.send("SIGNAL NEWNYM")?,
            outcome => break outcome?,
        }
        std::thread::sleep(Duration::from_secs(1));
    };
    ensure!(page == PAGE, "the page was altered");
    let hops = service.check_all_hops(handshake)?;
    println!("onion service: the page arrived, and all {hops} of the service's hops were {handshake}");
    Ok(())
}

/// A controller names a path with a stock relay in each position.
pub fn stock_relay_is_refused(client: &mut Client, network: &Network) -> Result<()> {
    let stock = &network.relays_of(Build::Stock).next().context("there is no stock relay")?.name;
    for position in 1..=3 {
        let mut path = Vec::from_iter(network.relays_of(Build::Patched).take(2).map(|relay| &*relay.name));
        path.insert(position - 1, stock);
        let (path, start) = (path.join(","), Instant::now());
        ensure!(build_circuits(&mut client.control("CIRC")?, &[&path])?.is_empty(), "{path} was built");
        let (line, waited) = (client.tor.wait_for(&format!(": hop {position}, "))?, start.elapsed());
        ensure!(line.contains(stock) && line.ends_with("does not advertise hybrid handshakes."), "Tor said{line}");
        ensure!(waited < PROMPTLY, "{path} took {waited:?} to fail");
        println!("{path}: failed in {waited:.0?}, logging \"{}\"", &line[2..]);
    }
    Ok(())
}

/// Of `network`'s three relays, one is stock.
pub fn too_few_relays_fail_clearly(client: &mut Client, web: &WebServer) -> Result<()> {
    let no_path = client.tor.wait_for("HybridHandshake: closing circuit")?;
    let start = Instant::now();
    if client.curl(&web.url("/")).read().is_ok() {
        bail!("curl fetched the page, though a needed relay is unpatched");
    }
    let (refusal, waited) = (client.tor.wait_for("HybridHandshake: refusing a connection")?, start.elapsed());
    ensure!(waited < PROMPTLY, "curl waited for {waited:?}");
    ensure!(client.hops().iter().all(|hop| hop.position == "1"), "a circuit was extended");
    println!("one of three relays unpatched: curl failed in {waited:.0?}, and Tor logged\n  {no_path}\n  {refusal}");
    Ok(())
}

pub fn no_patched_exit_fails_clearly(client: &mut Client, web: &WebServer) -> Result<()> {
    client.tor.wait_for("Bootstrapped 75%")?;
    let start = Instant::now();
    ensure!(client.curl(&web.url("/")).read().is_err(), "curl fetched the page, though the only exit is unpatched");
    let (refusal, waited) = (client.tor.wait_for("HybridHandshake: refusing a connection: no exit")?, start.elapsed());
    ensure!(waited < PROMPTLY, "curl waited for {waited:?}");
    println!("the only exit unpatched: curl failed in {waited:.0?}, and Tor logged\n  {refusal}");
    Ok(())
}

pub fn bad_option_is_refused(network: &Network) -> Result<()> {
    for name in ["ntor", "mlkem512", "mlkem769"] {
        let outcome = Client::start(network, "misconfigured", Build::Patched, &format!("HybridHandshake {name}"))?
            .tor
            .wait_for("Bootstrapped");
        ensure!(outcome.is_err_and(|error| format!("{error:#}").contains("must be mlkem768")), "Tor took {name}");
    }
    println!("HybridHandshake: other names are refused at start");
    Ok(())
}

/// Runs the tests of latkex-onion that speak to relays directly.
pub fn test_client_passes(test_program: &Path, network: &Network) -> Result<()> {
    let folders = |build| env::join_paths(network.relays_of(build).map(|relay| &relay.folder));
    // One at a time, because one of them fills a relay's room for fragments.
    Command::new(test_program)
        .args(["--ignored", "--test-threads=1"])
        .env("LATKEX_TOR_PATCHED", folders(Build::Patched)?)
        .env("LATKEX_TOR_STOCK", folders(Build::Stock)?)
        .run()
}

pub fn unit_tests_pass(programs: &Programs) -> Result<()> {
    for group in ["cellfmt/..", "hybrid/.."] {
        let output = Command::new(programs.unit_tests()).arg(group).env("OPENSSL_CONF", "/dev/null").read()?;
        let summary = output.lines().last().unwrap_or_default();
        ensure!(summary.contains(" tests ok.") && !summary.starts_with('0'), "{output}");
        println!("Tor's unit tests {group}: {summary}");
    }
    Ok(())
}
