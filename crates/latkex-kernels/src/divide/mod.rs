//! Division mod a curve's prime p, by the divsteps of Bernstein and Yang, *Fast constant-time gcd computation and
//! modular inversion*.
//!
//! From f = p and g = the denominator, each step halves g, perhaps after adding or subtracting f, until g is 0 and f is
//! ±1. The same steps, taken mod p from 0 and the numerator, end at ± the quotient. Sixty steps depend only on the low
//! sixty bits, so they are found there, as a matrix, and then applied to the whole numbers at once.
//!
//! `cargo xtask bounds divide` proves each function, and that the steps are enough.

#[cfg(test)]
mod tests;

const LIMB_BITS: u32 = 60;
const LIMB_MASK: i64 = (1 << LIMB_BITS) - 1;
/// So many steps fit one word, with their matrix.
const SHORT_RUN: u32 = 20;

/// A prime of `L` limbs, just below a power of two.
pub(crate) trait Prime<const L: usize> {
    const BITS: u32;
    /// Signed, so that most are zero or a power of two.
    const LIMBS: [i64; L];
    /// −1/p mod 2⁶⁰.
    const NEGATED_INVERSE: i64;
    /// Of sixty steps each. With δ starting at ½, and 0 ≤ g ≤ f, a little over 2.304 steps for each bit are enough.
    const ROUNDS: u32;
}

/// 2²⁵⁵ − 19
pub(crate) struct P25519;

impl Prime<5> for P25519 {
    const BITS: u32 = 255;
    const LIMBS: [i64; 5] = [-19, 0, 0, 0, 1 << 15];
    const NEGATED_INVERSE: i64 = 0x06bc_a1af_286b_ca1b;
    const ROUNDS: u32 = 10;
}

/// 2²⁵⁶ − 2²²⁴ + 2¹⁹² + 2⁹⁶ − 1
pub(crate) struct P256;

impl Prime<5> for P256 {
    const BITS: u32 = 256;
    const LIMBS: [i64; 5] = [-1, 1 << 36, 0, (1 << 12) - (1 << 44), 1 << 16];
    const NEGATED_INVERSE: i64 = 1;
    const ROUNDS: u32 = 10;
}

/// 2³⁸⁴ − 2¹²⁸ − 2⁹⁶ + 2³² − 1
pub(crate) struct P384;

impl Prime<7> for P384 {
    const BITS: u32 = 384;
    const LIMBS: [i64; 7] = [(1 << 32) - 1, -(1 << 36), -(1 << 8), 0, 0, 0, 1 << 24];
    const NEGATED_INVERSE: i64 = (1 << 32) + 1;
    const ROUNDS: u32 = 15;
}

/// The top limb is signed, and the others are within 2⁶⁰.
#[derive(Clone, Copy)]
struct Integer<const L: usize>([i64; L]);

/// The new f is row 0 times the old f and g, and the new g is row 1 times them, over 2^steps. In each row, the
/// magnitudes add up to at most 2^steps.
type Matrix = [[i64; 2]; 2];

/// Each numerator over the denominator, which must not be 0 mod p.
///
/// All are little-endian words. The inputs must be below 4·2^`BITS`, and the results are below p.
pub(crate) fn divide<P: Prime<L>, const L: usize, const W: usize, const N: usize>(
    _prime: &P,
    numerators: [[u64; W]; N],
    denominator: [u64; W],
) -> [[u64; W]; N] {
    let mut f_and_g = [Integer(P::LIMBS), Integer::from_words(denominator).reduced::<P>()];
    let mut quotients = numerators.map(|numerator| [Integer([0; L]), Integer::from_words(numerator)]);
    // −δ − ½, which is negative exactly if δ is positive.
    let mut zeta = -1;
    for _ in 0..P::ROUNDS {
        let [upper, lower] = long_run(&mut zeta, f_and_g[0].0[0], f_and_g[1].0[0]);
        f_and_g = [Integer::combine::<P, false>(upper, &f_and_g), Integer::combine::<P, false>(lower, &f_and_g)];
        for pair in &mut quotients {
            *pair = [Integer::combine::<P, true>(upper, pair), Integer::combine::<P, true>(lower, pair)];
        }
    }
    debug_assert!(f_and_g[1].0 == [0; L]);
    let sign = f_and_g[0].0[L - 1] >> 63 | 1;
    quotients.map(|[quotient, _]| Integer(quotient.0.map(|limb| limb * sign)).reduced::<P>().to_words())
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

impl<const L: usize> Integer<L> {
    /// No integer reaches 2^this · p in magnitude: a numerator starts below 5p, and a round adds at most p.
    const SPARE_BITS: u32 = 5;

    /// Limb i starts 4i bits before word i.
    fn from_words<const W: usize>(words: [u64; W]) -> Self {
        let low = |i: usize| if i > 0 { words[i - 1] >> (64 - 4 * i) } else { 0 };
        let high = |i: usize| if i < W { words[i] << (4 * i) } else { 0 };
        let limbs: [i64; L] = core::array::from_fn(|i| (low(i) | high(i)) as i64 & LIMB_MASK);
        Self(limbs)
    }

    fn to_words<const W: usize>(self) -> [u64; W] {
        let limb = |i: usize| if i < L { self.0[i] as u64 } else { 0 };
        let words: [u64; W] = core::array::from_fn(|i| limb(i) >> (4 * i) | limb(i + 1) << (60 - 4 * i));
        words
    }

    /// (u·x + v·y) / 2⁶⁰: mod p, or else exactly. No sum reaches 2¹²².
    #[inline(always)]
    fn combine<P: Prime<L>, const MOD_P: bool>([u, v]: [i64; 2], [x, y]: &[Self; 2]) -> Self {
        let times = |a: i64, b: i64| i128::from(a) * i128::from(b);
        let column = |i: usize| times(u, x.0[i]) + times(v, y.0[i]);

        // With this multiple of p, the low limb is zero.
        let multiple = if MOD_P { (column(0) as i64).wrapping_mul(P::NEGATED_INVERSE) & LIMB_MASK } else { 0 };
        let mut sum = (column(0) + times(multiple, P::LIMBS[0])) >> LIMB_BITS;
        let mut result = [0; L];
        for i in 1..L {
            sum += column(i) + times(multiple, P::LIMBS[i]);
            result[i - 1] = sum as i64 & LIMB_MASK;
            sum >>= LIMB_BITS;
        }
        result[L - 1] = sum as i64;
        Self(result)
    }

    /// The residue in [0, p).
    fn reduced<P: Prime<L>>(self) -> Self {
        let top_bits = P::BITS - (L as u32 - 1) * LIMB_BITS;
        let positive = self.plus_multiple_of::<P>(1 << Self::SPARE_BITS);
        let below_2p = positive.plus_multiple_of::<P>(-(positive.0[L - 1] >> top_bits));
        let less_p = below_2p.plus_multiple_of::<P>(-1);
        let is_negative = less_p.0[L - 1] >> 63 & 1;
        less_p.plus_multiple_of::<P>(is_negative)
    }

    /// Also carries, so that the top limb has the sign.
    fn plus_multiple_of<P: Prime<L>>(self, multiple: i64) -> Self {
        // Or the compiler would see a multiple of 0 or 1, and might branch on it.
        let multiple = core::hint::black_box(multiple);
        let mut limbs: [i64; L] = core::array::from_fn(|i| self.0[i] + multiple * P::LIMBS[i]);
        for i in 0..L - 1 {
            limbs[i + 1] += limbs[i] >> LIMB_BITS;
            limbs[i] &= LIMB_MASK;
        }
        Self(limbs)
    }
}
