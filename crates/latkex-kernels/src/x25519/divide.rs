//! Division mod p = 2²⁵⁵ − 19, by the divsteps of Bernstein and Yang, *Fast constant-time gcd computation and modular
//! inversion*.
//!
//! From f = p and g = the denominator, each step halves g, perhaps after adding or subtracting f, until g is 0 and f is
//! ±1. The same steps, taken mod p from 0 and the numerator, end at ± the quotient. Sixty steps depend only on the low
//! sixty bits, so they are found there, as a matrix, and then applied to the whole numbers at once.
//!
//! `cargo xtask bounds x25519/divide` proves each function, and that the steps are enough.

use super::Words;

const FOLD: i64 = super::field::FOLD as i64;
const LIMB_BITS: u32 = 60;
const LIMB_MASK: i64 = (1 << LIMB_BITS) - 1;
/// The bits of the top limb that lie below 2²⁵⁵.
const TOP_BITS: u32 = 255 - 4 * LIMB_BITS;
const P: Integer = Integer([-FOLD, 0, 0, 0, 1 << TOP_BITS]);
/// Mod 2⁶⁰.
const INVERSE_OF_FOLD: i64 = 0x06bc_a1af_286b_ca1b;

/// So many steps fit one word, with their matrix.
const SHORT_RUN: u32 = 20;
/// With δ starting at ½, and 0 ≤ g ≤ f < 2²⁵⁵, 588 steps are enough.
const ROUNDS: u32 = 10;

/// Five limbs, of which the top one is signed, and the others within 2⁶⁰.
#[derive(Clone, Copy)]
struct Integer([i64; 5]);

/// The new f is row 0 times the old f and g, and the new g is row 1 times them, over 2^steps. In each row, the
/// magnitudes add up to at most 2^steps.
type Matrix = [[i64; 2]; 2];

/// Each numerator over the denominator, which must not be 0 mod p. The results are below p.
pub(crate) fn divide<const N: usize>(numerators: [Words; N], denominator: Words) -> [Words; N] {
    let mut f_and_g = [P, Integer::from_words(denominator).reduced()];
    let mut quotients = numerators.map(|numerator| [Integer([0; 5]), Integer::from_words(numerator)]);
    // −δ − ½, which is negative exactly if δ is positive.
    let mut zeta = -1;
    for _ in 0..ROUNDS {
        let matrix = long_run(&mut zeta, f_and_g[0].0[0], f_and_g[1].0[0]);
        f_and_g = [Integer::combine::<false>(matrix[0], &f_and_g), Integer::combine::<false>(matrix[1], &f_and_g)];
        for pair in &mut quotients {
            *pair = [Integer::combine::<true>(matrix[0], pair), Integer::combine::<true>(matrix[1], pair)];
        }
    }
    debug_assert!(f_and_g[1].0 == [0; 5]);
    let sign = f_and_g[0].0[4] >> 63 | 1;
    quotients.map(|[quotient, _]| Integer(quotient.0.map(|limb| limb * sign)).reduced().to_words())
}

/// Sixty steps, from the low sixty bits of f and g.
#[inline(always)]
fn long_run(zeta: &mut i64, mut f: i64, mut g: i64) -> Matrix {
    let mut total = [[1, 0], [0, 1]];
    for _ in 0..LIMB_BITS / SHORT_RUN {
        let run = short_run(zeta, f, g);
        // What wraps is above the bits that the later runs need.
        let apply = |[u, v]: [i64; 2]| u.wrapping_mul(f).wrapping_add(v.wrapping_mul(g)) >> SHORT_RUN;
        (f, g) = (apply(run[0]), apply(run[1]));
        let after_total = |[u, v]: [i64; 2]| [u * total[0][0] + v * total[1][0], u * total[0][1] + v * total[1][1]];
        total = [after_total(run[0]), after_total(run[1])];
    }
    total
}

