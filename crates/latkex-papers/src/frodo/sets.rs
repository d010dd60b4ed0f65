//! The paper's four sets, as the catalogue has them.

use anyhow::{Result, bail};
use latkex::{Kem, Parameters};
use latkex_estimate::Instance;
use latkex_estimate::noise::Table;

/// D4 as published. The catalogue has the revised one.
const PRINTED_D4: [u64; 7] = [19304, 14701, 6490, 1659, 245, 20, 1];

pub struct Set {
    pub name: &'static str,
    pub kem: Kem,
    pub parameters: latkex::frodo::Parameters,
    /// Its noise is the Gaussian that the table stands for.
    pub instance: Instance,
    /// What we draw from.
    pub table: Table,
    /// The paper's table, where it is not ours.
    pub printed_table: Option<Table>,
}

/// In the paper's order, which is also that of D1 to D4.
pub fn all() -> Result<[Set; 4]> {
    Ok([
        Set::new("Challenge")?,
        Set::new("Classical")?,
        Set::new("Recommended")?,
        Set { printed_table: Some(Table::new(PRINTED_D4)?), ..Set::new("Paranoid")? },
    ])
}

impl Set {
    fn new(name: &'static str) -> Result<Self> {
        let kem = Kem::by_name(&format!("frodo-{name}"))?;
        let instance = Instance::of(&kem)?;
        let (Parameters::Frodo(parameters), Some(table)) = (kem.parameters(), instance.table.clone()) else {
            bail!("{kem} is not Frodo");
        };
        Ok(Self { name, kem, parameters, instance, table, printed_table: None })
    }
}
