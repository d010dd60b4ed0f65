//! The cost of attacks on LWE: core-SVP for the primal and dual attacks, and a count of guesses for the simple ones.
//!
//! Core-SVP is from Alkim, Ducas, Pöppelmann and Schwabe, *Post-quantum key exchange – a new hope*: find the least BKZ
//! block size b with which an attack works, and charge it for a single sieve in dimension b. It ignores ring and module
//! structure, hybrid attacks, gate counts and memory, so it is a yardstick and not a prediction. Where the noise or the
//! secret is sparse, hybrid attacks are far cheaper, so there is no figure.
//!
//! With m samples, d = n + m and δ = ((πb)^(1/b) · b/2πe)^(1/(2b−2)):
//!
//! - The primal attack succeeds when σ√b < δ^(2b−d−1) · q^(m/d).
//! - The dual attack finds vectors of length ℓ = δ^d · q^(n/d), each with advantage ε = 2^κ · exp(−2π²(ℓσ/q)²), where κ
//!   is 0 for [`Model::Core`] and 2 for [`Model::Frodo`]. It needs 1/ε² of them, and repeats the sieve if its
//!   (4/3)^(b/2) vectors are too few.
//! - Both rescale a secret whose standard deviation σₛ is below σ. The primal attack then succeeds when
//!   σ√b < δ^(2b−d−1) · (q^m · (σ/σₛ)^n)^(1/d), and the dual vectors have length δ^d · (q·σₛ/σ)^(n/d).
//!
//! ```
//! use latkex_estimate::noise::Gaussian;
//! use latkex_estimate::security::{Lwe, Model, Options};
//!
//! let noise = Gaussian::from_variance(8.0)?;
//! let newhope = Lwe { dimension: 1024, modulus: "12289".parse()?, noise, samples: 2048 };
//! let estimate = newhope.estimate(Model::Core, &Options::default())?;
//! assert_eq!(estimate.primal.attack().map(|attack| attack.block_size), Some(967));
//! assert_eq!(estimate.cheapest().map(|cost| cost.quantum.floor()), Some(255.0));
//! assert_eq!(estimate.caveat(), None);
//! # Ok::<(), latkex_estimate::Error>(())
//! ```

mod clipped;
mod dual;
mod guess;
pub mod historical;
mod outcome;
mod primal;
mod secret;
mod spread;

use std::f64::consts::{E, PI};
use std::fmt;
use std::ops::RangeInclusive;

pub use guess::Guessing;
pub use outcome::{Attack, Estimate, Outcome};
pub use secret::Secret;

use crate::error::check_range;
use crate::noise::{Gaussian, Table};
use crate::{Error, Modulus, limits};
use spread::Spread;

/// The least block size tried. The formula for BKZ's quality does not hold below it.
pub const LEAST_BLOCK_SIZE: u32 = 50;

/// An LWE instance. Its secret follows the law of its noise, unless [`Options`] say otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lwe {
    /// n. For a ring or a module, the degree times the rank.
    pub dimension: u32,
    /// q.
    pub modulus: Modulus,
    /// The width of the error, before any rounding.
    pub noise: Gaussian,
    /// The most samples that the attacker can use.
    pub samples: u32,
}

/// What [`Lwe`] leaves unsaid.
///
/// ```
/// use latkex_estimate::noise::Gaussian;
/// use latkex_estimate::security::{Lwe, Model, Options, Secret};
///
/// let lwe = Lwe { dimension: 384, modulus: "128".parse()?, noise: Gaussian::from_sigma(2.0)?, samples: 768 };
/// let options = Options { secret: Secret::Binary, ..Options::default() };
/// let estimate = lwe.estimate(Model::Core, &options)?;
/// assert_eq!(estimate.primal.attack().map(|attack| attack.block_size), Some(455));
/// # Ok::<(), latkex_estimate::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The law of the secret. One that is wider than the noise counts as the noise, which n samples turn it into.
    pub secret: Secret,
    /// The table that the noise is really drawn from. It counts wherever it is weaker than the Gaussian: the
    /// lattice attacks take the least of the Gaussian's variance, the table's, and that of the Gaussian which has the
    /// table's entropy modulo q.
    pub table: Option<Table>,
    /// Run the primal attack on the clipped basis profile, as Kyber's designers do.
    pub clipped: bool,
}

/// How a block size becomes a cost. The two differ by 8 to 10 bits, so a comparison must keep to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// A sieve costs 2^(c·b). NewHope and Kyber use this.
    Core,
    /// A sieve costs b·2^(c·b), and a dual vector has four times the advantage. Frodo and FrodoKEM use this.
    Frodo,
}

/// lg of the operations that an attack takes, for three kinds of attacker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    /// With the best known classical sieve, c = lg √(3/2).
    pub classical: f64,
    /// With the best known quantum sieve, c = lg √(13/9).
    pub quantum: f64,
    /// With a sieve that takes no longer than writing down its list, c = lg √(4/3).
    pub plausible: f64,
}

impl Lwe {
    /// Estimates every attack.
    pub fn estimate(&self, model: Model, options: &Options) -> Result<Estimate, Error> {
        self.check()?;
        let ideal = Spread::of_gaussian(self.noise, self.modulus);
        let noise = options.table.as_ref().map_or(ideal, |table| Spread::of_table(table, self.modulus).min(ideal));
        let secret = Spread::of_secret(options.secret, noise, self.modulus).min(noise);
        let guessing = Guessing::new(self, noise, secret);
        if self.block_sizes().is_empty() {
            return Ok(Estimate::of_attacks([Outcome::TooSmall; 2], guessing, noise, secret));
        }

        let lattice = self.rescaled(noise, secret);
        let least_samples = if options.clipped { clipped::least_samples } else { primal::least_samples };
        let bet = primal::Bet { bits_per_entry: secret.min_entropy, ceiling: guessing.secret.classical };
        let primal = lattice.and_then(|lwe| primal::cheapest(&lwe, model, least_samples, bet));
        let dual = lattice.and_then(|lwe| dual::cheapest(&lwe, model));
        let attacks = [primal, dual].map(|attack| attack.map_or(Outcome::Fails, Outcome::Succeeds));
        if noise.is_sparse() || secret.is_sparse() {
            return Ok(Estimate::of_sparse(attacks, guessing, noise));
        }
        Ok(Estimate::of_attacks(attacks, guessing, noise, secret))
    }

    /// The instance with the same lattice, up to scale, whose noise is as narrow as the secret.
    ///
    /// Both attacks stretch the secret's coordinates by σ/σₛ, so that all are equally wide (Bai and Galbraith). Seen at
    /// the secret's scale, that is the usual lattice for σₛ and the modulus q·σₛ/σ. There is none if that is 1 or less,
    /// or if the secret has no width.
    fn rescaled(&self, noise: Spread, secret: Spread) -> Option<Self> {
        let width = Gaussian::from_variance(secret.variance).ok()?;
        let modulus = self.modulus.scaled((secret.variance / noise.variance).sqrt())?;
        Some(Self { modulus, noise: width, ..*self })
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

    pub(crate) fn min(self, other: Self) -> Self {
        Self {
            classical: self.classical.min(other.classical),
            quantum: self.quantum.min(other.quantum),
            plausible: self.plausible.min(other.plausible),
        }
    }
}
