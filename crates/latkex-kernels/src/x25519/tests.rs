//! The field against plain integers, at the edges of its ranges. `curve/x25519_tests.rs` tests the whole function.

use super::field::{Element, Product, Radix};
use super::{Radix26, Radix51, Words};
use crate::simd::quad::Quad;
use crate::simd::quad_plain::Plain;
use num_bigint::BigUint;

fn p() -> BigUint {
    (BigUint::from(1_u8) << 255) - 19_u8
}

fn integer(words: Words) -> BigUint {
    BigUint::from_bytes_le(&bytemuck::must_cast::<_, [u8; 32]>(words))
}

/// Each limb is 0, at its bound, all ones, or anything. Lane 0 has every limb at its bound.
fn extreme<R: Radix>(rng: &mut fastrand::Rng) -> (Element<R>, [BigUint; 4]) {
    let mut limbs = R::zero();
    let mut values = [const { BigUint::ZERO }; 4];
    let mut start = 0;
    for (i, &width) in R::WIDTHS.iter().enumerate() {
        let bound = Element::<R>::bound(i);
        let lanes = [0, 1, 2, 3].map(|lane| match if lane == 0 { 0 } else { rng.u8(..4) } {
            0 => bound,
            1 => 0,
            2 => (1 << width) - 1,
            _ => rng.u64(..=bound),
        });
        values.iter_mut().zip(lanes).for_each(|(value, limb)| *value += BigUint::from(limb) << start);
        limbs[i] = R::V::new(lanes);
        start += width;
    }
    (Element(limbs), values)
}

#[inline(never)]
fn check<R: Radix>(result: Product<R>, expected: &dyn Fn(usize) -> BigUint) {
    let carried = result.carry();
    for lane in 0..4 {
        assert_eq!(integer(carried.to_words(lane)) % p(), expected(lane) % p());
        assert!((0..R::WIDTHS.len()).all(|i| carried.0[i].lanes()[lane] <= Element::<R>::bound(i)));
    }
}

fn check_field<R: Radix>() {
    let rng = &mut fastrand::Rng::with_seed(25519);
    for _ in 0..300 {
        let ((x, a), (y, b)) = (extreme::<R>(rng), extreme::<R>(rng));
        let negated = [rng.bool(), rng.bool(), rng.bool(), rng.bool()];
        let signed = |lane: usize| if negated[lane] { p() * 2_u8 - &a[lane] } else { a[lane].clone() };
        let (loose, product) = (x.negate_where(R::V::mask(negated)), x * y);

        check(product, &|lane| &a[lane] * &b[lane]);
        check(product.negate_where(R::V::mask(negated)), &|lane| signed(lane) * &b[lane]);
        check(x.widen() - product, &|lane| &a[lane] + (p() * 2_u8 - &a[lane]) * &b[lane]);
        check(product.square_sums_and_differences(), &|lane| {
            let [first, second] = [lane & 2, lane | 1].map(|lane| &a[lane] * &b[lane] % p());
            (first + if lane % 2 == 0 { second } else { p() - second }).pow(2)
        });
        check(y.mul_add(loose, x, R::V::splat(121666)), &|lane| &b[lane] * signed(lane) + &a[lane] * 121666_u32);

        let any = [rng.u64(..), rng.u64(..), rng.u64(..), rng.u64(..)];
        assert_eq!(Element::<R>::splat(any).to_words(3), [any[0], any[1], any[2], any[3] & u64::MAX >> 1]);
    }
}

#[test]
fn the_field_is_right_with_limbs_at_their_bounds() {
    check_field::<Radix26<Plain>>();
    check_field::<Radix51<Plain>>();
    #[cfg(target_arch = "x86_64")]
    for backend in crate::Backend::available().filter(|backend| backend.name().starts_with("avx")) {
        dispatch_radix!(backend, |R| check_field::<R>());
    }
}
