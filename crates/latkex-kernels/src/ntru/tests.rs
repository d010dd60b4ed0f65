//! Each kernel against its definition in plain integers, in both rings and on every back end.

use super::*;
use crate::NoiseSource;
use crate::simd::{Carryless, Software};
use fastrand::Rng;
use std::{vec, vec::Vec};

fn rings() -> impl Iterator<Item = Ring> {
    Backend::available().flat_map(|backend| [Degree::N443, Degree::N743].map(|degree| Ring::new(backend, degree)))
}

fn poly(ring: &Ring, mut coefficient: impl FnMut(usize) -> i16) -> Poly {
    let mut a = Poly::ZERO;
    a.0.values_mut()[..ring.n()].iter_mut().enumerate().for_each(|(i, x)| *x = coefficient(i));
    a
}

/// The N lanes, which only zeros may follow.
fn lanes<'a>(ring: &Ring, a: &'a Poly) -> &'a [i16] {
    let (lanes, padding) = a.0.values().split_at(ring.n());
    assert!(padding.iter().all(|&x| x == 0));
    lanes
}

fn residues(ring: &Ring, a: &Poly) -> Vec<i16> {
    lanes(ring, a).iter().map(|x| x & 2047).collect()
}

fn schoolbook(a: &[i16], b: &[i16]) -> Vec<i16> {
    let n = a.len();
    (0..n)
        .map(|k| (0..n).fold(0_i16, |sum, i| sum.wrapping_add(a[i].wrapping_mul(b[(n + k - i) % n]))) & 2047)
        .collect()
}

fn trit(value: i32) -> i16 {
    ((value + 1).rem_euclid(3) - 1) as i16
}

fn bit_field(bytes: &[u8], width: usize, index: usize) -> usize {
    (width * index..width * (index + 1)).fold(0, |value, at| 2 * value + usize::from(bytes[at / 8] >> (7 - at % 8) & 1))
}

#[test]
fn products_match_the_schoolbook_on_random_and_extreme_inputs() {
    let mut rng = Rng::with_seed(1);
    for (mut ring, round) in (0..12).flat_map(|round| rings().map(move |ring| (ring, round))) {
        ring.scratch.0.values_mut().fill_with(|| rng.i16(..));
        let last = ring.n() - 1;
        let mut draw = |i| [-1, 2047, i16::MIN + 1024, i16::MAX, i16::from(i == last), rng.i16(..)][round.min(5)];
        let (mut a, b) = (poly(&ring, &mut draw), poly(&ring, &mut draw));
        let expected = schoolbook(lanes(&ring, &a), lanes(&ring, &b));
        ring.mul(&mut a, &b);
        assert_eq!(residues(&ring, &a), expected);
    }
}

#[test]
fn exactly_the_units_are_inverted() {
    let mut rng = Rng::with_seed(2);
    for mut ring in rings() {
        let (n, one) = (ring.n(), poly(&ring, |i| i16::from(i == 0)));
        let mut cases = vec![one.clone(), poly(&ring, |i| -i16::from(i == n - 1)), poly(&ring, |i| -i16::from(i > 1))];
        cases.extend((0..20).map(|_| poly(&ring, |_| rng.i16(..))));
        for f in cases {
            let (mut u, odd_at_1) =
                (poly(&ring, |_| rng.i16(..)), lanes(&ring, &f).iter().fold(0, |s, x| s ^ x & 1) == 1);
            assert_eq!(ring.invert(&mut u, &f).to_bool(), odd_at_1);
            assert_eq!(schoolbook(lanes(&ring, &u), lanes(&ring, &f)) == lanes(&ring, &one), odd_at_1);
        }
        // Zero, and (x^N − 1)/(x − 1), which is odd at 1 but divides zero.
        for f in [Poly::ZERO, poly(&ring, |_| 1)] {
            assert!(!ring.invert(&mut one.clone(), &f).to_bool());
        }
    }
}

#[test]
fn carryless_products_match_shifts_and_sums() {
    let mut rng = Rng::with_seed(3);
    for round in 0..500 {
        let [a, b]: [[u64; 3]; 2] = [(); 2].map(|()| [(); 3].map(|()| if round == 0 { !0 } else { rng.u64(..) }));
        let terms = (0..3 * 64).map(|at| u128::from(a[at / 64] * (b[at / 64] >> (at % 64) & 1)) << (at % 64));
        let expected = terms.fold(0, |sum, term| sum ^ term);
        assert_eq!(Software::carryless_dot(&a, &b), expected);
        for backend in Backend::available() {
            assert!(dispatch_aes!(backend, |V| V::carryless_dot(&a, &b)).is_none_or(|sum| sum == expected));
        }
    }
}

