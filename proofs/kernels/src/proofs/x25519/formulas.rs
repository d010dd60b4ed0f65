//! The curve's formulas, as identities of polynomials mod p.
//!
//! They run on a radix whose products and carries are what `ranges` proves those of both real ones to be.

use std::array::from_fn;

use anyhow::{Result, ensure};
use scalar_prover::{Polynomial, two_to};

use super::{d, p, value};
use crate::proofs::curves::{Fraction, edwards_sum, ladder_step};
use crate::simd::quad::Quad;
use crate::symbolic::Symbolic;
use crate::unknowns::{prove, require, unknown};
use crate::x25519::base::Points;
use crate::x25519::field::{Element, Radix};
use crate::x25519::{Radix26, common_denominator, ladder};

/// RFC 7748's (486662 − 2)/4.
const A24: u32 = 121665;

#[derive(Clone, Copy)]
struct Exact;

type Limbs = [Symbolic; 10];

impl Radix for Exact {
    type V = Symbolic;
    type Limbs = Limbs;
    const WIDTHS: &[u32] = Radix26::<Symbolic>::WIDTHS;
    const SQUARES_SUMS: bool = true;

    fn zero() -> Limbs {
        [Symbolic::splat(0); 10]
    }

    fn product(a: &Limbs, b: &Limbs) -> Limbs {
        limbs(|lane| of(a, lane) * of(b, lane))
    }

    fn square(a: &Limbs) -> Limbs {
        Self::product(a, a)
    }

    fn product_plus_multiple(a: &Limbs, b: &Limbs, c: &Limbs, factor: Symbolic) -> Limbs {
        limbs(|lane| of(a, lane) * of(b, lane) + of(c, lane) * factor.lane(lane))
    }

    fn carry(a: Limbs) -> Limbs {
        limbs(|lane| of(&a, lane))
    }
}

fn of(limbs: &Limbs, lane: usize) -> Polynomial {
    value::<Exact>(limbs, lane).residue(&p())
}

/// Any limbs with these values mod p.
fn limbs(lane: impl Fn(usize) -> Polynomial) -> Limbs {
    let mut limbs = from_fn(|i| if i == 0 { Symbolic::splat(0) } else { Symbolic::any(u64::MAX) });
    limbs[0] = Symbolic::from_fn(|i| (lane(i) - of(&limbs, i)).residue(&p()));
    limbs
}

fn element(lanes: &[Polynomial; 4]) -> Element<Exact> {
    Element(limbs(|lane| lanes[lane].clone()))
}

/// An identity of polynomials holds whatever range their unknowns were given. This one fits a limb.
fn any<const N: usize>() -> [Polynomial; N] {
    from_fn(|_| unknown(two_to(25) - 1, None))
}

fn require_lanes(limbs: &Limbs, wanted: &[Polynomial], what: &str) {
    for (lane, wanted) in wanted.iter().enumerate() {
        require((of(limbs, lane) - wanted).is_multiple_of(&p()), || format!("lane {lane} of {what} is wrong"));
    }
}

/// The RFC's A, B, C and D, with B negated or else D.
fn state([[x2, z2], [x3, z3]]: &[Fraction; 2], negates_d: bool) -> [Polynomial; 4] {
    if negates_d { [x2 + z2, x2 - z2, x3 + z3, z3 - x3] } else { [x2 + z2, z2 - x2, x3 + z3, x3 - z3] }
}

pub fn ladder() -> Result<()> {
    prove(|| {
        let ([u], [zero, one]) = (any(), [0, 1].map(Polynomial::constant));
        let (x1, first_state) = ladder::start(element(&from_fn(|_| u.clone())));
        require_lanes(&first_state.0, &state(&[[one.clone(), zero], [u.clone(), one]], true), "the first state");

        // The RFC's swaps come to one before a step and one after it, where the scalar's bit is set.
        let points: [Fraction; 2] = [any(), any()];
        for (bit_before, bit) in [(false, false), (false, true), (true, false), (true, true)] {
            let swapped = |[first, second]: [Fraction; 2]| if bit { [second, first] } else { [first, second] };
            let wanted = swapped(ladder_step(A24, &u, &swapped(points.clone())));
            let next = ladder::step(element(&state(&points, bit_before)), x1, Symbolic::mask([!bit, !bit, bit, bit]));
            require_lanes(&next.0, &state(&wanted, bit), "the next state");
        }
        // The last bit is bit 0, which clamping clears.
        let twice_first = points[0].each_ref().map(|coordinate| coordinate.scaled(2));
        require_lanes(&ladder::fraction(element(&state(&points, false))).0, &twice_first, "the result");

        let (first, second) = (any::<4>(), any::<4>());
        let ([a, b, ..], [c, d, ..]) = (&first, &second);
        let common = common_denominator(element(&first), element(&second));
        require_lanes(&common.0, &[a * d, b * d, c * b], "the common fraction");
    })
}

