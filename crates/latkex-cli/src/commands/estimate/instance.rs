//! From a scheme of the catalogue to the instances that the analysis takes.

use latkex::{Kem, Parameters};
use latkex_estimate::failure::{Bcns, Decoding, Failure, Frodo, Module, NewHope};
use latkex_estimate::noise::{Gaussian, Table};
use latkex_estimate::security::{Estimate, Lwe, Model, Options};
use latkex_estimate::{Error, Modulus};
use serde::Serialize;

use super::report::{Bits, Rate, narrowed};
use crate::strength::{self, Claim};

/// BCNS's σ is 8/√(2π), and its table has a threshold for each magnitude below 51.
pub const BCNS_VARIANCE: f64 = 32.0 / std::f64::consts::PI;
pub const BCNS_LARGEST_SAMPLE: u32 = 51;

/// That of an even draw from −1, 0 and 1. NTRU's g and m have it, and its product forms F and r up to 4% more.
const NTRU_VARIANCE: f64 = 2.0 / 3.0;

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

/// A shared secret of this many bits is as long as a standard's, and its length is then only noted.
const FULL_KEY_BITS: usize = 128;

#[derive(Clone, Serialize)]
pub struct Analysis {
    /// Where the figures come from, which is always the model.
    basis: &'static str,
    #[serde(flatten)]
    pub bits: Bits,
    pub broken: bool,
    claim: Option<Claim>,
    #[serde(flatten)]
    pub rate: Option<Rate>,
    pub notes: Vec<String>,
}

impl Analysis {
    fn new(estimate: &Estimate, failure: Option<Failure>) -> Self {
        Self {
            basis: "computed",
            bits: estimate.cheapest().map(Bits::from).unwrap_or_default(),
            broken: estimate.is_broken(),
            claim: None,
            rate: failure.map(Rate::from),
            notes: estimate.caveat().into_iter().map(String::from).collect(),
        }
    }

    /// A picture has no room for the note that a broken scheme's figure needs.
    pub fn plotted_bits(&self) -> Option<f64> {
        self.bits.quantum.filter(|_| !self.broken)
    }

    /// Guessing the shared secret itself needs no attack on the lattice.
    fn weigh_key(&mut self, key_bits: usize, is_published: bool) {
        if self.bits.classical.is_none_or(|bits| bits <= key_bits as f64) {
            return;
        }
        if is_published || key_bits >= FULL_KEY_BITS {
            self.notes.push(format!("the figures rate the lattice, whose shared secret has only {key_bits} bits"));
        } else {
            self.bits = Bits::default();
            self.notes.retain(|_| self.broken); // Any other note is about the figures.
            self.notes.push(format!("guessing its {key_bits}-bit shared secret is cheaper than attacking the lattice"));
        }
    }
}

pub fn analyse(kem: &Kem, model: Model) -> Result<Analysis, Error> {
    let mut analysis = of_parameters(&kem.parameters(), model)?;
    let key_bits = match kem.parameters() {
        Parameters::Frodo(frodo) => frodo.bits() as usize * frodo.nbar() * frodo.mbar(),
        _ => 8 * kem.shared_secret_len(),
    };
    let is_published = Kem::all().any(|listed| listed.parameters() == kem.parameters());
    analysis.weigh_key(key_bits, is_published);
    analysis.claim = strength::claim(kem);
    analysis.notes.extend(strength::cautions(kem));
    Ok(analysis)
}

fn of_parameters(parameters: &Parameters, model: Model) -> Result<Analysis, Error> {
    let computed = |lwe: &Lwe, failure: Failure| Ok(Analysis::new(&lwe.estimate(model)?, Some(failure)));
    match *parameters {
        Parameters::Bcns15 => {
            let lwe = ring_lwe(u32::MAX.into(), BCNS_VARIANCE)?;
            let largest_sample = Some(BCNS_LARGEST_SAMPLE);
            let bcns = Bcns { degree: RING_DEGREE, modulus: lwe.modulus, noise: lwe.noise, largest_sample };
            computed(&lwe, bcns.failure()?)
        }
        Parameters::NewHope { k, .. } => {
            let lwe = ring_lwe(12289, f64::from(k) / 2.0)?;
            computed(&lwe, NewHope::new(RING_DEGREE, lwe.modulus, k)?.direct_bound())
        }
        Parameters::MlKem { k, eta1, eta2, du, dv, .. } => {
            let (rank, modulus) = (k as u32, Modulus::new(3329)?);
            let noise = Gaussian::from_variance(f64::from(eta1) / 2.0)?;
            let lwe = Lwe { dimension: MODULE_DEGREE * rank, modulus, noise, samples: MODULE_DEGREE * (rank + 1) };
            computed(&lwe, Module { degree: MODULE_DEGREE, rank, modulus, eta1, eta2, du, dv }.failure()?)
        }
        Parameters::Frodo(parameters) => frodo(&parameters, Decoding::Reconciliation, model),
        Parameters::FrodoKem(parameters) => frodo(&parameters, Decoding::Encryption, model),
        Parameters::Ntru { n, q, .. } => {
            // The key h·F − g and the ciphertext r·h + m are each N samples, with secrets as narrow as their noise.
            let noise = Gaussian::from_variance(NTRU_VARIANCE)?;
            let lwe = Lwe { dimension: n as u32, modulus: Modulus::new(q.into())?, noise, samples: n as u32 };
            Ok(Analysis::new(&lwe.estimate(model)?, None))
        }
        _ => Err(Error::OutsideModel("this kind of scheme has no model")),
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

    let published = design_variance(parameters.table());
    let noise = match published {
        Some(variance) => Gaussian::from_variance(variance)?,
        // No Gaussian fits a table of zeros, and any will do: the table counts wherever it is the weaker.
        None if scheme.table.variance() == 0.0 => Gaussian::from_variance(1.0)?,
        None => scheme.table.fitted_gaussian()?,
    };
    let mut options = Options::default();
    options.table = Some(scheme.table);
    let lwe = Lwe { dimension, modulus, noise, samples: dimension + nbar.max(mbar) };
    let estimate = lwe.estimate_with(model, &options)?;

    let mut analysis = Analysis::new(&estimate, Some(failure));
    if estimate.cheapest().is_some() {
        let fitted = published.is_none().then_some("σ is fitted to the table, whose Rényi loss is not counted");
        analysis.notes.extend(narrowed(&lwe, &estimate).or(fitted.map(String::from)));
    }
    Ok(analysis)
}

fn design_variance(table: &[u32]) -> Option<f64> {
    let has_table = |name| match Kem::by_name(name).map(|kem| kem.parameters()) {
        Ok(Parameters::Frodo(known) | Parameters::FrodoKem(known)) => known.table() == table,
        _ => false,
    };
    DESIGN_VARIANCES.into_iter().find_map(|(name, variance)| has_table(name).then_some(variance))
}
