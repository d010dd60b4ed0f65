//! Each way of being refused while a secret is in hand. `tests/refusals.rs` holds this list against the product's source.
//!
//! A generator that fails needs no case of its own: see [`Session::drawing`](crate::Session::drawing).

mod c_api;
mod circuits;
mod exchanges;
mod hazmat;
mod imports;
mod key_files;
mod messages;

use latkex::hazmat::Backend;
use latkex::{Kem, Parameters, SecretKey};
use latkex_kernels::secret::SecretVec;

use super::{Case, Scope, named, scheme_case};
use crate::Session;

/// Their imports are also checked for constant time, up to the verdict.
const TRACED: [&str; 2] = ["ML-KEM-512", "ees443ep1"];

pub fn cases(backend: Backend, scope: Scope) -> Vec<Case> {
    let case = |kind: &str, name: &str, run: fn(&Kem, &mut Session)| scheme_case(backend, kind, name, run);
    let mut cases = Vec::new();
    // The sets of FrodoKEM share their code, and are slow.
    let is_quick = |kem: &Kem| !matches!(kem.parameters(), Parameters::FrodoKem(_)) || kem.name() == "FrodoKEM-640-AES";
    for kem in Kem::all().filter(|kem| kem.is_reusable() && (scope == Scope::All || is_quick(kem))) {
        cases.push(case("refused import", kem.name(), imports::raw));
    }
    for name in ["FrodoKEM-640-AES", "ees443ep1"] {
        cases.push(Case::new("refused file", name, move |session| key_files::own_label(name, session)));
    }
    cases.push(Case::new("refused file", "PKCS #8", key_files::pkcs8));
    cases.push(Case::new("refused file", "DER", key_files::der));
    cases.push(Case::new("refused file", "PEM", key_files::pem));
    cases.push(Case::new("refused file", "too long", key_files::too_long()));
    cases.push(Case::new("refused import", "typed", imports::typed));

    for row in &exchanges::ROWS {
        let kem = named(backend, row.scheme);
        cases.push(Case::new("refused exchange", row.scheme, move |session| row.run(&kem, session)));
    }
    cases.push(case("refused finish", "x25519_newhope2016", exchanges::finish));
    cases.push(case("refused derive_key", "ML-KEM-512", exchanges::derive_key));
    cases.push(case("refused generator", "SecP256r1MLKEM768", exchanges::stuck_generator));
    cases.push(case("refused generator", "X-Wing", exchanges::callers_generator));
    cases.push(case("refused sealed", "ML-KEM-512", messages::sealed));
    cases.push(Case::new("refused encrypt", "ees443ep1", move |session| messages::encrypted(backend, session)));
    cases.push(Case::new("refused", "hazmat", move |session| hazmat::run(backend, session)));
    cases.push(Case::new("refused", "circuit", circuits::first_version));
    cases.push(Case::new("refused", "circuit v2", circuits::second_version));
    cases.push(Case::new("refused", "rustls", super::tls::refusals));
    cases.push(Case::new("refused C", "exchange", c_api::exchange));
    cases.push(Case::new("refused C", "key", c_api::stored_key));
    cases.push(Case::new("refused C", "circuit", c_api::circuit));
    cases.push(Case::new("refused C", "circuit v2", c_api::circuit_with_messages));

    for case in &mut cases {
        case.is_constant_time = case.name.strip_prefix("refused import ").is_some_and(|name| TRACED.contains(&name));
    }
    cases
}

/// A key whose public half is noted as sent, and whose forms as secret. It takes no step.
fn key_of(kem: &Kem, session: &mut Session) -> SecretKey {
    let key = session.unwatched(|| SecretKey::generate(kem)).unwrap();
    session.send_key(kem, key.public_key().as_ref());
    session.keep_secret(&key.to_bytes());
    key
}

fn joined(parts: &[&[u8]]) -> SecretVec {
    SecretVec(parts.concat())
}

/// The bytes with the lowest bit of one of them flipped.
fn flipped(bytes: &[u8], place: usize) -> SecretVec {
    let mut copy = joined(&[bytes]);
    copy[place] ^= 1;
    copy
}

/// The bytes with a part overwritten.
fn filled(bytes: &[u8], part: std::ops::Range<usize>, value: u8) -> SecretVec {
    let mut copy = joined(&[bytes]);
    copy[part].fill(value);
    copy
}
