//! A vector whose operations compute nothing, but add to the [recorder](crate::recorder)'s circuit.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

use bytemuck::{Pod, Zeroable, must_cast};
use lane_prover::Width::{Long, Short};
use lane_prover::{Builder, Id, Op, Width};

use crate::recorder::{Block, record};
use crate::simd::{Lanes, Vector, Wide};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Traced<const PARTS: usize, const NATIVE: bool>([Lanes; PARTS]);

// SAFETY: a transparent wrapper of integers.
unsafe impl<const PARTS: usize, const NATIVE: bool> Zeroable for Traced<PARTS, NATIVE> {}
// SAFETY: as above.
unsafe impl<const PARTS: usize, const NATIVE: bool> Pod for Traced<PARTS, NATIVE> {}

/// Two neighbouring short lanes, which are also one long lane.
type Pair = [Id; 2];

fn short(builder: &mut Builder, op: Op, a: Pair, b: Pair) -> Pair {
    if op == Op::MulRound {
        let is_small = |lane| builder.value(lane).is_some_and(|value| value.abs() < 1 << 13);
        assert!(b.into_iter().all(is_small), "mul_round is defined only for factors below 2¹³");
    }
    [0, 1].map(|i| builder.apply(Short, op, a[i], b[i]))
}

fn long(builder: &mut Builder, op: Op, a: Pair, b: Pair) -> Pair {
    let (a, b) = (builder.join(a), builder.join(b));
    let result = builder.apply(Long, op, a, b);
    builder.split(result)
}

/// Either width gives the same bits. A long lane stays whole if it can.
fn bitwise(builder: &mut Builder, op: Op, a: Pair, b: Pair) -> Pair {
    if builder.is_whole(a) && builder.is_whole(b) { long(builder, op, a, b) } else { short(builder, op, a, b) }
}

fn sum_of_products(builder: &mut Builder, op: Op, a: Pair, b: Pair) -> Pair {
    let [first, second] = [0, 1].map(|i| builder.apply(Long, op, a[i], b[i]));
    let sum = builder.apply(Long, Op::Add, first, second);
    builder.split(sum)
}

fn lanes(parts: &[Lanes]) -> Vec<Id> {
    let blocks: &[Block] = bytemuck::cast_slice(parts);
    record(|recorder| blocks.iter().flat_map(|&block| recorder.load(block)).collect())
}

fn set_lanes(parts: &mut [Lanes], lanes: &[Id]) {
    let blocks: &mut [Block] = bytemuck::cast_slice_mut(parts);
    record(|recorder| blocks.iter_mut().zip(lanes.as_chunks().0).for_each(|(to, &from)| *to = recorder.store(from)));
}

fn pairwise(a: &[Id], b: &[Id], op: Op, rule: fn(&mut Builder, Op, Pair, Pair) -> Pair) -> Vec<Id> {
    let pairs = a.as_chunks().0.iter().zip(b.as_chunks().0);
    record(|recorder| pairs.flat_map(|(&a, &b)| rule(&mut recorder.builder, op, a, b)).collect())
}

/// Notes the lanes, and returns the index that stands for their signs.
fn note_signs(lanes: Vec<Id>) -> usize {
    record(|recorder| {
        recorder.signs.push(lanes);
        recorder.signs.len() - 1
    })
}

impl<const PARTS: usize, const NATIVE: bool> Traced<PARTS, NATIVE> {
    fn from_lanes(lanes: &[Id]) -> Self {
        let mut vector = Self::zeroed();
        set_lanes(&mut vector.0, lanes);
        vector
    }

    fn filled(pattern: impl Pod) -> Self {
        let pattern = bytemuck::bytes_of(&pattern);
        Self([must_cast::<[u8; 32], _>(from_fn(|i| pattern[i % pattern.len()])); PARTS])
    }

    fn shift(self, width: Width, op: Op, count: u32) -> Self {
        assert!(count < width.bits(), "back ends differ on a shift by the whole lane");
        Self::from_lanes(&match width {
            Short => pairwise(&lanes(&self.0), &lanes(&Self::filled(count as i16).0), op, short),
            Long => pairwise(&lanes(&self.0), &lanes(&Self::filled(count).0), op, long),
        })
    }

    /// Within each run of `scope` lanes, the results take `step` lanes from each operand in turn.
    fn interleave(self, other: Self, step: usize, scope: usize) -> [Self; 2] {
        let operands = [lanes(&self.0), lanes(&other.0)];
        from_fn(|which| {
            let source = |i: usize| i / scope * scope + which * scope / 2 + i % scope / (2 * step) * step + i % step;
            Self::from_lanes(&(0..Self::LANES).map(|i| operands[i / step % 2][source(i)]).collect::<Vec<_>>())
        })
    }
}

macro_rules! lanewise {
    ($($name:ident: $rule:ident $op:ident;)+) => {$(
        fn $name(self, other: Self) -> Self {
            Self::from_lanes(&pairwise(&lanes(&self.0), &lanes(&other.0), Op::$op, $rule))
        }
    )+};
}

macro_rules! shifts {
    ($($name:ident: $width:ident $op:ident;)+) => {$(
        fn $name(self, count: u32) -> Self {
            self.shift($width, Op::$op, count)
        }
    )+};
}

