//! Each kernel against its definition in plain integers.

use super::{sample, table::TABLE, *};
use crate::simd::Lanes;
use num_bigint::BigInt;
use std::vec::Vec;

const Q: i64 = (1 << 32) - 1;

fn table() -> Vec<BigInt> {
    TABLE.iter().map(|words| words.iter().fold(BigInt::ZERO, |high, &word| (high << 64) + word)).collect()
}

#[test]
fn the_table_follows_from_its_definition() {
    const PRECISION: u32 = 512;
    let one = BigInt::from(1) << PRECISION;
    let arctan_of_inverse = |n: u32| -> BigInt {
        (0..200).map(|k| &one / BigInt::from(n).pow(2 * k + 1) / (2 * k + 1) * if k % 2 == 0 { 1 } else { -1 }).sum()
    };
    let pi = 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239);
    // exp(−π/64), by Horner's rule on its series.
    let base = (1..100).rev().fold(one.clone(), |sum, k| &one - ((sum * &pi) >> PRECISION) / (64 * k));
    let rho = |x: usize| (0..x * x).fold(one.clone(), |power, _| (power * &base) >> PRECISION);
    let weights: Vec<BigInt> = (0..90).map(rho).collect();
    let within = |i: usize| -> BigInt { 2 * weights[..=i].iter().sum::<BigInt>() - &one };
    assert_eq!(table(), (0..51).map(|i| (within(i) << 192) / within(89)).collect::<Vec<BigInt>>());
}

#[test]
fn samples_count_the_entries_at_or_below_their_number() {
    let (table, mut rng) = (table(), fastrand::Rng::with_seed(10));
    let top: BigInt = BigInt::from(1) << 192;
    // Each entry, moved up and down in each limb, and random numbers with every count of leading ones.
    let mut numbers: Vec<BigInt> = std::vec![BigInt::ZERO, &top - 1];
    for (entry, limb) in table.iter().flat_map(|entry| (0..12).map(move |limb| (entry, limb))) {
        numbers.extend([-1, 0, 1].map(|step| (entry + (BigInt::from(step) << (16 * limb)) + &top) % &top));
    }
    numbers.extend((0..4000).map(|i| &top - 1 - (((BigInt::from(rng.u128(..)) << 64) + rng.u64(..)) >> (i % 192))));
    for batch in numbers.chunks(64) {
        let (mut limbs, signs) = (sample::Numbers::ZERO, rng.u64(..));
        for ((i, y), limb) in batch.iter().enumerate().flat_map(|y| (0..12).map(move |limb| (y, limb))) {
            limbs.values_mut()[64 * limb + i] = u16::try_from((y >> (16 * limb)) % 65536).unwrap() ^ 0x8000;
        }
        for backend in Backend::available() {
            let mut samples = [Lanes::ZERO; 4];
            sample::from_numbers(backend, &limbs, &bytemuck::must_cast(signs), &mut samples);
            for (i, y) in batch.iter().enumerate() {
                let magnitude = table.iter().filter(|&entry| entry <= y).count() as i16;
                assert_eq!(samples[i / 16].0[i % 16], if signs >> i & 1 == 1 { -magnitude } else { magnitude });
            }
        }
    }
}

#[test]
fn products_match_the_schoolbook_on_random_and_extreme_inputs() {
    let mut rng = fastrand::Rng::with_seed(11);
    for round in 0..16 {
        let a: [u32; 1024] = core::array::from_fn(|_| [u32::MAX, u32::MAX - 1, 1 << 31, rng.u32(..)][round % 4]);
        let s: [i8; 1024] = core::array::from_fn(|i| [51, -51, (i == 0).into(), rng.i8(-51..=51)][round / 4]);
        let e: [i8; 1024] = core::array::from_fn(|_| rng.i8(-2..=2));
        let mut expected = e.map(i64::from);
        for (i, j) in (0..1 << 20).map(|at| (at >> 10, at & 1023)) {
            expected[(i + j) % 1024] += i64::from(a[i]) * i64::from(s[j]) * if i + j < 1024 { 1 } else { -1 };
        }
        let [s, e] = [s, e].map(|values| Noise::from_values_vartime(&values).unwrap());
        for backend in Backend::available() {
            let product = Transform::decode(backend, &bytemuck::must_cast(a)).mul_add(backend, &s.ntt(backend), &e);
            assert_eq!(product.0.values::<u32>(), expected.map(|x| x.rem_euclid(Q) as u32), "{backend:?} {round}");
        }
    }
}

/// The key bit and the hint of v, then Rec(v, 0) and Rec(v, 1).
fn reconcile(backend: Backend, v: u32, t0: u8, t1: u8) -> [u8; 4] {
    let (mut poly, mut outputs) = (Poly(Block::ZERO), [[0; 128]; 4]);
    poly.0.values_mut().fill(v);
    let [key, hints, rec0, rec1] = &mut outputs;
    poly.round(backend, &[(t0 | t1 << 1) * 0x55; 256], key, hints);
    poly.rec(backend, &[0; 128], rec0);
    poly.rec(backend, &[0xff; 128], rec1);
    assert!(outputs.iter().all(|bytes| *bytes == [0; 128] || *bytes == [0xff; 128]));
    outputs.map(|bytes| bytes[0] & 1)
}

#[test]
fn reconciliation_matches_its_definition_next_to_every_boundary() {
    for v in (0..8).flat_map(|eighth| (-3..=3).map(move |step| ((eighth << 29) + step + Q) % Q)) {
        for (backend, t) in Backend::available().flat_map(|backend| (0..4).map(move |t| (backend, t))) {
            let d = (2 * v + i64::from(t & 1) - i64::from(t >> 1)).rem_euclid(2 * Q);
            let (key, hint) = ((2 * d + Q) / (2 * Q) % 2, 2 * d / Q % 2);
            let rec = [0x6000_0000..=0xdfff_ffff, 0x2000_0000..=0x9fff_ffff].map(|range| range.contains(&v).into());
            assert_eq!(reconcile(backend, v as u32, t & 1, t >> 1), [key as u8, hint as u8, rec[0], rec[1]], "{v:x}");
        }
    }
}

#[test]
fn the_six_inputs_that_the_authors_software_gets_wrong_follow_the_paper() {
    let cases = [
        (0x0000_0000, (0, 1), [0, 1]),
        (0x4000_0000, (0, 1), [0, 0]),
        (0x7fff_ffff, (1, 0), [1, 0]),
        (0x8000_0000, (0, 1), [1, 0]),
        (0xbfff_ffff, (0, 0), [1, 0]),
        (0xbfff_ffff, (1, 0), [0, 1]),
    ];
    for (backend, (v, (t0, t1), key_and_hint)) in Backend::available().flat_map(|b| cases.map(|case| (b, case))) {
        assert_eq!(reconcile(backend, v, t0, t1)[..2], key_and_hint, "{v:x}");
    }
}
