//! Stored keys that only one of an import's checks can refuse.

use crate::bad_input::with_field;
use crate::comparisons::neighbours;
use crate::{Seeded, kem, on_every_backend};
use latkex::key_file::Problem;
use latkex::{Error, Kem, SecretKey};
use latkex_kernels::Backend;
use latkex_kernels::keccak::{Function, SHA3_256, SHAKE128, SHAKE256};

const ML_KEM: [(&str, usize); 3] = [("ML-KEM-512", 2), ("ML-KEM-768", 3), ("ML-KEM-1024", 4)];
const Q: u16 = 3329;

fn key(kem: &Kem) -> SecretKey {
    SecretKey::generate_with_rng(kem, &mut Seeded::new("inconsistent")).unwrap()
}

fn hash(function: Function, input: &[u8], length: usize) -> Vec<u8> {
    let mut output = vec![0; length];
    function.hash(Backend::current(), input, &[], &mut output);
    output
}

fn assert_inconsistent(kem: &Kem, key: &[u8], why: &str) {
    assert_eq!(SecretKey::from_bytes(kem, key).err(), Some(Error::InconsistentKey), "{kem}: {why}");
}

#[test]
fn any_bit_of_the_stored_hash_counts() {
    // The hash's length, and that of what follows it.
    for (name, length, after) in [("ML-KEM-512", 32, 32), ("ML-KEM-1024", 32, 32), ("FrodoKEM-640-AES", 16, 0)] {
        let (kem, key) = (kem(name), key(&kem(name)).to_bytes());
        let (before, rest) = key.split_at(key.len() - after - length);
        for hash in neighbours(&rest[..length]) {
            assert_inconsistent(&kem, &[before, &hash, &rest[length..]].concat(), "another hash");
        }
    }
}

/// The 12-bit value with this number.
fn coefficient(bytes: &[u8], index: usize) -> u16 {
    u16::from_le_bytes([bytes[3 * index / 2], bytes[3 * index / 2 + 1]]) >> (4 * (index % 2)) & 0xfff
}

/// An ML-KEM key with these added to the coefficients of ŝ ‖ t̂, and with the hash of its new public key.
fn ml_kem_key_plus(key: &[u8], k: usize, additions: &[(usize, u16)]) -> Vec<u8> {
    let add = |key: Vec<u8>, &(index, value): &(usize, u16)| {
        with_field(&key, 12 * index, 12, (coefficient(&key, index) + value) % Q)
    };
    let mut key = additions.iter().fold(key.to_vec(), add);
    let public = 384 * k..768 * k + 32;
    let h = hash(SHA3_256, &key[public.clone()], 32);
    key[public.end..][..32].copy_from_slice(&h);
    key
}

#[test]
fn each_polynomial_of_ml_kems_s_and_e_must_be_small() {
    for (name, k) in ML_KEM {
        let key = key(&kem(name)).to_bytes();
        let rho = &key[768 * k..][..32];
        assert_eq!(ml_kem_key_plus(&key, k, &[]), *key);
        for j in 0..k {
            let large_e = ml_kem_key_plus(&key, k, &[(256 * (k + j), 1)]);

            // One more in the first coefficient of ŝⱼ adds the first two of Âᵢⱼ to those of t̂ᵢ, and e stays as it was.
            let mut additions = vec![(256 * j, 1)];
            for i in 0..k {
                let stream = hash(SHAKE128, &[rho, &[j as u8, i as u8]].concat(), 48);
                let a = (0..32).map(|index| coefficient(&stream, index)).filter(|&value| value < Q);
                additions.extend((256 * (k + i)..).zip(a).take(2));
            }
            let large_s = ml_kem_key_plus(&key, k, &additions);
            for kem in on_every_backend(&kem(name)) {
                assert_inconsistent(&kem, &large_e, &format!("polynomial {j} of e is large"));
                assert_inconsistent(&kem, &large_s, &format!("polynomial {j} of s is large"));
            }
        }
    }
}

/// In this set an entry is two whole bytes, and SHAKE gives the rows of A.
#[test]
fn frodo_kems_s_and_e_must_be_small_from_end_to_end() {
    const N: usize = 976;
    const HASH_LEN: usize = 24;
    let kem = kem("FrodoKEM-976-SHAKE");
    let key = key(&kem).to_bytes();
    let (seed_a, b, s_transposed) = (HASH_LEN, HASH_LEN + 16, HASH_LEN + kem.public_key_len());
    let with_halves_added = |top_bytes: &[usize]| {
        let mut key = key[..key.len() - HASH_LEN].to_vec();
        top_bytes.iter().for_each(|&place| key[place] ^= 0x80);
        key.extend(hash(SHAKE256, &key[seed_a..s_transposed], HASH_LEN));
        key
    };
    assert_eq!(with_halves_added(&[]), *key);

    let row_of_a = |i: usize| hash(SHAKE128, &[&(i as u16).to_le_bytes(), &key[seed_a..b]].concat(), 2 * N);
    let a = Vec::from_iter((0..N).map(row_of_a));
    let in_b = |row: usize, column: usize| b + 2 * (8 * row + column);
    for (row, column) in [(0, 0), (N - 1, 7)] {
        // q/2 more in an entry of S adds q/2 to B wherever A is odd, and E stays as it was.
        let in_s = s_transposed + 2 * (N * column + row) + 1;
        let with_s = Vec::from_iter((0..N).filter(|&i| a[i][2 * row] % 2 == 1).map(|i| in_b(i, column)).chain([in_s]));
        for kem in on_every_backend(&kem) {
            assert_inconsistent(&kem, &with_halves_added(&[in_b(row, column)]), &format!("row {row} of E is large"));
            assert_inconsistent(&kem, &with_halves_added(&with_s), &format!("row {row} of S is large"));
        }
    }
}

#[test]
fn a_file_with_both_forms_is_refused_for_any_byte_of_the_expanded_one() {
    const BEFORE_SEED: &[u8] =
        b"\x30\x82\x06\xbe\x02\x01\x00\x30\x0b\x06\x09\x60\x86\x48\x01\x65\x03\x04\x04\x01\x04\x82\x06\xaa\x30\x82\x06\xa6\x04\x40";
    let key = key(&kem("ML-KEM-512"));
    let expanded = key.to_bytes();
    let file = [BEFORE_SEED, &key.to_seed().unwrap(), b"\x04\x82\x06\x60", &expanded].concat();
    assert!(SecretKey::from_der(&file).is_ok());
    for place in file.len() - expanded.len()..file.len() {
        let mut altered = file.clone();
        altered[place] ^= 1 << (place % 8);
        assert_eq!(SecretKey::from_der(&altered).err(), Some(Problem::SeedOfAnotherKey.into()), "byte {place}");
    }
}
