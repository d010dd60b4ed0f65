//! Each kernel against FIPS 203's definition in plain integers.

use super::*;
use sha3::digest::ExtendableOutput;
use std::vec::Vec;

const MODULUS: i32 = Q as i32;

fn bits(bytes: &[u8], first: usize, count: usize) -> impl Iterator<Item = i16> {
    (first..first + count).map(|at| i16::from(bytes[at / 8] >> (at % 8) & 1))
}

fn field(bytes: &[u8], width: usize, index: usize) -> i32 {
    bits(bytes, width * index, width).zip(0..).map(|(bit, place)| i32::from(bit) << place).sum()
}

fn poly(mut coefficient: impl FnMut(usize) -> i32) -> Poly {
    let mut f = Poly::ZERO;
    f.0.values_mut::<i16>().iter_mut().enumerate().for_each(|(i, x)| *x = coefficient(i) as i16);
    f
}

#[test]
fn compression_is_exact_for_every_value() {
    for (backend, d) in Backend::available().flat_map(|backend| [1, 4, 5, 10, 11].map(|d| (backend, d))) {
        for first in (-MODULUS - 3..=MODULUS + 3).step_by(256) {
            let (mut bytes, mut back) = (std::vec![0; 32 * d], Poly::ZERO);
            poly(|i| first + i as i32).compress(backend, d as u32, &mut bytes);
            back.decompress(backend, d as u32, &bytes);
            for i in 0..256 {
                let y = ((((first + i as i32).rem_euclid(MODULUS) << d) + MODULUS / 2) / MODULUS) % (1 << d);
                assert_eq!(field(&bytes, d, i), y);
                assert_eq!(i32::from(back.0.values::<i16>()[i]), (y * MODULUS + (1 << (d - 1))) >> d);
            }
        }
    }
}

#[test]
fn binomial_noise_matches_its_definition() {
    let mut rng = fastrand::Rng::with_seed(6);
    for (backend, eta) in Backend::available().flat_map(|backend| [(backend, 2), (backend, 3)]) {
        for _ in 0..20 {
            let (bytes, mut f): (Vec<u8>, _) = ((0..192 + SLACK).map(|_| rng.u8(..)).collect(), Poly::ZERO);
            f.sample(backend, eta, &bytes);
            let weight = |group: usize| bits(&bytes, group * eta, eta).sum::<i16>();
            assert_eq!(f.0.values::<i16>(), (0..256).map(|i| weight(2 * i) - weight(2 * i + 1)).collect::<Vec<_>>());
        }
    }
}

#[test]
fn uniform_sampling_matches_its_definition_even_past_three_blocks() {
    let mut needed_more = 0;
    for seed in 0..1000_u16 {
        let mut stream = [0; 1008];
        sha3::Shake128::digest_xof([&[7; 32][..], &seed.to_le_bytes()].concat(), &mut stream);
        let kept: Vec<usize> = (0..672).filter(|&i| field(&stream, 12, i) < MODULUS).take(256).collect();
        needed_more += usize::from(kept[255] >= 336);
        for backend in Backend::available() {
            let mut a = Transform::ZERO;
            a.stream_mut().copy_from_slice(&stream[..UNIFORM_BYTES]);
            a.sample_vartime(backend, &[7; 32], &seed.to_le_bytes());
            assert!(a.0.values::<i16>().iter().zip(&kept).all(|(&x, &i)| i32::from(x) == field(&stream, 12, i)));
        }
    }
    assert!(needed_more > 0);
}

#[test]
fn products_match_the_schoolbook_on_random_and_extreme_inputs() {
    let mut rng = fastrand::Rng::with_seed(7);
    for round in 0..12 {
        let mut draw =
            |_| poly(|_| [MODULUS + 3, -MODULUS - 3, MODULUS / 2, rng.i32(-MODULUS..=MODULUS)][round.min(3)]);
        let (f, g): ([Poly; 4], [Poly; 4]) = (core::array::from_fn(&mut draw), core::array::from_fn(&mut draw));
        let mut expected = [0_i64; 256];
        for (k, i, j) in (0..4 << 16).map(|at| (at >> 16, at >> 8 & 255, at & 255)) {
            let product = i64::from(f[k].0.values::<i16>()[i]) * i64::from(g[k].0.values::<i16>()[j]);
            expected[(i + j) % 256] += if i + j < 256 { product } else { -product };
        }
        for backend in Backend::available() {
            let (mut a, mut b, mut sum) = ([Transform::ZERO; 4], [Multiplier::ZERO; 4], Poly::ZERO);
            for k in 0..4 {
                a[k].ntt(backend, &g[k]);
                b[k].prepare(backend, &a[k]);
                a[k].ntt(backend, &f[k]);
            }
            sum.add_product(backend, &a.each_ref(), &b);
            assert!(sum.0.values::<i16>().iter().zip(expected).all(|(&x, y)| (i64::from(x) - y) % i64::from(Q) == 0));
        }
    }
}
