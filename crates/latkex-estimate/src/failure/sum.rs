//! The far tail of a sum of many independent terms.
//!
//! A plain Fourier convolution loses everything below 2^−52, and a direct one takes quadratic time and underflows in
//! the end. So each term's law is first tilted by exp(tx), with t chosen to move the mean of the sum to the threshold.
//! The tail is then the bulk of the tilted law, where the transform is accurate, and undoing the tilt is a factor that
//! can be kept as a logarithm.

use std::f64::consts::LN_2;

use num_complex::Complex64;

use super::Failure;
use super::fft::Fft;
use super::law::Law;
use crate::numeric::minimise;

/// The range of tilts tried.
const LEAST_TILT: f64 = 1e-12;
const GREATEST_TILT: f64 = 1e3;
/// The window leaves out at most exp(−this) of the tilted law on each side.
const WINDOW_DEPTH: f64 = 36.0;
/// A wider window than this gets the Chernoff bound instead of a transform.
const MAX_WINDOW: f64 = (1 << 20) as f64;
/// A tilted tail below this may be the transform's rounding error.
const ROUNDING_FLOOR: f64 = 1e-9;

/// A sum of independent terms: each law, and how many terms follow it.
pub(super) struct Sum(pub Vec<(Law, u32)>);

impl Sum {
    pub fn negated(&self) -> Self {
        Self(self.0.iter().map(|(law, copies)| (law.negated(), *copies)).collect())
    }

    /// Σ P(x)·weight(x) over x ≥ threshold, for weights between 0 and 1.
    pub fn upper_tail(&self, threshold: i64, weight: impl Fn(i64) -> f64) -> Failure {
        if self.0.iter().map(|(law, copies)| law.greatest() * i64::from(*copies)).sum::<i64>() < threshold {
            return Failure::Impossible;
        }
        // Aiming half a step short keeps the tilt finite when the threshold is the greatest value.
        let t = minimise(LEAST_TILT, GREATEST_TILT, |t| self.cumulant(t) - t * (threshold as f64 - 0.5)).at;
        let ln_chernoff = self.cumulant(t) - t * threshold as f64;

        let (low, high) = (-self.reach(t, -1.0).ceil(), self.reach(t, 1.0).ceil());
        if high - low >= MAX_WINDOW {
            return Failure::at_most_ln(ln_chernoff);
        }
        let cells = self.tilted_cells(t, ((high - low) as usize + 1).next_power_of_two());
        let untilted = |x: i64| cells[cell_of(x, cells.len())].re * (-t * (x - threshold) as f64).exp();
        let tail: f64 = (threshold.max(low as i64)..=high as i64).map(|x| untilted(x) * weight(x)).sum();
        if tail < ROUNDING_FLOOR {
            return Failure::at_most_ln(ln_chernoff + (2.0 * ROUNDING_FLOOR).ln());
        }
        Failure::Computed((ln_chernoff + tail.ln()) / LN_2)
    }

    fn cumulant(&self, t: f64) -> f64 {
        self.0.iter().map(|(law, copies)| f64::from(*copies) * law.cumulant(t)).sum()
    }

    /// A value that `direction` times the tilted sum almost never passes, by Chernoff's bound.
    fn reach(&self, t: f64, direction: f64) -> f64 {
        let here = self.cumulant(t);
        minimise(LEAST_TILT, GREATEST_TILT, |s| (self.cumulant(t + direction * s) - here + WINDOW_DEPTH) / s).value
    }

    /// The tilted law of the sum modulo `len`, in the real parts.
    fn tilted_cells(&self, t: f64, len: usize) -> Vec<Complex64> {
        let fft = Fft::new(len);
        let mut product = vec![Complex64::ONE; len];
        for (law, copies) in &self.0 {
            let mut term = vec![Complex64::ZERO; len];
            law.tilted(t).for_each(|(x, p)| term[cell_of(x, len)].re += p);
            fft.forward(&mut term);
            product.iter_mut().zip(term).for_each(|(product, term)| *product *= term.powu(*copies));
        }
        fft.inverse(&mut product);
        product
    }
}

fn cell_of(x: i64, len: usize) -> usize {
    x.rem_euclid(len as i64) as usize
}
