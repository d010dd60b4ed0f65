//! Our P-256 and P-384 against two other libraries. The long run is short by default, and whole on demand:
//!
//! `cargo test --release -p latkex-kernels nist -- --ignored --nocapture`

use super::nist_vectors::NistVectors;
use super::{Curve, Implementation, Refusal, portable};
use crate::Backend;
use num_bigint::BigUint;
use p256::elliptic_curve::{PrimeField, sec1::ToSec1Point};
use std::{println, thread, vec, vec::Vec};

const CURVES: [Curve; 2] = [Curve::P256, Curve::P384];

/// The twin, and then IFMA if the CPU has it.
fn ours(curve: Curve) -> Vec<NistVectors> {
    let kernels: Vec<_> = Backend::available().filter_map(|backend| NistVectors::chosen_for(curve, backend)).collect();
    assert!(!kernels.is_empty(), "this build has no curves of ours");
    kernels
}

/// RustCrypto's, and Graviola's where it runs.
fn others() -> Vec<Implementation> {
    let mut others = vec![portable::NIST];
    #[cfg(feature = "std")]
    others.extend(Backend::available().any(Backend::runs_fast_curves).then_some(super::fast::IMPLEMENTATION));
    others
}

fn order(curve: Curve) -> BigUint {
    let digits = if curve == Curve::P256 { p256::Scalar::MODULUS } else { p384::Scalar::MODULUS };
    BigUint::parse_bytes(digits.as_bytes(), 16).unwrap()
}

fn bytes(curve: Curve, value: &BigUint) -> Vec<u8> {
    let digits = value.to_bytes_be();
    [vec![0; curve.secret_len() - digits.len()], digits].concat()
}

/// The two points with this x, or none.
fn points_at(curve: Curve, x: &[u8]) -> Vec<Vec<u8>> {
    let decompress = |tag: u8| {
        let compressed = [&[tag], x].concat();
        Some(match curve {
            Curve::P256 => p256::PublicKey::from_sec1_bytes(&compressed).ok()?.to_sec1_point(false).as_bytes().to_vec(),
            _ => p384::PublicKey::from_sec1_bytes(&compressed).ok()?.to_sec1_point(false).as_bytes().to_vec(),
        })
    };
    [2, 3].into_iter().filter_map(decompress).collect()
}

/// Compares all three operations of each kernel with each library, and gives the public key.
fn compare(curve: Curve, kernels: &[NistVectors], secret: &[u8], peer: &[u8]) -> Vec<u8> {
    let empty = || (vec![0; curve.share_len()], vec![0; curve.secret_len()]);
    let mut results = Vec::new();
    for library in others() {
        let (mut share, mut shared) = empty();
        (library.public_key)(curve, secret, &mut share).unwrap();
        (library.agree)(curve, secret, peer, &mut shared).unwrap();
        results.push((share, shared));
    }
    for kernel in kernels {
        let (mut apart, mut together) = (empty(), empty());
        kernel.public_key(secret, &mut apart.0).unwrap();
        kernel.agree(secret, peer, &mut apart.1).unwrap();
        kernel.respond(secret, peer, &mut together.0, &mut together.1).unwrap();
        results.extend([apart, together]);
    }
    assert!(results.iter().all(|result| *result == results[0]), "{curve:?}: {secret:02x?} {peer:02x?}");
    results.swap_remove(0).0
}

fn any_point(curve: Curve) -> Vec<u8> {
    let mut share = vec![0; curve.share_len()];
    assert!(curve.public_key(Backend::PORTABLE, &vec![7; curve.secret_len()], &mut share));
    share
}

/// Below the top byte: uniform, or with long runs of zeros and ones, which fill and empty whole limbs and digits.
fn draw(curve: Curve, rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = vec![0; curve.secret_len()];
    rng.fill(&mut bytes);
    for _ in 0..rng.u8(..8).saturating_sub(4) {
        let start = rng.usize(1..bytes.len());
        bytes[start..rng.usize(start..=curve.secret_len())].fill([0, 0xff][rng.usize(..2)]);
    }
    bytes[0] = rng.u8(1..0xff);
    bytes
}

