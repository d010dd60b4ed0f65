//! Every operation of every back end against the portable one.

use super::*;
use crate::Backend;
use std::{vec, vec::Vec};

#[inline(always)]
fn every_operation<V: Vector>(a: [i16; 16], b: [i16; 16], count: u32) -> Vec<[i16; 16]> {
    let (a, b) = (V::new(a), V::new(b));
    let counts = V::new([0_u64, 64, count.into(), (count * 4 + 3).into()]);
    let [low, high] = a.halves();
    let mut results = vec![a + b, a - b, a * b, a & b, a | b, a ^ b, a << count, a >> count, a.shr_signed(count)];
    results.extend([
        a.mul_high(b),
        a.mul_round(b.shr_signed(2) | V::splat(1)),
        a.mul_pairs(b),
        a.greater(b),
        a.equal(b),
    ]);
    results.extend([a.add32(b), a.sub32(b), a.greater32(b), a.equal32(b), a.shl64(counts), a.shr64(counts)]);
    results.extend([a.shl32(2 * count), a.shr32(2 * count), a.shr_signed32(2 * count + 1)]);
    results.extend([a.shuffle8(b & V::splat(0x0f0f)), V::from_halves(&high, &low), V::from_bits(a.signs())]);
    results.extend([V::splat(a.signs32().into()), V::splat32(count << 14)]);
    results.extend([a.zip(b), a.zip32(b), a.zip64(b), a.zip128(b), narrow([a, b]), widen([a, b])].concat());
    results.into_iter().map(V::get).collect()
}

#[test]
fn back_ends_agree_on_random_and_extreme_lanes() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..4000 {
        let mut lane = |_| if round % 2 == 0 { rng.i16(..) } else { [i16::MIN, -1, 0, 1, i16::MAX][rng.usize(..5)] };
        let (a, b, count) = (core::array::from_fn(&mut lane), core::array::from_fn(&mut lane), round / 2 % 16);
        let on = |backend: Backend| dispatch!(backend, |V| every_operation::<V>(a, b, count));
        for backend in Backend::available() {
            assert_eq!(on(backend), on(Backend::PORTABLE), "{backend:?}");
        }
    }
}
