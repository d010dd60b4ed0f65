//! What the attacks come to, and when that is no figure at all.

use super::spread::Spread;
use super::{Cost, Guessing, LEAST_BLOCK_SIZE, Model};

/// The block size below which the asymptotic cost of a sieve means little.
const LEAST_MEANINGFUL_BLOCK_SIZE: u32 = 200;

const TRIVIAL: &str = "b ≤ 50, too small for the model: it is broken in practice";
const SMALL_BLOCKS: &str = "the block size is below 200, too small for the model's sieve costs to mean much";
const SPARSE_NOISE: &str =
    "the noise is too sparse for the model: one value takes over 70% of the draws, which hybrid attacks exploit";
const SPARSE_SECRET: &str =
    "the secret is too sparse for the model: one value takes over 70% of its entries, which hybrid attacks exploit";
pub(super) const BEATEN: &str = "guessing is cheaper, so its cost would mislead";
const GUESSING_WINS: &str = "guessing is cheaper than the lattice attacks, and a hybrid of them may be cheaper still";
const ONLY_GUESSING: &str =
    "no attack succeeds at any block size, which is no proof of security: only guessing bounds the cost";
const NARROW_SECRET: &str = "the secret is narrower than the noise, and hybrid attacks can only lower these figures";

/// The cheapest form of one lattice attack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attack {
    /// The block size b that a classical attacker chooses.
    pub block_size: u32,
    /// The least number m of samples that does as well as any at that block size.
    pub samples: u32,
    /// The entries of the secret that the attacker first bets on, to leave a smaller lattice. It seldom pays.
    pub guessed_entries: u32,
    /// The cost, minimised for each kind of attacker separately.
    pub cost: Cost,
}

/// What the model says about one lattice attack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The attack works. See [`Outcome::caveat`] before quoting its cost.
    Succeeds(Attack),
    /// No block size and number of samples makes it work.
    Fails,
    /// The whole lattice has fewer than [`LEAST_BLOCK_SIZE`] dimensions.
    TooSmall,
    /// Its cost would make the instance look stronger than it is, for this reason.
    Withheld(&'static str),
}

/// The outcome of all attacks. [`Estimate::cheapest`] is the figure to quote.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Finding the secret as an unusually short vector.
    pub primal: Outcome,
    /// Telling the samples from random with short dual vectors.
    pub dual: Outcome,
    /// The attacks by guessing. A sparse instance has them only if they break it.
    pub guessing: Option<Guessing>,
    /// The σ² that the lattice attacks take the noise to have, which a table may lower.
    pub noise_variance: f64,
    cheapest: Option<Cost>,
    caveat: Option<&'static str>,
    is_broken: bool,
}

impl Outcome {
    /// The attack, if it has a cost.
    pub fn attack(self) -> Option<Attack> {
        match self {
            Self::Succeeds(attack) => Some(attack),
            Self::Fails | Self::TooSmall | Self::Withheld(_) => None,
        }
    }

    /// Why there is no cost, or why the cost should not be quoted bare.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Succeeds(_) if self.is_trivial() => Some(TRIVIAL),
            Self::Succeeds(attack) => (attack.block_size < LEAST_MEANINGFUL_BLOCK_SIZE).then_some(SMALL_BLOCKS),
            Self::Fails => Some("no attack succeeds at any block size, which is no proof of security"),
            Self::TooSmall => Some("the lattice has fewer than 50 dimensions, too small for the model: it is broken"),
            Self::Withheld(reason) => Some(reason),
        }
    }

    /// Whether one sieve of the least size is enough. The block size alone won't tell: an attack may repeat its sieve.
    fn is_trivial(self) -> bool {
        let least_costs = [Model::Core, Model::Frodo].map(|model| model.sieve(LEAST_BLOCK_SIZE));
        self == Self::TooSmall || self.attack().is_some_and(|attack| least_costs.contains(&attack.cost))
    }

    fn block_size(self) -> u32 {
        self.attack().map_or(u32::MAX, |attack| attack.block_size)
    }
}