#[test]
fn equality_sees_every_bit_that_counts_and_no_other() {
    for ring in rings() {
        for (place, bit) in (0..ring.n()).flat_map(|place| [0, 10, 11, 15].map(|bit| (place, bit))) {
            let a = poly(&ring, |i| i16::from(i == place) << bit);
            assert_eq!(ring.equal(&a, &Poly::ZERO).to_bool(), bit >= 11);
        }
    }
}

#[test]
fn two_differences_do_not_cancel() {
    for ring in rings() {
        for place in 1..ring.n() {
            let a = poly(&ring, |i| i16::from(i == 0 || i == place));
            assert!(!ring.equal(&a, &Poly::ZERO).to_bool(), "at 0 and {place}");
        }
    }
}

#[test]
fn every_coefficient_is_centred_reduced_and_counted() {
    for ring in rings() {
        for first in (i32::from(i16::MIN)..=i16::MAX.into()).step_by(ring.n()) {
            let mut a = poly(&ring, |i| (first + i as i32) as i16);
            ring.reduce_to_trits(&mut a);
            let expected: Vec<_> = (first..).take(ring.n()).map(|x| trit((x + 1024).rem_euclid(2048) - 1024)).collect();
            assert_eq!(lanes(&ring, &a), expected);
            assert_eq!(ring.census(&a), [0, 1, -1].map(|t| expected.iter().filter(|&&x| x == t).count() as u16));
        }
    }
}

#[test]
fn bytes_become_trits_and_come_back() {
    let mut rng = Rng::with_seed(4);
    for (mut ring, round) in (0..20).flat_map(|round| rings().map(move |ring| (ring, round))) {
        let message = [(); MESSAGE_BYTES].map(|()| if round == 0 { 0xff } else { rng.u8(..) });
        let (mut t, mut back, whole) = (Poly::ZERO, [0; MESSAGE_BYTES], ring.n() / 2 * 3 / 8);
        ring.bytes_to_trits(&mut t, &message);
        let pairs = (0..).map(|i| bit_field(&message, 3, i) as i32).flat_map(|v| [trit(v / 3), trit(v)]);
        assert_eq!(lanes(&ring, &t), pairs.take(ring.n()).collect::<Vec<_>>());
        ring.trits_to_bytes(&t, &mut back);
        assert_eq!(back[..whole], message[..whole]);
    }
}

#[test]
fn masks_match_their_definition_however_many_bytes_are_dropped() {
    let mut rng = Rng::with_seed(5);
    for mut ring in rings() {
        let length = if ring.n() == 443 { 160 } else { 224 };
        for (dropped, layout) in (0..=length).flat_map(|dropped| (0..3).map(move |layout| (dropped, layout))) {
            let mut stream: Vec<_> =
                (0..length).map(|i| if i < dropped { rng.u8(243..) } else { rng.u8(..243) }).collect();
            match layout {
                0 => rng.shuffle(&mut stream),
                1 => stream.reverse(),
                _ => {}
            }
            let digits =
                stream.iter().filter(|&&x| x < 243).flat_map(|&x| [1, 3, 9, 27, 81].map(|p| trit(i32::from(x / p))));
            let (expected, mut t) = (digits.take(ring.n()).collect::<Vec<_>>(), Poly::ZERO);
            let enough = ring.sample_trits(&mut t, &stream).to_bool();
            assert_eq!(enough.then(|| lanes(&ring, &t)), (expected.len() == ring.n()).then_some(&expected[..]));
        }
    }
}

fn plain_positions(n: usize, width: u32, lengths: &[usize], candidates: &[i16]) -> Option<Vec<i16>> {
    let limit = (1 << width) - (1 << width) % n as i16;
    let (mut positions, mut lists) = (candidates.iter().filter(|&&v| v < limit).map(|v| v % n as i16), vec![]);
    for length in lengths {
        let start = lists.len();
        while lists.len() < start + length {
            lists.push(positions.find(|position| !lists[start..].contains(position))?);
        }
    }
    Some(lists)
}

