//! `latkex estimate search`

use std::ops::RangeInclusive;

use latkex::Kem;
use latkex_estimate::noise::Gaussian;
use latkex_estimate::search::{Found, Goal, Grid, search};
use latkex_estimate::security::Model;
use serde_json::{Value, json};

use super::analysis::analyse;
use super::report::{Bits, YARDSTICK, short};
use super::threads;
use super::values::{Convention, log2_probability, range};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::output::{self, Format};
use crate::progress;
use crate::table::Column::{Left, Right};
use crate::table::Table;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(group = clap::ArgGroup::new("security").required(true).multiple(true))]
pub struct Args {
    /// The least classical security
    #[arg(long, value_name = "BITS", group = "security")]
    classical: Option<f64>,
    /// The least quantum security
    #[arg(long, value_name = "BITS", group = "security")]
    quantum: Option<f64>,
    /// The least plausible security
    #[arg(long, value_name = "BITS", group = "security")]
    plausible: Option<f64>,
    /// The model that those are in. The paper's search is --model frodo --paper-draws
    #[arg(long, value_enum, ignore_case = true, default_value = "core")]
    model: Convention,
    /// The greatest failure rate
    #[arg(long, value_name = "P", value_parser = log2_probability, default_value = "2^-32")]
    failure: f64,
    /// The least size of the key, which also gets the classical goal's bits, and twice those of the other two
    #[arg(long, value_name = "K", default_value_t = Goal::default().key_bits)]
    key_bits: u32,
    /// The random bits that one draw of noise may use
    #[arg(long, value_name = "R", default_value_t = Goal::default().random_bits)]
    random_bits: u32,
    /// Charge the Rényi loss for all four noise matrices, which is the default
    #[arg(long)]
    all_draws: bool,
    /// Charge it for only two, as the paper does
    #[arg(long, conflicts_with = "all_draws")]
    paper_draws: bool,
    /// The dimensions to try, up to 4096 [default: 256..1536]
    #[arg(long, value_name = "RANGE", value_parser = range)]
    n: Option<RangeInclusive<u32>>,
    /// The step between dimensions, a multiple of 8
    #[arg(long, default_value_t = Grid::default().dimension_step)]
    step: u32,
    /// The sizes of the modulus to try, in bits, up to 16 [default: 10..15]
    #[arg(long, value_name = "RANGE", value_parser = range)]
    logq: Option<RangeInclusive<u32>>,
    /// The variances to try
    #[arg(long, value_name = "V,…", value_parser = variance, value_delimiter = ',')]
    #[arg(default_values_t = Grid::default().variances)]
    variances: Vec<f64>,
    /// Try only this width of the matrices
    #[arg(long, value_name = "W")]
    width: Option<u32>,
    /// Print only the name of the first set, for use in another command
    #[arg(long)]
    name_only: bool,
}

fn variance(text: &str) -> Result<f64, std::num::ParseFloatError> {
    text.trim().parse()
}

pub fn run(args: Args, format: Format) -> Outcome {
    if args.name_only && format.json {
        return Err(Failure::usage("give --name-only or --json, not both"));
    }
    let Args { classical, quantum, plausible, key_bits, random_bits, .. } = args;
    let (model, all_draws) = (args.model.into(), args.all_draws || !args.paper_draws);
    let goal =
        Goal { classical, quantum, plausible, key_bits, random_bits, log2_failure: args.failure, all_draws, model };
    let grid = Grid {
        dimensions: args.n.unwrap_or(Grid::default().dimensions),
        dimension_step: args.step,
        log2_moduli: args.logq.unwrap_or(Grid::default().log2_moduli),
        variances: args.variances,
        width: args.width,
    };

    threads::start()?;
    let bar = progress::bar("Searching", 0);
    let found = search(&goal, &grid, |_, total| {
        bar.set_length(total as u64);
        bar.inc(1);
    })?;
    drop(bar);

    if let Some(caveat) = found.iter().find_map(|set| set.caveat) {
        output::warn(caveat);
    }
    let printed = match found.first() {
        _ if format.json => {
            let sets = found.iter().map(to_json).collect::<Result<Vec<_>, _>>()?;
            output::json(&json!({"model": goal.model.to_string(), "sets": sets}))
        }
        Some(first) if args.name_only => output::line(first.name()),
        Some(_) => print_table(&found, &goal),
        None => Ok(()),
    };
    if found.is_empty() {
        output::note("No parameters in the grid meet the goal. Try a wider one, such as --n 256..3072 --logq 10..16.");
        if grid.width.is_some() {
            output::note("That --width may not hold the key, which is twice as long as a quantum goal.");
        }
        if grid.variances.iter().any(|&variance| is_sparse(variance)) {
            output::note("A variance below 0.233 gives noise that is too sparse for the model, so it meets no goal.");
        }
        return Verdict::No.after(printed);
    }
    Verdict::Yes.after(printed)
}

fn is_sparse(variance: f64) -> bool {
    Gaussian::from_variance(variance).is_ok_and(Gaussian::is_sparse)
}

fn to_json(set: &Found) -> Result<Value, Failure> {
    let core = analyse(&Kem::by_name(&set.name()).map_err(Failure::usage)?, Model::Core)?.bits;
    let (shape, security) = (set.shape, set.security);
    Ok(json!({
        "name": set.name(), "bytes": set.bytes(),
        "n": shape.dimension, "logq": shape.log2_modulus, "bits": shape.bits, "width": shape.width,
        "variance": set.noise.variance(), "table": set.table.counts(), "order": set.order,
        "classical": security.classical, "quantum": security.quantum, "plausible": security.plausible,
        "log2_failure": set.failure.log2(), "note": set.caveat, "core": core,
    }))
}

fn print_table(found: &[Found], goal: &Goal) -> Result<(), Failure> {
    let figures = ["n", "lg q", "B", "Width", "Variance", "Bytes", "Classical", "Quantum", "Plausible"].map(Right);
    let mut table = Table::new(figures.into_iter().chain([Left("Failure")]));
    for set in found {
        let sizes = [set.shape.dimension, set.shape.log2_modulus, set.shape.bits, set.shape.width];
        let cells = sizes.iter().map(u32::to_string).chain([short(set.noise.variance()), set.bytes().to_string()]);
        table.row(cells.chain(Bits::from(set.security).cells()).chain([set.failure.to_string()]));
    }
    let matrices = if goal.all_draws { "all four" } else { "two of the four" };
    output::line(format_args!(
        "Security in the `{}` model, after the Rényi loss for {matrices} noise matrices\n\n{table}\n",
        goal.model
    ))?;
    found.iter().try_for_each(|set| output::line(set.name()))?;
    output::line(format_args!("\nBytes are as the paper counts them, without the 16 of the seed.\n{YARDSTICK}"))
}
