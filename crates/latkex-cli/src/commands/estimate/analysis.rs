//! What the reports say of a scheme.

use latkex::Kem;
use latkex_estimate::security::Model;
use latkex_estimate::{Error, Instance};
use serde::Serialize;

use super::report::{Bits, Rate, narrowed};
use crate::strength;

#[derive(Clone, Serialize)]
pub struct Analysis {
    /// Where the figures come from, which is always the model.
    basis: &'static str,
    #[serde(flatten)]
    pub bits: Bits,
    pub broken: bool,
    claim: Option<serde_json::Value>,
    #[serde(flatten)]
    pub rate: Option<Rate>,
    pub notes: Vec<String>,
}

impl Analysis {
    /// A picture has no room for the note that a broken scheme's figure needs.
    pub fn plotted_bits(&self) -> Option<f64> {
        self.bits.quantum.filter(|_| !self.broken)
    }
}

pub fn analyse(kem: &Kem, model: Model) -> Result<Analysis, Error> {
    let instance = Instance::of(kem)?;
    let estimate = instance.estimate(model)?;
    let mut analysis = Analysis {
        basis: "computed",
        bits: estimate.cheapest().map(Bits::from).unwrap_or_default(),
        broken: estimate.is_broken(),
        claim: strength::claim(kem),
        rate: instance.failure()?.map(Rate::from),
        notes: estimate.caveat().into_iter().map(String::from).collect(),
    };
    if estimate.cheapest().is_some() {
        let fitted = instance.is_fitted.then_some("σ is fitted to the table, whose Rényi loss is not counted");
        analysis.notes.extend(narrowed(&instance.lwe, &estimate).or(fitted.map(String::from)));
    }
    if let Some(lattice) =
        instance.lattice_estimate(model)?.cheapest().filter(|&cost| Some(cost) != estimate.cheapest())
    {
        let [classical, quantum, plausible] = Bits::from(lattice).cells();
        analysis.notes.push(format!(
            "capped by the {}-bit shared secret: the lattice alone has {classical} classical, {quantum} quantum and \
             {plausible} plausible bits",
            instance.secret_bits
        ));
    }
    Ok(analysis)
}