#[test]
fn positions_match_their_definition_through_repeats_and_short_budgets() {
    let mut rng = Rng::with_seed(6);
    for mut ring in rings() {
        let (n, width) = (ring.n(), ring.degree.candidate_bits());
        let shapes: [(&[usize], usize); 2] = match ring.degree {
            Degree::N443 => [(&[18, 16, 10], 142), (&[297], 1052)],
            Degree::N743 => [(&[22, 22, 30], 118), (&[495], 1280)],
        };
        for ((lengths, count), rounds) in shapes.into_iter().zip([1000, 40]) {
            let mut outcomes = [0; 2];
            for round in 0..rounds {
                // Few different values make many repeats.
                let values = if round % 2 == 0 { 1 << width } else { rng.usize(1..4 * lengths[0]) };
                let pool: Vec<_> = (0..values).map(|_| rng.i16(0..1 << width)).collect();
                let candidates: Vec<_> = (0..count).map(|_| pool[rng.usize(..values)]).collect();
                let (mut stream, mut lists) = (vec![0; crate::pack::packed_len(width, count)], Positions::ZERO);
                pack(ring.backend, HighFirst, width, &candidates, &mut stream);
                ring.scratch.0.values_mut().fill_with(|| pool[rng.usize(..values)]);
                let enough = ring.sample_positions(&mut lists, lengths, &stream, count).to_bool();
                let actual = enough.then(|| lists[..lengths.iter().sum()].to_vec());
                assert_eq!(actual, plain_positions(n, width, lengths, &candidates));
                outcomes[usize::from(enough)] += 1;
            }
            assert!(outcomes[0] > 0 && outcomes[1] > 0);
        }
    }
}

#[test]
fn every_candidate_is_reduced_or_dropped_and_every_position_is_placed() {
    for mut ring in rings() {
        let (n, width) = (ring.n(), ring.degree.candidate_bits());
        for v in 0..1_i16 << width {
            let (stream, mut lists) = ((v << (16 - width)).to_be_bytes(), Positions::ZERO);
            let kept = ring.sample_positions(&mut lists, &[1], &stream, 1).to_bool();
            assert_eq!(kept.then(|| vec![lists[0]]), plain_positions(n, width, &[1], &[v]));
        }
        for position in (0..1100).chain([-1, i16::MIN]) {
            let mut a = poly(&ring, |_| 5);
            ring.add_ternary(&mut a, &[position, -1, 7]);
            let expected = poly(&ring, |i| 5 + i16::from(i as i16 == position) - i16::from(i == 7));
            assert_eq!(lanes(&ring, &a), lanes(&ring, &expected));
        }
    }
}

#[test]
fn g_follows_its_definition_and_favours_no_place() {
    const SAMPLES: u32 = 2000;
    for mut ring in rings() {
        let (n, mut seen) = (ring.n(), vec![[0.0; 3]; ring.n()]);
        let (plus, minus) = (n / 3 + 2, n / 3 - 20);
        for sample in 0..SAMPLES {
            let (key, mut g, mut words) = (bytemuck::must_cast([sample; 8]), Poly::ZERO, Buffer::zeroed(96));
            ring.sample_ternary(&mut g, plus, minus, &mut NoiseSource::new(ring.backend, &key));
            assert_eq!(ring.census(&g), [n - plus - minus, plus, minus].map(|count| count as u16));
            lanes(&ring, &g).iter().zip(&mut seen).for_each(|(&t, seen)| seen[(t + 1) as usize] += 1.0);
            if sample < 20 {
                NoiseSource::new(ring.backend, &key).fill(&mut words);
                let mut urn = [vec![1; plus], vec![-1; minus], vec![0; n - plus - minus]].concat();
                let draw = |&word: &u32| urn.remove(((u64::from(word) * urn.len() as u64) >> 32) as usize);
                assert_eq!(lanes(&ring, &g), words.values()[..n].iter().map(draw).collect::<Vec<_>>());
            }
        }
        // χ² with 2N degrees of freedom: mean 2N, variance 4N.
        let expected = [minus, n - plus - minus, plus].map(|count| f64::from(SAMPLES) * count as f64 / n as f64);
        let chi_squared: f64 =
            seen.iter().flat_map(|seen| seen.iter().zip(expected)).map(|(x, e)| (x - e) * (x - e) / e).sum();
        assert!((chi_squared - 2.0 * n as f64).abs() < 5.0 * (4.0 * n as f64).sqrt(), "{chi_squared}");
    }
}

#[test]
fn positions_from_a_random_stream_are_uniform() {
    let mut rng = Rng::with_seed(7);
    for mut ring in rings() {
        let (n, mut seen) = (ring.n() as f64, vec![0.0; ring.n()]);
        for _ in 0..2000 {
            let (stream, mut lists) = ([(); 192].map(|()| rng.u8(..)), Positions::ZERO);
            assert!(ring.sample_positions(&mut lists, &[10; 4], &stream, 118).to_bool());
            lists[..40].iter().for_each(|&position| seen[position as usize] += 1.0);
        }
        let expected = 2000.0 * 40.0 / n;
        let chi_squared: f64 = seen.iter().map(|x| (x - expected) * (x - expected) / expected).sum();
        assert!((chi_squared - n).abs() < 5.0 * (2.0 * n).sqrt(), "{chi_squared}");
    }
}
