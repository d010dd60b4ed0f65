//! Noise laws: tables, their Rényi divergence from a Gaussian, and the best table for a budget of random bits.
//!
//! Proofs assume a rounded Gaussian, and programs draw from a small [`Table`]. [`Divergence`] measures the difference,
//! and says how much security the proof loses by it.
//!
//! ```
//! use latkex_estimate::noise::{Divergence, Gaussian, Table};
//!
//! let ideal = Gaussian::from_sigma(1.4)?;
//! let table = Table::optimal(ideal, 16, 1000.0)?;
//! assert_eq!(table.to_string(), "18286,14320,6876,2023,364,40,2");
//!
//! let divergence = Divergence::of_table(&table, ideal)?;
//! assert!(divergence.ln_renyi(1000.0)? < 2.64e-5);
//! assert!(divergence.remaining_security(279.8, 43_072) > 277.0);
//! # Ok::<(), latkex_estimate::Error>(())
//! ```

mod bcns;
mod gaussian;
mod optimal;
mod renyi;
mod table;

pub use bcns::BcnsTable;
pub use gaussian::Gaussian;
pub use optimal::Choice;
pub(crate) use optimal::{best_choice, choices};
pub use renyi::Divergence;
pub use table::Table;

/// A law is sparse if one value takes more than this share of the draws. A rounded Gaussian is, below σ = 0.483.
pub(crate) const SPARSE_SHARE: f64 = 0.7;

/// P(0), P(1), … P(k) of the centred binomial law ψk: P(x) = binom(2k, k + x)/4^k.
pub(crate) fn binomial(k: u32) -> Vec<f64> {
    let mut probabilities = vec![0.25_f64.powf(k.into()); k as usize + 1];
    for x in (0..k).rev() {
        probabilities[x as usize] = probabilities[x as usize + 1] * f64::from(k + x + 1) / f64::from(k - x);
    }
    probabilities
}

/// How many values have this magnitude.
fn signs(magnitude: usize) -> f64 {
    if magnitude == 0 { 1.0 } else { 2.0 }
}
