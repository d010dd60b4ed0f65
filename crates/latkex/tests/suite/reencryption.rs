//! ML-KEM's and FrodoKEM's re-encryption checks see all of a ciphertext.

use crate::near_misses::Exchange;
use crate::{kem, on_every_backend};
use latkex::{Kem, Parameters};

#[test]
fn ml_kem_rejects_a_small_change_to_any_coefficient() {
    for kem in ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"].map(kem).iter().flat_map(on_every_backend) {
        let mut exchange = Exchange::new(&kem);
        let [u, v] = exchange.small_flips();
        u.iter().chain(&v).for_each(|&flip| exchange.assert_rejected(&[flip]));
        // These cancel in a check that adds the differences up.
        exchange.assert_rejected(&v);

        // A key for one use computes H(ek) on the way.
        exchange.lasting = None;
        [u[0], v[v.len() - 1]].into_iter().for_each(|flip| exchange.assert_rejected(&[flip]));
    }
}

#[test]
fn frodo_kem_rejects_a_small_change_at_either_end_of_each_part() {
    let is_frodo_kem = |kem: &Kem| kem.hybrid().is_none() && matches!(kem.parameters(), Parameters::FrodoKem(_));
    for kem in Vec::from_iter(Kem::all().filter(is_frodo_kem)).iter().flat_map(on_every_backend) {
        let exchange = Exchange::new(&kem);
        let [c1, c2] = exchange.small_flips();
        let salt = Vec::from_iter((c2[c2.len() - 1].0 + 1..kem.ciphertext_len()).map(|place| (place, 1)));
        for &flip in [c1, c2, salt].iter().flat_map(|part| part.first().into_iter().chain(part.last())) {
            exchange.assert_rejected(&[flip]);
        }
    }
}

/// The other sets and back ends share the comparison, which `comparisons.rs` tries at each of their lengths.
#[test]
fn frodo_kem_rejects_a_small_change_to_any_coefficient() {
    let exchange = Exchange::new(&kem("FrodoKEM-640-AES"));
    let [c1, c2] = exchange.small_flips();
    c1.iter().chain(&c2).for_each(|&flip| exchange.assert_rejected(&[flip]));
    exchange.assert_rejected(&c2);
}

/// Adding q/2 to an entry of B′ leaves B′·S as it was, if that entry meets only even entries of S.
#[test]
fn frodo_kem_rejects_a_change_to_a_highest_bit() {
    const N: usize = 976;
    let kem = kem("FrodoKEM-976-AES");
    let exchange = Exchange::new(&kem);
    let key = exchange.lasting.as_ref().unwrap().to_bytes();
    let s_transposed = &key[kem.shared_secret_len() + kem.public_key_len()..];
    let is_even = |column: &usize| (0..8).all(|row| s_transposed[2 * (N * row + column)].is_multiple_of(2));
    let column = (0..N).find(is_even).expect("one column in 256 is even");
    (0..8).for_each(|row| exchange.assert_rejected(&[(2 * (N * row + column), 0x80)]));
}
