//! The primal attack under the geometric series assumption.

use super::{Lwe, ln_delta};
use crate::numeric::least_passing;

/// The least m for which σ√b < δ^(2b−d−1) · q^(m/d), where d = n + m.
pub(super) fn least_samples(lwe: &Lwe, b: u32) -> Option<u32> {
    let ln_delta = ln_delta(b);
    // The right side is δ^(2b−1) · q divided by the dual length δ^d · q^(n/d).
    let longest = f64::from(2 * b - 1) * ln_delta + lwe.modulus.ln() - lwe.ln_projected_secret(b);
    let succeeds = |m| lwe.ln_dual_length(ln_delta, m) < longest;
    let best = lwe.best_samples(b, ln_delta);
    succeeds(best).then(|| least_passing(lwe.fewest_samples(b), best, succeeds))
}
