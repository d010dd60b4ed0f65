//! Arguments that several of the subcommands take.

use std::ops::RangeInclusive;

use latkex_estimate::Error;
use latkex_estimate::noise::Gaussian;
use latkex_estimate::security::Model;

/// How a block size becomes a cost.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Convention {
    /// A sieve costs 2^(c·b)
    Core,
    /// A sieve costs b·2^(c·b), which is 8 to 10 bits more
    Frodo,
}

impl From<Convention> for Model {
    fn from(convention: Convention) -> Self {
        match convention {
            Convention::Core => Self::Core,
            Convention::Frodo => Self::Frodo,
        }
    }
}

/// The width of a Gaussian, given in one of two ways.
#[derive(Clone, Copy, clap::Args)]
#[group(multiple = false)]
pub struct Width {
    /// The variance σ² of the noise, before rounding
    #[arg(long, value_name = "V")]
    variance: Option<f64>,
    /// The standard deviation σ, in place of --variance
    #[arg(long, value_name = "S")]
    sigma: Option<f64>,
}

impl Width {
    pub fn gaussian(self) -> Result<Option<Gaussian>, Error> {
        self.variance.map(Gaussian::from_variance).or(self.sigma.map(Gaussian::from_sigma)).transpose()
    }
}

/// Reads a probability such as `2^-32` or `1e-9`, and returns its base-2 logarithm.
pub fn log2_probability(text: &str) -> Result<f64, &'static str> {
    let log2 = match text.trim().strip_prefix("2^") {
        Some(exponent) => exponent.trim_matches(['(', ')', ' ']).parse(),
        None => text.trim().parse().map(f64::log2),
    };
    log2.ok().filter(|log2| log2.is_finite() && *log2 < 0.0).ok_or("expected a probability between 0 and 1, like 2^-32")
}

/// Reads `256..896`, both ends included, or a single number.
pub fn range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (least, greatest) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
    let read = |end: &str| end.trim().parse().map_err(|_| "expected a whole number, or a range like 10..15");
    Ok(read(least)?..=read(greatest)?)
}