/// Twenty steps, negated, which changes no later step.
///
/// One word holds a number's low bits and its row of the matrix, as signed fields of 20, 21 and 21 bits. A step makes
/// half of a sum or difference, which stays in the range [−2ᵏ, 2ᵏ) of a field. That range holds −2²⁰ but not 2²⁰, hence
/// the negation.
#[inline(always)]
fn short_run(zeta: &mut i64, f: i64, g: i64) -> Matrix {
    const U_START: u32 = SHORT_RUN;
    const V_START: u32 = U_START + SHORT_RUN + 1;
    let mut f = signed_low_bits(f, SHORT_RUN) - (1 << SHORT_RUN << U_START);
    let mut g = signed_low_bits(g, SHORT_RUN) - (1 << SHORT_RUN << V_START);
    for _ in 0..SHORT_RUN {
        (f, g) = step(zeta, f, g);
    }
    let row = |word: i64| {
        let u_and_v = (word - signed_low_bits(word, U_START)) >> U_START;
        let u = signed_low_bits(u_and_v, V_START - U_START);
        [u, (u_and_v - u) >> (V_START - U_START)]
    };
    [row(f), row(g)]
}

/// One divstep. f is odd.
#[inline(always)]
fn step(zeta: &mut i64, f: i64, g: i64) -> (i64, i64) {
    let g_is_odd = -(g & 1);
    let delta_is_positive = *zeta >> 63;
    let swaps = g_is_odd & delta_is_positive;

    let plus_or_minus_f = (f ^ delta_is_positive) - delta_is_positive;
    let twice_next_g = g + (plus_or_minus_f & g_is_odd);
    // δ ← 1 − δ after a swap, and otherwise 1 + δ.
    *zeta = (*zeta ^ swaps) - 1;
    (f ^ (f ^ g) & swaps, twice_next_g >> 1)
}

#[inline(always)]
fn signed_low_bits(value: i64, count: u32) -> i64 {
    value << (64 - count) >> (64 - count)
}

impl Integer {
    /// No integer reaches 2^this · p in magnitude: a numerator starts below 2²⁵⁶, and a round adds at most p.
    const SPARE_BITS: u32 = 4;

    fn from_words([a, b, c, d]: Words) -> Self {
        Self([a, a >> 60 | b << 4, b >> 56 | c << 8, c >> 52 | d << 12, d >> 48].map(|bits| bits as i64 & LIMB_MASK))
    }

    fn to_words(self) -> Words {
        let [a, b, c, d, e] = self.0.map(|limb| limb as u64);
        [a | b << 60, b >> 4 | c << 56, c >> 8 | d << 52, d >> 12 | e << 48]
    }

    /// (u·x + v·y) / 2⁶⁰: mod p, or else exactly. No sum reaches 2¹²².
    #[inline(always)]
    fn combine<const MOD_P: bool>([u, v]: [i64; 2], [x, y]: &[Self; 2]) -> Self {
        let times = |a: i64, b: i64| i128::from(a) * i128::from(b);
        let column = |i: usize| times(u, x.0[i]) + times(v, y.0[i]);

        // With this multiple of p, the low limb is zero.
        let multiple = if MOD_P { (column(0) as i64).wrapping_mul(INVERSE_OF_FOLD) & LIMB_MASK } else { 0 };
        let mut sum = (column(0) + times(multiple, P.0[0])) >> LIMB_BITS;
        let mut result = [0; 5];
        for i in 1..5 {
            sum += column(i) + times(multiple, P.0[i]);
            result[i - 1] = sum as i64 & LIMB_MASK;
            sum >>= LIMB_BITS;
        }
        result[4] = sum as i64;
        Self(result)
    }

    /// The residue in [0, p).
    fn reduced(self) -> Self {
        let positive = self.plus_multiple_of_p(1 << Self::SPARE_BITS);
        let below_2p = positive.plus_multiple_of_p(-(positive.0[4] >> TOP_BITS));
        let less_p = below_2p.plus_multiple_of_p(-1);
        let is_negative = less_p.0[4] >> 63 & 1;
        less_p.plus_multiple_of_p(is_negative)
    }

    /// Also carries, so that the top limb has the sign.
    fn plus_multiple_of_p(self, multiple: i64) -> Self {
        // Or the compiler would see a multiple of 0 or 1, and might branch on it.
        let multiple = core::hint::black_box(multiple);
        let mut limbs: [i64; 5] = core::array::from_fn(|i| self.0[i] + multiple * P.0[i]);
        for i in 0..4 {
            limbs[i + 1] += limbs[i] >> LIMB_BITS;
            limbs[i] &= LIMB_MASK;
        }
        Self(limbs)
    }
}
