//! What the attacks need to know of a law modulo q: how wide it is, and how hard to guess.

use std::collections::BTreeMap;
use std::f64::consts::{E, PI};

use super::Secret;
use crate::Modulus;
use crate::noise::{Gaussian, SPARSE_SHARE, Table};

/// Above this σ, a Gaussian is taken as continuous, which changes its entropies by less than 10⁻⁶ bits.
const WIDEST_LISTED_SIGMA: f64 = 64.0;

#[derive(Clone, Copy)]
pub(super) struct Spread {
    /// σ², for the lattice attacks.
    pub variance: f64,
    /// −lg of the probability of the likeliest value.
    pub min_entropy: f64,
    /// −lg of the probability that two draws are equal.
    pub collision_entropy: f64,
    /// lg q: the entropy of the uniform law.
    full_entropy: f64,
}

impl Spread {
    /// The variance is that before rounding, as the papers have it. Rounding lowers it only where the law is sparse.
    pub fn of_gaussian(gaussian: Gaussian, modulus: Modulus) -> Self {
        let variance = gaussian.variance();
        if gaussian.sigma() <= WIDEST_LISTED_SIGMA {
            let by_magnitude: Vec<f64> = (0..=gaussian.reach()).map(|x| gaussian.ln_rounded(x).exp()).collect();
            return Self::of_masses(variance, &residues(symmetric(&by_magnitude), modulus), modulus);
        }
        // Two draws are equal when their difference, which has twice the variance, is zero.
        let rounded = variance + 1.0 / 12.0;
        Self {
            variance,
            min_entropy: wrapped_min_entropy(rounded, modulus),
            collision_entropy: wrapped_min_entropy(2.0 * rounded, modulus),
            full_entropy: modulus.log2(),
        }
    }

    /// A table counts as no wider than the Gaussian of the same entropy.
    ///
    /// Its own variance can mislead: an attacker divides a common factor away, shifts ±1 to 0 and 1, or bets that a
    /// rare large value does not occur. The first two leave the entropy as it is, and the third hardly changes it.
    pub fn of_table(table: &Table, modulus: Modulus) -> Self {
        let masses = residues(symmetric(&table.probabilities()), modulus);
        let entropy: f64 = masses.iter().map(|p| -p * p.log2()).sum();
        let variance_for_entropy = (2.0 * entropy).exp2() / (2.0 * PI * E);
        Self::of_masses(table.variance().min(variance_for_entropy), &masses, modulus)
    }

    pub fn of_secret(secret: Secret, noise: Self, modulus: Modulus) -> Self {
        let uniform = |count: u8| {
            let size = f64::from(count);
            let values = (0..count).map(|x| (x.into(), size.recip()));
            Self::of_masses((size * size - 1.0) / 12.0, &residues(values, modulus), modulus)
        };
        match secret {
            Secret::Noise => noise,
            Secret::Binary => uniform(2),
            Secret::Ternary => uniform(3),
            Secret::Gaussian(gaussian) => Self::of_gaussian(gaussian, modulus),
        }
    }

    /// The lesser of each measure.
    pub fn min(self, other: Self) -> Self {
        Self {
            variance: self.variance.min(other.variance),
            min_entropy: self.min_entropy.min(other.min_entropy),
            collision_entropy: self.collision_entropy.min(other.collision_entropy),
            ..self
        }
    }

    pub fn is_sparse(self) -> bool {
        (-self.min_entropy).exp2() > SPARSE_SHARE
    }

    pub fn is_nearly_uniform(self) -> bool {
        self.collision_entropy > self.full_entropy - 0.5
    }

    fn of_masses(variance: f64, masses: &[f64], modulus: Modulus) -> Self {
        let likeliest = masses.iter().copied().fold(0.0, f64::max);
        let collision: f64 = masses.iter().map(|p| p * p).sum();
        let bits = |probability: f64| probability.recip().log2().max(0.0);
        Self {
            variance,
            min_entropy: bits(likeliest),
            collision_entropy: bits(collision),
            full_entropy: modulus.log2(),
        }
    }
}

/// Each value with its probability, from P(0), P(1), P(2), …
fn symmetric(by_magnitude: &[f64]) -> impl Iterator<Item = (i64, f64)> {
    let largest = by_magnitude.len() as i64 - 1;
    (-largest..=largest).map(|x| (x, by_magnitude[x.unsigned_abs() as usize]))
}

/// The probability of each residue modulo q that occurs.
fn residues(values: impl Iterator<Item = (i64, f64)>, modulus: Modulus) -> Vec<f64> {
    let q = modulus.to_u64().and_then(|q| i64::try_from(q).ok()).unwrap_or(i64::MAX);
    let mut masses = BTreeMap::<i64, f64>::new();
    for (x, p) in values.filter(|&(_, p)| p > 0.0) {
        *masses.entry(x.rem_euclid(q)).or_default() += p;
    }
    masses.into_values().collect()
}

/// −lg of the density at zero of a Gaussian that is wrapped around q.
fn wrapped_min_entropy(variance: f64, modulus: Modulus) -> f64 {
    let q_over_sigma = (modulus.log2() - variance.log2() / 2.0).exp2();
    if q_over_sigma <= 1.0 {
        return modulus.log2(); // It is uniform to within 10⁻⁸.
    }
    let other_turns: f64 = (1..=8).map(|turn| (-(f64::from(turn) * q_over_sigma).powi(2) / 2.0).exp()).sum();
    (2.0 * PI * variance).log2() / 2.0 - (1.0 + 2.0 * other_turns).log2()
}
