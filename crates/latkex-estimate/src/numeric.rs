//! Small numerical tools.

/// ln Σ exp(term), without overflow or underflow.
pub(crate) fn ln_sum_exp(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    if largest.is_infinite() {
        return largest;
    }
    largest + terms.map(|term| (term - largest).exp()).sum::<f64>().ln()
}

/// The least x in `low..=high` that passes a test which `high` passes, and which stays passed as x grows.
pub(crate) fn least_passing(mut low: u32, mut high: u32, passes: impl Fn(u32) -> bool) -> u32 {
    while low < high {
        let middle = low.midpoint(high);
        if passes(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

/// Where a function is least, and its value there.
#[derive(Clone, Copy)]
pub(crate) struct Minimum {
    pub at: f64,
    pub value: f64,
}

/// Minimises a function with one valley over the positive range `low..=high`, on a logarithmic scale.
///
/// A coarse scan finds the valley even when its far sides are flat, and a golden-section search descends it.
pub(crate) fn minimise(low: f64, high: f64, f: impl Fn(f64) -> f64) -> Minimum {
    const SCAN_STEPS: u32 = 16;
    const GOLDEN_STEPS: u32 = 30;
    const GOLDEN_SECTION: f64 = 0.381_966_011_250_105; // (3 − √5)/2

    let probe = |at: f64| Minimum { at, value: f(at) };
    let ratio = (high / low).powf(1.0 / f64::from(SCAN_STEPS));
    let scan = (1..=SCAN_STEPS).map(|step| probe(low * ratio.powf(step.into())));
    let mut best = scan.fold(probe(low), |best, next| if next.value < best.value { next } else { best });

    let (mut left, mut right) = (low.max(best.at / ratio), high.min(best.at * ratio));
    for _ in 0..GOLDEN_STEPS {
        let far_end = if right / best.at > best.at / left { right } else { left };
        let mut other = probe(best.at * (far_end / best.at).powf(GOLDEN_SECTION));
        if other.value < best.value {
            std::mem::swap(&mut best, &mut other);
        }
        if other.at < best.at { left = other.at } else { right = other.at }
    }
    best
}
