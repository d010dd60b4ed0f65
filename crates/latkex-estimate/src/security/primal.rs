//! The primal attack.

use super::{Attack, LEAST_BLOCK_SIZE, Lwe, Model, ln_delta};
use crate::numeric::least_passing;

/// The least number of samples with which a block size succeeds, on one model of the reduced basis.
pub(super) type LeastSamples = fn(&Lwe, u32) -> Option<u32>;

/// A bet is charged at least this many bits. A smaller one gains only from the rounding of b.
const LEAST_BET: f64 = 2.0;

/// A bet that some entries of the secret have their likeliest value.
#[derive(Clone, Copy)]
pub(super) struct Bet {
    /// −lg of the chance that it is right about one entry.
    pub bits_per_entry: f64,
    /// The classical cost from which guessing the whole secret is better.
    pub ceiling: f64,
}

/// The cheapest attack. Each entry that it bets on takes a dimension from the lattice, and multiplies the attempts.
pub(super) fn cheapest(lwe: &Lwe, model: Model, least_samples: LeastSamples, bet: Bet) -> Option<Attack> {
    let mut best = lwe.block_sizes().find_map(|block_size| {
        let samples = least_samples(lwe, block_size)?;
        Some(Attack { block_size, samples, guessed_entries: 0, cost: model.sieve(block_size) })
    });

    // Each further entry costs more, so the block sizes that could still pay only shrink.
    let mut block_size = best.map_or(*lwe.block_sizes().end(), |best| best.block_size);
    for guessed_entries in 1..lwe.dimension {
        let rest = Lwe { dimension: lwe.dimension - guessed_entries, ..*lwe };
        let attempts = (f64::from(guessed_entries) * bet.bits_per_entry).max(LEAST_BET);
        let cost_at = |b: u32| model.sieve(b).map(|sieve| sieve + attempts);

        // A bet that does not pay a classical attacker pays no other, whose sieve is cheaper.
        let to_beat = best.map_or(bet.ceiling, |best| best.cost.classical.min(bet.ceiling));
        block_size = block_size.min(*rest.block_sizes().end());
        while block_size >= LEAST_BLOCK_SIZE && cost_at(block_size).classical >= to_beat {
            block_size -= 1;
        }
        while block_size >= LEAST_BLOCK_SIZE
            && let Some(samples) = least_samples(&rest, block_size)
        {
            let cost = best.map_or(cost_at(block_size), |best| best.cost.min(cost_at(block_size)));
            best = Some(Attack { block_size, samples, guessed_entries, cost });
            block_size -= 1;
        }
        if block_size < LEAST_BLOCK_SIZE {
            break;
        }
    }
    best
}

/// The least m for which σ√b < δ^(2b−d−1) · q^(m/d), where d = n + m: the geometric series assumption.
pub(super) fn least_samples(lwe: &Lwe, b: u32) -> Option<u32> {
    let ln_delta = ln_delta(b);
    // The right side is δ^(2b−1) · q divided by the dual length δ^d · q^(n/d).
    let longest = f64::from(2 * b - 1) * ln_delta + lwe.modulus.ln() - lwe.ln_projected_secret(b);
    let succeeds = |m| lwe.ln_dual_length(ln_delta, m) < longest;
    let best = lwe.best_samples(b, ln_delta);
    succeeds(best).then(|| least_passing(lwe.fewest_samples(b), best, succeeds))
}
