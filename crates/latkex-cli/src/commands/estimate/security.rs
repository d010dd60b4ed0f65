//! `latkex estimate security`

use latkex_estimate::Modulus;
use latkex_estimate::noise::{Divergence, Table as NoiseTable};
use latkex_estimate::security::historical::{self, Delta};
use latkex_estimate::security::{self, Lwe, Model};
use serde::Serialize;
use serde_json::json;

use super::report::{Bits, YARDSTICK, or_dash, short};
use super::values::{Width, log2_probability};
use crate::outcome::{Failure, Outcome, Verdict};
use crate::output::{self, Format};
use crate::table::Column::{Left, Right};
use crate::table::Table;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// The dimension; for a ring or a module, the degree times the rank
    #[arg(long)]
    n: u32,
    /// The modulus, such as 32768, 2^15 or 2^32-1
    #[arg(long)]
    q: Modulus,
    #[command(flatten)]
    width: Width,
    /// The most samples that the attacker has [default: 2n]
    #[arg(long, value_name = "M")]
    samples: Option<u32>,
    /// How a block size becomes a cost
    #[arg(long, value_enum, ignore_case = true, default_value = "core")]
    model: Convention,
    /// Run the primal attack on the clipped profile, as ML-KEM's designers do
    #[arg(long)]
    clipped: bool,
    /// Also show what is left after the Rényi loss of this noise table
    #[arg(long, value_name = "T0,T1,…", allow_hyphen_values = true, requires = "draws")]
    table: Option<NoiseTable>,
    /// How many values one exchange draws from the table
    #[arg(long, value_name = "N", requires = "table", value_parser = clap::value_parser!(u64).range(1..))]
    draws: Option<u64>,
    /// With --model 2015: the advantage that the dual attack must reach [default: 2^-128]
    #[arg(long, value_name = "P", value_parser = log2_probability)]
    advantage: Option<f64>,
    /// With --model 2015: repeat the slip in δ that the published table was computed with
    #[arg(long)]
    published_slip: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Convention {
    /// A sieve costs 2^(c·b), as for NewHope and ML-KEM
    Core,
    /// A sieve costs b·2^(c·b), as for Frodo and FrodoKEM
    Frodo,
    /// NewHope's preprint of 2015: m = n and no repetition. Of historical interest only
    #[value(name = "2015")]
    Of2015,
}

/// Every figure is null where the attack has no cost, and `note` says why.
#[derive(Serialize)]
struct Attack {
    b: Option<u32>,
    m: Option<u32>,
    #[serde(flatten)]
    bits: Bits,
    #[serde(skip_serializing_if = "Option::is_none")]
    after_renyi_loss: Option<Bits>,
    note: Option<&'static str>,
}

pub fn run(args: Args, format: Format) -> Outcome {
    let noise = args.width.gaussian()?.ok_or_else(|| Failure::usage("give the noise as --variance or --sigma"))?;
    let samples = args.samples.unwrap_or(args.n.saturating_mul(2));
    let lwe = Lwe { dimension: args.n, modulus: args.q, noise, samples };
    match args.model {
        Convention::Core => report(&args, &lwe, Model::Core, format)?,
        Convention::Frodo => report(&args, &lwe, Model::Frodo, format)?,
        Convention::Of2015 => report_of_2015(&args, &lwe, format)?,
    }
    Ok(Verdict::Yes)
}

