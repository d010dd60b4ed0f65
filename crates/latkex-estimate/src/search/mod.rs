//! The search for the smallest Frodo parameters, after Bos et al., *Frodo: Take off the ring!*
//!
//! Security is in the goal's model, less the loss from the noise table's Rényi divergence, and never more than
//! [`Instance::estimate`] gives the set's name. A set that is broken, or that has no figure, is never found.
//!
//! ```
//! use latkex_estimate::search::{Goal, Grid, search};
//! use latkex_estimate::security::Model;
//!
//! let goal = Goal { classical: Some(64.0), key_bits: 64, random_bits: 8, ..Goal::default() };
//! let smallest = search(&goal, &Grid::default(), |_done, _total| {})?;
//! assert!(smallest[0].security.classical >= 64.0);
//!
//! // The paper's search asks for less.
//! let as_in_the_paper = Goal { model: Model::Frodo, all_draws: false, ..goal };
//! let smallest = search(&as_in_the_paper, &Grid::default(), |_done, _total| {})?;
//! assert_eq!(smallest[0].bytes(), 6050);
//! assert!(smallest[0].name().starts_with("frodo:n=432,logq=14,bits=4,nbar=4,mbar=4,"));
//! # Ok::<(), latkex_estimate::Error>(())
//! ```

mod grid;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use latkex::Kem;
use rayon::prelude::*;

pub use grid::{Grid, Shape};

use crate::error::check_range;
use crate::failure::Failure;
use crate::noise::{Choice, Divergence, Gaussian, Table, best_choice, choices};
use crate::security::{Cost, Estimate, Lwe, Model, Options};
use crate::{Error, Instance, Modulus};

/// The most random bits that the table of a custom Frodo name may have.
const MAX_RANDOM_BITS: u32 = 16;

/// What the parameters must achieve. Start from the default, and ask for at least one kind of security.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    /// The least classical security, in bits.
    pub classical: Option<f64>,
    /// The least quantum security.
    pub quantum: Option<f64>,
    /// The least plausible security.
    pub plausible: Option<f64>,
    /// The least size of the key, 256 by default. A key can be guessed, so it also gets as many bits as the classical
    /// goal, and for Grover's search twice as many as the other two.
    pub key_bits: u32,
    /// The random bits that one draw of noise may use, at most 16, which is the default.
    pub random_bits: u32,
    /// lg of the greatest failure rate, −32 by default.
    pub log2_failure: f64,
    /// Charge the Rényi loss for all four noise matrices of an exchange, which is the default. The paper counts two.
    pub all_draws: bool,
    /// The model that the security is in. The default is [`Model::Core`], and the paper's is [`Model::Frodo`].
    pub model: Model,
}

impl Default for Goal {
    fn default() -> Self {
        Self {
            classical: None,
            quantum: None,
            plausible: None,
            key_bits: 256,
            random_bits: MAX_RANDOM_BITS,
            log2_failure: -32.0,
            all_draws: true,
            model: Model::Core,
        }
    }
}

/// Parameters that meet the goal.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// The sizes.
    pub shape: Shape,
    /// The Gaussian that the table stands for.
    pub noise: Gaussian,
    /// The noise table.
    pub table: Table,
    /// The order of divergence for which the table is optimal.
    pub order: f64,
    /// The security after the Rényi loss, and at most the length of the shared secret.
    pub security: Cost,
    /// Why that security should not be quoted bare.
    pub caveat: Option<&'static str>,
    /// The failure rate over all width² entries, even if the key needs fewer.
    pub failure: Failure,
}

impl Found {
    /// The bandwidth as the paper counts it, without the 16 bytes of seed.
    pub fn bytes(&self) -> u64 {
        self.shape.bandwidth_bits().div_ceil(8)
    }

    /// The name under which the `latkex` library and program run these parameters.
    pub fn name(&self) -> String {
        self.shape.name(&self.table)
    }
}

