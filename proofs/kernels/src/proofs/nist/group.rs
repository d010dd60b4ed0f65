//! The two curves, apart from the kernels and their build script. The numbers are as OpenSSL prints them.

use anyhow::{Result, ensure};
use num_bigint::BigInt;
use scalar_prover::{Polynomial, two_to};

use crate::nist::field::Field;
use crate::proofs::curves::{chord, p256, p384, tangent, weierstrass_sum};

/// b, n, and the base point's x and y.
const P256: [&str; 4] = [
    "5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b",
    "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551",
    "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296",
    "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5",
];
const P384: [&str; 4] = [
    "b3312fa7e23ee7e4988e056be3f82d19181d9c6efe8141120314088f5013875ac656398d8a2ed19d2a85c8edd3ec2aef",
    "ffffffffffffffffffffffffffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196accc52973",
    "aa87ca22be8b05378eb1c71ef320ad746e1d3b628ba79b9859f741e082542a385502f25dbf55296c3a545e3872760ab7",
    "3617de4a96262c6f5d9e98bf9292dc29f8f41dbd289a147ce9da3113b5f0b8c00a60b1ce1d7e819d7a431d7c90ea0e5f",
];

/// x and y, in [0, p).
pub type Point = [BigInt; 2];

/// y² = x³ − 3x + b mod p
pub struct Curve {
    pub p: BigInt,
    pub b: BigInt,
    pub n: BigInt,
    pub base: Point,
    /// What the field's product divides by.
    pub r: BigInt,
}

impl Curve {
    pub fn of<F: Field>() -> Self {
        let (p, numbers, r) = if F::BITS == 256 { (p256(), P256, two_to(288)) } else { (p384(), P384, two_to(0)) };
        let [b, n, x, y] = numbers.map(|digits| BigInt::parse_bytes(digits.as_bytes(), 16).expect("it is a number"));
        Self { p, b, n, base: [x, y], r }
    }

    pub fn reduced(&self, value: BigInt) -> BigInt {
        (value % &self.p + &self.p) % &self.p
    }

    pub fn opposite(&self, [x, y]: &Point) -> Point {
        [x.clone(), self.reduced(-y)]
    }

    /// The points must not be opposite.
    pub fn sum(&self, first: &Point, second: &Point) -> Point {
        let number = |value: &Polynomial| self.reduced(value.as_constant().expect("it has no unknown"));
        let [first, second] = [first, second].map(|point| point.clone().map(Polynomial::constant));
        let [rise, run] =
            if first == second { tangent(&first, &Polynomial::constant(-3)) } else { chord(&first, &second) };
        let slope = number(&rise) * number(&run).modinv(&self.p).expect("the line is not vertical");
        weierstrass_sum(&first, &second, &[slope, 1.into()].map(Polynomial::constant)).each_ref().map(number)
    }
}

/// The base point has order n, which is odd. By Hasse's bound, the curve has no room for 2n points, so it has n.
///
/// That p and n are prime is only tested.
pub fn has_prime_order<F: Field>() -> Result<()> {
    let curve = Curve::of::<F>();
    let Curve { p, b, n, base, .. } = &curve;
    for number in [p, n] {
        ensure!((2..20).all(|witness| BigInt::from(witness).modpow(number, number) == witness.into()), "not a prime");
    }
    let [x, y] = base;
    ensure!(curve.reduced(x * x * x - 3 * x + b - y * y) == BigInt::ZERO, "the base point is not on the curve");
    ensure!(curve.reduced(27 * b * b - 108) != BigInt::ZERO, "the curve is singular");

    let last: BigInt = n - 1;
    let multiple = (0..last.bits() - 1).rev().fold(base.clone(), |point, t| {
        let double = curve.sum(&point, &point);
        if last.bit(t) { curve.sum(&double, base) } else { double }
    });
    ensure!(multiple == curve.opposite(base), "the base point's order is not n");
    ensure!(2 * n > p + 1 + 2 * (p.sqrt() + 1), "the curve may have more than n points");
    Ok(())
}
