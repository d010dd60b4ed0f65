//! The attacks that need no lattice.

use super::spread::Spread;
use super::{Cost, Lwe};

/// Fewer guesses than this, in bits, are within reach of a few machines.
const FEASIBLE: f64 = 40.0;

/// What guessing costs: lg of the guesses made for each instance that falls.
///
/// As core-SVP charges for one sieve alone, so these charge nothing for checking a guess.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guessing {
    /// Betting that n samples have no error, or the likeliest one, and solving for the secret by linear algebra. If that
    /// error has probability p, it costs −n·lg p, and half of that with Grover's search.
    pub samples: Cost,
    /// Trying the likely secrets, by meeting in the middle or by Grover's search. If two entries are equal with
    /// probability c, either costs −(n/2)·lg c.
    pub secret: Cost,
}

impl Guessing {
    pub(super) fn new(lwe: &Lwe, noise: Spread, secret: Spread) -> Self {
        // A guess at an entry of the secret stands in for each sample that is missing.
        let samples = lwe.samples.min(lwe.dimension);
        let entries = lwe.dimension - samples;
        let bets = f64::from(samples) * noise.min_entropy + f64::from(entries) * secret.min_entropy;

        // Either search covers L² secrets in L steps. By Cauchy and Schwarz, those have probability at most L·√(Σ P²).
        let steps = f64::from(lwe.dimension) * secret.collision_entropy / 2.0;
        Self {
            samples: Cost { classical: bets, quantum: bets / 2.0, plausible: bets / 2.0 },
            secret: Cost { classical: steps, quantum: steps, plausible: steps },
        }
    }

    pub(super) fn cheapest(self) -> Cost {
        self.samples.min(self.secret)
    }

    /// Why guessing breaks the instance in practice, if it does.
    pub(super) fn breakage(self, noise: Spread) -> Option<&'static str> {
        if noise.is_sparse() && self.samples.classical < FEASIBLE {
            return Some("broken: nearly every sample is exact, so linear algebra solves it");
        }
        (self.cheapest().classical < FEASIBLE).then_some("broken: fewer than 2^40 guesses find the secret")
    }
}
