use super::Failure;
use crate::error::check_range;
use crate::noise::Gaussian;
use crate::{Error, Modulus, limits};

/// A scheme on ring LWE with Peikert's reconciliation, whose keys agree while every error is below q/8 − ½.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bcns {
    /// n.
    pub degree: u32,
    /// q.
    pub modulus: Modulus,
    /// The width of the discrete Gaussian.
    pub noise: Gaussian,
    /// The largest magnitude that the sampler returns, if it is cut off.
    pub largest_sample: Option<u32>,
}

impl Bcns {
    /// That of `bcns15`, whose σ is 8/√(2π).
    pub const VARIANCE: f64 = 32.0 / std::f64::consts::PI;
    /// The table of `bcns15` has a threshold for each magnitude below this.
    pub const LARGEST_SAMPLE: u32 = 51;

    /// [`Failure::Impossible`] if the largest samples cannot add up to a failure, and otherwise the best Chernoff bound.
    pub fn failure(&self) -> Result<Failure, Error> {
        let tolerance = self.tolerance()?;
        if self.largest_error().is_some_and(|largest| largest < tolerance) {
            return Ok(Failure::Impossible);
        }
        // Leaving out its tiny last term, the bound is least where a·(1 − θ²) = 2nθ.
        let (n, a) = (f64::from(self.degree), tolerance / self.noise.variance());
        self.chernoff_bound((a / (n + n.hypot(a))).clamp(1e-12, 1.0 - 1e-12))
    }

    /// The bound 2n · exp(−θ·(q/8 − ½)/σ² + θ²/2σ²) / (1 − θ²)ⁿ for noise that is not cut off, for 0 < θ < 1.
    ///
    /// It shows that the paper's claim of 2^−131072 is true, though the paper's proof fails to rescale a limit of
    /// integration.
    pub fn chernoff_bound(&self, theta: f64) -> Result<Failure, Error> {
        check_range("theta", theta, 1e-12..=1.0 - 1e-12)?;
        let n = f64::from(self.degree);
        let exponent = (theta * theta / 2.0 - theta * self.tolerance()?) / self.noise.variance();
        Ok(Failure::at_most_ln((2.0 * n).ln() + exponent - n * (-theta * theta).ln_1p()))
    }

    /// The greatest error that a sampler which is cut off can cause in a coefficient.
    pub fn largest_error(&self) -> Option<f64> {
        self.largest_sample.map(f64::from).map(|largest| 2.0 * f64::from(self.degree) * largest * largest + largest)
    }

    /// q/8 − ½.
    pub fn tolerance(&self) -> Result<f64, Error> {
        check_range("the degree", self.degree, 1..=limits::DIMENSION)?;
        check_range("the largest sample", self.largest_sample.unwrap_or(1), 1..=u32::MAX)?;
        Ok(self.modulus.at_most_bits(limits::FAILURE_MODULUS_BITS)? as f64 / 8.0 - 0.5)
    }
}
