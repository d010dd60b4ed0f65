//! Scalars, in general registers. n is the curve's order.

use super::Words;

/// The bits of a digit.
pub(crate) const WINDOW: usize = 5;
/// Enough for P-384.
pub(crate) const MOST_DIGITS: usize = 80;

/// 1 if 0 < k < n, and otherwise 0. The top word of k is zero.
pub(crate) fn is_valid(k: &Words, n: &Words) -> u64 {
    is_less(&[0; 7], k) & is_less(k, n)
}

/// k′ = 4n − max(k, n − k), for a valid k. It is ±k mod n, which gives the same x.
///
/// k′ lies between 3n and 3.5n. So it has exactly two bits more than n, and its leading bits j are never near enough to a
/// multiple of n/2 for 2j + 1 to be a multiple of n. That is the ladder's only exceptional case.
pub(crate) fn for_ladder(k: &Words, n: &Words, four_n: &Words) -> Words {
    let opposite = difference(n, k);
    // Or the compiler would see a choice of two, and might branch on it.
    let opposite_is_greater = core::hint::black_box(is_less(k, &opposite));
    let greater: Words = core::array::from_fn(|i| k[i] * (1 - opposite_is_greater) + opposite[i] * opposite_is_greater);
    difference(four_n, &greater)
}

/// Digits from −15 to 16 in radix 32, lowest first. There is no carry out of a digit that holds at most four bits of k.
pub(crate) fn signed_digits(k: &Words) -> [i8; MOST_DIGITS] {
    let mut digits = [0; MOST_DIGITS];
    let mut carry = 0;
    for (i, digit) in digits.iter_mut().enumerate() {
        let value = window(k, WINDOW * i) as i8 + carry;
        carry = (value + 15) >> WINDOW;
        *digit = value - 32 * carry;
    }
    digits
}

/// The five bits from `start` up.
fn window(k: &Words, start: usize) -> u64 {
    let (word, shift) = (start / 64, start % 64);
    let mut bits = k[word] >> shift;
    if shift + WINDOW > 64 {
        bits |= k[word + 1] << (64 - shift);
    }
    bits & 31
}

#[inline(always)]
pub(crate) fn bit(k: &Words, t: usize) -> u64 {
    k[t / 64] >> (t % 64) & 1
}

/// 1 or 0. The top words must be small.
fn is_less(a: &Words, b: &Words) -> u64 {
    difference(a, b)[6] >> 63
}

/// a − b mod 2⁴⁴⁸
fn difference(a: &Words, b: &Words) -> Words {
    let mut words = [0; 7];
    let mut pending: i128 = 0;
    for i in 0..7 {
        pending += i128::from(a[i]) - i128::from(b[i]);
        words[i] = pending as u64;
        pending >>= 64;
    }
    words
}
