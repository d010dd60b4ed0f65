//! What the patched Tor must do. A network is slow to start, so each has one test, whose steps are named functions.
//!
//! Each network runs in namespaces of its own, and no log may hold `Bug:`. Tor's timeouts are set to an hour, so a busy
//! machine trips none, and none can pass for a refusal.

mod links;
mod mixed;
mod refusals;
mod versions;

use std::fs;

use anyhow::{Result, ensure};
use lab::process::Run;
use lab::sandbox::Sandbox;
use lab::{backends, command, installed, workspace};
use tor_checks::build;
use tor_checks::network::{Network, Plan, web};

/// Runs `steps` in a sandbox with the web server and a network, which must stay healthy.
fn in_network(name: &str, plan: Plan, steps: impl FnOnce(&Network) -> Result<()>) -> Result<()> {
    Sandbox::SharedFiles.test(|| {
        web::serve()?;
        let mut network = Network::start(name, plan)?;
        steps(&network)?;
        network.check_health()
    })?;
    // Each Tor has this process's CPU and environment, and so makes the same choice.
    backends::record(&[latkex::backend()])
}

#[test]
#[ignore = "needs Tor"]
fn unit_tests_of_cells_and_reassembly_pass() -> Result<()> {
    let program = build::make(&build::kept("patched")?, "src/test/test")?;
    for group in ["cellfmt/..", "hybrid/.."] {
        let output = command!("{program} {group}").env("OPENSSL_CONF", "/dev/null").read()?;
        let summary = output.lines().last().unwrap_or_default();
        ensure!(summary.contains(" tests ok.") && !summary.starts_with('0'), "{output}");
    }
    Ok(())
}

#[test]
#[ignore = "needs Go"]
fn vectors_of_version_2_are_what_its_second_implementation_makes() -> Result<()> {
    let source = workspace::root().join("tor/checks/handshake_vectors.go");
    installed::go()?.arg("vet").arg(&source).read()?;
    let made = installed::go()?.arg("run").arg(source).read()?;
    let kept = fs::read_to_string(workspace::root().join("crates/latkex-onion/tests/handshake-v2.json"))?;
    ensure!(made == kept, "handshake-v2.json is not what handshake_vectors.go makes");
    Ok(())
}
