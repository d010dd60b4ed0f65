//! The core-SVP cost of the primal and dual attacks on LWE.
//!
//! The method is that of Alkim, Ducas, Pöppelmann and Schwabe, *Post-quantum key exchange – a new hope*: find the least
//! BKZ block size b with which an attack works, and charge it for a single sieve in dimension b. It ignores ring and
//! module structure, other attacks, gate counts and memory, so it is a yardstick and not a prediction.
//!
//! ```
//! use latkex_estimate::noise::Gaussian;
//! use latkex_estimate::security::{Lwe, Model};
//!
//! let noise = Gaussian::from_variance(8.0)?;
//! let newhope = Lwe { dimension: 1024, modulus: "12289".parse()?, noise, samples: 2048 };
//! let estimate = newhope.estimate(Model::Core)?;
//! assert_eq!(estimate.primal.attack().map(|attack| attack.block_size), Some(967));
//! assert_eq!(estimate.cheapest().map(|cost| cost.quantum.floor()), Some(255.0));
//! assert_eq!(estimate.caveat(), None);
//! # Ok::<(), latkex_estimate::Error>(())
//! ```

mod clipped;
mod dual;
pub mod historical;
mod primal;

use std::f64::consts::{E, PI};
use std::fmt;
use std::ops::RangeInclusive;

use crate::error::check_range;
use crate::noise::Gaussian;
use crate::{Error, Modulus, limits};

/// The least block size tried. The formula for BKZ's quality does not hold below it.
pub const LEAST_BLOCK_SIZE: u32 = 50;
/// The block size below which the asymptotic cost of a sieve means little.
const LEAST_MEANINGFUL_BLOCK_SIZE: u32 = 200;

/// An LWE instance whose secret and error follow the same law.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lwe {
    /// n. For a ring or a module, the degree times the rank.
    pub dimension: u32,
    /// q.
    pub modulus: Modulus,
    /// The width of secret and error, before any rounding.
    pub noise: Gaussian,
    /// The most samples that the attacker can use.
    pub samples: u32,
}

/// How a block size becomes a cost. The two differ by 8 to 10 bits, so a comparison must keep to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// A sieve costs 2^(c·b). NewHope and Kyber use this.
    Core,
    /// A sieve costs b·2^(c·b), and a dual vector has four times the advantage. Frodo and FrodoKEM use this.
    Frodo,
}

/// lg of the operations that an attack takes, for three kinds of attacker.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// With the best known classical sieve, c = lg √(3/2).
    pub classical: f64,
    /// With the best known quantum sieve, c = lg √(13/9).
    pub quantum: f64,
    /// With a sieve that takes no longer than writing down its list, c = lg √(4/3).
    pub plausible: f64,
}

/// The cheapest form of one attack.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attack {
    /// The block size b that a classical attacker chooses.
    pub block_size: u32,
    /// The least number m of samples that does as well as any at that block size.
    pub samples: u32,
    /// The cost, minimised for each kind of attacker separately.
    pub cost: Cost,
}

/// What the model says about one attack.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// The attack works. See [`Outcome::caveat`] before quoting its cost.
    Succeeds(Attack),
    /// No block size and number of samples makes it work.
    Fails,
    /// The whole lattice has fewer than [`LEAST_BLOCK_SIZE`] dimensions.
    TooSmall,
}

/// The outcome of both attacks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Finding the secret as an unusually short vector.
    pub primal: Outcome,
    /// Telling the samples from random with short dual vectors.
    pub dual: Outcome,
}

impl Lwe {
    /// Estimates both attacks.
    pub fn estimate(&self, model: Model) -> Result<Estimate, Error> {
        self.estimate_with(model, primal::least_samples)
    }

    /// Estimates the primal attack on the clipped basis profile, as Kyber's designers do, and the dual attack as usual.
    pub fn estimate_clipped(&self, model: Model) -> Result<Estimate, Error> {
        self.estimate_with(model, clipped::least_samples)
    }

    fn estimate_with(&self, model: Model, least_samples: fn(&Self, u32) -> Option<u32>) -> Result<Estimate, Error> {
        self.check()?;
        if self.block_sizes().is_empty() {
            return Ok(Estimate { primal: Outcome::TooSmall, dual: Outcome::TooSmall });
        }
        let primal = self.block_sizes().find_map(|block_size| {
            Some(Attack { block_size, samples: least_samples(self, block_size)?, cost: model.sieve(block_size) })
        });
        let outcome = |attack: Option<Attack>| attack.map_or(Outcome::Fails, Outcome::Succeeds);
        Ok(Estimate { primal: outcome(primal), dual: outcome(dual::cheapest(self, model)) })
    }