/// Every parameter set of the grid that meets the goal with the least bandwidth, or none. Runs on rayon's threads.
///
/// `progress` is told how many shapes have been tried, and how many there are. The search ends early, as soon as the
/// shapes that are left are all larger than one that works.
pub fn search(goal: &Goal, grid: &Grid, progress: impl Fn(usize, usize) + Sync) -> Result<Vec<Found>, Error> {
    goal.check()?;
    let shapes = grid.shapes(goal.unguessable_key_bits())?;
    let tables = |&variance: &f64| {
        let noise = Gaussian::from_variance(variance)?;
        Ok((noise, choices(noise, goal.random_bits)?))
    };
    let noises = grid.variances.iter().map(tables).collect::<Result<Vec<_>, Error>>()?;

    let (done, least_bandwidth) = (AtomicUsize::new(0), AtomicU64::new(u64::MAX));
    let try_shape = |&shape: &Shape| {
        let mut found = Vec::new();
        for (noise, choices) in &noises {
            if let Some(set) = goal.try_candidate(shape, *noise, choices)? {
                least_bandwidth.fetch_min(shape.bandwidth_bits(), Relaxed);
                found.push(set);
            }
        }
        progress(done.fetch_add(1, Relaxed) + 1, shapes.len());
        Ok(found)
    };
    // The bridge hands the shapes out in order, where a parallel iterator would begin some threads on the largest.
    let worth_trying = shapes.iter().take_while(|shape| shape.bandwidth_bits() <= least_bandwidth.load(Relaxed));
    let mut found = worth_trying.par_bridge().map(try_shape).collect::<Result<Vec<_>, Error>>()?.concat();

    found.retain(|set| set.shape.bandwidth_bits() == least_bandwidth.load(Relaxed));
    found.sort_by_key(|set| set.shape); // One thread tries all of a shape's variances, so those stay in order.
    Ok(found)
}

impl Goal {
    fn check(&self) -> Result<(), Error> {
        let wanted = [self.classical, self.quantum, self.plausible];
        if wanted.iter().all(Option::is_none) {
            return Err(Error::invalid("the goal", "some classical, quantum or plausible security", "none"));
        }
        wanted.into_iter().flatten().try_for_each(|bits| check_range("the security in bits", bits, 1.0..=4096.0))?;
        check_range("the key size in bits", self.key_bits, 1..=grid::MAX_KEY_BITS)?;
        check_range("the number of random bits", self.random_bits, 2..=MAX_RANDOM_BITS)?;
        check_range("lg of the failure rate", self.log2_failure, -1e6..=-1e-6)
    }

    fn unguessable_key_bits(&self) -> u32 {
        let against_grover = |bits| 2.0 * bits;
        let wanted = [self.classical, self.quantum.map(against_grover), self.plausible.map(against_grover)];
        wanted.into_iter().flatten().map(|bits| bits.ceil() as u32).fold(self.key_bits, u32::max)
    }

    fn is_met_by(&self, security: Cost) -> bool {
        [(self.classical, security.classical), (self.quantum, security.quantum), (self.plausible, security.plausible)]
            .into_iter()
            .all(|(wanted, reached)| wanted.is_none_or(|wanted| reached >= wanted))
    }

    /// The estimate's figure, if it meets the goal. That of a broken instance is only an upper bound.
    fn reached_by(&self, estimate: &Estimate) -> Option<Cost> {
        estimate.cheapest().filter(|&cost| self.is_met_by(cost) && !estimate.is_broken())
    }

    /// Runs the checks from the cheapest to the dearest.
    fn try_candidate(&self, shape: Shape, noise: Gaussian, choices: &[Choice]) -> Result<Option<Found>, Error> {
        let Shape { dimension, width, .. } = shape;
        let modulus = Modulus::new(1 << shape.log2_modulus)?;
        let lwe = Lwe { dimension, modulus, noise, samples: dimension + width };
        let Some(ideal) = self.reached_by(&lwe.estimate(self.model, &Options::default())?) else { return Ok(None) };

        let matrices = if self.all_draws { 4 } else { 2 };
        let draws = u64::from(matrices * width * dimension + shape.entries);
        let choice = best_choice(choices, ideal.classical, draws);
        let divergence = Divergence::of_table(&choice.table, noise)?;
        let security = Cost {
            classical: choice.remaining_security(ideal.classical, draws),
            quantum: divergence.remaining_security(ideal.quantum, draws),
            plausible: divergence.remaining_security(ideal.plausible, draws),
        };
        if !self.is_met_by(security) {
            return Ok(None);
        }

        // A name has no σ, so it is rated by its table, which may be the weaker. A table can be too long for a name.
        let Ok(kem) = Kem::by_name(&shape.name(&choice.table)) else { return Ok(None) };
        let instance = Instance::of(&kem)?;
        let estimate = instance.estimate(self.model)?;
        let Some(as_named) = self.reached_by(&estimate) else { return Ok(None) };

        let failure = instance.failure()?.filter(|failure| failure.log2() <= self.log2_failure);
        Ok(failure.map(|failure| Found {
            shape,
            noise,
            table: choice.table.clone(),
            order: choice.order,
            security: security.min(as_named),
            caveat: estimate.caveat(),
            failure,
        }))
    }
}
