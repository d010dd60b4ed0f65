//! A quad whose lanes are exact integers: [`Polynomial`]s.
//!
//! Sums, differences and left shifts commute with wrapping, so they need no check. Every other operation first requires
//! its operands to lie within the bits that the instruction reads. Then each lane holds its polynomial's true value.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Shl, Shr, Sub};

use scalar_prover::Polynomial;

use crate::simd::quad::{Multiply52, Quad};
use crate::unknowns::{as_lane, as_sum_of_names, require_at_most, split, unknown, without_differences};

thread_local! {
    /// A quad must be `Copy`, so it holds only places in this list.
    static LANES: RefCell<Vec<Polynomial>> = RefCell::default();
}

#[derive(Clone, Copy)]
pub struct Symbolic([usize; 4]);

impl Symbolic {
    /// Four independent unknowns.
    pub fn any(greatest: u64) -> Self {
        Self::from_fn(|_| unknown(greatest.into(), None))
    }

    pub fn lane(self, lane: usize) -> Polynomial {
        LANES.with_borrow(|lanes| lanes[self.0[lane]].clone())
    }

    pub fn from_fn(lane: impl FnMut(usize) -> Polynomial) -> Self {
        Self(std::array::from_fn(lane).map(|value| {
            LANES.with_borrow_mut(|lanes| {
                lanes.push(value);
                lanes.len() - 1
            })
        }))
    }

    fn each(self, other: Self, operation: impl Fn(Polynomial, Polynomial) -> Polynomial) -> Self {
        Self::from_fn(|lane| operation(self.lane(lane), other.lane(lane)))
    }

    fn pick(self, sources: [usize; 4]) -> Self {
        Self(sources.map(|lane| self.0[lane]))
    }

    /// The whole product of each pair of lanes, which must fit the multiplier.
    fn product(self, other: Self, bits: u32) -> Self {
        self.each(other, |a, b| {
            for factor in [&a, &b] {
                require_at_most(factor, (1 << bits) - 1, &format!("a factor may not fit {bits} bits"));
            }
            without_differences(a) * without_differences(b)
        })
    }

    fn split(self, bit: u32, part: usize) -> Self {
        Self::from_fn(|lane| split(&self.lane(lane), bit)[part].clone())
    }

    fn constants(self) -> Option<[u64; 4]> {
        (0..4).map(|lane| as_lane(&self.lane(lane))).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn checked(self) -> Self {
        (0..4).for_each(|lane| require_at_most(&self.lane(lane), u64::MAX, "a lane may wrap"));
        self
    }
}

impl Add for Symbolic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.each(other, |a, b| a + b)
    }
}

impl Sub for Symbolic {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.each(other, |a, b| a - b)
    }
}

impl Shl<u32> for Symbolic {
    type Output = Self;

    fn shl(self, count: u32) -> Self {
        Self::from_fn(|lane| self.lane(lane).scaled(1_u64 << count))
    }
}

impl Shr<u32> for Symbolic {
    type Output = Self;

    fn shr(self, count: u32) -> Self {
        if let Some(lanes) = self.constants() {
            return Self::new(lanes.map(|lane| lane >> count));
        }
        self.checked().split(count, 1)
    }
}

impl BitAnd for Symbolic {
    type Output = Self;

    /// Of two constants, or to keep the low bits of the first.
    fn bitand(self, other: Self) -> Self {
        self.each(other, |value, mask| match (as_lane(&value), as_lane(&mask)) {
            (Some(value), Some(mask)) => Polynomial::constant(value & mask),
            (None, Some(mask)) if mask.trailing_ones() == mask.count_ones() => {
                require_at_most(&value, u64::MAX, "a lane may wrap");
                split(&value, mask.count_ones())[0].clone()
            }
            _ => panic!("the prover has no rule for this AND"),
        })
    }
}

impl BitOr for Symbolic {
    type Output = Self;

    /// Unless both are constants, all that is known of the result is that it fits a lane.
    fn bitor(self, other: Self) -> Self {
        self.each(other, |a, b| match (as_lane(&a), as_lane(&b)) {
            (Some(a), Some(b)) => Polynomial::constant(a | b),
            _ => unknown(u64::MAX.into(), None),
        })
    }
}

impl BitXor for Symbolic {
    type Output = Self;

    /// With a mask.
    fn bitxor(self, other: Self) -> Self {
        self.each(other, |value, mask| match as_lane(&mask) {
            Some(0) => value,
            Some(u64::MAX) => Polynomial::constant(-1) - value,
            _ => panic!("the prover has no rule for this XOR"),
        })
    }
}

impl Quad for Symbolic {
    fn new(lanes: [u64; 4]) -> Self {
        Self::from_fn(|lane| Polynomial::constant(lanes[lane]))
    }

    fn lanes(self) -> [u64; 4] {
        self.constants().expect("the proofs try each mask and order in turn")
    }

    fn mul32(self, other: Self) -> Self {
        let [a, b] = [self, other].map(|factor| Self::from_fn(|lane| as_sum_of_names(factor.lane(lane))));
        a.product(b, 32)
    }

    fn equal(self, other: Self) -> Self {
        Self::mask(std::array::from_fn(|lane| self.lanes()[lane] == other.lanes()[lane]))
    }

    fn replace_where(self, mask: Self, chosen: Self) -> Self {
        let mask = mask.lanes();
        assert!(mask.iter().all(|&lane| lane == 0 || lane == u64::MAX), "a mask has whole lanes");
        Self(std::array::from_fn(|lane| if mask[lane] == 0 { self.0[lane] } else { chosen.0[lane] }))
    }

    fn permute(self, order: Self) -> Self {
        self.pick(order.lanes().map(|halves| halves as u32 as usize / 2))
    }

    fn swap_pairs(self) -> Self {
        self.pick([1, 0, 3, 2])
    }

    fn evens(self) -> Self {
        self.pick([0, 0, 2, 2])
    }

    fn odds(self) -> Self {
        self.pick([1, 1, 3, 3])
    }
}

impl Multiply52 for Symbolic {
    fn add_low_product(self, a: Self, b: Self) -> Self {
        self + a.product(b, 52).split(52, 0)
    }

    fn add_high_product(self, a: Self, b: Self) -> Self {
        self + a.product(b, 52).split(52, 1)
    }
}