macro_rules! zips {
    ($($name:ident: $step:literal in $scope:literal;)+) => {$(
        fn $name(self, other: Self) -> [Self; 2] {
            self.interleave(other, $step, $scope)
        }
    )+};
}

macro_rules! operators {
    ($($operator:ty => $methods:ident! $body:tt)+) => {$(
        impl<const PARTS: usize, const NATIVE: bool> $operator for Traced<PARTS, NATIVE> {
            type Output = Self;
            $methods! $body
        }
    )+};
}

operators! {
    Add => lanewise! { add: short Add; }
    Sub => lanewise! { sub: short Sub; }
    Mul => lanewise! { mul: short Mul; }
    BitAnd => lanewise! { bitand: bitwise And; }
    BitOr => lanewise! { bitor: bitwise Or; }
    BitXor => lanewise! { bitxor: bitwise Xor; }
    Shl<u32> => shifts! { shl: Short Shl; }
    Shr<u32> => shifts! { shr: Short Shr; }
}

impl<const PARTS: usize, const NATIVE: bool> Wide for Traced<PARTS, NATIVE> {
    const NATIVE: bool = NATIVE;

    lanewise! {
        mul_high: short MulHigh;
        mul_round: short MulRound;
        mul_pairs: sum_of_products Mul;
        greater: short Greater;
        equal: short Equal;
        equal32: long Equal;
        add32: long Add;
        sub32: long Sub;
    }

    shifts! {
        shr_signed: Short ShrSigned;
        shr_signed32: Long ShrSigned;
        shl32: Long Shl;
        shr32: Long Shr;
    }

    zips! {
        zip: 1 in 8;
        zip32: 2 in 8;
        zip64: 4 in 8;
        zip128: 8 in 16;
    }

    fn count_ones(self) -> Self {
        Self::from_lanes(&pairwise(&lanes(&self.0), &lanes(&self.0), Op::CountOnes, short))
    }

    fn shuffle8(self, indices: Self) -> Self {
        let source = lanes(&self.0);
        let pick = |(i, &[low, high]): (usize, &[u8; 2])| {
            assert!(low < 16 && low % 2 == 0 && high == low + 1, "only fixed shuffles of whole lanes are traced");
            source[i / 8 * 8 + usize::from(low / 2)]
        };
        Self::from_lanes(&bytemuck::cast_slice(&indices.0).iter().enumerate().map(pick).collect::<Vec<_>>())
    }

    fn splat(value: i16) -> Self {
        Self::filled(value)
    }

    fn splat32(value: u32) -> Self {
        let unknown = record(|recorder| {
            let &scalar = recorder.scalar_inputs.get(value as usize)?;
            Some(recorder.builder.split(scalar))
        });
        unknown.map_or(Self::filled(value), |pair| Self::from_lanes(&pair.repeat(Self::LANES / 2)))
    }

    fn splat64(value: u64) -> Self {
        Self::filled(value)
    }

    fn load_parts(from: &[Lanes], at: usize, stride: usize) -> Self {
        Self(from_fn(|part| from[at + part * stride]))
    }

    fn store_parts(self, to: &mut [Lanes], at: usize, stride: usize) {
        (0..PARTS).for_each(|part| to[at + part * stride] = self.0[part]);
    }

    fn sum_pairs([even, odd]: &[[Lanes; 16]; 2], result: &mut [Lanes; 16]) {
        let (even, odd) = (lanes(even), lanes(odd));
        let terms = |which: usize| (0..128).flat_map(|i| [even[2 * i + which], odd[2 * i + which]]).collect::<Vec<_>>();
        set_lanes(result, &pairwise(&terms(0), &terms(1), Op::Add, short));
    }

    fn shl64(self, _: Self) -> Self {
        panic!("64-bit lanes are not traced")
    }

    fn shr64(self, _: Self) -> Self {
        panic!("64-bit lanes are not traced")
    }

    fn load_blocks(bytes: &[u8], stride: usize) -> Self {
        Self(from_fn(|part| must_cast::<[u8; 32], _>(from_fn(|i| bytes[(2 * part + i / 16) * stride + i % 16]))))
    }
}

impl<const NATIVE: bool> Vector for Traced<1, NATIVE> {
    lanewise! {
        greater32: long Greater;
    }

    fn signs(self) -> [u8; 2] {
        u16::try_from(note_signs(lanes(&self.0))).expect("too many signs for their index").to_le_bytes()
    }

    fn signs32(self) -> u8 {
        let halves = lanes(&self.0);
        let whole = record(|recorder| halves.as_chunks().0.iter().map(|&pair| recorder.builder.join(pair)).collect());
        u8::try_from(note_signs(whole)).expect("too many signs for their index")
    }

    fn from_bits(index: [u8; 2]) -> Self {
        let bits = record(|recorder| recorder.bit_inputs[usize::from(u16::from_le_bytes(index))]);
        Self::zero() - Self::from_lanes(&bits)
    }

    fn from_halves(low: &[u8; 16], high: &[u8; 16]) -> Self {
        Self::new([*low, *high])
    }

    fn halves(self) -> [[u8; 16]; 2] {
        self.get()
    }
}
