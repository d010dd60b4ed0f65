//! The paper's four sets, as the catalogue has them.

use latkex::{Kem, Parameters};
use latkex_estimate::Modulus;
use latkex_estimate::noise::{Gaussian, Table};
use latkex_estimate::security::Lwe;

use crate::commands::papers::model::Fallible;

/// D4 as printed. The catalogue has the revised one.
const PRINTED_D4: [u64; 7] = [19304, 14701, 6490, 1659, 245, 20, 1];

pub struct Set {
    pub name: &'static str,
    pub kem: Kem,
    pub parameters: latkex::frodo::Parameters,
    /// The Gaussian that the table stands for.
    pub ideal: Gaussian,
    /// What we draw from.
    pub table: Table,
    /// The paper's table, where it is not ours.
    pub printed_table: Option<Table>,
}

/// In the paper's order, which is also that of D1 to D4.
pub fn all() -> Fallible<[Set; 4]> {
    Ok([
        Set::new("Challenge", 1.25)?,
        Set::new("Classical", 1.0)?,
        Set::new("Recommended", 1.75)?,
        Set { printed_table: Some(Table::new(PRINTED_D4)?), ..Set::new("Paranoid", 1.75)? },
    ])
}

impl Set {
    fn new(name: &'static str, variance: f64) -> Fallible<Self> {
        let kem = Kem::by_name(&format!("frodo-{name}"))?;
        let Parameters::Frodo(parameters) = kem.parameters() else { return Err(format!("{kem} is not Frodo").into()) };
        let table = Table::new(parameters.table().iter().map(|&count| count.into()))?;
        Ok(Self { name, kem, parameters, ideal: Gaussian::from_variance(variance)?, table, printed_table: None })
    }

    pub fn lwe(&self) -> Fallible<Lwe> {
        let dimension = self.parameters.n() as u32;
        let modulus = Modulus::new(1 << self.parameters.log_q())?;
        Ok(Lwe { dimension, modulus, noise: self.ideal, samples: dimension + self.parameters.nbar() as u32 })
    }
}
