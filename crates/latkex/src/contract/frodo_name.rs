//! Frodo's custom parameters as a scheme's name.

use super::error::Error;
use super::frodo_parameters::{LONGEST_TABLE, Parameters};
use alloc::{format, string::String, string::ToString, vec::Vec};
use core::{fmt, str::FromStr};

const LONGEST_NAME: usize = 1024;
const FIELDS: [&str; 7] = ["n", "logq", "bits", "nbar", "mbar", "truncate", "table"];

impl Parameters {
    /// What follows `frodo:`, if that is how the name begins.
    pub(crate) fn fields_of(name: &str) -> Option<&str> {
        let (family, fields) = name.split_once(':')?;
        family.trim().eq_ignore_ascii_case("frodo").then_some(fields)
    }
}

fn invalid<T>(why: String) -> Result<T, Error> {
    Err(Error::InvalidParameters(why))
}

fn required<'a>(field: &str, text: Option<&'a str>) -> Result<&'a str, Error> {
    text.map_or_else(|| invalid(format!("{field} is missing")), Ok)
}

fn number(field: &str, text: &str) -> Result<u32, Error> {
    text.trim().parse().or_else(|_| invalid(format!("{field} needs a whole number below 2^32, not {:?}", text.trim())))
}

impl FromStr for Parameters {
    type Err = Error;

    /// Fields may come in any order and any case, with spaces around them.
    fn from_str(name: &str) -> Result<Self, Error> {
        if name.len() > LONGEST_NAME {
            return invalid(format!("the name is longer than {LONGEST_NAME} bytes"));
        }
        let Some(fields) = Self::fields_of(name) else { return invalid("the name must begin with frodo:".into()) };
        let mut values = [None; FIELDS.len()];
        for field in fields.split(',').map(str::trim).filter(|field| !field.is_empty()) {
            let (key, value) = field.split_once('=').unwrap_or((field, ""));
            let key = key.trim().to_ascii_lowercase().replace(['-', '_'], "");
            if key.parse::<u32>().is_ok() {
                return invalid(format!("{key} has no field name; a table's counts are joined by slashes, not commas"));
            }
            let Some(index) = FIELDS.iter().position(|&known| known == key) else {
                return invalid(format!("there is no field {key:?}; the fields are {}", FIELDS.join(", ")));
            };
            if values[index].replace(value).is_some() {
                return invalid(format!("{key} is given twice"));
            }
        }
        let [n, log_q, bits, nbar, mbar, truncate, table] = values;
        let n = number("n", required("n", n)?)?;
        let log_q = number("logq", required("logq", log_q)?)?;
        let bits = number("bits", required("bits", bits)?)?;
        let counts = required("table", table)?.split('/').map(|count| number("table", count));
        let table = counts.collect::<Result<Vec<_>, _>>()?;
        if table.len() > LONGEST_TABLE {
            return invalid(format!("the table has {} counts, but may have {LONGEST_TABLE} at most", table.len()));
        }
        let mut parameters = Self::new(n as usize, log_q, bits, &table);
        parameters.nbar = number("nbar", nbar.unwrap_or("8"))? as usize;
        parameters.mbar = number("mbar", mbar.unwrap_or("8"))? as usize;
        parameters.truncate = number("truncate", truncate.unwrap_or("0"))?;
        parameters.checked()
    }
}

impl fmt::Display for Parameters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { n, log_q, bits, nbar, mbar, truncate, .. } = self;
        let table = self.table().iter().map(u32::to_string).collect::<Vec<_>>().join("/");
        write!(f, "frodo:n={n},logq={log_q},bits={bits},nbar={nbar},mbar={mbar},truncate={truncate},table={table}")
    }
}
