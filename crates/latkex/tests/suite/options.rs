//! The papers' options: an own polynomial, a cached parameter, custom Frodo parameters.

use crate::{Seeded, exchange, kem, on_every_backend};
use latkex::hazmat::{InitiatorNoise, generate_with_noise};
use latkex::{CachingInitiator, Error, Input, Kem, Status};
use sha2::{Digest, Sha256};
use std::time::Duration;

const TABLE: &str = "table=1206/919/406/104/15/1";

#[test]
fn bcns_uses_the_derived_polynomial_unless_given_another() {
    let one: [i8; 1024] = std::array::from_fn(|i| (i == 0).into());
    let a_of = |kem: &Kem| generate_with_noise(kem, InitiatorNoise { seed: &[], s: &one, e: &[0; 1024] }).unwrap().1;
    let expected = "4186ac2e34995f23a920394d92b9fb4bb7d5d60074fe2bb7eea2cbcfb0704bb3";
    assert_eq!(hex::encode(Sha256::digest(a_of(&kem("bcns15")))), expected);

    let a: Vec<u8> = (0..4096_u32).map(|i| (i * i % 251) as u8).collect();
    let own = Kem::bcns15_with_polynomial(&a).unwrap();
    let (_, _, sent, received) = exchange(&own, &mut Seeded::new("own a"));
    assert!(a_of(&own).as_ref() == a && sent == received && own != kem("bcns15") && own.tls_group().is_none());
    assert!(matches!(Kem::bcns15_with_polynomial(&a[1..]), Err(Error::Length { input: Input::Parameter, .. })));
}

#[test]
fn a_cached_parameter_repeats_the_seed_and_never_the_noise() {
    let hour = Duration::from_secs(3600);
    for (name, seed) in [("newhope2016", 1792..1824), ("frodo-recommended", 0..16), ("x25519_frodo-paranoid", 32..48)] {
        for (kem, lifetime) in on_every_backend(&kem(name)).zip([hour, Duration::ZERO, hour]) {
            let mut initiator = CachingInitiator::new(&kem, lifetime).unwrap();
            let [first, second] = [0, 1].map(|_| {
                let (secret, public) = initiator.generate().unwrap();
                let (ciphertext, sent) = kem.encapsulate(public.as_ref()).unwrap();
                assert_eq!(secret.decapsulate(ciphertext.as_ref()).unwrap(), sent);
                Vec::from(public)
            });
            assert_eq!(first[seed.clone()] == second[seed.clone()], lifetime == hour);
            assert!(first.iter().zip(&second).filter(|(a, b)| a == b).count() < first.len() / 10);
        }
    }
    assert!(CachingInitiator::new(&kem("newhope2015"), 24 * hour).is_ok());
    assert!(CachingInitiator::new(&kem("newhope2015"), 24 * hour + Duration::from_secs(1)).is_err());
    assert!(CachingInitiator::new(&kem("ML-KEM-768"), hour).is_err());
}

#[test]
fn custom_parameters_can_spell_a_listed_set() {
    let name = format!("frodo:n=752,logq=15,bits=4,nbar=8,mbar=8,truncate=0,{TABLE}");
    let custom = kem(&format!(" FRODO: {TABLE} , Log_Q = 15, bits=4, n=752,\r\n"));
    assert_eq!((custom.name(), custom.status(), custom.tls_group()), (name.as_str(), Status::Weak, None));
    assert_eq!(exchange(&custom, &mut Seeded::new("")), exchange(&kem("frodo-recommended"), &mut Seeded::new("")));
}

#[test]
fn unequal_widths_and_truncation_agree_on_every_back_end() {
    for (n, log_q, bits, nbar, mbar, truncate) in [
        (8, 16, 1, 1, 1, 0),
        (200, 16, 3, 3, 5, 2),
        (752, 15, 4, 16, 4, 1),
        (72, 13, 2, 7, 19, 3),
        (64, 16, 6, 64, 64, 0),
    ] {
        let kem =
            kem(&format!("frodo:n={n},logq={log_q},bits={bits},nbar={nbar},mbar={mbar},truncate={truncate},{TABLE}"));
        let (sent_bits, entries): (usize, usize) = (log_q - truncate, nbar * mbar);
        let sizes = [16 + n * nbar * sent_bits / 8, n * mbar * sent_bits / 8 + entries.div_ceil(8)];
        assert_eq!([kem.public_key_len(), kem.ciphertext_len()], sizes);
        let runs: Vec<_> = on_every_backend(&kem).map(|kem| exchange(&kem, &mut Seeded::new("widths"))).collect();
        assert!(runs.iter().all(|run| *run == runs[0] && run.2 == run.3), "{kem}");
        assert_eq!(runs[0].2.as_ref().len(), (entries * bits).div_ceil(8));

        let mut ciphertext = runs[0].1.clone();
        *ciphertext.last_mut().unwrap() |= 0x80;
        let refusal = kem.generate().unwrap().0.decapsulate(&ciphertext).err();
        assert_eq!(refusal, (entries % 8 != 0).then_some(Error::Padding(Input::Ciphertext)));
    }
}

