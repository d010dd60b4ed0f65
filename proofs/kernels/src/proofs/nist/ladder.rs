//! The ladder's formulas, against the chord and the tangent.
//!
//! Scaling x by Z² and y by Z³ takes the curve to one with a = −3Z⁴, and keeps the group law. So a state is three points
//! of such a curve on one line: P, the first and the second. Any U, V, slope and y·Z³ give such a state, and every
//! state is one of those, even if the line is a tangent.

use std::array::from_fn;

use anyhow::Result;
use num_bigint::BigInt;
use scalar_prover::Polynomial;

use super::exact::{Exact, any, any_with, checked, in_all_lanes, require_congruent};
use super::group::Curve;
use crate::nist::field::Field;
use crate::nist::ladder::{self, Line, lanes_of_second};
use crate::proofs::curves::{Affine, chord, opposite, tangent, weierstrass_sum};
use crate::symbolic::Symbolic;
use crate::unknowns::prove;

/// Three points on a line, on the scaled curve.
struct State {
    point: Affine,
    first: Affine,
    second: Affine,
    slope: Polynomial,
    a: Polynomial,
}

impl State {
    /// The cubic less the line's square has its roots at the three points. Their sum gives P's x, and the derivative
    /// there gives a.
    fn any(p: &BigInt) -> Self {
        let [u, v, slope, y] = any();
        let x = (&slope * &slope - &u - &v).scaled(BigInt::from(3).modinv(p).expect("p is not 3"));
        let a = &u * &v + (&slope * &y).scaled(2) - (&x * &x).scaled(3);
        let [first, second] = [u, v].map(|run| [&x + &run, &y + &slope * run]);
        Self { point: [x, y], first, second, slope, a }
    }

    fn swapped(&self, swap: bool) -> [&Affine; 2] {
        if swap { [&self.second, &self.first] } else { [&self.first, &self.second] }
    }

    /// The lanes that the source does not define hold anything.
    fn line<F: Field<V = Symbolic>>(&self) -> Line<Exact<F>> {
        let [first, to_second, g] = lanes(&self.point, &self.first, &self.second);
        let [a, b, c, d, e] = any();
        Line {
            first: any_with(first),
            to_second: any_with(to_second),
            g: any_with([g[0].clone(), g[1].clone(), a, b]),
            m: any_with([c, d, e, self.slope.scaled(2)]),
        }
    }
}

/// Those of `first`, `to_second` and `g`.
fn lanes([x, _]: &Affine, [x1, y1]: &Affine, [x2, y2]: &Affine) -> [[Polynomial; 4]; 3] {
    let in_halves = |lower: Polynomial, upper: Polynomial| [lower.clone(), lower, upper.clone(), upper];
    let g = (x2 - x1) * (x2 - x1);
    [in_halves(x1 - x, y1.scaled(2)), in_halves(x2 - x1, (y2 - y1).scaled(2)), in_halves(g.clone(), g)]
}

/// The source's state is in range, and holds these three points and the slope of their line.
fn require_state<F: Field<V = Symbolic>>(line: Line<Exact<F>>, [point, first, second]: [&Affine; 3], a: &Polynomial) {
    let p = &Curve::of::<F>().p;
    let [wanted_first, to_second, g] = lanes(point, first, second);
    require_congruent(&checked(line.first, "the first point"), &wanted_first, p, "the first point");
    require_congruent(&checked(line.to_second, "the second point"), &to_second, p, "the second point");
    require_congruent(&checked(line.g, "G")[..2], &g[..2], p, "G");

    // These are all the relations that `State::any` assumes.
    let ([.., m], [x, y]) = (checked(line.m, "M"), point);
    let (u, v) = (&first[0] - x, &second[0] - x);
    let found = [&m * &u, &m * &v, &m * &m, &m * y];
    let wanted = [
        (&first[1] - y).scaled(2),
        (&second[1] - y).scaled(2),
        (x + &first[0] + &second[0]).scaled(4),
        (x * x).scaled(3) + a - u * v,
    ];
    require_congruent(&found, &wanted, p, "M");
}

fn scaled([x, y]: &Affine, z: &Polynomial) -> Affine {
    let square = z * z;
    [x * &square, y * square * z]
}

/// The first state holds P and −2P, with Z = 2y.
pub fn start<F: Field<V = Symbolic>>() -> Result<()> {
    let Curve { p, r, .. } = Curve::of::<F>();
    prove(|| {
        let (point, a) = (any::<2>(), Polynomial::constant(-3));
        // Limbs whose value is x mean x/R.
        let over_r = r.modinv(&p).expect("p is odd");
        let [x, y] = point.each_ref().map(|coordinate| in_all_lanes::<F>(&coordinate.scaled(over_r.clone())));
        let [x, y, one] = ladder::enter(x, y);
        for (element, wanted) in [(x, &point[0]), (y, &point[1]), (one, &Polynomial::constant(1))] {
            require_congruent(&checked(element, "P"), &from_fn::<_, 4, _>(|_| wanted.clone()), &p, "the form of P");
        }

        let slope = tangent(&point, &a);
        let (double, z) = (weierstrass_sum(&point, &point, &slope), &slope[1]);
        let point = scaled(&point, z);
        require_state(ladder::start(x, y, one), [&point, &point, &opposite(&double)], &(a * z * z * z * z));
    })
}

/// After any swap, a step takes Q and R to Q − R and 2R. It multiplies Z by the runs of that chord and that tangent.
pub fn step<F: Field<V = Symbolic>>() -> Result<()> {
    let p = Curve::of::<F>().p;
    prove(|| {
        let state = State::any(&p);
        for swap in [false, true] {
            let [first, second] = state.swapped(swap);
            let (chord, tangent) = (chord(&opposite(second), first), tangent(second, &state.a));
            let difference = scaled(&weierstrass_sum(first, &opposite(second), &chord), &tangent[1]);
            let double = scaled(&weierstrass_sum(second, second, &tangent), &chord[1]);
            let gain = &chord[1] * &tangent[1];

            let next = ladder::step(state.line::<F>(), lanes_of_second::<F>(swap.into()));
            let a = &state.a * &gain * &gain * &gain * &gain;
            require_state(next, [&scaled(&state.point, &gain), &difference, &double], &a);
        }
    })
}

/// The result is x + U/Z² for the first point, after any swap. Its denominator is a multiple of Y², so it is not zero.
pub fn finish<F: Field<V = Symbolic>>() -> Result<()> {
    let p = Curve::of::<F>().p;
    prove(|| {
        let (state, [x, y]) = (State::any(&p), any());
        for swap in [false, true] {
            let u = &state.swapped(swap)[0][0] - &state.point[0];
            // These are 144·y²·Z⁶, and the same over Z².
            let denominator = (&state.point[1] * &state.point[1]).scaled(144);
            let over_square = (&y * &y * &state.a).scaled(-48);
            let numerator = &x * &denominator + u * over_square;

            let mask = lanes_of_second::<F>(swap.into());
            let fraction = ladder::fraction(state.line::<F>(), mask, in_all_lanes(&x), in_all_lanes(&y));
            for (part, wanted) in fraction.into_iter().zip([numerator, denominator]) {
                require_congruent(
                    &checked(part, "the result"),
                    &from_fn::<_, 4, _>(|_| wanted.clone()),
                    &p,
                    "the result",
                );
            }
        }
    })
}
