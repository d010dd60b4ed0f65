//! What parsing a public key once saves in each encapsulation.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use latkex::{Kem, ParsedPublicKey};
use latkex_stopwatch::{Contender, best_rounds, microseconds};

const ROUNDS: usize = 40;

/// The most that this scheme may take with a parsed key, as a share of what it takes from bytes.
const TARGET: (&str, f64) = ("ML-KEM-768", 0.6);

pub fn run(kems: &[Kem]) -> Result<()> {
    let mut contenders: Vec<Contender<1, latkex::Error>> = Vec::new();
    for kem in kems {
        let (_, public) = kem.generate()?;
        let parsed = ParsedPublicKey::from_bytes(kem, public.as_ref())?;
        contenders.push(Box::new(move || time(|| kem.encapsulate(public.as_ref()))));
        contenders.push(Box::new(move || time(|| parsed.encapsulate())));
    }
    let times = best_rounds(&mut contenders, ROUNDS, || ())?;

    let (target_scheme, target) = TARGET;
    println!("Back end {}. {target_scheme} must reach {target}.\n", latkex::backend());
    println!("{:<22}{:>16}{:>12}{:>8}", "Scheme", "From bytes, µs", "Parsed, µs", "Ratio");
    for (kem, &[[from_bytes], [parsed]]) in kems.iter().zip(times.as_chunks().0) {
        let ratio = parsed.div_duration_f64(from_bytes);
        let remark = if kem.name() == target_scheme && ratio > target { "  MISSED" } else { "" };
        println!("{kem:<22}{:>16.1}{:>12.1}{ratio:>8.2}{remark}", microseconds(from_bytes), microseconds(parsed));
    }
    Ok(())
}

fn time<T>(encapsulate: impl FnOnce() -> Result<T, latkex::Error>) -> Result<[Duration; 1], latkex::Error> {
    let start = Instant::now();
    black_box(encapsulate()?);
    Ok([start.elapsed()])
}
