//! Every operation of every back end, at both its widths, against its definition in plain integers.

use super::*;
use crate::Backend;
use core::array::from_fn;
use core::fmt::Debug;
use fastrand::Rng;
use std::{vec, vec::Vec};

const ROUNDS: usize = 1024;
/// Values at which a lane of 16 bits, or half a lane of 32, carries or changes its sign.
const EDGES: [i16; 8] = [i16::MIN, -i16::MAX, -256, -1, 0, 1, 255, i16::MAX];

/// Random lanes and edge values in turn. The latter are often equal.
fn draw<const N: usize>(rng: &mut Rng, round: usize) -> [Lanes; N] {
    let mut lane = |_| if round.is_multiple_of(2) { rng.i16(..) } else { EDGES[rng.usize(..EDGES.len())] };
    from_fn(|_| Lanes(from_fn(&mut lane)))
}

fn split<T: Pod>(vector: impl Pod) -> Vec<T> {
    bytemuck::bytes_of(&vector).chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

fn join<W: Wide, T: Pod>(lane: impl FnMut(usize) -> T) -> W {
    let lanes: Vec<T> = (0..size_of::<W>() / size_of::<T>()).map(lane).collect();
    bytemuck::pod_read_unaligned(cast_slice(&lanes))
}

/// Two operands. Any other argument goes through all its values as the rounds pass.
struct Case<W> {
    a: W,
    b: W,
    round: usize,
}

/// Shows `check` each round's case. A failure names the vector's type, and so the back end.
fn each_case<W: Wide>(check: impl Fn(Case<W>)) {
    let mut rng = Rng::with_seed(1);
    for round in 0..ROUNDS {
        let lanes: [Lanes; 4] = draw(&mut rng, round);
        check(Case { a: W::view(&lanes)[0], b: W::view(&lanes)[1], round: round / 2 });
    }
}

#[track_caller]
#[inline(never)]
fn assert_lanes<W: Wide, T: Pod + PartialEq + Debug>(result: W, lane: impl Fn(usize) -> T) {
    let result: Vec<T> = split(result);
    let expected: Vec<T> = (0..result.len()).map(lane).collect();
    assert_eq!(result, expected, "{}", core::any::type_name::<W>());
}

fn check_16_bit_lanes<W: Wide>(Case { a, b, round }: Case<W>) {
    let widened = |vector: W| -> Vec<i64> { split::<i16>(vector).into_iter().map(i64::from).collect() };
    let (x, y, count) = (widened(a), widened(b), round as u32 % 16);
    assert_lanes(a + b, |i| (x[i] + y[i]) as i16);
    assert_lanes(a - b, |i| (x[i] - y[i]) as i16);
    assert_lanes(a * b, |i| (x[i] * y[i]) as i16);
    assert_lanes(a & b, |i| (x[i] & y[i]) as i16);
    assert_lanes(a | b, |i| (x[i] | y[i]) as i16);
    assert_lanes(a ^ b, |i| (x[i] ^ y[i]) as i16);
    assert_lanes(a << count, |i| (x[i] * (1 << count)) as i16);
    assert_lanes(a >> count, |i| (x[i].rem_euclid(1 << 16) / (1 << count)) as i16);
    assert_lanes(a.shr_signed(count), |i| x[i].div_euclid(1 << count) as i16);
    assert_lanes(a.mul_high(b), |i| (x[i] * y[i]).div_euclid(1 << 16) as i16);
    assert_lanes(a.mul_pairs(b), |i| (x[2 * i] * y[2 * i] + x[2 * i + 1] * y[2 * i + 1]) as i32);
    assert_lanes(a.greater(b), |i| -i16::from(x[i] > y[i]));
    assert_lanes(a.equal(b), |i| -i16::from(x[i] == y[i]));
    assert_lanes(a.count_ones(), |i| (0..16).map(|bit| (x[i] >> bit & 1) as i16).sum::<i16>());
    assert_lanes(a.look_up(&from_fn(|i| y[i] as i16)), |i| y[x[i].rem_euclid(8) as usize] as i16);
    assert_lanes(a.swap_pairs(), |i| x[i ^ 1] as i16);
    assert_lanes(a.pinned(), |i| x[i] as i16);

    let small = |i: usize| y[i] % (1 << 13);
    let rounded = |i: usize| (x[i] * small(i) + (1 << 14)).div_euclid(1 << 15) as i16;
    assert_lanes(a.mul_round(join(|i| small(i) as i16)), rounded);

    let is_set = |i: usize| y[(i + 1) % W::LANES] < 0;
    let mask: W = join(|i| -i16::from(is_set(i)));
    assert_lanes(mask, |i| -i16::from(is_set(i)));
    assert_lanes(a.negate_where(mask), |i| if is_set(i) { -x[i] } else { x[i] } as i16);
    assert_lanes(a.replace_where(mask, b), |i| if is_set(i) { y[i] } else { x[i] } as i16);
    if let Some((gathered, count)) = a.compress(mask) {
        let kept: Vec<i16> = (0..W::LANES).filter(|&i| is_set(i)).map(|i| x[i] as i16).collect();
        assert_eq!(split::<i16>(gathered)[..count], kept);
    }
}

fn check_longer_lanes<W: Wide>(Case { a, b, round }: Case<W>) {
    let (x, y, count) = (split::<u32>(a), split::<u32>(b), round as u32 % 32);
    assert_lanes(a.add32(b), |i| (u64::from(x[i]) + u64::from(y[i])) as u32);
    assert_lanes(a.shl32(count), |i| (u64::from(x[i]) * (1 << count)) as u32);
    assert_lanes(a.shr32(count), |i| x[i] / (1 << count));

    let (x, y) = (split::<i32>(a), split::<i32>(b));
    assert_lanes(a.sub32(b), |i| (i64::from(x[i]) - i64::from(y[i])) as i32);
    assert_lanes(a.shr_signed32(count), |i| i64::from(x[i]).div_euclid(1 << count) as i32);
    assert_lanes(a.equal32(b), |i| -i32::from(x[i] == y[i]));

    let (x, count) = (split::<u64>(a), |i: usize| (round + 23 * i) as u64 % 65);
    assert_lanes(a.shl64(join(count)), |i| (u128::from(x[i]) * (1 << count(i))) as u64);
    assert_lanes(a.shr64(join(count)), |i| (u128::from(x[i]) / (1 << count(i))) as u64);
}

/// Within each run of `scope` lanes, the results take turns between the operands.
#[track_caller]
fn assert_zipped<W: Wide, T: Pod + PartialEq + Debug>(results: [W; 2], operands: [W; 2], scope: usize) {
    let operands = operands.map(split::<T>);
    for (which, result) in results.into_iter().enumerate() {
        assert_lanes(result, |i| operands[i % 2][i / scope * scope + which * scope / 2 + i % scope / 2]);
    }
}

fn check_shuffles<W: Wide>(Case { a, b, .. }: Case<W>) {
    let (bytes, indices) = (split::<u8>(a), split::<u8>(b));
    assert_lanes(a.shuffle8(join(|i| indices[i] % 16)), |i| bytes[i / 16 * 16 + usize::from(indices[i] % 16)]);
    assert_zipped::<W, u16>(a.zip(b), [a, b], 8);
    assert_zipped::<W, u32>(a.zip32(b), [a, b], 4);
    assert_zipped::<W, u64>(a.zip64(b), [a, b], 2);
    assert_zipped::<W, u128>(a.zip128(b), [a, b], 2);
}

fn check_constants<W: Wide>(Case { a, .. }: Case<W>) {
    let (words, block) = (split::<u32>(a), split::<u128>(a)[0]);
    assert_lanes(W::zero(), |_| 0_u8);
    assert_lanes(W::splat(block as i16), |_| block as i16);
    assert_lanes(W::splat32(block as u32), |_| block as u32);
    assert_lanes(W::splat64(block as u64), |_| block as u64);
    assert_lanes(W::splat128(&block.to_le_bytes()), |_| block);
    assert_lanes(W::from_blocks(|i| words[i as usize]), |i| u128::from(words[i]));
}

fn check_memory<W: Wide>(Case { a, round, .. }: Case<W>) {
    let memory: [Lanes; 32] = draw(&mut Rng::with_seed(round as u64), round);
    let (bytes, lanes): (&[u8], &[i16]) = (cast_slice(&memory), cast_slice(&memory));

    let stride = round % 33;
    assert_lanes(W::load_blocks(bytes, stride), |i| bytes[i / 16 * stride + i % 16]);
    let (mut stored, mut expected) = (bytes.to_vec(), bytes.to_vec());
    a.store_blocks(&mut stored, stride);
    for (i, byte) in split(a).into_iter().enumerate() {
        expected[i / 16 * stride + i % 16] = byte;
    }
    assert_eq!(stored, expected);

    let (at, stride) = (round % 7, 1 + round % 8);
    let place = |i: usize| 16 * (at + i / 16 * stride) + i % 16;
    assert_lanes(W::load_parts(&memory, at, stride), |i| lanes[place(i)]);
    let (mut stored, mut expected) = (memory, lanes.to_vec());
    a.store_parts(&mut stored, at, stride);
    for (i, lane) in split(a).into_iter().enumerate() {
        expected[place(i)] = lane;
    }
    assert_eq!(cast_slice::<_, i16>(&stored), expected);

    assert_lanes(W::view(&memory)[at], |i| lanes[at * W::LANES + i]);
    assert_lanes(W::view_mut(&mut { memory })[at], |i| lanes[at * W::LANES + i]);

    let mut sums = [Lanes::ZERO; 16];
    W::sum_pairs(must_cast_ref(&memory), &mut sums);
    let sum = |i: usize| lanes[i % 2 * 256 + i / 2 * 2..][..2].iter().map(|&lane| i32::from(lane)).sum::<i32>() as i16;
    assert_eq!(must_cast::<_, [i16; 256]>(sums), from_fn(sum));
}

fn check_wide<W: Wide>() {
    each_case(check_16_bit_lanes::<W>);
    each_case(check_longer_lanes::<W>);
    each_case(check_shuffles::<W>);
    each_case(check_constants::<W>);
    each_case(check_memory::<W>);
}

#[test]
fn the_operations_of_both_widths_match_their_definitions() {
    for backend in Backend::available() {
        dispatch!(backend, |V, W| {
            check_wide::<V>();
            check_wide::<W>();
        });
    }
}

fn check_vector<V: Vector>(Case { a, b, .. }: Case<V>) {
    let (x, y) = (split::<i32>(a), split::<i32>(b));
    assert_lanes(a.greater32(b), |i| -i32::from(x[i] > y[i]));
    assert_eq!(a.signs32(), (0..8).map(|i| u8::from(x[i] < 0) << i).sum());

    let words = [x, y].concat();
    let [low, high] = narrow([a, b]);
    assert_lanes(low, |i| words[i] as i16);
    assert_lanes(high, |i| (words[i] >> 16) as i16);

    let (x, y) = (split::<u16>(a), split::<u16>(b));
    for (which, vector) in widen([a, b]).into_iter().enumerate() {
        assert_lanes(vector, |i| u32::from(x[8 * which + i]) + (u32::from(y[8 * which + i]) << 16));
    }
    assert_eq!(u16::from_le_bytes(a.signs()), (0..16).map(|i| x[i] >> 15 << i).sum());
    assert_lanes(V::from_bits(x[0].to_le_bytes()), |i| -((x[0] >> i & 1) as i16));
    assert_lanes(V::new::<[u16; 16]>(from_fn(|i| x[i])), |i| x[i]);
    assert_eq!(a.get::<[u16; 16]>()[..], x);

    let halves = split::<[u8; 16]>(a);
    assert_eq!(a.halves()[..], halves);
    assert_lanes(V::from_halves(&halves[1], &halves[0]), |i| halves[1 - i]);
}

#[test]
fn the_operations_of_one_part_match_their_definitions() {
    for backend in Backend::available() {
        dispatch!(backend, |V| each_case(check_vector::<V>));
    }
}

/// Within each run of `N` lanes, lane j of row i has become lane i of row j.
#[track_caller]
fn assert_transposed<W: Wide, T: Pod + PartialEq + Debug, const N: usize>(rows: &[W], transpose: fn(&mut [W; N])) {
    let mut rows: [W; N] = from_fn(|i| rows[i]);
    let before = rows.map(split::<T>);
    transpose(&mut rows);
    for (i, row) in rows.into_iter().enumerate() {
        assert_lanes(row, |j| before[j % N][j / N * N + i]);
    }
}

fn check_matrices<V: Vector, W: Wide>(lanes: &[Lanes; 32]) {
    let rows = W::view(lanes);
    assert_transposed::<W, u16, 8>(rows, transpose_halves);
    assert_transposed::<W, u16, 16>(rows, transpose16);
    assert_transposed::<W, u32, 8>(rows, transpose32);
    let sum = |i: usize| split::<i16>(rows[i]).into_iter().map(i32::from).sum::<i32>() as i16;
    assert_eq!(sum_each::<V, W>(from_fn(|i| rows[i])), from_fn(sum));
}

#[test]
fn transposes_and_sums_match_their_definitions() {
    let mut rng = Rng::with_seed(10);
    for (backend, round) in Backend::available().flat_map(|backend| (0..16).map(move |round| (backend, round))) {
        let lanes = draw(&mut rng, round);
        dispatch!(backend, |V, W| {
            check_matrices::<V, V>(&lanes);
            check_matrices::<V, W>(&lanes);
        });
    }
}

/// The product of two polynomials over GF(2).
fn carryless(a: u64, b: u64) -> u128 {
    (0..64).filter(|bit| b >> bit & 1 == 1).fold(0, |sum, bit| sum ^ u128::from(a) << bit)
}

/// The product in AES's field (FIPS 197, section 4.2).
fn field_product(a: u8, b: u8) -> u8 {
    let clear = |rest: u128, bit: u32| if rest >> bit & 1 == 1 { rest ^ 0x11b << (bit - 8) } else { rest };
    (8..15).rev().fold(carryless(a.into(), b.into()), clear) as u8
}

/// FIPS 197, section 5.1.1.
fn s_box(byte: u8) -> u8 {
    let inverse = (1..=255).find(|&other| field_product(byte, other) == 1).unwrap_or(0);
    let bit = |i: u32| [0, 4, 5, 6, 7].iter().fold(0x63 >> i & 1, |sum, step| sum ^ inverse >> ((i + step) % 8) & 1);
    (0..8).map(|i| bit(i) << i).sum()
}

fn check_aes<W: AesVector>(Case { a, b, .. }: Case<W>, s_box: &[u8]) {
    let (states, key) = (split::<u8>(a), split::<u8>(b));
    let shifted = |i: usize, row: usize| {
        let (block, column) = (i / 16, i % 16 / 4);
        s_box[usize::from(states[16 * block + 4 * ((column + row) % 4) + row])]
    };
    let mixed = |i: usize| (0..4).fold(0, |sum, k| sum ^ field_product([2, 3, 1, 1][k], shifted(i, (i + k) % 4)));
    let keys: W = join(|i| key[i % 16]);
    assert_lanes(a.aes_round(keys), |i| mixed(i) ^ key[i % 16]);
    assert_lanes(a.aes_last_round(keys), |i| shifted(i, i % 4) ^ key[i % 16]);
}

fn check_carryless<V: Wide, C: Carryless>(Case { a, b, round }: Case<V>) {
    let (a, b) = (&split::<u64>(a)[..round % 5], &split::<u64>(b)[..round % 5]);
    assert_eq!(C::carryless_dot(a, b), a.iter().zip(b).fold(0, |sum, (&a, &b)| sum ^ carryless(a, b)));
}

#[test]
fn aes_rounds_and_carryless_products_match_their_definitions() {
    let s_box: Vec<u8> = (0..=255).map(s_box).collect();
    each_case(check_carryless::<portable::Portable, Software>);
    let mut checked = vec![];
    for backend in Backend::available() {
        checked.extend(dispatch_aes!(backend, |V, W| {
            each_case(|case| check_aes::<V>(case, &s_box));
            each_case(|case| check_aes::<W>(case, &s_box));
            each_case(check_carryless::<V, V>);
            backend.name()
        }));
    }
    assert!(checked.contains(&"twin"));
}

/// All that a kernel can ask about its vectors.
fn answers<V: Vector + AesVector, W: AesVector>() -> (usize, usize, [bool; 5]) {
    let compresses = V::zero().compress(V::zero()).is_some() && W::zero().compress(W::zero()).is_some();
    (W::PARTS, align_of::<W>(), [V::NATIVE, W::NATIVE, V::WIDE_AES, W::WIDE_AES, compresses])
}

#[test]
fn the_twin_is_on_every_machine_and_steers_kernels_as_avx512_does() {
    let wide: Vec<Backend> = Backend::available().filter(|backend| backend.is_wide()).collect();
    assert_eq!(wide[0].name(), "twin");
    for backend in wide {
        assert_eq!(dispatch_aes!(backend, |V, W| answers::<V, W>()), Some((2, 32, [true; 5])), "{backend:?}");
    }
}

#[cfg(target_arch = "x86_64")]
fn check_pair<V: super::quad::Pairable>() {
    use super::quad::{Multiply52, Quad};

    let mut rng = Rng::with_seed(8);
    for round in 0..ROUNDS {
        let operands: [[Lanes; 2]; 3] = from_fn(|_| draw(&mut rng, round));
        let operands = operands.map(|halves| halves.map(|half| V::new(must_cast(half))));
        let count = round as u32 % 64;
        macro_rules! assert_by_halves {
            (|$a:ident, $b:ident, $c:ident| $($operation:expr),+) => {$(
                #[allow(unused_variables)]
                let halves = [0, 1].map(|half| {
                    let [$a, $b, $c] = operands.map(|halves| halves[half]);
                    $operation.lanes()
                });
                #[allow(unused_variables)]
                let [$a, $b, $c] = operands.map(V::join);
                assert_eq!(V::halves($operation).map(V::lanes), halves, stringify!($operation));
            )+};
        }
        assert_by_halves!(|a, b, c| a + b, a - b, a & b, a | b, a ^ b, a << count, a >> count, a.hidden(), a.pinned());
        assert_by_halves!(|a, b, c| a.add_low_product(b, c), a.add_high_product(b, c), a.replace_where(b.equal(c), b));
        let lanes = operands[0][0].lanes();
        assert_eq!(V::halves(V::Pair::new(lanes)).map(V::lanes), [lanes; 2]);
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_pair_of_quads_does_what_its_halves_do() {
    for backend in Backend::available().filter(|backend| backend.has_ifma() || backend.name() == "twin") {
        dispatch_on!(Ifma, backend, |V| check_pair::<V>());
    }
}
