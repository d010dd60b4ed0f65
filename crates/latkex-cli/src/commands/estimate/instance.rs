//! From a scheme of the catalogue to the instances that the analysis takes.

use latkex::{Kem, Parameters};
use latkex_estimate::failure::{Bcns, Decoding, Failure, Frodo, Module, NewHope};
use latkex_estimate::noise::{Gaussian, Table};
use latkex_estimate::security::{Lwe, Model};
use latkex_estimate::{Error, Modulus};
use serde::Serialize;

use super::report::{Bits, Rate};

/// BCNS's σ is 8/√(2π), and its table has a threshold for each magnitude below 51.
pub const BCNS_VARIANCE: f64 = 32.0 / std::f64::consts::PI;
pub const BCNS_LARGEST_SAMPLE: u32 = 51;

/// The degree of BCNS's and NewHope's rings, and of ML-KEM's.
const RING_DEGREE: u32 = 1024;
const MODULE_DEGREE: u32 = 256;

/// The variance of the Gaussian that each published table stands for. Only the papers have it: no exchange needs it.
const DESIGN_VARIANCES: [(&str, f64); 7] = [
    ("frodo-challenge", 1.25),
    ("frodo-classical", 1.0),
    ("frodo-recommended", 1.75),
    ("frodo-paranoid", 1.75),
    ("FrodoKEM-640-AES", 2.8 * 2.8),
    ("FrodoKEM-976-AES", 2.3 * 2.3),
    ("FrodoKEM-1344-AES", 1.4 * 1.4),
];

#[derive(Clone, Serialize)]
pub struct Analysis {
    pub basis: Basis,
    #[serde(flatten)]
    pub bits: Bits,
    #[serde(flatten)]
    pub rate: Option<Rate>,
    pub notes: Vec<&'static str>,
}

/// Where the security figures come from.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Computed,
    Claim,
}

pub fn analyse(kem: &Kem, model: Model) -> Result<Analysis, Error> {
    match kem.parameters() {
        Parameters::Bcns15 => {
            let lwe = ring_lwe(u32::MAX.into(), BCNS_VARIANCE)?;
            let largest_sample = Some(BCNS_LARGEST_SAMPLE);
            let bcns = Bcns { degree: RING_DEGREE, modulus: lwe.modulus, noise: lwe.noise, largest_sample };
            computed(&lwe, model, bcns.failure()?)
        }
        Parameters::NewHope { k, .. } => {
            let lwe = ring_lwe(12289, f64::from(k) / 2.0)?;
            computed(&lwe, model, NewHope::new(RING_DEGREE, lwe.modulus, k)?.direct_bound())
        }
        Parameters::MlKem { k, eta1, eta2, du, dv, .. } => {
            let (rank, modulus) = (k as u32, Modulus::new(3329)?);
            let noise = Gaussian::from_variance(f64::from(eta1) / 2.0)?;
            let lwe = Lwe { dimension: MODULE_DEGREE * rank, modulus, noise, samples: MODULE_DEGREE * (rank + 1) };
            computed(&lwe, model, Module { degree: MODULE_DEGREE, rank, modulus, eta1, eta2, du, dv }.failure()?)
        }
        Parameters::Frodo(parameters) => frodo(&parameters, Decoding::Reconciliation, model),
        Parameters::FrodoKem(parameters) => frodo(&parameters, Decoding::Encryption, model),
        _ => Ok(claimed(kem)),
    }
}

fn ring_lwe(q: u64, variance: f64) -> Result<Lwe, Error> {
    let (modulus, noise) = (Modulus::new(q)?, Gaussian::from_variance(variance)?);
    Ok(Lwe { dimension: RING_DEGREE, modulus, noise, samples: 2 * RING_DEGREE })
}

fn frodo(parameters: &latkex::frodo::Parameters, decoding: Decoding, model: Model) -> Result<Analysis, Error> {
    let [dimension, nbar, mbar] = [parameters.n(), parameters.nbar(), parameters.mbar()].map(|size| size as u32);
    let (modulus, bits, truncated_bits) =
        (Modulus::new(1 << parameters.log_q())?, parameters.bits(), parameters.truncate());
    let table = Table::new(parameters.table().iter().map(|&count| count.into()))?;
    let scheme = Frodo { dimension, modulus, bits, entries: nbar * mbar, truncated_bits, table, decoding };
    let failure = scheme.failure()?;
    if scheme.table.variance() == 0.0 {
        let notes = vec!["the table has no noise, so every secret is zero: the scheme is broken"];
        return Ok(Analysis { basis: Basis::Computed, bits: Bits::default(), rate: Some(failure.into()), notes });
    }

    let published = design_variance(parameters.table());
    let noise = published.map_or_else(|| scheme.table.fitted_gaussian(), Gaussian::from_variance)?;
    let mut analysis =
        computed(&Lwe { dimension, modulus, noise, samples: dimension + nbar.max(mbar) }, model, failure)?;
    analysis.notes.extend(published.is_none().then_some("σ is fitted to the table, whose Rényi loss is not counted"));
    Ok(analysis)
}

fn design_variance(table: &[u32]) -> Option<f64> {
    let has_table = |name| match Kem::by_name(name).map(|kem| kem.parameters()) {
        Ok(Parameters::Frodo(known) | Parameters::FrodoKem(known)) => known.table() == table,
        _ => false,
    };
    DESIGN_VARIANCES.into_iter().find_map(|(name, variance)| has_table(name).then_some(variance))
}

fn computed(lwe: &Lwe, model: Model, failure: Failure) -> Result<Analysis, Error> {
    let estimate = lwe.estimate(model)?;
    Ok(Analysis {
        basis: Basis::Computed,
        bits: estimate.cheapest().map(Bits::from).unwrap_or_default(),
        rate: Some(failure.into()),
        notes: estimate.caveat().into_iter().collect(),
    })
}

fn claimed(kem: &Kem) -> Analysis {
    let bits = kem.strength().map(|claim| Bits {
        classical: Some(claim.classical_bits.into()),
        quantum: Some(claim.quantum_bits.into()),
        plausible: None,
    });
    let notes = vec!["not based on LWE, so the model does not apply and the figures are not comparable"];
    Analysis { basis: Basis::Claim, bits: bits.unwrap_or_default(), rate: None, notes }
}
