//! The dual attack, repeated until its advantage is constant.

use std::f64::consts::{LN_2, PI};

use super::{Attack, Cost, Lwe, Model, ln_delta};
use crate::numeric::least_passing;

/// The cheapest attack that takes fewer repetitions than there are secrets to try.
pub(super) fn cheapest(lwe: &Lwe, model: Model) -> Option<Attack> {
    let log2_secrets = f64::from(lwe.dimension) * lwe.modulus.log2();
    let mut best: Option<Attack> = None;
    for b in lwe.block_sizes() {
        let ln_delta = ln_delta(b);
        let best_samples = lwe.best_samples(b, ln_delta);
        let repetitions_with = |m| log2_repetitions(lwe, model, b, lwe.ln_dual_length(ln_delta, m));
        let repetitions = repetitions_with(best_samples);
        if repetitions > log2_secrets {
            continue;
        }

        let cost = model.sieve(b).map(|sieve| sieve + repetitions);
        let least_cost = best.map_or(cost, |best| best.cost.min(cost));
        let attack_with = |samples| Attack { block_size: b, samples, guessed_entries: 0, cost: least_cost };
        best = Some(match best {
            Some(best) if best.cost.classical <= cost.classical => Attack { cost: least_cost, ..best },
            _ if repetitions > 0.0 => attack_with(best_samples),
            _ => attack_with(least_passing(lwe.fewest_samples(b), best_samples, |m| repetitions_with(m) == 0.0)),
        });
        if repetitions == 0.0 {
            break; // One sieve is enough, and a larger one only costs more.
        }
    }
    best
}

/// A vector of length ℓ has advantage ε = 2^κ · exp(−2π²τ²) for τ = ℓσ/q. The attack needs 1/ε² of them, and one
/// sieve yields (4/3)^(b/2).
fn log2_repetitions(lwe: &Lwe, model: Model, b: u32, ln_length: f64) -> f64 {
    let kappa = match model {
        Model::Core => 0.0,
        Model::Frodo => 2.0,
    };
    let tau_squared = (2.0 * (ln_length - lwe.modulus.ln())).exp() * lwe.noise.variance();
    let log2_advantage = kappa - 2.0 * PI * PI * tau_squared / LN_2;
    (-2.0 * log2_advantage - Cost::exponents().plausible * f64::from(b)).max(0.0)
}
