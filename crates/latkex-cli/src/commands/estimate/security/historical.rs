//! The report in the convention of NewHope's preprint of 2015.

use latkex_estimate::Error;
use latkex_estimate::security::historical::{self, Attack, Delta};
use latkex_estimate::security::{Lwe, Secret};
use serde_json::json;

use super::super::report::{YARDSTICK, or_dash};
use super::{Args, block_size, instance};
use crate::outcome::Failure;
use crate::output::{self, Format};
use crate::table::Column::{Left, Right};
use crate::table::Table;

struct Row {
    /// b, and the best known and best plausible costs.
    figures: [Option<u32>; 3],
    note: Option<&'static str>,
}

impl Row {
    fn new(attack: Result<Option<Attack>, Error>) -> Result<Self, Error> {
        let without_figures = |reason| Self { figures: [None; 3], note: Some(reason) };
        match attack {
            Ok(Some(attack)) => Ok(Self {
                figures: [attack.block_size, attack.best_known, attack.best_plausible].map(Some),
                note: attack.caveat(),
            }),
            Ok(None) => {
                Ok(without_figures("no attack succeeds with a block size from 50 to 2n, which is no proof of security"))
            }
            Err(Error::OutsideModel(reason)) => Ok(without_figures(reason)),
            Err(error) => Err(error),
        }
    }
}

pub fn report(args: &Args, lwe: &Lwe, format: Format) -> Result<(), Failure> {
    let has_few_samples = args.samples.is_some_and(|samples| samples < args.n);
    if args.clipped || args.table.is_some() || args.secret != Secret::Noise || has_few_samples {
        return Err(Failure::usage("--model 2015 always uses n samples, and has no --clipped, --secret or --table"));
    }
    let (delta, formula) = match args.published_slip {
        true => (Delta::PublishedSlip, "the published slip in δ"),
        false => (Delta::Correct, "the correct δ"),
    };
    let log2_advantage = args.advantage.unwrap_or(-128.0);
    let rows = [
        ("primal", Row::new(historical::primal(lwe, delta))?),
        ("dual", Row::new(historical::dual(lwe, delta, log2_advantage))?),
    ];
    if format.json {
        let [primal, dual] = rows.map(|(_, Row { figures: [b, known, plausible], note })| {
            json!({"b": b, "m": args.n, "best_known": known, "best_plausible": plausible, "note": note})
        });
        return output::json(&json!({
            "model": "2015", "published_slip": args.published_slip, "log2_advantage": log2_advantage,
            "primal": primal, "dual": dual,
        }));
    }

    let mut table = Table::new([Left("Attack"), Right("b"), Right("Best known"), Right("Best plausible")]);
    for (name, row) in &rows {
        let [b, known, plausible] = row.figures;
        table.row([name.to_string(), block_size(b), or_dash(known), or_dash(plausible)]);
    }
    output::line(format_args!("{}, n samples", instance(lwe)))?;
    output::line(format_args!("Bits of cost in the `2015` convention, rounded up, with {formula}\n\n{table}\n"))?;
    output::line(format_args!(
        "The dual row is one distinguisher of advantage 2^{log2_advantage}, not a whole attack."
    ))?;
    for (name, row) in rows {
        row.note.map_or(Ok(()), |note| output::line(format_args!("{name}: {note}.")))?;
    }
    output::line(YARDSTICK)
}
