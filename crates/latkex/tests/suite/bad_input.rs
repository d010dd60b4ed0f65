//! Whatever a peer or a broken generator supplies gives a typed error or a result, never a panic.

use crate::{Seeded, exchange, kem, on_every_backend};
use latkex::hazmat::Replay;
use latkex::rand_core::Rng;
use latkex::{Curve, Error, Input, Kem};

fn decapsulate(kem: &Kem, ciphertext: &[u8]) -> Result<latkex::SharedSecret, Error> {
    kem.generate_with_rng(&mut Seeded::new("bad input")).unwrap().0.decapsulate(ciphertext)
}

/// Overwrites one value of a low-bit-first string.
pub fn with_field(bytes: &[u8], first_bit: usize, width: usize, value: u16) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (bit, at) in (first_bit..first_bit + width).enumerate() {
        bytes[at / 8] = bytes[at / 8] & !(1 << (at % 8)) | ((value >> bit & 1) as u8) << (at % 8);
    }
    bytes
}

#[test]
fn wrong_lengths_are_named() {
    for kem in Kem::all() {
        for (input, expected) in [(Input::PublicKey, kem.public_key_len()), (Input::Ciphertext, kem.ciphertext_len())] {
            for actual in [0, expected - 1, expected + 1] {
                let error = match input {
                    Input::PublicKey => kem.encapsulate(&vec![0; actual]).unwrap_err(),
                    _ => decapsulate(&kem, &vec![0; actual]).unwrap_err(),
                };
                assert!(error == Error::Length { input, expected, actual } && error.is_peer_fault(), "{kem}: {error}");
            }
        }
    }
}

#[test]
fn any_bytes_of_the_right_length_give_the_same_outcome_on_every_back_end() {
    let mut rng = Seeded::new("garbage");
    for kem in Kem::all().filter(|kem| kem.hybrid().is_none() && kem.public_key_len() < 14000) {
        let mut random = vec![0; kem.public_key_len().max(kem.ciphertext_len())];
        rng.fill_bytes(&mut random);
        for bytes in [vec![0; random.len()], vec![0xff; random.len()], random] {
            let outcome = |kem: Kem| {
                let reply = kem.encapsulate_with_rng(&bytes[..kem.public_key_len()], &mut rng.clone());
                (reply, decapsulate(&kem, &bytes[..kem.ciphertext_len()]))
            };
            let outcomes: Vec<_> = on_every_backend(&kem).map(outcome).collect();
            assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{kem}");
        }
    }
}

#[test]
fn checking_a_public_key_gives_the_verdict_of_using_it() {
    for kem in Kem::all().filter(|kem| kem.public_key_len() < 10000) {
        let (sound, ..) = exchange(&kem, &mut Seeded::new("check"));
        let len = sound.len();
        let mut keys = vec![vec![], sound[1..].into(), vec![0; len], vec![0xff; len]];
        // A header, a curve's share at either end, the middle, and the last coefficient before a seed.
        for part in [0..2, 0..32, len / 2..len / 2 + 4, len - 34..len - 32, len - 32..len, len - 1..len] {
            for byte in [0, 0xff] {
                let mut key = sound.clone();
                key[part.clone()].fill(byte);
                keys.push(key);
            }
        }
        for key in keys.iter().chain([&sound]) {
            let verdict = kem.encapsulate(key).map(drop);
            assert!(on_every_backend(&kem).all(|kem| kem.check_public_key(key) == verdict), "{kem}: {verdict:?}");
            assert_eq!(latkex::ParsedPublicKey::from_bytes(&kem, key).map(drop), verdict, "{kem}");
        }
    }
}

#[test]
fn the_check_finds_an_ml_kem_coefficient_of_q_at_every_position() {
    for (name, rank) in [("ML-KEM-512", 2), ("ML-KEM-1024", 4), ("X25519MLKEM768", 3)] {
        let (public, ..) = exchange(&kem(name), &mut Seeded::new(name));
        for kem in on_every_backend(&kem(name)) {
            for position in 0..256 * rank {
                let check = |value| kem.check_public_key(&with_field(&public, 12 * position, 12, value));
                assert_eq!((check(3328), check(3329)), (Ok(()), Err(Error::Coefficient(Input::PublicKey))));
            }
        }
    }
}

#[test]
fn a_newhope_value_of_q_or_more_is_refused_at_every_position() {
    for (name, stride) in [("newhope2015", 16), ("newhope2016", 14)] {
        for kem in on_every_backend(&kem(name)) {
            let (public, ciphertext, ..) = exchange(&kem, &mut Seeded::new(name));
            for (position, value) in (0..1024).map(|i| (i, if i % 3 == 0 { 16383 } else { 12289 })) {
                let with = |message, value| with_field(message, stride * position, 14, value);
                assert_eq!(kem.encapsulate(&with(&public, value)), Err(Error::Coefficient(Input::PublicKey)));
                assert_eq!(decapsulate(&kem, &with(&ciphertext, value)), Err(Error::Coefficient(Input::Ciphertext)));
                assert!(kem.encapsulate(&with(&public, 12288)).is_ok());
            }
        }
    }
}

