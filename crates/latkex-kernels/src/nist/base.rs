//! Multiples of the base point, as sums of entries from a table.
//!
//! The scalar has signed digits in radix 32. Each lane adds up the entries of a quarter of them, and then the four sums
//! are added. The formulas are those of Renes, Costello and Batina, *Complete addition formulas for prime order elliptic
//! curves*, which hold for any two points.

use super::Words;
use super::field::{Element, Field, Sum};
use super::scalar::signed_digits;
use crate::simd::quad::Quad;

pub(crate) const MULTIPLES: usize = 16;

/// Rows of sixteen entries. An entry is the words of x and then those of y, and each word is there for four points.
///
/// Lane l of entry m in row r is (m + 1)·32^(4r + l) times the base point.
#[repr(align(64))]
pub(crate) struct Table<T: ?Sized = [[u64; 4]]>(pub(crate) T);

/// Four points in projective coordinates, where x = X/Z and y = Y/Z.
#[derive(Clone, Copy)]
pub(crate) struct Points<F: Field> {
    pub(crate) x: Sum<F>,
    pub(crate) y: Sum<F>,
    pub(crate) z: Sum<F>,
}

/// X, Y and Z of k times the base point, in every lane.
#[inline(always)]
pub(crate) fn multiply<F: Field>(k: &Words) -> [Element<F>; 3] {
    let digits = signed_digits(k);
    let digits = digits.as_chunks().0;
    let mut sums = look_up::<F>(0, digits[0]);
    // The digits have room for one bit more than k, which is their last carry.
    for row in 1..(F::BITS + 1).div_ceil(20) {
        sums = sums.add(look_up(row, digits[row]));
    }
    for order in [[1, 0, 3, 2], [2, 3, 0, 1]] {
        sums = sums.add(sums.lanes(order));
    }
    sums.lanes([0; 4]).coordinates()
}

/// The point for each digit. It reads every entry of the row. A digit of 0 gives the neutral point, (0, 1, 0).
#[inline(always)]
pub(crate) fn look_up<F: Field>(row: usize, digits: [i8; 4]) -> Points<F> {
    let (zero, one) = (F::V::splat(0), F::V::splat(1));
    let digits = F::V::new([digits[0] as u64, digits[1] as u64, digits[2] as u64, digits[3] as u64]);
    let is_negative = (digits >> 63).equal(one);
    let magnitudes = (digits ^ is_negative) - is_negative;

    let [mut x, mut y, mut z] = [[zero; 7]; 3];
    y[0] = magnitudes.equal(zero) & one;
    z[0] = one - y[0];
    let words = F::BITS / 64;
    for m in 0..MULTIPLES {
        let entry = &F::CONSTANTS.table.0[(MULTIPLES * row + m) * 2 * words..][..2 * words];
        let is_wanted = magnitudes.equal(F::V::splat(m as u64 + 1));
        for word in 0..words {
            x[word] = x[word] | F::V::new(entry[word]) & is_wanted;
            y[word] = y[word] | F::V::new(entry[words + word]) & is_wanted;
        }
    }
    let y = Element::<F>::from_words(&y);
    Points {
        x: Element::from_words(&x).widen(),
        y: y.widen().replace_where(is_negative, y.negated()),
        z: Element::from_words(&z).widen(),
    }
}

impl<F: Field> Points<F> {
    #[inline(always)]
    pub(crate) fn lanes(self, order: [u64; 4]) -> Self {
        Self { x: self.x.lanes(order), y: self.y.lanes(order), z: self.z.lanes(order) }
    }

    #[inline(always)]
    pub(crate) fn coordinates(self) -> [Element<F>; 3] {
        [self.x.carry(), self.y.carry(), self.z.carry()]
    }

    /// The paper's law of section 3.2, for a = −3.
    #[inline(always)]
    pub(crate) fn add(self, other: Self) -> Self {
        let b = Element::<F>::splat(&F::CONSTANTS.b);
        let (xx, yy, zz) = (self.x * other.x, self.y * other.y, self.z * other.z);
        // X₁Y₂ + X₂Y₁, and so on.
        let xy = (self.x + self.y) * (other.x + other.y) - xx - yy;
        let yz = (self.y + self.z) * (other.y + other.z) - yy - zz;
        let xz = (self.x + self.z) * (other.x + other.z) - xx - zz;

        let r = (xz - b * zz).carry();
        let s = (b * xz - xx + zz.negated().times(3)).carry().times(3);
        let t = (xx - zz).times(3);
        let (sum, difference) = (yy + r.times(3), yy + r.negated().times(3));
        Self { x: xy * sum - yz * s, y: sum * difference + t * s, z: yz * difference + xy * t }
    }
}
