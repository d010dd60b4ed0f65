//! The primes, and the definitions of curve arithmetic, on polynomials with integer coefficients.

use num_bigint::BigInt;
use scalar_prover::{Polynomial, two_to};

pub fn p25519() -> BigInt {
    two_to(255) - 19
}

pub fn p256() -> BigInt {
    two_to(256) - two_to(224) + two_to(192) + two_to(96) - 1
}

pub fn p384() -> BigInt {
    two_to(384) - two_to(128) - two_to(96) + two_to(32) - 1
}

/// A point of a Montgomery curve, as u = x/z.
pub type Fraction = [Polynomial; 2];

/// The body of the loop in RFC 7748, section 5, between its swaps.
pub fn ladder_step(a24: u32, x1: &Polynomial, [[x2, z2], [x3, z3]]: &[Fraction; 2]) -> [Fraction; 2] {
    let (a, b, c, d) = (x2 + z2, x2 - z2, x3 + z3, x3 - z3);
    let (aa, bb, da, cb) = (&a * &a, &b * &b, d * &a, c * &b);
    let e = &aa - &bb;
    let (sum, difference) = (&da + &cb, da - cb);
    [[&aa * bb, &e * (aa + e.scaled(a24))], [&sum * &sum, x1 * &difference * &difference]]
}

/// The group law of −x² + y² = 1 + d·x²·y²: the sum's x and y, as fractions. The second point comes with its d·x·y.
pub fn edwards_sum([x1, y1]: &[Polynomial; 2], [x2, y2, dxy2]: &[Polynomial; 3]) -> [Fraction; 2] {
    let (one, product) = (Polynomial::constant(1), x1 * y1 * dxy2);
    [[x1 * y2 + y1 * x2, &one + &product], [y1 * y2 + x1 * x2, one - product]]
}

/// A point of y² = x³ + a·x + b: x and y, or with Z too.
pub type Affine = [Polynomial; 2];
pub type Projective = [Polynomial; 3];

/// A line's slope, as its rise and its run.
pub type Slope = [Polynomial; 2];

pub fn opposite([x, y]: &Affine) -> Affine {
    [x.clone(), y.scaled(-1)]
}

pub fn chord([x1, y1]: &Affine, [x2, y2]: &Affine) -> Slope {
    [y2 - y1, x2 - x1]
}

pub fn tangent([x, y]: &Affine, a: &Polynomial) -> Slope {
    [(x * x).scaled(3) + a, y.scaled(2)]
}

/// The group law, from the slope of the line through the two points: the sum's x·run² and y·run³.
pub fn weierstrass_sum([x1, y1]: &Affine, [x2, _]: &Affine, [rise, run]: &Slope) -> Affine {
    let square = run * run;
    let x = rise * rise - (x1 + x2) * &square;
    let y = rise * (x1 * &square - &x) - y1 * square * run;
    [x, y]
}

/// The addition law of Renes, Costello and Batina, for a = −3.
pub fn complete_sum([x1, y1, z1]: &Projective, [x2, y2, z2]: &Projective, b: &Polynomial) -> Projective {
    let (xx, yy, zz) = (x1 * x2, y1 * y2, z1 * z2);
    let (xy, yz, xz) = (x1 * y2 + x2 * y1, y1 * z2 + y2 * z1, x1 * z2 + x2 * z1);
    let r = (&xz - b * &zz).scaled(3);
    let s = (b * xz - &xx - zz.scaled(3)).scaled(3);
    let t = (xx - zz).scaled(3);
    [&xy * (&yy + &r) - &yz * &s, &yy * &yy - &r * &r + &t * s, yz * (yy - r) + xy * t]
}
