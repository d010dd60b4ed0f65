//! The papers' exchanges on the caller's noise, and the other entry points for test vectors.

use crate::{Seeded, kem};
use latkex::hazmat::{Backend, InitiatorNoise, Replay, ResponderNoise, encapsulate_with_noise, generate_with_noise};
use latkex::hazmat::{frodo_kem_secret_key, ntru};
use latkex::keys::Ees443ep1;
use latkex::rand_core::{Rng, TryRng};
use latkex::{Error, Input, Kem, SharedSecret};

/// The lengths of seed, s, e, s1, e1, e2 and bits.
type Lengths = [usize; 7];

const SCHEMES: [(&str, Lengths); 4] = [
    ("bcns15", [0, 1024, 1024, 1024, 1024, 1024, 256]),
    ("newhope2015", [32, 1024, 1024, 1024, 1024, 1024, 32]),
    ("newhope2016", [32, 1024, 1024, 1024, 1024, 1024, 32]),
    ("frodo:n=64,logq=15,bits=4,nbar=5,mbar=3,table=2/1", [16, 320, 320, 192, 192, 15, 0]),
];

/// What each side ends with.
fn exchange(kem: &Kem, lengths: Lengths) -> Result<[SharedSecret; 2], Error> {
    let mut rng = Seeded::new("explicit");
    let mut small = |length| Vec::from_iter((0..length).map(|_| (rng.next_u32() % 3) as i8 - 1));
    let [seed_len, noise_lengths @ .., bits_len] = lengths;
    let [s, e, s1, e1, e2] = &noise_lengths.map(&mut small);

    let (secret, public) = generate_with_noise(kem, InitiatorNoise { seed: &vec![7; seed_len], s, e })?;
    let noise = ResponderNoise { s1, e1, e2, bits: &vec![7; bits_len] };
    let (ciphertext, sent) = encapsulate_with_noise(kem, public.as_ref(), noise)?;
    Ok([sent, secret.decapsulate(ciphertext.as_ref())?])
}

#[test]
fn both_sides_agree_on_a_secret_that_is_not_zero() {
    for (name, lengths) in SCHEMES {
        let [sent, received] = exchange(&kem(name), lengths).unwrap();
        assert_eq!(sent, received, "{name}");
        assert!(sent.as_ref().iter().any(|&byte| byte != 0), "{name}");
    }
}

#[test]
fn each_part_of_the_noise_must_have_its_length() {
    for (name, lengths) in SCHEMES {
        for (part, expected) in lengths.into_iter().enumerate() {
            let mut too_long = lengths;
            too_long[part] += 1;
            let refusal = Error::Length { input: Input::Noise, expected, actual: expected + 1 };
            assert_eq!(exchange(&kem(name), too_long), Err(refusal), "part {part} of {name}");
        }
    }
}

#[test]
fn a_hybrid_a_standard_and_a_truncating_set_take_no_noise() {
    for name in ["x25519_newhope2016", "ML-KEM-768", "frodo:n=64,logq=15,bits=4,truncate=1,table=2/1"] {
        assert!(matches!(exchange(&kem(name), [0; 7]), Err(Error::Unsupported(_))), "{name}");
    }
}

#[test]
fn a_seed_with_a_byte_too_many_is_refused() {
    let too_long = |input, expected| Some(Error::Length { input, expected, actual: expected + 1 });
    assert_eq!(frodo_kem_secret_key(&kem("eFrodoKEM-640-AES"), &[7; 49]).err(), too_long(Input::SecretKey, 48));
    let backend = Backend::available().next().unwrap();
    assert_eq!(ntru::key_from_seeds::<Ees443ep1>(backend, &[1; 32], &[2; 33]).err(), too_long(Input::Noise, 32));
}

#[test]
fn a_replay_gives_little_endian_words_until_it_runs_out() {
    let mut replay = Replay::new(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]);
    assert_eq!(replay.try_next_u32(), Ok(0x0403_0201));
    assert_eq!(replay.try_next_u64(), Ok(0x0c0b_0a09_0807_0605));
    assert!(replay.try_next_u32().is_err());
}
