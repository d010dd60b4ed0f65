//! The law of one small integer.

use crate::{Error, limits};

/// The most pairs of values tried when two laws are combined.
const MAX_PAIRS: usize = 1 << 25;

/// The values that can occur, in rising order, each with its probability.
#[derive(Clone, Debug)]
pub(super) struct Law(Vec<(i64, f64)>);

impl Law {
    /// The law with P(±x) = `probabilities[x]`.
    pub fn symmetric(probabilities: &[f64]) -> Self {
        let reach = probabilities.len() as i64 - 1;
        Self::from_cells(-reach, (-reach..=reach).map(|x| probabilities[x.unsigned_abs() as usize]))
    }

    /// The uniform law on `count` consecutive values.
    pub fn uniform(least: i64, count: u64) -> Result<Self, Error> {
        Ok(Self::from_cells(least, std::iter::repeat_n(1.0 / count as f64, checked_span(count)?)))
    }

    /// The error left when a uniform residue modulo q ≤ 2^24 is compressed to `bits` bits and restored.
    pub fn compression_error(q: u64, bits: u32) -> Result<Self, Error> {
        let reach = (q >> (bits + 1)) + 1;
        let mut counts = vec![0_u32; checked_span(2 * reach + 1)?];
        for x in 0..q {
            let compressed = ((x << (bits + 1)) + q) / (2 * q);
            let restored = (q * compressed + (1 << (bits - 1))) >> bits;
            counts[(reach + restored - x) as usize] += 1;
        }
        Ok(Self::from_cells(-(reach as i64), counts.into_iter().map(|count| f64::from(count) / q as f64)))
    }

    /// The law of the sum of two independent draws.
    pub fn plus(&self, other: &Self) -> Result<Self, Error> {
        self.combine(other, |x, y| x + y)
    }

    /// The law of the product of two independent draws.
    pub fn times(&self, other: &Self) -> Result<Self, Error> {
        self.combine(other, |x, y| x * y)
    }

    pub fn negated(&self) -> Self {
        Self(self.0.iter().rev().map(|&(x, p)| (-x, p)).collect())
    }

    pub fn least(&self) -> i64 {
        self.0[0].0
    }

    pub fn greatest(&self) -> i64 {
        self.0[self.0.len() - 1].0
    }

    /// ln E[exp(tX)].
    pub fn cumulant(&self, t: f64) -> f64 {
        let peak = t * if t < 0.0 { self.least() } else { self.greatest() } as f64;
        peak + self.0.iter().map(|&(x, p)| p * (t * x as f64 - peak).exp()).sum::<f64>().ln()
    }

    /// Each value with its probability in the law proportional to P(x)·exp(tx).
    pub fn tilted(&self, t: f64) -> impl Iterator<Item = (i64, f64)> {
        let cumulant = self.cumulant(t);
        self.0.iter().map(move |&(x, p)| (x, (p.ln() + t * x as f64 - cumulant).exp()))
    }

    /// `operation` must take its extremes at the ends of the two ranges, as sums and products do.
    fn combine(&self, other: &Self, operation: impl Fn(i64, i64) -> i64) -> Result<Self, Error> {
        if self.0.len().saturating_mul(other.0.len()) > MAX_PAIRS {
            return Err(Error::TooWide);
        }
        let ends = [self.least(), self.greatest()].map(|x| [other.least(), other.greatest()].map(|y| operation(x, y)));
        let (least, greatest) =
            ends.as_flattened().iter().fold((i64::MAX, i64::MIN), |(low, high), &end| (low.min(end), high.max(end)));
        let mut cells = vec![0.0; checked_span(greatest.abs_diff(least) + 1)?];
        for &(x, p) in &self.0 {
            for &(y, q) in &other.0 {
                cells[(operation(x, y) - least) as usize] += p * q;
            }
        }
        Ok(Self::from_cells(least, cells))
    }

    fn from_cells(least: i64, cells: impl IntoIterator<Item = f64>) -> Self {
        Self((least..).zip(cells).filter(|&(_, p)| p > 0.0).collect())
    }
}

fn checked_span(span: u64) -> Result<usize, Error> {
    if span > limits::TERM_SPAN { Err(Error::TooWide) } else { Ok(span as usize) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compression_error_is_slightly_asymmetric() {
        let law = Law::compression_error(3329, 10).unwrap();
        let counts: Vec<_> = law.0.iter().map(|&(x, p)| (x, (p * 3329.0).round() as u32)).collect();
        assert_eq!(counts, [(-2, 128), (-1, 1024), (0, 1024), (1, 1024), (2, 129)]);
    }
}
