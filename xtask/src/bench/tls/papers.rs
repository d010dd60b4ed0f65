//! The experiment of Bos, Costello, Naehrig and Stebila ("Post-quantum key exchange for the TLS protocol from the ring
//! learning with errors problem"), repeated for Frodo: a web server under load, with each key exchange in turn.

use std::time::Duration;

use anyhow::Result;
use latkex::Status;
use serde_json::{Value, json};

use super::load::{Bench, Pace, Round, Visitor};
use super::quantile;
use crate::tls::server::{Server, Setup, Software};
use crate::tls::{self, Certificate, PAGE_SIZES};

const SERVERS: [Software; 2] = [Software::Apache, Software::Nginx];
const CLASSICAL: [&str; 2] = ["P-256", "X25519"];
const ROUNDS: u32 = 3;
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
    let part = total / ((SERVERS.len() * Certificate::ALL.len() * names.len()) as u32 * ROUNDS * PARTS);
    let config = bench.lab.config(&names.join(":"))?;
    let mut results = Vec::new();
    for software in SERVERS {
        for certificate in Certificate::ALL {
            // The classical rows are the server as it is today, with no provider.
            let plain = bench.start(software, &Setup { certificate, ..Setup::new(bench.lab.empty_config()) })?;
            let loaded = bench.start(software, &Setup { certificate, ..Setup::new(config.clone()) })?;
            let row = |name| Row::new(bench, name, if CLASSICAL.contains(&name) { &plain } else { &loaded });
            let mut rows = names.iter().copied().map(row).collect::<Result<Vec<_>>>()?;
            for _ in 0..ROUNDS {
                rows.iter_mut().try_for_each(|row| row.measure(part))?;
            }
            println!(
                "\n{} on one core, {}: best of {ROUNDS} rounds; times are medians\n",
                software.name(),
                certificate.name()
            );
            println!(
                "| Group | 1 B, conn/s | 1 KiB | 10 KiB | 100 KiB | CPU, µs | Idle, ms | At 70%, ms | Bytes up | Bytes down |"
            );
            println!("|---|{}", "--:|".repeat(9));
            let rows: Value = rows.iter().map(Row::report).collect();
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

    fn measure(&mut self, part: Duration) -> Result<()> {
        for (rounds, size) in self.saturated.iter_mut().zip(PAGE_SIZES) {
            rounds.push(self.visitor.round(self.server, size, Pace::Saturating, part)?);
        }
        let times =
            |pace, length| self.visitor.round(self.server, 1, pace, length).map(|round| round.connection_milliseconds);
        let (idle, under_load) = (times(Pace::Idle, part)?, times(Pace::Poisson(LOAD * self.rates()[0]), 2 * part)?);
        self.idle.extend(idle);
        self.under_load.extend(under_load);
        Ok(())
    }

    fn rates(&self) -> [f64; PAGE_SIZES.len()] {
        self.saturated.each_ref().map(|rounds| rounds.iter().map(|round| round.per_second).fold(0.0, f64::max))
    }

    fn report(&self) -> Value {
        let (name, rates) = (self.name, self.rates());
        let cpu = quantile(self.saturated[0].iter().map(|round| round.cpu_microseconds), 0.0);
        let [idle, under_load] = [&self.idle, &self.under_load].map(|times| quantile(times.iter().copied(), 0.5));
        let [up, down] = self.saturated[0][0].handshake_bytes;
        let shown = rates.map(|rate| format!("{rate:.0}")).join(" | ");
        println!("| {name} | {shown} | {cpu:.0} | {idle:.2} | {under_load:.2} | {up} | {down} |");
        json!({
            "group": name, "page_bytes": PAGE_SIZES, "connections_per_second": rates, "cpu_microseconds": cpu,
            "idle_milliseconds": idle, "loaded_milliseconds": under_load, "client_bytes": up, "server_bytes": down,
            // Well under 1, the clients were the limit.
            "server_utilisation": cpu * rates[0] / 1e6,
        })
    }
}