/// X, Y, Z and T.
type Extended = [Polynomial; 4];

/// Over the product of the denominators, and scaled.
fn extended([[x, under_x], [y, under_y]]: &[Fraction; 2], scale: &Polynomial) -> Extended {
    [x * under_y, y * under_x, under_x * under_y, x * y].map(|coordinate| coordinate * scale)
}

fn whole(point: &[Polynomial; 2]) -> [Fraction; 2] {
    point.clone().map(|coordinate| [coordinate, Polynomial::constant(1)])
}

/// The lanes of Y + X, Y − X, Z and T.
fn fields(lane: impl Fn(usize) -> Extended) -> [[Polynomial; 4]; 4] {
    let lanes: [_; 4] = from_fn(lane).map(|[x, y, z, t]| [&y + &x, y - x, z, t]);
    from_fn(|field| from_fn(|lane| lanes[lane][field].clone()))
}

fn require_points(points: Points<Exact>, what: &str, lane: impl Fn(usize) -> Extended) {
    for (limbs, wanted) in [points.y_plus_x.0, points.y_minus_x.0, points.z.0, points.t.0].iter().zip(fields(lane)) {
        require_lanes(limbs, &wanted, what);
    }
}

/// Each sum has exactly the coordinates of the group law. So P + Q and Q + P have the same, and Z is never zero.
pub fn edwards() -> Result<()> {
    let is_square = |value: num_bigint::BigInt| value.modpow(&(p() >> 1), &p()) == 1.into();
    ensure!(is_square(p() - 1) && !is_square(d()), "the group law has exceptions");
    prove(|| {
        let [zero, one] = [0, 1].map(Polynomial::constant);
        require_points(Points::neutral(), "the neutral point", |_| {
            extended(&whole(&[zero.clone(), one.clone()]), &one)
        });

        let (affine, z): ([[Polynomial; 2]; 4], [Polynomial; 4]) = (from_fn(|_| any()), any());
        let [y_plus_x, y_minus_x, widened, t] = fields(|i| extended(&whole(&affine[i]), &z[i])).each_ref().map(element);
        let points = Points { y_plus_x, y_minus_x, z: widened.widen(), t };

        let [half_sum, half_difference, dxy]: [[Polynomial; 4]; 3] = from_fn(|_| any());
        let words = |lanes: &[Polynomial; 4]| from_fn(|i| Symbolic::from_fn(|lane| lanes[lane].scaled(i == 0)));
        let entry = [&half_sum, &half_difference, &dxy].map(words);
        for is_negative in [[false, true, true, false], [true, false, false, true]] {
            require_points(points.add_entry(&entry, Symbolic::mask(is_negative)), "a sum with an entry", |i| {
                let sign = if is_negative[i] { -1 } else { 1 };
                let (x, y) = (&half_sum[i] - &half_difference[i], &half_sum[i] + &half_difference[i]);
                extended(&edwards_sum(&affine[i], &[x.scaled(sign), y, dxy[i].scaled(sign)]), &(&z[i] * &z[i]))
            });
        }

        // Lanes do not mix in a sum, and here each meets an independent point.
        for order in super::loops::ORDERS {
            let others = points.permute(Symbolic::order(order.map(|lane| lane as u64)));
            require_points(others, "a permutation", |i| extended(&whole(&affine[order[i]]), &z[order[i]]));
            require_points(points.add(others), "a sum of lanes", |i| {
                let ([x, y], scale) = (affine[order[i]].clone(), (&z[i] * &z[order[i]]).scaled(2));
                let dxy = (&x * &y).scaled(d());
                extended(&edwards_sum(&affine[i], &[x, y, dxy]), &(&scale * &scale))
            });
        }

        // u = (1 + y)/(1 − y), with the numerator from lane 0 and the denominator from lane 1.
        let [first_y, second_y] = [&affine[0][1], &affine[1][1]];
        let u = [(&one + first_y) * z[0].scaled(2), (&one - second_y) * z[1].scaled(2)];
        require_lanes(&points.fraction().0, &u, "the map to u");
    })
}
