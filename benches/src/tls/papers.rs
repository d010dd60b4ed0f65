//! The experiment of Bos, Costello, Naehrig and Stebila ("Post-quantum key exchange for the TLS protocol from the ring
//! learning with errors problem"), repeated for Frodo: a web server under load, with each key exchange in turn.
//!
//! The papers used TLS 1.2, and this uses TLS 1.3 over loopback. The plain curves are OpenSSL's, and those in the
//! hybrids are ours. SIDH, which the Frodo paper measured too, is left out because it was broken in 2022.

use std::time::Duration;

use anyhow::Result;
use lab::tls::server::{Server, Setup, Software};
use lab::tls::{self, Certificate, PAGE_SIZES};
use latkex::Status;
use serde_json::{Value, json};

use super::load::{Bench, Pace, Round, Visitor};
use crate::measure::median;

const SERVERS: [Software; 2] = [Software::Apache, Software::Nginx];
const CLASSICAL: [&str; 2] = ["P-256", "X25519"];
/// Short, so that all groups meet a drifting machine in the same state. More time buys more rounds.
const PART: Duration = Duration::from_millis(30);
const LOAD: f64 = 0.7;
/// A round of one group has a part for each page size, one for the idle server, and two for the loaded one.
const PARTS: u32 = PAGE_SIZES.len() as u32 + 3;

/// Every research scheme alone and in its hybrids, ML-KEM likewise, and FrodoKEM's smallest set.
pub fn default_groups() -> Vec<&'static str> {
    let is_chosen = |kem: &latkex::Kem| {
        let lattice = kem.hybrid().map_or_else(|| kem.clone(), |hybrid| hybrid.lattice);
        lattice.status() == Status::Research
            || lattice.name().starts_with("ML-KEM")
            || lattice.name() == "FrodoKEM-640-AES"
    };
    tls::groups().filter(|(_, kem)| is_chosen(kem)).map(|(name, _)| name).collect()
}

pub fn run(bench: &Bench, groups: &[&str], total: Duration) -> Result<Value> {
    let names = [&CLASSICAL, groups].concat();
    let parts = (SERVERS.len() * Certificate::ALL.len() * names.len()) as u32 * PARTS;
    let rounds = total.div_duration_f64(PART * parts).ceil() as u32;
    let config = bench.lab.config(&names.join(":"))?;
    let mut results = Vec::new();
    for software in SERVERS {
        for certificate in Certificate::ALL {
            // The classical rows are the server as it is today, with no provider.
            let plain = bench.start(software, &Setup { certificate, ..Setup::new(bench.lab.empty_config()) })?;
            let loaded = bench.start(software, &Setup { certificate, ..Setup::new(config.clone()) })?;
            let row = |name| Row::new(bench, name, if CLASSICAL.contains(&name) { &plain } else { &loaded });
            let mut rows = names.iter().copied().map(row).collect::<Result<Vec<_>>>()?;
            for _ in 0..rounds {
                rows.iter_mut().try_for_each(Row::measure)?;
            }
            println!("\n{} on one core, {}: medians of {rounds} rounds\n", software.name(), certificate.name());
            println!(
                "| Group | 1 B, conn/s | 1 KiB | 10 KiB | 100 KiB | CPU, µs | × P-256 | Idle, ms | At 70%, ms | Bytes up | Bytes down |"
            );
            println!("|---|{}", "--:|".repeat(10));
            let rows: Value = rows.iter().map(|row| row.report(&rows[0])).collect();
            results.push(json!({"server": software.name(), "certificate": certificate.name(), "groups": rows}));
        }
    }
    Ok(results.into())
}

struct Row<'a> {
    name: &'a str,
    server: &'a Server,
    visitor: Visitor,
    /// For each page size.
    saturated: [Vec<Round>; PAGE_SIZES.len()],
    idle: Vec<f64>,
    under_load: Vec<f64>,
}

impl<'a> Row<'a> {
    fn new(bench: &Bench, name: &'a str, server: &'a Server) -> Result<Self> {
        let visitor = bench.visitor(name)?;
        Ok(Self { name, server, visitor, saturated: Default::default(), idle: Vec::new(), under_load: Vec::new() })
    }

    fn measure(&mut self) -> Result<()> {
        for (rounds, size) in self.saturated.iter_mut().zip(PAGE_SIZES) {
            rounds.push(self.visitor.round(self.server, size, Pace::Saturating, PART)?);
        }
        let times =
            |pace, length| self.visitor.round(self.server, 1, pace, length).map(|round| round.connection_milliseconds);
        let (idle, under_load) = (times(Pace::Idle, PART)?, times(Pace::Poisson(LOAD * self.rates()[0]), 2 * PART)?);
        self.idle.extend(idle);
        self.under_load.extend(under_load);
        Ok(())
    }

    fn rates(&self) -> [f64; PAGE_SIZES.len()] {
        self.saturated.each_ref().map(|rounds| median(rounds.iter().map(|round| round.per_second)))
    }

    fn report(&self, p256: &Self) -> Value {
        let (name, rates) = (self.name, self.rates());
        let cpu = median(self.saturated[0].iter().map(|round| round.cpu_microseconds));
        // Rounds that were close in time are compared, which cancels the machine's drift.
        let pairs = self.saturated[0].iter().zip(&p256.saturated[0]);
        let ratio = median(pairs.map(|(ours, theirs)| ours.cpu_microseconds / theirs.cpu_microseconds));
        let [idle, under_load] = [&self.idle, &self.under_load].map(|times| median(times.iter().copied()));
        let [up, down] = self.saturated[0][0].handshake_bytes;
        let shown = rates.map(|rate| format!("{rate:.0}")).join(" | ");
        println!("| {name} | {shown} | {cpu:.0} | {ratio:.2} | {idle:.2} | {under_load:.2} | {up} | {down} |");
        json!({
            "group": name, "page_bytes": PAGE_SIZES, "connections_per_second": rates, "cpu_microseconds": cpu,
            "ratio_to_p256": ratio,
            "idle_milliseconds": idle, "loaded_milliseconds": under_load, "client_bytes": up, "server_bytes": down,
            // Well under 1, the clients were the limit.
            "server_utilisation": cpu * rates[0] / 1e6,
        })
    }
}
