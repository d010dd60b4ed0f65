//! The fields against plain integers, at the edges of their ranges. `curve/nist_tests.rs` tests the whole functions.

use super::field::{Element, Field, Residue, WIDTH};
use super::primes::{P256, P384};
use crate::Backend;
use crate::simd::quad::Quad;
use crate::simd::quad_plain::Plain;
use num_bigint::BigUint;

fn two_to(exponent: u32) -> BigUint {
    BigUint::from(1_u8) << exponent
}

/// Each limb is 0, at its bound, all ones, or anything. Lane 0 has every limb at its bound.
fn extreme<F: Field>(rng: &mut fastrand::Rng) -> (Element<F>, [BigUint; 4]) {
    let mut limbs = F::zero();
    let mut values = [const { BigUint::ZERO }; 4];
    for i in 0..F::LIMBS {
        let bound = Element::<F>::bound(i);
        let lanes = [0, 1, 2, 3].map(|lane| match if lane == 0 { 0 } else { rng.u8(..4) } {
            0 => bound,
            1 => 0,
            2 => (1 << bound.ilog2()) - 1,
            _ => rng.u64(..=bound),
        });
        values.iter_mut().zip(lanes).for_each(|(value, limb)| *value += limb * two_to(WIDTH * i as u32));
        limbs[i] = F::V::new(lanes);
    }
    (Residue(limbs), values)
}

fn check_field<F: Field>(p: &BigUint, r: &BigUint) {
    let check = |result: Element<F>, times: &BigUint, expected: &dyn Fn(usize) -> BigUint| {
        for lane in 0..4 {
            let value = BigUint::from_bytes_le(bytemuck::bytes_of(&result.to_words(lane)));
            assert_eq!(value * times % p, expected(lane) % p);
            assert!((0..F::LIMBS).all(|i| result.0[i].lanes()[lane] <= Element::<F>::bound(i)));
        }
    };
    let rng = &mut fastrand::Rng::with_seed(F::BITS as u64);
    for _ in 0..300 {
        let ((x, a), (y, b)) = (extreme::<F>(rng), extreme::<F>(rng));
        let (greatest, difference) = (x.times(15), y.times(13) - x);
        let difference_in = |lane: usize| &b[lane] * 13_u8 + p * 2_u8 - &a[lane];
        check(x * y, r, &|lane| &a[lane] * &b[lane]);
        check(greatest * difference, r, &|lane| &a[lane] * 15_u8 * difference_in(lane));
        check(greatest.carry(), &two_to(0), &|lane| &a[lane] * 15_u8);
        check(difference.carry(), &two_to(0), &difference_in);
    }
}

#[test]
fn the_fields_are_right_with_limbs_at_their_bounds() {
    let p256 = two_to(256) - two_to(224) + two_to(192) + two_to(96) - 1_u8;
    let p384 = two_to(384) - two_to(128) - two_to(96) + two_to(32) - 1_u8;
    check_field::<P256<Plain>>(&p256, &two_to(288));
    check_field::<P384<Plain>>(&p384, &two_to(0));
    for backend in Backend::available().filter(|backend| backend.has_ifma()) {
        dispatch_on!(Ifma, backend, |V| check_field::<P256<V>>(&p256, &two_to(288)));
        dispatch_on!(Ifma, backend, |V| check_field::<P384<V>>(&p384, &two_to(0)));
    }
}
