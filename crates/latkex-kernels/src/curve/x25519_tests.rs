//! Our X25519 against RFC 7748 and against two other libraries. The two long runs are short by default, and
//! whole on demand:
//!
//! `cargo test --release -p latkex-kernels x25519 -- --ignored --nocapture`

use super::vectors::Vectors;
use super::{Curve, Implementation, portable};
use crate::Backend;
use std::{println, thread, vec, vec::Vec};

type Bytes = [u8; 32];

fn hex(text: &str) -> Bytes {
    core::array::from_fn(|i| u8::from_str_radix(&text[2 * i..][..2], 16).unwrap())
}

fn small(value: u8) -> Bytes {
    core::array::from_fn(|i| if i == 0 { value } else { 0 })
}

/// The twin, and then the CPU's own.
fn ours() -> Vec<Vectors> {
    let is_expected = |backend: &Backend| backend.name() == "twin" || backend.name().starts_with("avx");
    Backend::available().filter(is_expected).map(|backend| Vectors::on(backend).unwrap()).collect()
}

/// x25519-dalek, and Graviola where it runs.
fn others() -> Vec<Implementation> {
    let mut others = vec![portable::X25519];
    #[cfg(all(feature = "std", any(target_arch = "x86_64", target_arch = "aarch64")))]
    others.extend(Backend::available().any(Backend::runs_fast_curves).then_some(super::fast::IMPLEMENTATION));
    others
}

fn expected(library: &Implementation, secret: &Bytes, peer: &Bytes) -> (Bytes, Option<Bytes>) {
    let (mut public, mut shared) = ([0; 32], [0; 32]);
    (library.public_key)(Curve::X25519, secret, &mut public).unwrap();
    (public, (library.agree)(Curve::X25519, secret, peer, &mut shared).map(|()| shared))
}

fn compare(kernel: Vectors, others: &[Implementation], secret: &Bytes, peer: &Bytes, shares_division: bool) {
    let ours = match shares_division.then(|| kernel.respond(secret, peer)).flatten() {
        Some([public, shared]) => (public, Some(shared)),
        None => (kernel.public_key(secret), kernel.agree(secret, peer)),
    };
    for library in others {
        assert_eq!(ours, expected(library, secret, peer), "{secret:02x?} {peer:02x?}");
    }
}

/// Uniform, or with long runs of zeros and ones, which fill and empty whole limbs and digits.
fn draw(rng: &mut fastrand::Rng) -> Bytes {
    let mut bytes = [0; 32];
    rng.fill(&mut bytes);
    for _ in 0..rng.u8(..8).saturating_sub(4) {
        let start = rng.usize(..32);
        bytes[start..rng.usize(start..=32)].fill([0, 0xff, 0x88, 0x77][rng.usize(..4)]);
    }
    bytes
}

fn compare_seeded(kernel: Vectors, seed: u64, rounds: usize) {
    let (rng, others) = (&mut fastrand::Rng::with_seed(seed), others());
    for round in 0..rounds {
        compare(kernel, &others, &draw(rng), &draw(rng), round % 2 == 0);
    }
}

fn iterate(kernel: Vectors, times: usize) -> Bytes {
    (0..times).fold((small(9), small(9)), |(k, u), _| (kernel.agree(&k, &u).unwrap(), k)).0
}

#[test]
fn the_vectors_of_rfc_7748_hold() {
    let products = [
        [
            "a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4",
            "e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c",
            "c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552",
        ],
        [
            "4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d",
            "e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493",
            "95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957",
        ],
    ];
    let alice = hex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
    let alice_public = hex("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
    let bob_public = hex("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f");
    let shared = hex("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");
    for kernel in ours() {
        for [k, u, product] in products.map(|texts| texts.map(hex)) {
            assert_eq!(kernel.agree(&k, &u), Some(product));
        }
        assert_eq!(kernel.public_key(&alice), alice_public);
        assert_eq!(kernel.respond(&alice, &bob_public), Some([alice_public, shared]));
        assert_eq!(iterate(kernel, 1000), hex("684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51"));
    }
}

/// 0, 1 and p − 1 have small order, 2 is on the twist, and there are nineteen values from p up.
#[test]
fn small_twisted_and_unreduced_points_agree_with_the_other_libraries() {
    let near_p = (0xd0..=0xff).map(|low| core::array::from_fn(|i| [low, 0xff, 0x7f][i.div_ceil(30)]));
    let order_eight = [
        "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
        "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157",
    ];
    let points: Vec<Bytes> = (0..20).map(small).chain(near_p).chain(order_eight.map(hex)).collect();
    let (rng, others) = (&mut fastrand::Rng::with_seed(7748), others());
    for kernel in ours() {
        for mut point in points.iter().copied() {
            for top_bit in [0, 0x80] {
                point[31] |= top_bit;
                compare(kernel, &others, &draw(rng), &point, top_bit == 0);
            }
        }
        assert_eq!(points.iter().filter(|point| kernel.agree(&[1; 32], point).is_none()).count(), 7);
    }
}

/// A byte repeated puts its two digits in every row, so these scalars use every entry of the table, with each sign.
#[test]
fn every_entry_of_the_table_is_right() {
    let others = others();
    for kernel in ours() {
        for byte in 0..=255 {
            assert_eq!(kernel.public_key(&[byte; 32]), expected(&others[0], &[byte; 32], &small(9)).0, "{byte}");
        }
    }
}

/// Each kernel, with as many rounds as it has time for: the twin is far slower than the CPU's own.
fn ours_with_rounds(rounds: usize) -> impl Iterator<Item = (Vectors, usize)> {
    let share = move |backend: Backend| if backend.name() == "twin" { rounds / 50 } else { rounds };
    Backend::available().filter_map(move |backend| Some((Vectors::on(backend)?, share(backend))))
}

#[test]
fn seeded_inputs_agree_with_the_other_libraries() {
    ours_with_rounds(5000).zip(1..).for_each(|((kernel, rounds), seed)| compare_seeded(kernel, seed, rounds));
}

/// The RFC gives no value between a thousand and a million.
#[test]
fn the_iterations_of_rfc_7748_agree_with_another_library() {
    let library = others().pop().unwrap();
    let next = |(k, u): (Bytes, Bytes), _| {
        let mut product = [0; 32];
        (library.agree)(Curve::X25519, &k, &u, &mut product).unwrap();
        (product, k)
    };
    for (kernel, times) in ours_with_rounds(10_000) {
        let (expected, _) = (0..times).fold((small(9), small(9)), next);
        assert_eq!(iterate(kernel, times), expected);
    }
}

fn best() -> Vectors {
    Vectors::on(Backend::current()).expect("this back end has no X25519 of ours")
}

#[test]
#[ignore = "takes half a minute"]
fn the_million_iterations_of_rfc_7748_hold() {
    assert_eq!(iterate(best(), 1_000_000), hex("7c3911e0ab2586fd864497297e575e6f3bc601c0883c30df5f4dd2d24f665424"));
}

#[test]
#[ignore = "takes twenty minutes of CPU"]
fn ten_million_seeded_inputs_agree_with_both_other_libraries() {
    assert_eq!(others().len(), 2, "Graviola does not run on this CPU");
    thread::scope(|scope| (0..10).for_each(|seed| _ = scope.spawn(move || compare_seeded(best(), seed, 1_000_000))));
    println!("ten million public keys and agreements on {}", Backend::current().name());
}
