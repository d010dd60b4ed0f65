//! Undamaged exchanges of every scheme and handshake, for the targets that take keys and messages.

use latkex::Kem;

use super::Seed;
use super::schemes::{every_handshake, every_hybrid, every_scheme, listed};
use super::script::Script;
use crate::stored_keys::{QUICK, SLOW};

pub fn messages() -> Vec<Seed> {
    let both_messages = |scheme: Script| {
        let is_about_ciphertext = |answer| scheme.clone().rng().flag(answer);
        let public_key = is_about_ciphertext(false).reaching("public key accepted");
        [public_key, is_about_ciphertext(true).reaching("sound ciphertext")]
    };
    every_scheme().flat_map(both_messages).collect()
}

pub fn backends() -> Vec<Seed> {
    let whole = every_scheme().map(Script::rng);
    let curve_alone = every_hybrid().map(|hybrid| hybrid.rng().no_damage().flag(true));
    whole.chain(curve_alone).map(|script| script.reaching("all accepted")).collect()
}

pub fn circuits() -> Vec<Seed> {
    // The flag gives every other relay a second onion key. In version 2, it passes the request by a harmless damage.
    let seed = |(index, handshake): (usize, Script)| handshake.rng().flag(index % 2 == 1).reaching("agreed");
    every_handshake().enumerate().map(seed).collect()
}

pub fn c_api() -> Vec<Seed> {
    let [look_up, encapsulate, decapsulate, derive_key, respond, finish] = [0, 1, 2, 3, 4, 5];
    let call = |index| Script::new().pick(index);
    let mut seeds: Vec<_> = Kem::all().map(|kem| call(look_up).text(kem.name()).reaching("described")).collect();
    for scheme in every_scheme() {
        seeds.push(call(encapsulate).then(&scheme).reaching("encapsulated"));
        seeds.push(call(decapsulate).then(&scheme).reaching("decapsulated"));
        seeds.push(call(derive_key).then(&scheme).reaching("derived"));
    }
    for handshake in every_handshake() {
        seeds.push(call(respond).then(&handshake).reaching("responded"));
        seeds.push(call(finish).then(&handshake).reaching("finished"));
    }
    let [private_key, public_key] = [6, 7];
    for kem in Kem::all().filter(Kem::is_reusable) {
        // PEM is the first form, and the raw key the last. Every scheme has both.
        let key = listed(&kem).rng();
        seeds.extend([0, 3].map(|form| call(private_key).then(&key).pick(form).reaching("private key used")));
        seeds.extend([0, 2].map(|form| call(public_key).then(&key).pick(form).reaching("public key used")));
    }
    seeds
}

pub fn stored_keys() -> Vec<Seed> {
    let mut seeds = Vec::new();
    for (speed, cases) in [(0, QUICK), (31, SLOW)] {
        for (index, case) in cases.iter().enumerate() {
            seeds.push(Script::new().pick(speed).pick(index).rng().reaching(case.undamaged));
        }
    }
    seeds
}

pub fn sealed() -> Vec<Seed> {
    let mut seeds = Vec::new();
    for scheme in 0..crate::sealed::SCHEMES.len() {
        // The KDFs and the AEADs are three each.
        for algorithm in 0..3 {
            let suite = Script::new().pick(scheme).pick(algorithm).pick(algorithm).rng();
            seeds.push(suite.bytes(b"a text to repeat").pick(20).bytes(b"info").bytes(b"aad").rng().reaching("opened"));
        }
    }
    seeds
}
