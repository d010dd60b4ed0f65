//! The multiples of X25519's base point that `src/x25519/base.rs` adds up, from their definition.
//!
//! The curve is RFC 7748's edwards25519: −x² + y² = 1 + d·x²·y² mod p.

use num_bigint::BigInt;
use std::{fs, io, path::Path};

/// The base point's x, from RFC 7748, section 4.1. Its y is 4/5, and `table` checks that the two lie on the curve.
const BASE_X: &str = "15112221349535400772501151409588531511454012693041857206046113283949847762202";

type Point = (BigInt, BigInt);
/// As in `src/x25519/base.rs`: coordinate, word, lane.
type Entry = [[[u64; 4]; 4]; 3];

fn p() -> BigInt {
    (BigInt::from(1) << 255) - 19
}

fn reduce(value: BigInt) -> BigInt {
    (value % p() + p()) % p()
}

fn divide(numerator: BigInt, denominator: BigInt) -> BigInt {
    reduce(numerator * reduce(denominator).modinv(&p()).expect("no denominator is zero"))
}

fn d() -> BigInt {
    divide((-121665).into(), 121666.into())
}

fn add((x1, y1): &Point, (x2, y2): &Point) -> Point {
    let product = reduce(d() * x1 * x2 * y1 * y2);
    (divide(x1 * y2 + y1 * x2, 1 + &product), divide(y1 * y2 + x1 * x2, 1 - &product))
}

fn words(value: BigInt) -> [u64; 4] {
    let (_, digits) = reduce(value).to_u64_digits();
    std::array::from_fn(|i| digits.get(i).copied().unwrap_or(0))
}

/// Writes the table and 2·d, as Rust expressions.
pub fn write(folder: &Path) -> io::Result<()> {
    fs::write(folder.join("base_table.rs"), format!("{:?}", table()))?;
    fs::write(folder.join("twice_d.rs"), format!("{:?}", words(2 * d())))
}

fn table() -> [[Entry; 8]; 16] {
    let mut power: Point = (BASE_X.parse().expect("it is a number"), divide(4.into(), 5.into()));
    let (xx, yy) = (power.0.pow(2), power.1.pow(2));
    assert_eq!(reduce(&yy - &xx), reduce(1 + d() * xx * yy), "the base point is on the curve");

    let mut table = [[Entry::default(); 8]; 16];
    for digit in 0..64 {
        let (row, lane) = (digit / 4, digit % 4);
        let mut multiple: Point = (0.into(), 1.into());
        for entry in &mut table[row] {
            multiple = add(&multiple, &power);
            let (x, y) = &multiple;
            let coordinates = [divide(y + x, 2.into()), divide(y - x, 2.into()), d() * x * y];
            for (place, value) in entry.iter_mut().zip(coordinates) {
                place.iter_mut().zip(words(value)).for_each(|(lanes, word)| lanes[lane] = word);
            }
        }
        // Twice the eighth multiple is the next power of sixteen.
        power = add(&multiple, &multiple);
    }
    table
}
