//! The circuit handshakes' part of `latkex bench`, laid out like the table in Schanck, Whyte and Zhang's paper.

use std::error::Error;

use latkex_onion::{Handshake, OnionKey, Relay};
use serde::Serialize;

use crate::outcome::{Context, Failure};
use crate::progress;
use crate::table::Column::{Left, Right};
use crate::table::Table;
use crate::timing::{self, Contender, Steps, microseconds};

/// What Tor's classic relay encryption takes.
const KEYS_LEN: usize = 92;

#[derive(Serialize)]
pub struct Row {
    name: String,
    client_bytes: usize,
    relay_bytes: usize,
    start_microseconds: f64,
    relay_microseconds: f64,
    finish_microseconds: f64,
    total_microseconds: f64,
    total_to_ntor: f64,
    relay_to_ntor: f64,
    total_to_x25519: f64,
}

/// Measures ntor and each hybrid that Tor carries, in the same rounds as `x25519`, a plain exchange.
pub fn measure(x25519: Contender<3, Box<dyn Error>>, rounds: usize) -> Result<Vec<Row>, Failure> {
    let relay = Relay::new([0; 20], OnionKey::generate().context("cannot make an onion key")?);
    let handshakes: Vec<Handshake> = Handshake::all_in_tor().collect();
    let mut contenders = vec![x25519];
    for handshake in &handshakes {
        contenders.push(Box::new(|| Ok(run_once(handshake, &relay)?)));
    }
    let bar = progress::bar("Measuring circuit handshakes", rounds);
    let times = timing::best_rounds(&mut contenders, rounds, || bar.inc(1)).context("a handshake failed")?;

    let (x25519, ntor) = (&times[0], &times[1]);
    let row = |(handshake, steps): (&Handshake, &Steps<3>)| {
        let total = timing::total(steps);
        let [start_microseconds, relay_microseconds, finish_microseconds] = steps.map(microseconds);
        Row {
            name: handshake.name().into(),
            client_bytes: handshake.request_len(),
            relay_bytes: handshake.reply_len(),
            start_microseconds,
            relay_microseconds,
            finish_microseconds,
            total_microseconds: microseconds(total),
            total_to_ntor: total.div_duration_f64(timing::total(ntor)),
            relay_to_ntor: steps[1].div_duration_f64(ntor[1]),
            total_to_x25519: total.div_duration_f64(timing::total(x25519)),
        }
    };
    Ok(handshakes.iter().zip(&times[1..]).map(row).collect())
}

/// Times one handshake: the client's start, the relay's answer and the client's finish.
pub fn run_once(handshake: &Handshake, relay: &Relay) -> Result<Steps<3>, latkex_onion::Error> {
    timing::exchange(
        || handshake.start(&relay.descriptor()),
        |request| handshake.respond(relay, request).map(|(reply, keys)| (reply, keys.take::<KEYS_LEN>())),
        |client, reply| client.finish(reply).map(|keys| keys.take::<KEYS_LEN>()),
    )
}

pub fn table(rows: &[Row]) -> Table {
    let figures =
        ["Out", "Back", "Client start", "Relay", "Client finish", "Total", "× ntor", "Relay × ntor", "× X25519"];
    let mut table = Table::new([Left("Circuit handshake")].into_iter().chain(figures.map(Right)));
    for row in rows {
        let times = [row.start_microseconds, row.relay_microseconds, row.finish_microseconds, row.total_microseconds];
        let ratios = [row.total_to_ntor, row.relay_to_ntor, row.total_to_x25519];
        let labels = [row.name.clone(), row.client_bytes.to_string(), row.relay_bytes.to_string()];
        let figures =
            times.map(|time| format!("{time:.1}")).into_iter().chain(ratios.map(|ratio| format!("{ratio:.2}")));
        table.row(labels.into_iter().chain(figures));
    }
    table
}
