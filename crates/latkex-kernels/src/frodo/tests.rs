//! Each kernel against its definition in plain integers.

use super::*;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use sha3::digest::ExtendableOutput;
use std::{vec, vec::Vec};

const SEED: [u8; 16] = *b"sixteen bytes...";

fn matrix(rows: usize, columns: usize, entry: impl FnMut() -> i16) -> Matrix {
    let mut matrix = Matrix::zeroed(rows, columns);
    matrix.entries_mut().fill_with(entry);
    matrix
}

fn plain_product_plus(x: &Matrix, y: &Matrix, e: &Matrix) -> Vec<i16> {
    let term =
        |i: usize, j: usize, k: usize| x.entries()[i * x.columns + k].wrapping_mul(y.entries()[k * y.columns + j]);
    let entry = |at: usize| (0..x.columns).map(|k| term(at / y.columns, at % y.columns, k)).fold(0, i16::wrapping_add);
    e.entries().iter().enumerate().map(|(at, e)| e.wrapping_add(entry(at))).collect()
}

fn plain_matrices(n: usize) -> [Matrix; 2] {
    let (cipher, mut from_aes, mut from_shake) = (aes::Aes128::new(&SEED.into()), vec![], vec![0; 2 * n * n]);
    for (i, row) in (0_u16..).zip(from_shake.chunks_mut(2 * n)) {
        sha3::Shake128::digest_xof([&i.to_le_bytes()[..], &SEED].concat(), row);
        for j in (0..n as u16).step_by(8) {
            let mut block = bytemuck::must_cast::<_, [u8; 16]>([i, j, 0, 0, 0, 0, 0, 0]).into();
            cipher.encrypt_block(&mut block);
            from_aes.extend(block);
        }
    }
    [from_aes, from_shake].map(|bytes| Matrix::from_bytes(n, n, &bytes))
}

#[test]
fn products_match_the_definition_for_every_source_and_shape() {
    let mut rng = fastrand::Rng::with_seed(12);
    for (n, width) in [(8, 1), (24, 3), (64, 8), (72, 9), (136, 20), (264, 8)] {
        let mut entry = || if n == 64 { [i16::MIN, -1, i16::MAX][rng.usize(..3)] } else { rng.i16(..) };
        let (s, e) = (matrix(width, n, &mut entry), matrix(width, n, &mut entry));
        let small = matrix(5, width, &mut entry);
        for (seeded, a) in [PublicMatrix::Aes(&SEED), PublicMatrix::Shake(&SEED)].into_iter().zip(plain_matrices(n)) {
            let stored = seeded.expand(Backend::current(), n);
            for (backend, source) in
                Backend::available().flat_map(|b| [(b, seeded), (b, PublicMatrix::Stored(&stored))])
            {
                let (mut left, mut right) = (e.clone(), e.transposed(backend));
                source.add_left_product(backend, &s, &mut left);
                source.add_right_product(backend, &s, &mut right);
                assert_eq!(left.entries(), plain_product_plus(&s, &a, &e), "{backend:?} {n}");
                assert_eq!(
                    right.entries(),
                    plain_product_plus(&a, &s.transposed(backend), &e.transposed(backend)),
                    "{backend:?} {n}"
                );
            }
        }
        let x = matrix(5, n, &mut entry);
        for backend in Backend::available() {
            let mut sum = small.clone();
            sum.add_product(backend, &x, &s);
            assert_eq!(sum.entries(), plain_product_plus(&x, &s.transposed(backend), &small));
        }
    }
}

#[test]
fn sampling_and_quantizing_match_their_definitions_for_every_word() {
    let mut words = i16::MIN..=i16::MAX;
    let every = matrix(256, 256, || words.next().unwrap());
    for backend in Backend::available() {
        for thresholds in [&[9651, 24351, 30841, 32500, 32745, 32766][..], &[-1, 0, 32767], &[]] {
            let noise = every.clone().into_noise(backend, thresholds);
            for (&word, &sample) in every.entries().iter().zip(noise.entries()) {
                let magnitude = thresholds.iter().filter(|&&t| t < (word as u16 >> 1) as i16).count() as i16;
                assert_eq!(sample, if word & 1 == 1 { -magnitude } else { magnitude });
            }
        }
        for shift in 0..16 {
            let rounded = every.clone().quantized(backend, 1024, shift);
            assert!(every.entries().iter().zip(rounded.entries()).all(|(x, &y)| y == x.wrapping_add(1024) >> shift));
        }
    }
}
