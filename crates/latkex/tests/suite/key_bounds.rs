//! A stored key is accepted only while its secret and its error could both be noise.
//!
//! Each test moves one entry of a key through the whole range of the noise and beyond, and keeps the rest of the key
//! consistent. Wherever the entry began, as many keys must be accepted as the noise has values.

use crate::{Seeded, kem};
use latkex::{Error, Kem, SecretKey};
use latkex_kernels::Backend;
use latkex_kernels::frodo::{Matrix, PublicMatrix};
use latkex_kernels::keccak::{SHA3_256, SHAKE128};
use latkex_kernels::pack::BitOrder::{HighFirst, LowFirst};
use latkex_kernels::pack::{pack, unpack};

const BACKEND: Backend = Backend::PORTABLE;
const Q: i16 = 3329;
const POLY_LEN: usize = 384;

fn stored_key(kem: &Kem) -> Vec<u8> {
    SecretKey::generate_with_rng(kem, &mut Seeded::new("bounds")).unwrap().to_bytes().to_vec()
}

fn assert_accepts_only_noise(kem: &Kem, bound: i16, part: &str, moved_by: impl Fn(i16) -> Vec<u8>) {
    let widest_step = 2 * bound + 1;
    let errors = (-widest_step..=widest_step).map(|step| SecretKey::from_bytes(kem, &moved_by(step)).err());
    let accepted = errors.filter(|error| *error != Some(Error::InconsistentKey));
    assert_eq!(Vec::from_iter(accepted), vec![None; 2 * bound as usize + 1], "{part} of {kem}");
}

fn coefficients(bytes: &[u8]) -> Vec<i16> {
    let mut values = vec![0; bytes.len() * 8 / 12];
    unpack(BACKEND, LowFirst, 12, bytes, &mut values);
    values
}

/// Â[row, column], by SampleNTT.
fn entry_of_a(rho: &[u8], row: usize, column: usize) -> Vec<i16> {
    let mut stream = [0; 2 * POLY_LEN];
    SHAKE128.hash(BACKEND, rho, &[column as u8, row as u8], &mut stream);
    coefficients(&stream).into_iter().filter(|&value| value < Q).take(256).collect()
}

fn add_multiple(vector: &mut [u8], index: usize, factor: i16, transform: &[i16]) {
    let poly = &mut vector[index * POLY_LEN..][..POLY_LEN];
    let mut sums = coefficients(poly);
    for (sum, &term) in sums.iter_mut().zip(transform) {
        *sum = (i32::from(*sum) + i32::from(factor) * i32::from(term)).rem_euclid(Q.into()) as i16;
    }
    pack(BACKEND, LowFirst, 12, &sums, poly);
}

#[test]
fn ml_kem_accepts_a_secret_and_an_error_only_within_eta() {
    let transform_of_one = [1, 0].repeat(128);
    for (name, rank, eta) in [("ML-KEM-512", 2, 3), ("ML-KEM-768", 3, 2), ("ML-KEM-1024", 4, 2)] {
        let kem = kem(name);
        let sound = stored_key(&kem);
        let moved = |index: usize, secret_step: i16, error_step: i16| {
            let mut key = sound.clone();
            let (s, rest) = key.split_at_mut(rank * POLY_LEN);
            let (ek, h_and_z) = rest.split_at_mut(kem.public_key_len());
            let (t, rho) = ek.split_at_mut(rank * POLY_LEN);
            add_multiple(s, index, secret_step, &transform_of_one);
            for row in 0..rank {
                add_multiple(t, row, secret_step, &entry_of_a(rho, row, index));
            }
            add_multiple(t, index, error_step, &transform_of_one);
            SHA3_256.hash(BACKEND, ek, &[], &mut h_and_z[..32]);
            key
        };
        for index in 0..rank {
            assert_accepts_only_noise(&kem, eta, &format!("s[{index}]"), |step| moved(index, step, 0));
            assert_accepts_only_noise(&kem, eta, &format!("e[{index}]"), |step| moved(index, 0, step));
        }
    }
}

#[test]
fn frodokem_accepts_a_secret_and_an_error_only_within_its_table() {
    let (n, nbar, log_q, largest_noise) = (640, 8, 15, 12);
    let kem = kem("FrodoKEM-640-AES");
    let sound = stored_key(&kem);
    let (s, rest) = sound.split_at(16);
    let (seed_a, rest) = rest.split_first_chunk().unwrap();
    let (packed_b, rest) = rest.split_at(kem.public_key_len() - 16);
    let s_transposed = &rest[..2 * n * nbar];

    let last_entry = |rows, columns| {
        let mut matrix = Matrix::zeroed(rows, columns);
        matrix.entries_mut()[n * nbar - 1] = 1;
        matrix
    };
    let mut times_a = Matrix::zeroed(n, nbar);
    PublicMatrix::Aes(seed_a).add_right_product(BACKEND, &last_entry(nbar, n), &mut times_a);

    let moved = |secret_step: i16, error_step: i16| {
        let mut s_transposed = Matrix::from_bytes(nbar, n, s_transposed);
        s_transposed.add(BACKEND, secret_step, &last_entry(nbar, n));
        let mut b = Matrix::unpack(BACKEND, HighFirst, log_q, (n, nbar), packed_b);
        b.add(BACKEND, secret_step, &times_a);
        b.add(BACKEND, error_step, &last_entry(n, nbar));

        let mut packed_b = vec![0; packed_b.len()];
        b.pack(BACKEND, HighFirst, log_q, &mut packed_b);
        let mut pkh = [0; 16];
        SHAKE128.hash(BACKEND, seed_a, &packed_b, &mut pkh);
        [s, seed_a, &packed_b, s_transposed.bytes(), &pkh].concat()
    };
    assert_accepts_only_noise(&kem, largest_noise, "S", |step| moved(step, 0));
    assert_accepts_only_noise(&kem, largest_noise, "E", |step| moved(0, step));
}
