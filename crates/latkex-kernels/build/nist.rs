//! The constants and tables of `src/nist`, from the definitions of the curves in NIST's SP 800-186, section 3.2.1.

use num_bigint::BigInt;
use std::{fs, io, iter::successors, path::Path};

/// y² = x³ − 3x + b mod p, with a base point of order n. The numbers are hexadecimal.
struct Definition {
    file: &'static str,
    p: &'static str,
    n: &'static str,
    b: &'static str,
    base: [&'static str; 2],
    /// The field's product divides by 2 to this power.
    r_bits: u32,
}

const DEFINITIONS: [Definition; 2] = [
    Definition {
        file: "p256.rs",
        p: "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
        n: "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551",
        b: "5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b",
        base: [
            "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296",
            "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5",
        ],
        r_bits: 288,
    },
    Definition {
        file: "p384.rs",
        p: "fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffeffffffff0000000000000000ffffffff",
        n: "ffffffffffffffffffffffffffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196accc52973",
        b: "b3312fa7e23ee7e4988e056be3f82d19181d9c6efe8141120314088f5013875ac656398d8a2ed19d2a85c8edd3ec2aef",
        base: [
            "aa87ca22be8b05378eb1c71ef320ad746e1d3b628ba79b9859f741e082542a385502f25dbf55296c3a545e3872760ab7",
            "3617de4a96262c6f5d9e98bf9292dc29f8f41dbd289a147ce9da3113b5f0b8c00a60b1ce1d7e819d7a431d7c90ea0e5f",
        ],
        r_bits: 0,
    },
];

/// As in `src/nist`.
const WIDTH: u64 = 48;
const MULTIPLES: usize = 16;

type Point = [BigInt; 2];

/// Writes each curve's `Constants`, as a Rust expression.
pub fn write(folder: &Path) -> io::Result<()> {
    DEFINITIONS.iter().try_for_each(|curve| fs::write(folder.join(curve.file), constants(curve)))
}

fn constants(curve: &Definition) -> String {
    let number = |digits: &str| BigInt::parse_bytes(digits.as_bytes(), 16).expect("it is a number");
    let [p, n, b] = [curve.p, curve.n, curve.b].map(number);
    let words = |value: BigInt| digits::<7>(&value, 64);
    let fields = [
        format!("n: {:?}", words(n.clone())),
        format!("four_n: {:?}", words(4 * n)),
        format!("r_squared: {:?}", words(two_to(2 * u64::from(curve.r_bits)) % &p)),
        format!("b: {:?}", words((b << curve.r_bits) % &p)),
        format!("above_elements: {:?}", above_elements(&p)),
        format!("wrap: {:?}", digits::<8>(&(two_to(p.bits()) - &p), WIDTH)),
        format!("table: &Table({:?})", table(&p, curve.base.map(number))),
    ];
    format!("Constants {{ {} }}", fields.join(", "))
}

fn two_to(exponent: u64) -> BigInt {
    BigInt::from(1) << exponent
}

fn digits<const N: usize>(value: &BigInt, width: u64) -> [u64; N] {
    std::array::from_fn(|i| ((value >> (width * i as u64)) % two_to(width)).try_into().expect("it is not negative"))
}

/// The greatest limbs of an element, plus those of what they lack to a multiple of p.
fn above_elements(p: &BigInt) -> [u64; 8] {
    let starts = || (0..p.bits()).step_by(WIDTH as usize);
    let bound = |start: u64| (1 << WIDTH.min(p.bits() - start)) + (1_u64 << 13);
    let greatest: BigInt = starts().map(|start| BigInt::from(bound(start)) << start).sum();
    let mut limbs = digits(&(p - greatest % p), WIDTH);
    limbs.iter_mut().zip(starts()).for_each(|(limb, start)| *limb += bound(start));
    limbs
}

/// In the order of `Table`.
fn table(p: &BigInt, base: Point) -> Vec<[u64; 4]> {
    let (mut power, mut multiples_by_digit) = (base, Vec::new());
    for _ in 0..4 * (p.bits() as usize + 1).div_ceil(20) {
        let next = |multiple: &Point| Some(add(p, multiple, &power));
        let multiples: Vec<Point> = successors(Some(power.clone()), next).take(MULTIPLES).collect();
        // Twice the sixteenth multiple is the next power of 32.
        power = add(p, &multiples[MULTIPLES - 1], &multiples[MULTIPLES - 1]);
        multiples_by_digit.push(multiples);
    }

    let mut table = Vec::new();
    for row in multiples_by_digit.chunks(4) {
        for (multiple, coordinate) in (0..MULTIPLES).flat_map(|multiple| [(multiple, 0), (multiple, 1)]) {
            let lanes = [0, 1, 2, 3].map(|lane| digits::<6>(&row[lane][multiple][coordinate], 64));
            table.extend((0..p.bits() as usize / 64).map(|word| lanes.map(|words| words[word])));
        }
    }
    table
}

/// By the chord or the tangent. The sum must not be the neutral point.
fn add(p: &BigInt, [x1, y1]: &Point, [x2, y2]: &Point) -> Point {
    let reduce = |value: BigInt| (value % p + p) % p;
    let (rise, run) = if x1 == x2 { (3 * x1 * x1 - 3, y1 + y2) } else { (y2 - y1, x2 - x1) };
    let slope = reduce(rise * reduce(run).modinv(p).expect("the line is not vertical"));
    let x3 = reduce(&slope * &slope - x1 - x2);
    let y3 = reduce(slope * (x1 - &x3) - y1);
    [x3, y3]
}