#[test]
fn newhope2015_refuses_spare_bits_after_the_seed() {
    let kem = kem("newhope2015");
    let (public, ..) = exchange(&kem, &mut Seeded::new("spare"));
    for word in 0..1024 {
        let outcome = kem.encapsulate(&with_field(&public, 16 * word + 14, 2, 1 + word as u16 % 3));
        assert_eq!(outcome.err(), (word >= 128).then_some(Error::Padding(Input::PublicKey)));
    }
}

#[test]
fn bcns_reads_q_as_zero() {
    for kem in on_every_backend(&kem("bcns15")) {
        let reply = |byte| kem.encapsulate_with_rng(&[byte; 4096], &mut Seeded::new("q")).unwrap();
        assert_eq!(reply(0xff), reply(0));
    }
}

#[test]
fn zero_and_off_curve_shares_are_refused_in_both_roles() {
    for name in ["X25519MLKEM768", "SecP256r1MLKEM768", "SecP384r1MLKEM1024", "x25519_bcns15", "p256_newhope2016"] {
        for kem in on_every_backend(&kem(name)) {
            let (parts, (public, ciphertext, ..)) = (kem.hybrid().unwrap(), exchange(&kem, &mut Seeded::new(name)));
            let spoil = |message: &[u8], zero: bool| {
                let (mut message, length) = (message.to_vec(), parts.curve.share_len());
                let at = if parts.curve_first { 0 } else { message.len() - length };
                if zero || parts.curve == Curve::X25519 {
                    message[at..][..length].fill(0);
                }
                // On X25519 this makes 1, a point of order 4.
                message[at + usize::from(parts.curve != Curve::X25519)] ^= u8::from(!zero);
                message
            };
            for zero in [true, false] {
                assert_eq!(kem.encapsulate(&spoil(&public, zero)), Err(Error::CurveShare(Input::PublicKey)));
                assert_eq!(decapsulate(&kem, &spoil(&ciphertext, zero)), Err(Error::CurveShare(Input::Ciphertext)));
            }
        }
    }
}

#[test]
fn a_failing_generator_is_an_error() {
    for kem in Kem::all() {
        let (_, public) = kem.generate().unwrap();
        let error = kem.generate_with_rng(&mut Replay::new(&[])).unwrap_err();
        assert!(matches!(error, Error::Randomness(_)) && !error.is_peer_fault(), "{kem}");
        assert!(matches!(kem.encapsulate_with_rng(public.as_ref(), &mut Replay::new(&[])), Err(Error::Randomness(_))));
    }
    let stuck = kem("p256_newhope2016").generate_with_rng(&mut Replay::new(&[0; 100_000])).unwrap_err();
    assert!(stuck.to_string().contains("no usable curve scalar"));
}

#[test]
fn no_key_is_derived_from_zeros() {
    for kem in Kem::all() {
        let (public, ciphertext, mut key) = (vec![0; kem.public_key_len()], vec![0; kem.ciphertext_len()], [7; 32]);
        let mut secret = vec![0; kem.shared_secret_len()];
        let outcome = kem.derive_key(&latkex::SharedSecret::from_bytes(&secret), &public, &ciphertext, b"", &mut key);
        assert_eq!((outcome, key), (Err(Error::ZeroSecret), [7; 32]), "{kem}");
        *secret.last_mut().unwrap() = 1;
        kem.derive_key(&latkex::SharedSecret::from_bytes(&secret), &public, &ciphertext, b"", &mut key).unwrap();
    }
}

#[test]
fn derive_key_names_each_input_of_the_wrong_length() {
    let kem = kem("ML-KEM-768");
    for (wrong, expected) in [(Input::SharedSecret, 32), (Input::PublicKey, 1184), (Input::Ciphertext, 1088)] {
        for actual in [expected - 1, expected + 1] {
            let bytes = |input, length| vec![7; if input == wrong { actual } else { length }];
            let shared = latkex::SharedSecret::from_bytes(&bytes(Input::SharedSecret, 32));
            let (public, ciphertext) = (bytes(Input::PublicKey, 1184), bytes(Input::Ciphertext, 1088));
            let outcome = kem.derive_key(&shared, &public, &ciphertext, b"", &mut [0; 32]);
            assert_eq!(outcome, Err(Error::Length { input: wrong, expected, actual }));
        }
    }
}

#[test]
fn a_classical_share_of_the_wrong_length_is_refused() {
    for (name, expected) in [("X25519MLKEM768", 32), ("SecP256r1MLKEM768", 65)] {
        for actual in [0, expected - 1, expected + 1] {
            let outcome = kem(name).generate().unwrap().0.decapsulate_classical(&vec![4; actual]);
            assert_eq!(outcome, Err(Error::Length { input: Input::Ciphertext, expected, actual }));
        }
    }
}

#[test]
fn a_seed_of_the_wrong_length_is_refused() {
    for (name, expected) in [("X-Wing", 32), ("ML-KEM-768", 64), ("FrodoKEM-640-AES", 64)] {
        for actual in [0, expected - 1, expected + 1] {
            let error = latkex::SecretKey::from_seed(&kem(name), &vec![7; actual]).unwrap_err();
            assert_eq!(error, Error::Length { input: Input::SecretKey, expected, actual }, "{name}");
        }
    }
}

#[test]
fn a_refusal_names_its_input_in_words() {
    let error = kem("ML-KEM-768").encapsulate(&[]).unwrap_err();
    assert_eq!(error.to_string(), "the public key has the wrong length: 0 bytes instead of 1184");
}