pub(super) fn block_size_caveat(block_size: u32) -> Option<&'static str> {
    match block_size {
        ..=LEAST_BLOCK_SIZE => Some(TRIVIAL),
        LEAST_MEANINGFUL_BLOCK_SIZE.. => None,
        _ => Some(SMALL_BLOCKS),
    }
}

impl Estimate {
    /// The least cost of any attack, guessing included, for each kind of attacker.
    ///
    /// There is none where the model does not hold, and [`Estimate::caveat`] then says why. Never read `None` as secure.
    pub fn cheapest(&self) -> Option<Cost> {
        self.cheapest
    }

    /// Why there is no figure, or why it should not be quoted bare.
    pub fn caveat(&self) -> Option<&'static str> {
        self.caveat
    }

    /// Whether an attack is known to be within easy reach. `false` is no proof of security.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// With no figure above `bits`. The single attacks keep their costs.
    pub(crate) fn capped(self, bits: f64) -> Self {
        Self { cheapest: self.cheapest.map(|cost| cost.map(|figure| figure.min(bits))), ..self }
    }

    /// An instance whose noise or secret is sparse. The lattice attacks can show that it is broken, but no more.
    pub(super) fn of_sparse(attacks: [Outcome; 2], guessing: Guessing, noise: Spread) -> Self {
        let by_guessing = guessing.breakage(noise);
        let breakage = by_guessing.or(lattice_breakage(attacks));
        let reason = breakage.unwrap_or(if noise.is_sparse() { SPARSE_NOISE } else { SPARSE_SECRET });
        Self {
            primal: Outcome::Withheld(reason),
            dual: Outcome::Withheld(reason),
            guessing: by_guessing.map(|_| guessing),
            noise_variance: noise.variance,
            cheapest: None,
            caveat: Some(reason),
            is_broken: breakage.is_some(),
        }
    }

    /// Weighs the primal and dual attacks against guessing.
    pub(super) fn of_attacks(attacks: [Outcome; 2], guessing: Guessing, noise: Spread, secret: Spread) -> Self {
        let is_beaten = |cost: Cost| cost.min(guessing.cheapest()) != cost;
        let [primal, dual] = attacks.map(|outcome| match outcome {
            Outcome::Succeeds(attack) if is_beaten(attack.cost) => Outcome::Withheld(BEATEN),
            _ => outcome,
        });
        let by_lattice = attacks.into_iter().filter_map(|outcome| Some(outcome.attack()?.cost)).reduce(Cost::min);
        let smallest_blocks = attacks.into_iter().min_by_key(|outcome| outcome.block_size());

        // Where even the secret is all but uniform, there is no short vector to find, and no LWE to rate.
        let is_rated = !secret.is_nearly_uniform() && !attacks.contains(&Outcome::TooSmall);
        let by_guessing_alone = is_rated.then_some(guessing.cheapest());

        let breakage = lattice_breakage(attacks).or(guessing.breakage(noise));
        let caveat = breakage
            .or(by_lattice.is_none().then_some(ONLY_GUESSING))
            .or(by_lattice.is_some_and(is_beaten).then_some(GUESSING_WINS))
            .or(smallest_blocks.and_then(Outcome::caveat))
            .or((secret.variance < noise.variance).then_some(NARROW_SECRET));
        Self {
            primal,
            dual,
            guessing: Some(guessing),
            noise_variance: noise.variance,
            cheapest: by_lattice.map(|cost| cost.min(guessing.cheapest())).or(by_guessing_alone),
            caveat,
            is_broken: breakage.is_some(),
        }
    }
}

fn lattice_breakage(attacks: [Outcome; 2]) -> Option<&'static str> {
    attacks.into_iter().find(|outcome| outcome.is_trivial()).and_then(Outcome::caveat)
}
