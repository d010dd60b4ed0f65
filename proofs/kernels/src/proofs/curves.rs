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
