//! The ladder of Hamburg, *Faster Montgomery and double-add ladders for short Weierstrass curves*.
//!
//! Two multiples of P = (x, y), with opposite signs, add up to −P. So all three points lie on one line. The ladder
//! holds the two over one Z, which it never computes:
//!
//! ```text
//! U = (x₁ − x)·Z²     S = 2·y₁·Z³     G = (V − U)²
//! V = (x₂ − x)·Z²     T = 2·y₂·Z³     M = (T − S)/(V − U)
//! ```
//!
//! A step doubles the second point and subtracts it from the first, in three multiplications of a vector. It multiplies
//! Z by (U − V)·T, which is not zero for a scalar from [`for_ladder`].

use super::field::{Element, Field, Sum};
use super::scalar::{bit, for_ladder};
use super::{Words, lane};
use crate::simd::quad::Quad;

/// The two points. The second is the one that was last doubled.
#[derive(Clone, Copy)]
pub(crate) struct Line<F: Field> {
    /// U, U, S, S
    pub(crate) first: Element<F>,
    /// V − U, V − U, T − S, T − S
    pub(crate) to_second: Sum<F>,
    /// In lanes 0 and 1.
    pub(crate) g: Element<F>,
    /// In lane 3.
    pub(crate) m: Sum<F>,
}

/// The x of k·P, as a numerator and a denominator in every lane.
#[inline(always)]
pub(crate) fn multiply<F: Field>(k: &Words, point: &[Words; 2]) -> [Element<F>; 2] {
    let k = for_ladder(k, &F::CONSTANTS.n, &F::CONSTANTS.four_n);
    let [x, y, one] = enter::<F>(Element::splat(&point[0]), Element::splat(&point[1]));
    // With j the bits so far, the points are ±j·P and ∓(j + 1)·P, in that order if the last bit was 1.
    let mut line = start(x, y, one);
    for t in (0..F::BITS + 1).rev() {
        line = step(line, lanes_of_second::<F>(bit(&k, t + 1) ^ bit(&k, t)));
    }
    fraction(line, lanes_of_second::<F>(bit(&k, 0) ^ 1), x, y)
}

/// x, y and 1, each times R.
#[inline(always)]
pub(crate) fn enter<F: Field>(x: Element<F>, y: Element<F>) -> [Element<F>; 3] {
    let r_squared = Element::<F>::splat(&F::CONSTANTS.r_squared);
    let one = Element::splat(&[1, 0, 0, 0, 0, 0, 0]);
    [x * r_squared, y * r_squared, one * r_squared]
}

/// The odd lanes, or the even ones if the points are to change places.
#[inline(always)]
pub(crate) fn lanes_of_second<F: Field>(swap: u64) -> F::V {
    F::V::splat(swap).equal(F::V::new([1, 0, 1, 0]))
}

#[inline(always)]
fn upper_lanes<F: Field>() -> F::V {
    F::V::mask([false, false, true, true])
}

/// The tangent at P, which meets the curve again at −2P. Z is 2y.
#[inline(always)]
pub(crate) fn start<F: Field>(x: Element<F>, y: Element<F>, one: Element<F>) -> Line<F> {
    let zz = (y + y) * (y + y);
    let half_m = (x * x - one).times(3).carry();
    let v = half_m * half_m - x.times(3) * zz;
    let m = half_m + half_m;
    Line {
        first: (zz * zz).only_where(upper_lanes::<F>()),
        to_second: v.replace_where(upper_lanes::<F>(), (m * v).widen()),
        g: v * v,
        m,
    }
}

/// The comments show the lanes, with the points named as they are after any swap.
#[inline(always)]
pub(crate) fn step<F: Field>(line: Line<F>, lanes_of_second: F::V) -> Line<F> {
    let upper = upper_lanes::<F>();

    // U, V, S, T times G, G, T, T gives A, B, C, H.
    let points = line.first + line.to_second.only_where(lanes_of_second);
    let products = points.mul_inline(line.g.widen().replace_where(upper, points.lanes([1, 1, 3, 3])));

    // With J = B − C: A − C, C, C, B times H, H, J, J.
    let minus_c = products.lanes([2; 4]).negated();
    let left = products.lanes([0, 2, 2, 1]) + minus_c.only_where(lane::<F>(0));
    let right = products.lanes([3, 3, 1, 1]) + minus_c.only_where(upper);
    let h = products.lanes([3; 4]);
    let m = left + right - h;
    let products = left.mul_inline(right);

    // With D = B·J + (A − C)·H and E = C·J + (A − C)·H: D, D, E, D times D, D, H, M.
    let u = products.lanes([1; 4]);
    let left = products.lanes([3, 3, 2, 3]) + products.lanes([0; 4]);
    let right = left.replace_where(upper, h.widen().replace_where(lane::<F>(3), m));
    let products = left.mul_inline(right);

    Line {
        first: u.replace_where(upper, products.lanes([0, 0, 2, 2])),
        to_second: left.replace_where(upper, products.lanes([1, 1, 3, 3]).widen()),
        g: products,
        m,
    }
}

/// x + U/Z² for the first point, after any swap.
///
/// The line gives W = 12x·Z² and Y = 2y·Z³. Their quotient would give Z, but x may be zero. Instead, the curve's
/// coefficient −3 gives 144·Z⁴ = W² − 24·(2UV + MY), and Y² = 4y²·Z⁶. No point of these curves has y = 0.
#[inline(always)]
pub(crate) fn fraction<F: Field>(
    line: Line<F>,
    lanes_of_second: F::V,
    x: Element<F>,
    y: Element<F>,
) -> [Element<F>; 2] {
    let points = (line.first + line.to_second.only_where(lanes_of_second)).carry();
    let (u, v, s, m) = (points.lanes([0; 4]), points.lanes([1; 4]), points.lanes([2; 4]), line.m.lanes([3; 4]));

    let w = m * m - (u + v).times(4).carry();
    let big_y = (s - m * u).carry();
    let an_eighth = ((u + u) * v + m * big_y).times(3).carry();
    let z4_times_144 = w * w - an_eighth.times(8).carry();

    let denominator = big_y.times(6) * big_y.times(6);
    let numerator = x * denominator + (u * (y * y)) * z4_times_144;
    [numerator.carry(), denominator]
}