#[test]
fn truncation_rounds_each_entry_to_the_nearest() {
    let entries = |truncate: usize| {
        let kem = kem(&format!("frodo:n=64,logq=16,bits=1,truncate={truncate},{TABLE}"));
        let (public, width) = (exchange(&kem, &mut Seeded::new("round")).0, 16 - truncate);
        let bit = |at: usize| u32::from(public[16 + at / 8] >> (7 - at % 8) & 1);
        (0..512).map(|i| (0..width).fold(0, |value, j| value << 1 | bit(i * width + j))).collect::<Vec<u32>>()
    };
    assert_eq!(entries(3), entries(0).iter().map(|x| (x + 4) / 8 % (1 << 13)).collect::<Vec<_>>());
}

#[test]
fn nonsense_parameters_name_their_cause() {
    for (fields, cause) in [
        ("", "n is missing"),
        ("n=752,logq=15,bits=4", "table is missing"),
        ("n=0,logq=15,bits=4,table=2/1", "n is 0"),
        ("n=750,logq=15,bits=4,table=2/1", "multiple of 8"),
        ("n=4104,logq=15,bits=4,table=2/1", "from 8 to 4096"),
        ("n=-8,logq=15,bits=4,table=2/1", "whole number"),
        ("n=8,logq=17,bits=4,table=2/1", "logq is 17"),
        ("n=8,logq=15,bits=14,table=2/1", "bits is 14"),
        ("n=8,logq=15,bits=4,nbar=65,table=2/1", "nbar is 65"),
        ("n=8,logq=15,bits=4,mbar=0,table=2/1", "mbar is 0"),
        ("n=8,logq=15,bits=4,truncate=15,table=2/1", "truncate is 15"),
        ("n=8,logq=15,bits=4,table=3/1", "total weight is 5"),
        ("n=8,logq=15,bits=4,table=4294967295/4294967295", "total weight"),
        ("n=8,logq=15,bits=4,table=2//1", "whole number"),
        ("n=8,n=16", "twice"),
        ("sigma=3", "no field"),
        ("table=2,1", "joined by slashes"),
        (&format!("n=8,logq=15,bits=4,table=2{}", "/0".repeat(32)), "33 counts"),
        (&",".repeat(2000), "longer than"),
    ] {
        let error = Kem::by_name(&format!("frodo:{fields}")).unwrap_err();
        assert!(matches!(&error, Error::InvalidParameters(why) if why.contains(cause)), "{fields}: {error}");
    }
}

#[test]
fn each_field_of_a_name_is_read_back() {
    let set: latkex::frodo::Parameters =
        "frodo:n=64,logq=15,bits=4,nbar=5,mbar=3,truncate=2,table=2/1".parse().unwrap();
    assert_eq!([set.n(), set.nbar(), set.mbar()], [64, 5, 3]);
    assert_eq!([set.log_q(), set.bits(), set.truncate()], [15, 4, 2]);
}

#[test]
fn parameters_at_their_limits_are_accepted() {
    let longest_table = format!("2{}", "/0".repeat(31));
    let name = format!("frodo:n=4096,logq=16,bits=14,nbar=64,mbar=64,truncate=15,table={longest_table}");
    let longest_name = format!("{name:,<1024}");
    assert_eq!(kem(&longest_name).name(), name);
}

/// With B = 0, the responder's V is its small error alone, and the key is zero.
#[test]
fn truncation_keeps_the_high_bits_of_the_public_key_and_refills_the_low_ones() {
    let key_is_zero = |truncate: u32, byte: u8| {
        let kem = kem(&format!("frodo:n=64,logq=16,bits=4,truncate={truncate},{TABLE}"));
        let public = vec![byte; kem.public_key_len()];
        let (_, key) = kem.encapsulate_with_rng(&public, &mut Seeded::new("refill")).unwrap();
        key.as_ref().iter().all(|&byte| byte == 0)
    };
    assert!(key_is_zero(2, 0), "two refilled bits are too few to reach the key");
    assert!(!key_is_zero(12, 0), "the low bits were not refilled");
    assert!(!key_is_zero(2, 0x5b), "the high bits were lost");
}

#[test]
fn another_polynomial_is_another_scheme() {
    let [one, same, other] = [1, 1, 2].map(|byte| Kem::bcns15_with_polynomial(&[byte; 4096]).unwrap());
    assert_eq!(one, same);
    assert_ne!(one, other);
}
