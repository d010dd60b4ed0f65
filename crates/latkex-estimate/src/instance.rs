//! From a scheme of `latkex` to the instances that the analysis takes.

use latkex::{Kem, Parameters};

use crate::failure::{Bcns, Decoding, Failure, Frodo, Module, NewHope};
use crate::noise::{Gaussian, Table};
use crate::security::{Estimate, Lwe, Model, Options};
use crate::{Error, Modulus};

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

/// The mathematics of a scheme, or of a hybrid's lattice part.
#[derive(Clone, Debug)]
pub struct Instance {
    /// What an attacker faces, with all the samples that an exchange gives away: 2n for BCNS15 and NewHope,
    /// n + max(n̄, m̄) for Frodo and FrodoKEM, 256·(rank + 1) for ML-KEM, and N with variance 2/3 for NTRU.
    pub lwe: Lwe,
    /// What Frodo and FrodoKEM draw their noise from.
    pub table: Option<Table>,
    /// Whether the Gaussian was fitted to that table, for want of a published one.
    pub is_fitted: bool,
    /// The length of the shared secret, without the bits that only fill its last byte.
    pub secret_bits: u32,
    parameters: Parameters,
}

impl Instance {
    /// That of a scheme of the catalogue, or of custom parameters.
    pub fn of(kem: &Kem) -> Result<Self, Error> {
        let secret_bits = match kem.parameters() {
            Parameters::Frodo(set) => set.bits() * (set.nbar() * set.mbar()) as u32,
            _ => 8 * kem.hybrid().map_or(kem.shared_secret_len(), |hybrid| hybrid.lattice.shared_secret_len()) as u32,
        };
        let instance = |dimension, q, variance, samples| {
            let lwe = Lwe { dimension, modulus: Modulus::new(q)?, noise: Gaussian::from_variance(variance)?, samples };
            Ok(Self { lwe, table: None, is_fitted: false, secret_bits, parameters: kem.parameters() })
        };
        match kem.parameters() {
            Parameters::Bcns15 => instance(RING_DEGREE, u32::MAX.into(), Bcns::VARIANCE, 2 * RING_DEGREE),
            Parameters::NewHope { k, .. } => instance(RING_DEGREE, 12289, f64::from(k) / 2.0, 2 * RING_DEGREE),
            Parameters::MlKem { k, eta1, .. } => {
                let dimension = MODULE_DEGREE * k as u32;
                instance(dimension, 3329, f64::from(eta1) / 2.0, dimension + MODULE_DEGREE)
            }
            // The key h·F − g and the ciphertext r·h + m are each N samples, with secrets as narrow as their noise.
            Parameters::Ntru { n, q, .. } => instance(n as u32, q.into(), NTRU_VARIANCE, n as u32),
            Parameters::Frodo(set) | Parameters::FrodoKem(set) => {
                let table = Table::new(set.table().iter().map(|&count| count.into()))?;
                let published = design_variance(set.table());
                let variance = match published {
                    Some(variance) => variance,
                    // No Gaussian fits a table of zeros, and any will do: the table counts wherever it is the weaker.
                    None if table.variance() == 0.0 => 1.0,
                    None => table.fitted_gaussian()?.variance(),
                };
                let samples = set.n() + set.nbar().max(set.mbar());
                let ideal = instance(set.n() as u32, 1 << set.log_q(), variance, samples as u32)?;
                Ok(Self { table: Some(table), is_fitted: published.is_none(), ..ideal })
            }
            _ => Err(Error::OutsideModel("this kind of scheme has no model")),
        }
    }

    /// Rates the scheme. Its shared secret can be guessed, so [`Estimate::cheapest`] is never above `secret_bits`.
    pub fn estimate(&self, model: Model) -> Result<Estimate, Error> {
        Ok(self.lattice_estimate(model)?.capped(self.secret_bits.into()))
    }

    /// Rates the lattice alone, as papers do, on the noise that is really drawn.
    pub fn lattice_estimate(&self, model: Model) -> Result<Estimate, Error> {
        self.lwe.estimate(model, &Options { table: self.table.clone(), ..Options::default() })
    }

    /// How often an exchange fails. There is no analysis of that for NTRUEncrypt.
    pub fn failure(&self) -> Result<Option<Failure>, Error> {
        let Lwe { dimension, modulus, noise, .. } = self.lwe;
        let frodo = |set: &latkex::frodo::Parameters, table: &Table, decoding| {
            let entries = (set.nbar() * set.mbar()) as u32;
            let table = table.clone();
            Frodo { dimension, modulus, bits: set.bits(), entries, truncated_bits: set.truncate(), table, decoding }
        };
        Ok(Some(match (&self.parameters, &self.table) {
            (Parameters::Bcns15, _) => {
                Bcns { degree: dimension, modulus, noise, largest_sample: Some(Bcns::LARGEST_SAMPLE) }.failure()?
            }
            (&Parameters::NewHope { k, .. }, _) => NewHope::new(dimension, modulus, k)?.direct_bound(),
            (&Parameters::MlKem { k, eta1, eta2, du, dv, .. }, _) => {
                Module { degree: MODULE_DEGREE, rank: k as u32, modulus, eta1, eta2, du, dv }.failure()?
            }
            (Parameters::Frodo(set), Some(table)) => frodo(set, table, Decoding::Reconciliation).failure()?,
            (Parameters::FrodoKem(set), Some(table)) => frodo(set, table, Decoding::Encryption).failure()?,
            _ => return Ok(None),
        }))
    }
}

fn design_variance(table: &[u32]) -> Option<f64> {
    let has_table = |name| match Kem::by_name(name).map(|kem| kem.parameters()) {
        Ok(Parameters::Frodo(known) | Parameters::FrodoKem(known)) => known.table() == table,
        _ => false,
    };
    DESIGN_VARIANCES.into_iter().find_map(|(name, variance)| has_table(name).then_some(variance))
}
