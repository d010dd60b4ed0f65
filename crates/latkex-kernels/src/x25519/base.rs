//! Multiples of the base point, as sums of entries from a table, on the Edwards form of the curve.
//!
//! The scalar has 64 signed digits in radix 16. Each lane adds up the entries of sixteen of them, and then the four sums
//! are added. With IFMA there are eight lanes of eight digits. The formulas are those of Hisil, Wong, Carter and
//! Dawson, *Twisted Edwards curves revisited*, section 3.1, which hold for any two points of this curve.

use super::field::{Element, Product, Radix};
use super::{Radix26, Radix51};
use crate::simd::quad::{Pairable, Quad};

pub(crate) const ROWS: usize = 16;
const MULTIPLES: usize = 8;

/// The four words of (y + x)/2, of (y − x)/2 and of d·x·y. Each word is there for four points, one for each lane.
pub(crate) type Entry = [[[u64; 4]; 4]; 3];

#[repr(align(64))]
pub(crate) struct Table(pub(crate) [[Entry; MULTIPLES]; ROWS]);

/// Lane l of entry m in row r is (m + 1)·16^(4r + l) times the base point. `build/base_table.rs` computes it.
pub(crate) static TABLE: Table = Table(include!(concat!(env!("OUT_DIR"), "/base_table.rs")));
/// 2·d, for the curve's d = −121665/121666.
const TWICE_D: [u64; 4] = include!(concat!(env!("OUT_DIR"), "/twice_d.rs"));
/// (p + 1)/2, which is 2²⁵⁴ − 9.
const HALF: [u64; 4] = [u64::MAX - 8, u64::MAX, u64::MAX, u64::MAX >> 2];

/// Four points in extended coordinates, where x = X/Z, y = Y/Z and x·y = T/Z.
#[derive(Clone, Copy)]
pub(crate) struct Points<R: Radix> {
    pub(crate) y_plus_x: Element<R>,
    pub(crate) y_minus_x: Element<R>,
    pub(crate) z: Product<R>,
    pub(crate) t: Element<R>,
}

/// A radix, with the way through the table that suits its vectors.
pub(crate) trait Multiples: Radix {
    /// k·9 as a fraction, whose numerator is in lane 0 and its denominator in lane 1. k is below 2²⁵⁵.
    fn of_base(k: &[u8; 32]) -> Element<Self>;
}

impl<V: Quad> Multiples for Radix26<V> {
    #[inline(always)]
    fn of_base(k: &[u8; 32]) -> Element<Self> {
        row_by_row(k)
    }
}

impl<V: Pairable> Multiples for Radix51<V> {
    #[inline(always)]
    fn of_base(k: &[u8; 32]) -> Element<Self> {
        two_rows_at_once(k)
    }
}

#[inline(always)]
fn row_by_row<R: Radix>(k: &[u8; 32]) -> Element<R> {
    let mut sums = Points::<R>::neutral();
    for (row, digits) in TABLE.0.iter().zip(signed_digits(k)) {
        let (entry, is_negative) = look_up(row, digits);
        sums = sums.add_entry(&entry, is_negative);
    }
    total(sums)
}

#[inline(always)]
fn two_rows_at_once<V: Pairable>(k: &[u8; 32]) -> Element<Radix51<V>> {
    let digits = signed_digits(k);
    let mut sums = Points::<Radix51<V::Pair>>::neutral();
    for pair in 0..ROWS / 2 {
        let even = look_up::<V>(&TABLE.0[2 * pair], digits[2 * pair]);
        let odd = look_up::<V>(&TABLE.0[2 * pair + 1], digits[2 * pair + 1]);
        let (entry, is_negative) = side_by_side(even, odd);
        sums = sums.add_entry(&entry, is_negative);
    }
    total(half_of::<V>(&sums, 0).add(half_of::<V>(&sums, 1)))
}

/// The sum of the four lanes, as a fraction.
#[inline(always)]
fn total<R: Radix>(mut sums: Points<R>) -> Element<R> {
    for order in [[1, 0, 3, 2], [2, 3, 0, 1]] {
        sums = sums.add(sums.permute(R::V::order(order)));
    }
    sums.fraction()
}

/// Two results of [`look_up`] as one.
#[inline(always)]
fn side_by_side<V: Pairable>(first: ([[V; 4]; 3], V), second: ([[V; 4]; 3], V)) -> ([[V::Pair; 4]; 3], V::Pair) {
    let mut entry = [[V::Pair::splat(0); 4]; 3];
    for coordinate in 0..3 {
        for word in 0..4 {
            entry[coordinate][word] = V::join([first.0[coordinate][word], second.0[coordinate][word]]);
        }
    }
    (entry, V::join([first.1, second.1]))
}

