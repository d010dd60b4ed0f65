//! `latkex probe` on a large fleet, and `latkex serve` among idle connections.

use std::io::{self, ErrorKind, Read};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::{Value, json};

use crate::tools::latkex::Latkex;
use crate::tools::workspace;

const FLEET_SIZES: [usize; 3] = [2500, 5000, 10_000];
const MAX_MEGABYTES: f64 = 200.0;
/// How much more time a target may take in the largest fleet than in the smallest, for that to count as linear.
const MAX_SLOWDOWN: f64 = 1.25;
const IDLE_CONNECTIONS: usize = 1000;

pub fn run(_: &[String]) -> Result<()> {
    let latkex = Latkex::build()?;
    let serve = serve_among_idle(&latkex)?;

    // Several servers, so that no one of them runs out of client ports.
    let sites = (0..9).map(|_| latkex.serve(&[])).collect::<Result<Vec<_>>>()?;
    let ports: Vec<_> = sites.iter().map(|site| site.port).chain([silent_server()?]).collect();
    println!("probe, with default settings, a tenth of the targets silent (target: under {MAX_MEGABYTES} MB)");
    let mut fleets = Vec::new();
    for size in FLEET_SIZES {
        let (seconds, megabytes) = probe_fleet(&latkex, &ports, size)?;
        let each = 1e3 * seconds / size as f64;
        println!("{size:>7} targets: {seconds:5.1} s, {each:.2} ms each, {megabytes:.0} MB at most");
        ensure!(megabytes < MAX_MEGABYTES, "the probe took too much memory");
        fleets.push((each, json!({ "targets": size, "seconds": seconds, "megabytes": megabytes })));
    }
    let (each, fleets): (Vec<_>, Vec<_>) = fleets.into_iter().unzip();
    fs::write(
        workspace::kept_dir("bench")?.join("fleet.json"),
        format!("{:#}\n", json!({ "probe": fleets, "serve": serve })),
    )?;
    ensure!(each[each.len() - 1] < MAX_SLOWDOWN * each[0], "the probe's time grows faster than the fleet");
    Ok(())
}

fn silent_server() -> Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port();
    thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            thread::spawn(move || io::copy(&mut socket, &mut io::sink()));
        }
    });
    Ok(port)
}

/// Seconds and megabytes. The last of `ports` is the silent one.
fn probe_fleet(latkex: &Latkex, ports: &[u16], size: usize) -> Result<(f64, f64)> {
    let folder = workspace::temp_dir()?;
    let list = folder.path().join("targets");
    fs::write(&list, ports.iter().cycle().take(size).map(|port| format!("127.0.0.1:{port}\n")).collect::<String>())?;

    let start = Instant::now();
    let mut command = latkex.command();
    let mut probe = command
        .args(["probe", "--json", "--targets"])
        .arg(list)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut stdout = probe.stdout.take().context("the probe has no output")?;
    // Its report is far larger than a pipe, so after the first byte it waits for us, with all its work behind it.
    let mut report = vec![0];
    stdout.read_exact(&mut report)?;
    let megabytes = peak_megabytes(probe.id())?;
    stdout.read_to_end(&mut report)?;
    let status = probe.wait()?;
    let seconds = start.elapsed().as_secs_f64();

    let reports: Vec<Value> = serde_json::from_slice(&report)?;
    ensure!(reports.len() == size && status.code() == Some(3), "{} reports, and {status}", reports.len());
    for (index, report) in reports.iter().enumerate() {
        let is_silent = index % ports.len() == ports.len() - 1;
        let is_right = if is_silent { report["reason"] == "unreachable" } else { report["post_quantum"] == true };
        ensure!(is_right && report["complete"] != is_silent, "a wrong report: {report:#}");
    }
    Ok((seconds, megabytes))
}

fn serve_among_idle(latkex: &Latkex) -> Result<Value> {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let site = latkex.serve(&["--timeout", "600"])?;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?;
    let best_probe = || {
        let time_one = |_| {
            let start = Instant::now();
            let probed = latkex.probe(site.port, &[])?;
            ensure!(probed.status == Some(0), "the server did not answer: {probed:#?}");
            Ok(start.elapsed())
        };
        Ok::<_, anyhow::Error>((0..20).map(time_one).collect::<Result<Vec<_>>>()?.into_iter().min().unwrap_or_default())
    };
    let alone = best_probe()?;
    let idle = (0..IDLE_CONNECTIONS)
        .map(|_| TcpStream::connect((Ipv4Addr::LOCALHOST, site.port)))
        .collect::<io::Result<Vec<_>>>()?;
    let crowded = best_probe()?;
    for mut socket in idle {
        socket.set_nonblocking(true)?;
        let is_open = socket.read(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        ensure!(is_open, "the server closed an idle connection early");
    }
    let megabytes = peak_megabytes(site.process.child.id())?;
    println!(
        "serve: a whole probe takes {alone:.1?} alone, and {crowded:.1?} among {IDLE_CONNECTIONS} idle connections"
    );
    println!("serve: {megabytes:.0} MB at most");
    Ok(
        json!({ "seconds_alone": alone.as_secs_f64(), "seconds_among_idle": crowded.as_secs_f64(), "megabytes": megabytes }),
    )
}

fn peak_megabytes(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(kibibytes.context("the kernel reports no peak memory")?.parse::<f64>()? * 1024.0 / 1e6)
}