fn report(args: &Args, lwe: &Lwe, model: Model, format: Format) -> Result<(), Failure> {
    if args.advantage.is_some() || args.published_slip {
        return Err(Failure::usage("--advantage and --published-slip need --model 2015"));
    }
    let estimate = if args.clipped { lwe.estimate_clipped(model)? } else { lwe.estimate(model)? };
    let divergence = args.table.as_ref().map(|table| Divergence::of_table(table, lwe.noise)).transpose()?;
    let describe = |outcome: security::Outcome| {
        let attack = outcome.attack();
        let after_loss = |attack: security::Attack| {
            let (divergence, draws) = divergence.as_ref().zip(args.draws)?;
            Some(attack.cost.map(|bits| divergence.remaining_security(bits, draws)).into())
        };
        Attack {
            b: attack.map(|attack| attack.block_size),
            m: attack.map(|attack| attack.samples),
            bits: attack.map(|attack| attack.cost.into()).unwrap_or_default(),
            after_renyi_loss: attack.and_then(after_loss),
            note: outcome.caveat(),
        }
    };
    let attacks = [("primal", describe(estimate.primal)), ("dual", describe(estimate.dual))];
    let profile = if args.clipped { "clipped" } else { "plain" };
    if format.json {
        let [(_, primal), (_, dual)] = attacks;
        return output::json(&json!({"model": model.to_string(), "profile": profile, "primal": primal, "dual": dual}));
    }

    let mut table =
        Table::new([Left("Attack"), Right("m"), Right("b"), Right("Classical"), Right("Quantum"), Right("Plausible")]);
    for (name, attack) in &attacks {
        table.row([name.to_string(), or_dash(attack.m), block_size(attack.b)].into_iter().chain(attack.bits.cells()));
        if let Some(after) = attack.after_renyi_loss {
            table.row(["  after the Rényi loss", "", ""].map(String::from).into_iter().chain(after.cells()));
        }
    }
    output::line(format_args!("{}, at most {} samples", instance(lwe), lwe.samples))?;
    output::line(format_args!("Bits of core-SVP cost in the `{model}` model, {profile} primal profile\n\n{table}\n"))?;
    print_notes(attacks.map(|(name, attack)| (name, attack.note)))
}

fn report_of_2015(args: &Args, lwe: &Lwe, format: Format) -> Result<(), Failure> {
    if args.clipped || args.table.is_some() || args.samples.is_some_and(|samples| samples < args.n) {
        return Err(Failure::usage("--model 2015 always uses n samples, and has no --clipped or --table"));
    }
    let (delta, formula) = match args.published_slip {
        true => (Delta::PublishedSlip, "the published slip in δ"),
        false => (Delta::Correct, "the correct δ"),
    };
    let log2_advantage = args.advantage.unwrap_or(-128.0);
    let attacks =
        [("primal", historical::primal(lwe, delta)?), ("dual", historical::dual(lwe, delta, log2_advantage)?)];
    let note = |attack: Option<historical::Attack>| match attack {
        Some(attack) => attack.caveat(),
        None => Some("no attack succeeds with a block size from 50 to 2n, which is no proof of security"),
    };
    let figures = |attack: Option<historical::Attack>| {
        attack.map_or([None; 3], |attack| [attack.block_size, attack.best_known, attack.best_plausible].map(Some))
    };
    if format.json {
        let [primal, dual] = attacks.map(|(_, attack)| {
            let [b, known, plausible] = figures(attack);
            json!({"b": b, "m": args.n, "best_known": known, "best_plausible": plausible, "note": note(attack)})
        });
        return output::json(&json!({
            "model": "2015", "published_slip": args.published_slip, "log2_advantage": log2_advantage,
            "primal": primal, "dual": dual,
        }));
    }

    let mut table = Table::new([Left("Attack"), Right("b"), Right("Best known"), Right("Best plausible")]);
    for (name, attack) in attacks {
        let [b, known, plausible] = figures(attack);
        table.row([name.to_owned(), block_size(b), or_dash(known), or_dash(plausible)]);
    }
    output::line(format_args!("{}, n samples", instance(lwe)))?;
    output::line(format_args!("Bits of cost in the `2015` convention, rounded up, with {formula}\n\n{table}\n"))?;
    output::line(format_args!(
        "The dual row is one distinguisher of advantage 2^{log2_advantage}, not a whole attack."
    ))?;
    print_notes(attacks.map(|(name, attack)| (name, note(attack))))
}

fn instance(lwe: &Lwe) -> String {
    let (sigma, variance) = (short(lwe.noise.sigma()), short(lwe.noise.variance()));
    format!("n = {}, q = {}, σ = {sigma} (variance {variance})", lwe.dimension, lwe.modulus)
}

fn block_size(b: Option<u32>) -> String {
    if b == Some(security::LEAST_BLOCK_SIZE) { format!("≤ {}", security::LEAST_BLOCK_SIZE) } else { or_dash(b) }
}

fn print_notes(notes: [(&str, Option<&str>); 2]) -> Result<(), Failure> {
    for (name, note) in notes {
        note.map_or(Ok(()), |note| output::line(format_args!("{name}: {note}.")))?;
    }
    output::line(YARDSTICK)
}
