use std::fmt;
use std::str::FromStr;

use super::{Gaussian, SPARSE_SHARE};
use crate::error::check_range;
use crate::{Error, limits};

/// A symmetric noise law, as the counts T0, T1, T2, … for 0, ±1, ±2, …
///
/// The total weight T0 + 2·(T1 + T2 + …) is 2^r, where r is the number of random bits that one draw uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    counts: Vec<u64>,
    bits: u32,
}

impl Table {
    /// Checks the counts, and drops zeros from their end.
    pub fn new(counts: impl IntoIterator<Item = u64>) -> Result<Self, Error> {
        let mut counts: Vec<u64> = counts.into_iter().collect();
        check_range("the number of counts in the table", counts.len(), 1..=limits::TABLE_LEN)?;
        let weight = 2 * counts.iter().copied().map(u128::from).sum::<u128>() - u128::from(counts[0]);
        if !weight.is_power_of_two() || !(1..=limits::TABLE_BITS).contains(&weight.ilog2()) {
            let expected = format!("a power of two from 2 to 2^{}", limits::TABLE_BITS);
            return Err(Error::invalid("the table's total weight T0 + 2·(T1 + T2 + …)", expected, weight));
        }
        while counts.last() == Some(&0) {
            counts.pop();
        }
        Ok(Self { counts, bits: weight.ilog2() })
    }

    /// The counts for 0, ±1, ±2, …
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }

    /// The random bits that one draw uses, the sign included.
    pub fn bits(&self) -> u32 {
        self.bits
    }

    /// P(0), P(1), P(2), …
    pub fn probabilities(&self) -> Vec<f64> {
        self.counts.iter().map(|&count| count as f64 / (1_u64 << self.bits) as f64).collect()
    }

    /// The variance of a draw.
    pub fn variance(&self) -> f64 {
        self.probabilities().iter().enumerate().map(|(x, p)| 2.0 * p * (x * x) as f64).sum()
    }

    /// Whether over 70% of the draws are zero. [`security`](crate::security) gives no figure for such noise.
    pub fn is_sparse(&self) -> bool {
        self.probabilities()[0] > SPARSE_SHARE
    }

    /// The Gaussian that has the table's variance once rounded: a stand-in when the designer's σ is unknown.
    pub fn fitted_gaussian(&self) -> Result<Gaussian, Error> {
        Gaussian::with_rounded_variance(self.variance())
    }
}

/// Reads counts separated by commas, slashes or spaces.
impl FromStr for Table {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let read = |count: &str| {
            count.parse().map_err(|_| Error::unreadable("a count in the table", "a whole number from 0 to 2^32", count))
        };
        let mut counts = Vec::new();
        for field in text.trim().split_terminator([',', '/']) {
            // An empty field is refused: skipping it would move every later count to another value.
            if field.trim().is_empty() {
                read(field)?;
            }
            for count in field.split_whitespace() {
                counts.push(read(count)?);
            }
        }
        Self::new(counts)
    }
}

/// Writes the counts with commas between them.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.counts.iter().map(u64::to_string).collect::<Vec<_>>().join(","))
    }
}
