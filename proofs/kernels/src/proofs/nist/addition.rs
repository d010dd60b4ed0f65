//! The addition of projective points, and the common denominator.

use std::array::from_fn;

use anyhow::{Result, ensure};
use scalar_prover::Polynomial;

use super::exact::{Exact, any, any_with, checked, in_all_lanes, require_congruent};
use super::group::Curve;
use super::loops::ORDERS;
use crate::nist::base::Points;
use crate::nist::common_denominator;
use crate::nist::field::Field;
use crate::proofs::curves::{Affine, Projective, Slope, chord, complete_sum, opposite, tangent, weierstrass_sum};
use crate::symbolic::Symbolic;
use crate::unknowns::prove;

fn points<F: Field<V = Symbolic>>(lanes: &[Projective; 4]) -> Points<Exact<F>> {
    let [x, y, z] = from_fn(|coordinate| any_with(from_fn(|lane| lanes[lane][coordinate].clone())));
    Points { x, y, z }
}

fn require_points(found: [[Polynomial; 4]; 3], wanted: &[Projective; 4], curve: &Curve, what: &str) {
    for (lane, wanted) in wanted.iter().enumerate() {
        require_congruent(&found.each_ref().map(|lanes| lanes[lane].clone()), wanted, &curve.p, what);
    }
}

/// In each lane, the sum of any two points in range is in range again, and is that of the complete law.
pub fn formulas<F: Field<V = Symbolic>>() -> Result<()> {
    let curve = Curve::of::<F>();
    let b = Polynomial::constant(curve.b.clone());
    prove(|| {
        let [first, second]: [[Projective; 4]; 2] = from_fn(|_| from_fn(|_| any()));
        let coordinates = |Points { x, y, z }| [x, y, z].map(|sum| checked::<F, false>(sum, "a point"));

        let sums = from_fn(|lane| complete_sum(&first[lane], &second[lane], &b));
        require_points(coordinates(points(&first).add(points(&second))), &sums, &curve, "the sum");
        for order in ORDERS {
            let moved = points(&first).lanes(order.map(|lane| lane as u64));
            require_points(coordinates(moved), &order.map(|lane| first[lane].clone()), &curve, "the order of lanes");
        }
        let carried = points::<F>(&first).coordinates().map(|element| checked(element, "a coordinate"));
        require_points(carried, &first, &curve, "a coordinate");
    })
}

pub fn denominator<F: Field<V = Symbolic>>() -> Result<()> {
    prove(|| {
        let ([x, y, z], [a, b]) = (any(), any());
        let common = common_denominator([&x, &y, &z].map(in_all_lanes::<F>), [&a, &b].map(in_all_lanes));
        let wanted = [x * &b, y * &b, &z * a, z * b];
        require_congruent(&checked(common, "a fraction"), &wanted, &Curve::of::<F>().p, "the common fraction");
    })
}

/// The unknowns are b, and then the x and y of each of two points.
fn unknown_point(number: usize) -> Affine {
    [1, 2].map(|offset| Polynomial::variable(2 * number + offset))
}

/// Whether it is zero for any two points of the curve: each y² becomes x³ − 3x + b.
fn vanishes(value: &Polynomial) -> bool {
    let mut reduced = Polynomial::default();
    for (monomial, coefficient) in value.terms() {
        let mut term = Polynomial::constant(coefficient.clone());
        let mut rest = &monomial[..];
        while let [first, others @ ..] = rest {
            if matches!(first, 2 | 4) && others.first() == Some(first) {
                let x = Polynomial::variable(first - 1);
                (term, rest) = (term * (&x * &x * &x - x.scaled(3) + Polynomial::variable(0)), &others[1..]);
            } else {
                (term, rest) = (term * Polynomial::variable(*first), others);
            }
        }
        reduced = reduced + term;
    }
    reduced == Polynomial::default()
}

/// The law gives the group's sum in every case, times a product of runs and of the y of points. None of those is zero,
/// since a curve of odd order has no point with y = 0. Scaling a point only scales the sum, as the law is homogeneous.
pub fn law_is_complete() -> Result<()> {
    let [zero, one, a] = [0, 1, -3].map(Polynomial::constant);
    let (p, q) = (unknown_point(0), unknown_point(1));
    let projective = |[x, y]: &Affine| [x.clone(), y.clone(), one.clone()];
    let neutral = [zero.clone(), one.clone(), zero.clone()];
    let law = |first: &Projective, second: &Projective| complete_sum(first, second, &Polynomial::variable(0));
    let times = |point: &Projective, factor: &Polynomial| point.each_ref().map(|coordinate| coordinate * factor);
    let sum = |second: &Affine, slope: Slope| {
        let ([x, y], run) = (weierstrass_sum(&p, second, &slope), &slope[1]);
        [x * run, y, run * run * run]
    };

    let [_, y_of_difference, cube] = sum(&opposite(&q), chord(&p, &opposite(&q)));
    let double = sum(&p, tangent(&p, &a));
    let cases = [
        (
            "different x",
            times(&law(&projective(&p), &projective(&q)), &cube),
            times(&sum(&q, chord(&p, &q)), &y_of_difference),
        ),
        ("equal points", law(&projective(&p), &projective(&p)), double.clone()),
        ("opposite points", law(&projective(&p), &projective(&opposite(&p))), times(&neutral, &double[1])),
        ("a neutral first point", law(&neutral, &projective(&p)), times(&projective(&p), &p[1])),
        ("a neutral second point", law(&projective(&p), &neutral), times(&projective(&p), &p[1])),
        ("two neutral points", law(&neutral, &neutral), neutral.clone()),
    ];
    for (name, found, wanted) in cases {
        ensure!(found.iter().zip(wanted).all(|(a, b)| vanishes(&(a - b))), "the law is wrong for {name}");
    }
    Ok(())
}
