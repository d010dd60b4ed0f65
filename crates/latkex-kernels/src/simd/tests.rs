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
    results.extend([V::splat(a.signs32().into()), V::splat32(count << 14), a.count_ones(), a.swap_pairs()]);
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

/// What `Wide` can do, on `input` cut into vectors of its width. The results are in the order of the input.
#[inline(always)]
fn every_wide_operation<W: Wide>(input: &[Lanes; 4], count: u32) -> Vec<Vec<i16>> {
    let mut all = vec![Vec::new(); 32];
    for part in (0..2).step_by(W::PARTS) {
        let (a, b) = (W::load_parts(input, part, 1), W::load_parts(input, 2 + part, 1));
        let (counts, bytes) = (b & W::splat64(63), must_cast_slice(input));
        let mut results = vec![a + b, a - b, a * b, a & b, a | b, a ^ b, a << count, a >> count, a.shr_signed(count)];
        results.extend([a.mul_high(b), a.mul_round(W::splat(3329)), a.mul_pairs(b), a.greater(b), a.equal(b)]);
        results.extend([a.add32(b), a.shl32(count), a.shr32(count), a.shl64(counts), a.shr64(counts), a.count_ones()]);
        results.extend([a.shuffle8(b & W::splat(0x0f0f)), a.swap_pairs() ^ W::splat32(count << 14)]);
        results.extend([W::load_blocks(&bytes[2 * part * count as usize..], count as usize), W::splat128(&[7; 16])]);
        results.extend([a.zip(b), a.zip32(b), a.zip64(b), a.zip128(b)].concat());
        for (all, result) in all.iter_mut().zip(results) {
            all.extend_from_slice(must_cast_slice(&[result]));
        }
    }
    all
}

#[test]
fn a_wide_vector_treats_each_part_as_the_portable_one_does() {
    let mut rng = fastrand::Rng::with_seed(10);
    for round in 0..2000 {
        let mut lane = |_| if round % 2 == 0 { rng.i16(..) } else { [i16::MIN, -1, 0, 1, i16::MAX][rng.usize(..5)] };
        let (input, count) = (core::array::from_fn(|_| Lanes(core::array::from_fn(&mut lane))), round / 2 % 16);
        let on = |backend: Backend| dispatch!(backend, |_V, W| every_wide_operation::<W>(&input, count));
        for backend in Backend::available() {
            assert_eq!(on(backend), on(Backend::PORTABLE), "{backend:?}");
        }
    }
}
