//! Multiplication of polynomials over GF(2), for CPUs with no instruction for it.

/// Every fifth bit.
const COMB: u128 = {
    let (mut comb, mut place) = (0, 0);
    while place < 128 {
        comb |= 1 << place;
        place += 5;
    }
    comb
};

/// Multiplies as integers, with the bits five places apart: at most 13 meet in a place, so no carry reaches the next.
pub(super) fn product(a: u64, b: u64) -> u128 {
    let mut sums = [0; 9];
    for i in 0..5 {
        for j in 0..5 {
            sums[i + j] ^= u128::from(a & (COMB << i) as u64).wrapping_mul(u128::from(b & (COMB << j) as u64));
        }
    }
    (0..9).fold(0, |product, place| product ^ (sums[place] & COMB << place))
}
