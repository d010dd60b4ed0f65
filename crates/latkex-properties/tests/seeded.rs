//! The fuzz targets' checks, on inputs from a fixed seed.

#![cfg(unix)]

use std::collections::BTreeSet;
use std::panic;

use latkex_properties::Reached;

/// Any bytes, mixed with the small ones that make plain choices and the large ones that stand for words.
fn input(rng: &mut fastrand::Rng) -> Vec<u8> {
    let (small, large) = (rng.u8(..5), rng.u8(..10));
    let mut bytes: Vec<u8> = (0..2 + (rng.usize(..256) >> rng.u8(..8)))
        .map(|_| match rng.u8(..10) {
            kind if kind < small => rng.u8(..4),
            kind if kind < small + large => rng.u8(128..255),
            _ => rng.u8(..),
        })
        .collect();
    // The first byte chooses among a target's checks.
    bytes[0] = rng.u8(..);
    bytes
}

/// Fails if a property does, or if the cases don't end in every one of the `expected` ways.
fn run(check: fn(&[u8]) -> Reached, cases: usize, expected: &str) {
    let mut rng = fastrand::Rng::with_seed(1);
    let case = |_| {
        let input = input(&mut rng);
        panic::catch_unwind(|| check(&input)).unwrap_or_else(|_| panic!("the input was b\"{}\"", input.escape_ascii()))
    };
    assert_eq!((0..cases).map(case).collect::<BTreeSet<_>>(), expected.split(", ").collect());
}

macro_rules! seeded {
    ($($check:ident, $cases:literal: $expected:literal;)+) => {$(
        #[test]
        fn $check() {
            run(latkex_properties::$check, $cases, $expected);
        }
    )+};
}

seeded! {
    names, 1500: "refused, scheme, custom Frodo, handshake, group, group list";
    messages, 300: "public key accepted, public key refused, sound ciphertext, ciphertext accepted, ciphertext refused";
    backends, 100: "all accepted, some refused";
    stored_keys, 600: "secret key accepted, secret key refused, public key accepted, public key refused, \
        seed accepted, seed refused, plaintext refused, decrypted, not decrypted";
    key_files, 600: "secret key accepted, public key accepted, file refused, key refused";
    sealed, 400: "opened, not authentic, too short";
    circuits, 150: "agreed, request refused, reply refused";
    circuits_v2, 150: "agreed, request refused, reply refused";
    c_api, 600: "failed, described, encapsulated, decapsulated, derived, responded, finished, private key used, \
        public key used";
    openssl_config, 4000: "restored, plan refused, markers refused, edited block, groups merged, hello accepted, \
        hello refused, relative include, no relative include";
    probe, 6000: "target accepted, target refused, secret dropped, short list, long list, list refused, CSV read, \
        hello accepted, hello refused, switched to TLS, no TLS, methods accepted, methods refused";
}
