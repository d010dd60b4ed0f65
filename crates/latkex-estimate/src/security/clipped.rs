//! The primal attack on the clipped profile of Avanzi et al., *CRYSTALS-Kyber*.
//!
//! The logarithms of the d = n + m + 1 Gram–Schmidt lengths lie on a line of slope −2·ln δ, clipped to [0, ln q], at the
//! height where they sum to the volume m·ln q. The attack succeeds if the b-th from the end exceeds ln(σ√b).

use super::{Lwe, ln_delta};
use crate::numeric::least_passing;

/// The least m with which the attack succeeds.
pub(super) fn least_samples(lwe: &Lwe, b: u32) -> Option<u32> {
    let (needed, ln_q, slope) = (lwe.ln_projected_secret(b), lwe.modulus.ln(), 2.0 * ln_delta(b));
    if needed >= ln_q {
        return None;
    }
    // Rather than solve for the height, draw the line at which the attack just fails and see whether the lattice has
    // more volume than that. One more sample adds ln q to the volume and at most that to the line, so it never hurts.
    let last = needed - f64::from(b - 1) * slope;
    let succeeds = |m: u32| {
        let d = f64::from(lwe.dimension + m + 1);
        let clipped_volume = sum_above_zero(last, slope, d) - sum_above_zero(last - ln_q, slope, d);
        needed < 0.0 || clipped_volume < f64::from(m) * ln_q
    };
    succeeds(lwe.samples).then(|| least_passing(lwe.fewest_samples(b), lwe.samples, succeeds))
}

/// Σ max(0, start + j·slope) over j = 0 … count − 1.
fn sum_above_zero(start: f64, slope: f64, count: f64) -> f64 {
    let first = (-start / slope).ceil().clamp(0.0, count);
    (count - first) * (start + slope * (first + count - 1.0) / 2.0)
}
