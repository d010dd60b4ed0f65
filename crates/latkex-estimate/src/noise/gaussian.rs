use std::f64::consts::{PI, SQRT_2};

use super::{SPARSE_SHARE, signs};
use crate::error::check_range;
use crate::{Error, limits};

/// The width of a centred Gaussian. σ and σ² are easily confused, so each has its own constructor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    variance: f64,
}

impl Gaussian {
    /// The Gaussian with standard deviation σ.
    pub fn from_sigma(sigma: f64) -> Result<Self, Error> {
        check_range("the standard deviation", sigma, 1e-3..=1e75)?;
        Ok(Self { variance: sigma * sigma })
    }

    /// The Gaussian with variance σ².
    pub fn from_variance(variance: f64) -> Result<Self, Error> {
        check_range("the variance", variance, 1e-6..=1e150)?;
        Ok(Self { variance })
    }

    /// σ.
    pub fn sigma(self) -> f64 {
        self.variance.sqrt()
    }

    /// σ².
    pub fn variance(self) -> f64 {
        self.variance
    }

    /// The probability that a draw rounds to `x`.
    pub fn rounded_probability(self, x: i32) -> f64 {
        self.ln_rounded(x.unsigned_abs() as usize).exp()
    }

    /// Whether over 70% of the draws round to zero. [`security`](crate::security) gives no figure for such noise.
    pub fn is_sparse(self) -> bool {
        self.rounded_probability(0) > SPARSE_SHARE
    }

    /// The Gaussian that has this variance after rounding, which adds about 1/12.
    pub(super) fn with_rounded_variance(variance: f64) -> Result<Self, Error> {
        check_range("the table's variance", variance, 1e-12..=limits::TABLE_SIGMA.powi(2))?;
        let (mut low, mut high) = (0.0, variance + 1.0);
        for _ in 0..50 {
            let middle = Self { variance: f64::midpoint(low, high) };
            let terms = (1..=middle.reach()).map(|x| signs(x) * (x * x) as f64 * middle.ln_rounded(x).exp());
            if terms.sum::<f64>() < variance { low = middle.variance } else { high = middle.variance }
        }
        Self::from_variance(high)
    }

    pub(super) fn check_fits_a_table(self) -> Result<(), Error> {
        check_range("the standard deviation of a table's Gaussian", self.sigma(), 0.0..=limits::TABLE_SIGMA)
    }

    /// A magnitude beyond which less than 2^−40 of the mass lies.
    pub(crate) fn reach(self) -> usize {
        (7.5 * self.sigma()) as usize + 2
    }

    /// ln of the probability that a draw rounds to x. It is a difference of tails, which keeps its precision far out.
    pub(crate) fn ln_rounded(self, x: usize) -> f64 {
        let scale = self.sigma() * SQRT_2;
        if x == 0 {
            return libm::erf(0.5 / scale).ln();
        }
        let [near, far] = [-0.5, 0.5].map(|edge| ln_erfc((x as f64 + edge) / scale));
        near + (-(far - near).exp_m1() / 2.0).ln()
    }
}

/// ln erfc(x). erfc underflows soon after x = 25, where its asymptotic series is already good to ten digits.
fn ln_erfc(x: f64) -> f64 {
    if x < 25.0 {
        return libm::erfc(x).ln();
    }
    let u = 0.5 / (x * x);
    -x * x - (x * PI.sqrt()).ln() + (-u * (1.0 - 3.0 * u * (1.0 - 5.0 * u))).ln_1p()
}