#[inline(always)]
fn half_of<V: Pairable>(points: &Points<Radix51<V::Pair>>, half: usize) -> Points<Radix51<V>> {
    let mut result = Points::<Radix51<V>>::neutral();
    for i in 0..5 {
        result.y_plus_x.0[i] = V::halves(points.y_plus_x.0[i])[half];
        result.y_minus_x.0[i] = V::halves(points.y_minus_x.0[i])[half];
        result.z.0[i] = V::halves(points.z.0[i])[half];
        result.t.0[i] = V::halves(points.t.0[i])[half];
    }
    result
}

/// Digits from −7 to 8, lowest first.
#[inline(always)]
fn signed_digits(k: &[u8; 32]) -> [[i8; 4]; ROWS] {
    let mut digits = [[0; 4]; ROWS];
    let mut carry = 0;
    for (i, digit) in digits.as_flattened_mut().iter_mut().enumerate() {
        let value = (k[i / 2] >> (4 * (i % 2)) & 15) as i8 + carry;
        // The top digit is at most 7 before its carry, so it never passes one on.
        carry = (value + 7) >> 4;
        *digit = value - 16 * carry;
    }
    digits
}

/// The entry for each digit's magnitude, and a mask of the negative digits. It reads every entry of the row. A digit of
/// 0 gives the neutral point.
#[inline(always)]
pub(crate) fn look_up<V: Quad>(row: &[Entry; MULTIPLES], digits: [i8; 4]) -> ([[V; 4]; 3], V) {
    let digits = V::new([digits[0] as u64, digits[1] as u64, digits[2] as u64, digits[3] as u64]);
    let is_negative = (digits >> 63).equal(V::splat(1));
    let magnitudes = (digits ^ is_negative) - is_negative;

    let is_zero = magnitudes.equal(V::splat(0));
    let mut kept = [[V::splat(0); 4]; 3];
    for word in 0..4 {
        kept[0][word] = V::splat(HALF[word]) & is_zero;
        kept[1][word] = kept[0][word];
    }
    for (entry, multiple) in row.iter().zip(1..) {
        let is_wanted = magnitudes.equal(V::splat(multiple));
        for coordinate in 0..3 {
            for word in 0..4 {
                kept[coordinate][word] = kept[coordinate][word] | V::new(entry[coordinate][word]) & is_wanted;
            }
        }
    }
    (kept, is_negative)
}

impl<R: Radix> Points<R> {
    #[inline(always)]
    pub(crate) fn neutral() -> Self {
        let one = Element::splat([1, 0, 0, 0]);
        Self { y_plus_x: one, y_minus_x: one, z: one.widen(), t: Element::splat([0; 4]) }
    }

    #[inline(always)]
    pub(crate) fn add_entry(self, entry: &[[R::V; 4]; 3], is_negative: R::V) -> Self {
        let half_sum = Element::from_words(&entry[0]);
        let half_difference = Element::from_words(&entry[1]);
        // To negate a point is to negate its x.
        let a = self.y_minus_x * half_difference.replace_where(is_negative, half_sum);
        let b = self.y_plus_x * half_sum.replace_where(is_negative, half_difference);
        let c = self.t * Element::from_words(&entry[2]);
        Self::finish_addition(a, b, c, self.z, is_negative)
    }

    #[inline(always)]
    pub(crate) fn permute(self, order: R::V) -> Self {
        let Self { y_plus_x, y_minus_x, z, t } = self;
        Self {
            y_plus_x: y_plus_x.permute(order),
            y_minus_x: y_minus_x.permute(order),
            z: z.permute(order),
            t: t.permute(order),
        }
    }

    #[inline(always)]
    pub(crate) fn add(self, other: Self) -> Self {
        let a = self.y_minus_x * other.y_minus_x;
        let b = self.y_plus_x * other.y_plus_x;
        let c = (self.t * Element::splat(TWICE_D)).carry() * other.t;
        let d = self.z.carry() * (other.z + other.z).carry();
        Self::finish_addition(a, b, c, d, R::V::splat(0))
    }

    /// From the paper's A, B, C and D. Where `negate_c` is set, C stands for its negative.
    #[inline(always)]
    fn finish_addition(a: Product<R>, b: Product<R>, c: Product<R>, d: Product<R>, negate_c: R::V) -> Self {
        let e = (b - a).carry();
        let h = (b + a).carry();
        let (difference, sum) = ((d - c).carry(), (d + c).carry());
        let f = difference.replace_where(negate_c, sum);
        let g = sum.replace_where(negate_c, difference);

        let x = e * f;
        let y = g * h;
        Self { y_plus_x: (y + x).carry(), y_minus_x: (y - x).carry(), z: f * g, t: (e * h).carry() }
    }

    /// u = (1 + y)/(1 − y) = (2Z + 2Y)/(2Z − 2Y)
    #[inline(always)]
    pub(crate) fn fraction(self) -> Element<R> {
        let twice_y = self.y_plus_x.widen() + self.y_minus_x.widen();
        (self.z + self.z + twice_y.negate_where(R::V::mask([false, true, false, true]))).carry()
    }
}
