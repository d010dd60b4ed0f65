use std::f64::consts::LN_2;

use super::{Gaussian, Table, binomial, signs};
use crate::error::check_range;
use crate::numeric::ln_sum_exp;
use crate::{Error, limits};

/// The Rényi divergence R_a(P‖Q) = (Σ P(x)^a / Q(x)^(a−1))^(1/(a−1)) of a law in use from a rounded Gaussian.
#[derive(Clone, Debug, PartialEq)]
pub struct Divergence {
    magnitudes: Vec<Magnitude>,
}

/// One magnitude that P can take.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Magnitude {
    /// ln P(±x).
    ln_mass: f64,
    /// ln P(x)/Q(x).
    ln_ratio: f64,
}

impl Divergence {
    /// The divergence of a table.
    pub fn of_table(table: &Table, ideal: Gaussian) -> Result<Self, Error> {
        Self::new(&table.probabilities(), ideal)
    }

    /// The divergence of the centred binomial law ψk, whose own variance is k/2.
    pub fn of_binomial(k: u32, ideal: Gaussian) -> Result<Self, Error> {
        check_range("the binomial parameter", k, 1..=limits::ETA)?;
        Self::new(&binomial(k), ideal)
    }

    fn new(probabilities: &[f64], ideal: Gaussian) -> Result<Self, Error> {
        ideal.check_fits_a_table()?;
        let support = probabilities.iter().enumerate().filter(|&(_, &p)| p > 0.0);
        let magnitudes =
            support.map(|(x, p)| Magnitude { ln_mass: (signs(x) * p).ln(), ln_ratio: p.ln() - ideal.ln_rounded(x) });
        Ok(Self { magnitudes: magnitudes.collect() })
    }

    /// ln R_a, for an order a above 1, which may be infinite.
    pub fn ln_renyi(&self, order: f64) -> Result<f64, Error> {
        check_order(order)?;
        Ok(self.ln_at(order))
    }

    /// The bits that remain of `security` under the Gaussian when `draws` values come from this law instead.
    ///
    /// It is the greatest (1 − 1/a)·(λ − N·lg R_a) over the orders a = 1.1, 1.1², … 1.1⁶⁶, and never below zero. The
    /// argument covers finding the secret, not telling it from random, so the shared key must be hashed.
    pub fn remaining_security(&self, security: f64, draws: u64) -> f64 {
        let orders = (1..=66).map(|i| 1.1_f64.powi(i));
        orders.map(|order| remaining_at(order, self.ln_at(order), security, draws)).fold(0.0, f64::max)
    }

    fn ln_at(&self, order: f64) -> f64 {
        if order.is_infinite() {
            return self.magnitudes.iter().map(|x| x.ln_ratio).fold(0.0, f64::max);
        }
        let ln_sum = ln_sum_exp(self.magnitudes.iter().map(|x| x.ln_mass + (order - 1.0) * x.ln_ratio));
        (ln_sum / (order - 1.0)).max(0.0)
    }
}

pub(super) fn remaining_at(order: f64, ln_renyi: f64, security: f64, draws: u64) -> f64 {
    (1.0 - order.recip()) * (security - draws as f64 * ln_renyi / LN_2)
}

pub(super) fn check_order(order: f64) -> Result<(), Error> {
    if (1.0001..=1e9).contains(&order) || order == f64::INFINITY {
        return Ok(());
    }
    Err(Error::invalid("the order", "from 1.0001 to 1e9, or inf", format_args!("{order:?}")))
}
