//! Circuit handshakes, with both sides' work.

use anyhow::Result;
use aws_lc_rs::agreement::X25519;
use lab::sealed::Peer;
use latkex_onion::{Handshake, OnionKey, Relay, v2};
use latkex_stopwatch::{Steps, best_rounds, contenders, total};

use super::table::{RUST, Table};
use super::{cell, in_all, repeating};

/// What Tor's classic relay encryption takes.
const KEYS_LEN: usize = 92;
const TARGET_ROUNDS: usize = 100;

/// The most that ntor may take, in X.
const NTOR_TARGET: f64 = 1.9;
/// The most that each hybrid may take in all, as a multiple of ntor.
const HYBRID_TARGETS: [(&str, f64); 2] = [("ees443ep1", 1.45), ("mlkem768", 1.3)];
/// The same for the relay's part of either.
const RELAY_TARGET: f64 = 1.3;

pub fn run(table: &mut Table, c: &mut Peer) -> Result<()> {
    for name in ["ntor", "ees443ep1", "mlkem768"] {
        let handshake = Handshake::by_name(name)?;
        let cells = vec![(RUST, in_all(contenders::circuit(&handshake)?)), cell(c, "circuit", name, &[])?];
        table.row(&format!("{name}: a circuit"), cells)?;
    }
    let (handshake, relay) = (v2::Handshake::by_name("mlkem768")?, Relay::new([0; 20], OnionKey::generate()?));
    for length in [0, v2::MAX_MESSAGE_LEN] {
        let message = vec![0x5a; length];
        let in_rust = repeating(|| second_version(&handshake, &relay, &message));
        let cells = vec![(RUST, in_rust), cell(c, "circuit v2", "mlkem768", &message)?];
        table.row(&format!("mlkem768: version 2, {length} B each way"), cells)?;
    }
    judge(table)
}

fn second_version(handshake: &v2::Handshake, relay: &Relay, message: &[u8]) -> Result<impl Sized + use<>> {
    let (client, request) = handshake.start(&relay.descriptor(), message)?;
    let (responder, question) = handshake.open(relay, &request)?;
    let (reply, relay_keys) = responder.respond(question.as_ref())?;
    let (answer, client_keys) = client.finish(&reply)?;
    Ok((answer, relay_keys.take::<KEYS_LEN>(), client_keys.take::<KEYS_LEN>()))
}

/// A ratio needs both of its times from the same rounds.
fn judge(table: &mut Table) -> Result<()> {
    let ntor = Handshake::by_name("ntor")?;
    for (name, target) in HYBRID_TARGETS {
        let hybrid = Handshake::by_name(name)?;
        let [whole, relay] = compare(contenders::circuit(&hybrid)?, contenders::circuit(&ntor)?)?;
        table.judge(&format!("{name}: a circuit, × ntor"), whole, target);
        table.judge(&format!("{name}: the relay's part, × ntor"), relay, RELAY_TARGET);
    }
    let [in_x, _] = compare(contenders::circuit(&ntor)?, contenders::diffie_hellman(&X25519))?;
    table.judge("ntor: a circuit, in X", in_x, NTOR_TARGET);
    Ok(())
}

/// The ratios of the whole times, and of the responders' steps.
fn compare<'a>(one: latkex_stopwatch::Contender<'a, 3>, other: latkex_stopwatch::Contender<'a, 3>) -> Result<[f64; 2]> {
    let times: Vec<Steps<3>> = best_rounds(&mut [one, other], TARGET_ROUNDS, || ())?;
    Ok([total(&times[0]).div_duration_f64(total(&times[1])), times[0][1].div_duration_f64(times[1][1])])
}
