//! The division against plain integers, for each prime.

use super::{P256, P384, P25519, Prime, divide};
use num_bigint::BigUint;
use std::vec::Vec;

/// A random one needs about 515 steps. The first needs 552, and the second would need 613 if δ were a whole number.
const SLOW_MOD_25519: [&[u8]; 2] = [
    b"7e9dc2a6f00ca3c4d45ca5ead31e941b0902cf783cc220c14ee9f4fa4be42f3e",
    b"596e9907d30e4a2af009a71bc414e9d7ee0e5612e25fe309f31b1bcb43be1b2b",
];

fn two_to(bits: u32) -> BigUint {
    BigUint::from(1_u8) << bits
}

fn integer(words: &[u64]) -> BigUint {
    BigUint::from_bytes_le(bytemuck::cast_slice(words))
}

fn words<const W: usize>(value: &BigUint) -> [u64; W] {
    let digits = value.to_u64_digits();
    core::array::from_fn(|i| digits.get(i).copied().unwrap_or(0))
}

fn check<P: Prime<L>, const L: usize, const W: usize>(prime: &P, p: &BigUint, slow: &[&[u8]]) {
    let rng = &mut fastrand::Rng::with_seed(19);
    let input_bits = (P::BITS + 2).min(64 * W as u32);
    let limit = two_to(input_bits);
    let mut values: Vec<BigUint> = (0..1000).map(|_| integer(&[(); W].map(|()| rng.u64(..))) % &limit).collect();
    let random = values.len();
    for power in (0..input_bits).map(two_to) {
        values.extend([&power - 1_u8, &limit / p * p - &power, power]);
    }
    values.extend([p - 1_u8, p.clone(), p + 1_u8, p * 2_u8, limit - 1_u8]);

    for denominator in values.iter().filter(|&value| value % p != BigUint::ZERO) {
        let numerators = [0, 0, random].map(|first| &values[rng.usize(first..values.len())]);
        let quotients = divide(prime, numerators.map(words::<W>), words(denominator)).map(|words| integer(&words));
        for (quotient, numerator) in quotients.into_iter().zip(numerators) {
            assert!(quotient < *p);
            assert_eq!(quotient * denominator % p, numerator % p, "{numerator} / {denominator}");
        }
    }

    // A quotient near 0 or p is where the last reduction can be off by one p.
    let slow: Vec<BigUint> = slow.iter().map(|digits| BigUint::parse_bytes(digits, 16).unwrap()).collect();
    for denominator in slow.iter().chain(&values[..20]) {
        for quotient in (0..=100_u8).flat_map(|distance| [distance.into(), (p - distance) % p]) {
            let numerator = &quotient * denominator % p;
            let numerators = [words::<W>(&numerator), words(&(numerator + p))];
            assert_eq!(divide(prime, numerators, words(denominator)), [words(&quotient); 2], "{denominator:x}");
        }
    }
}

#[test]
fn division_mod_25519_is_undone_by_multiplication() {
    check::<_, 5, 4>(&P25519, &(two_to(255) - 19_u8), &SLOW_MOD_25519);
}

#[test]
fn division_mod_p256_is_undone_by_multiplication() {
    check::<_, 5, 7>(&P256, &(two_to(256) - two_to(224) + two_to(192) + two_to(96) - 1_u8), &[]);
}

#[test]
fn division_mod_p384_is_undone_by_multiplication() {
    check::<_, 7, 7>(&P384, &(two_to(384) - two_to(128) - two_to(96) + two_to(32) - 1_u8), &[]);
}