    fn check(&self) -> Result<(), Error> {
        check_range("the dimension", self.dimension, 1..=limits::DIMENSION)?;
        check_range("the number of samples", self.samples, 1..=limits::SAMPLES)
    }

    fn block_sizes(&self) -> RangeInclusive<u32> {
        LEAST_BLOCK_SIZE..=self.dimension + self.samples
    }

    /// The fewest samples that make the lattice as large as a block.
    fn fewest_samples(&self, b: u32) -> u32 {
        b.saturating_sub(self.dimension).max(1)
    }

    /// ln(δ^d · q^(n/d)) for d = n + m: the length of the first vector of the reduced dual basis.
    fn ln_dual_length(&self, ln_delta: f64, m: u32) -> f64 {
        let d = f64::from(self.dimension + m);
        d * ln_delta + f64::from(self.dimension) / d * self.modulus.ln()
    }

    /// The m that makes that length least. Both attacks do best there, which spares a search over m: the length is
    /// convex in d, with its minimum at d = √(n·ln q / ln δ).
    fn best_samples(&self, b: u32, ln_delta: f64) -> u32 {
        let n = f64::from(self.dimension);
        let below = ((n * self.modulus.ln() / ln_delta).sqrt() - n) as u32;
        let [below, above] = [below, below + 1].map(|m| m.clamp(self.fewest_samples(b), self.samples));
        if self.ln_dual_length(ln_delta, above) < self.ln_dual_length(ln_delta, below) { above } else { below }
    }

    /// ln(σ√b): the length of the secret's projection on the last block.
    fn ln_projected_secret(&self, b: u32) -> f64 {
        (self.noise.variance() * f64::from(b)).ln() / 2.0
    }
}

/// ln δ(b), where δ is the root Hermite factor that BKZ reaches with block size b.
fn ln_delta(b: u32) -> f64 {
    let b = f64::from(b);
    ((PI * b).ln() / b + (b / (2.0 * PI * E)).ln()) / (2.0 * b - 2.0)
}

impl Model {
    /// The cost of one sieve in dimension b.
    fn sieve(self, b: u32) -> Cost {
        let b = f64::from(b);
        let overhead = match self {
            Self::Core => 0.0,
            Self::Frodo => b.log2(),
        };
        Cost::exponents().map(|c| c * b + overhead)
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Core => "core",
            Self::Frodo => "frodo",
        })
    }
}

impl Cost {
    /// Applies a function to each of the three costs.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self { classical: f(self.classical), quantum: f(self.quantum), plausible: f(self.plausible) }
    }

    fn exponents() -> Self {
        Self { classical: 3.0 / 2.0, quantum: 13.0 / 9.0, plausible: 4.0 / 3.0 }.map(|base| base.log2() / 2.0)
    }

    fn min(self, other: Self) -> Self {
        Self {
            classical: self.classical.min(other.classical),
            quantum: self.quantum.min(other.quantum),
            plausible: self.plausible.min(other.plausible),
        }
    }
}

impl Outcome {
    /// The attack, if it works.
    pub fn attack(self) -> Option<Attack> {
        match self {
            Self::Succeeds(attack) => Some(attack),
            Self::Fails | Self::TooSmall => None,
        }
    }

    /// Why there is no cost, or why the cost should not be quoted bare.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Succeeds(attack) => block_size_caveat(attack.block_size),
            Self::Fails => Some("no attack succeeds at any block size, which is no proof of security"),
            Self::TooSmall => Some("the lattice has fewer than 50 dimensions, too small for the model: it is broken"),
        }
    }
}

fn block_size_caveat(block_size: u32) -> Option<&'static str> {
    match block_size {
        ..=LEAST_BLOCK_SIZE => Some("b ≤ 50, too small for the model: it is broken in practice"),
        LEAST_MEANINGFUL_BLOCK_SIZE.. => None,
        _ => Some("the block size is below 200, too small for the model's sieve costs to mean much"),
    }
}

impl Estimate {
    /// The lesser cost of the two attacks for each kind of attacker, if either works.
    pub fn cheapest(&self) -> Option<Cost> {
        [self.primal, self.dual].into_iter().filter_map(|outcome| Some(outcome.attack()?.cost)).reduce(Cost::min)
    }

    /// The caveat of the attack with the smaller block size, or the reason why neither has one.
    pub fn caveat(&self) -> Option<&'static str> {
        let block_size = |outcome: Outcome| outcome.attack().map_or(u32::MAX, |attack| attack.block_size);
        std::cmp::min_by_key(self.primal, self.dual, |&outcome| block_size(outcome)).caveat()
    }
}