/// Each public key is the next peer's point, but now and then that is one with a drawn x.
fn compare_seeded(curve: Curve, kernel: NistVectors, seed: u64, rounds: usize) {
    let rng = &mut fastrand::Rng::with_seed(seed);
    (0..rounds).fold(any_point(curve), |peer, round| {
        let drawn = if round % 4 == 0 { points_at(curve, &draw(curve, rng)).pop() } else { None };
        compare(curve, &[kernel], &draw(curve, rng), &drawn.unwrap_or(peer))
    });
}

#[test]
fn seeded_inputs_agree_with_the_other_libraries() {
    for curve in CURVES {
        ours(curve).into_iter().zip([10, 100]).for_each(|(kernel, rounds)| compare_seeded(curve, kernel, 1, rounds));
    }
}

/// A ladder meets infinity, if at all, near a multiple of n/2. Near 2^bits − n the usual k + n changes its length, and
/// near 2^bits mod n the table's top digit wraps.
#[test]
fn scalars_near_every_edge_agree_with_the_other_libraries() {
    for curve in CURVES {
        let (n, peer) = (order(curve), any_point(curve));
        let top = BigUint::from(1_u8) << n.bits();
        for edge in [n.clone(), &n / 2_u8, &top - &n, &top / 2_u8] {
            let near = (0..=8_u8).map(|distance| (&edge + distance - 4_u8) % &n);
            for k in near.filter(|k| *k != BigUint::ZERO) {
                compare(curve, &ours(curve), &bytes(curve, &k), &peer);
            }
        }
    }
}

/// With x = 0 the usual end of the ladder would divide by zero. Such a point may be the peer's, or the result.
#[test]
fn points_with_x_zero_agree_with_the_other_libraries() {
    for curve in CURVES {
        let (n, zero) = (order(curve), vec![0; curve.secret_len()]);
        let points = points_at(curve, &zero);
        assert_eq!(points.len(), 2);
        let any = BigUint::from_bytes_be(&draw(curve, &mut fastrand::Rng::with_seed(0)));
        for k in [1_u8.into(), 2_u8.into(), &n - 2_u8, &n - 1_u8, any] {
            let mut x = zero.clone();
            assert!(curve.agree(Backend::PORTABLE, &bytes(curve, &k.modinv(&n).unwrap()), &points[0], &mut x));
            for peer in points.iter().chain(&points_at(curve, &x)[..1]) {
                compare(curve, &ours(curve), &bytes(curve, &k), peer);
            }
        }
    }
}

#[test]
fn a_scalar_out_of_range_or_a_point_off_the_curve_is_refused() {
    for curve in CURVES {
        let (n, mut peer) = (order(curve), any_point(curve));
        let (mut share, mut shared) = (vec![0; curve.share_len()], vec![0; curve.secret_len()]);
        let all_ones = (BigUint::from(1_u8) << n.bits()) - 1_u8;
        for kernel in ours(curve) {
            for k in [&BigUint::ZERO, &n, &(&n + 1_u8), &all_ones].map(|k| bytes(curve, k)) {
                assert_eq!(kernel.public_key(&k, &mut share), Err(Refusal::Secret));
                assert_eq!(kernel.agree(&k, &peer, &mut shared), Err(Refusal::Secret));
                assert_eq!(kernel.respond(&k, &peer, &mut share, &mut shared), Err(Refusal::Secret));
            }
        }
        peer[1] ^= 1;
        let k = bytes(curve, &2_u8.into());
        for kernel in ours(curve) {
            assert_eq!(kernel.agree(&k, &peer, &mut shared), Err(Refusal::Share));
            assert_eq!(kernel.respond(&k, &peer, &mut share, &mut shared), Err(Refusal::Share));
        }
        assert!(share.iter().chain(&shared).all(|&byte| byte == 0));
    }
}

#[test]
#[ignore = "takes half an hour of CPU"]
fn a_million_seeded_inputs_on_each_curve_agree_with_both_other_libraries() {
    assert_eq!(others().len(), 2, "Graviola does not run on this CPU");
    for curve in CURVES {
        let kernel = *ours(curve).get(1).expect("this CPU has no IFMA");
        thread::scope(|scope| {
            (0..2).for_each(|seed| _ = scope.spawn(move || compare_seeded(curve, kernel, seed, 500_000)))
        });
        println!("a million public keys and agreements on {curve:?}");
    }
}
