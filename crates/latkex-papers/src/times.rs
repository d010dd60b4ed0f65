//! Our times. The papers give typical times and not best ones, so every round counts here.

use std::array;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use latkex::{CachingInitiator, Kem};
use latkex_stopwatch::{Contender, Round, exchange, microseconds, race};

use crate::figure::Value;

/// The rounds in which the Tor paper's quartiles get as many runs as the paper made.
pub const DEFAULT_ROUNDS: u16 = 128;
/// One interrupted run may use up a whole round. Among five, it is not the median.
const ROUND: Round = Round { runs: 5, ..Round::SHORT };
/// The calls of a single operation between two readings of the clock, which can take as long as one call.
const BATCH: u32 = 32;

pub struct Stopwatch<'a> {
    pub rounds: usize,
    pub after_round: &'a dyn Fn(),
}

/// The times of one step, in microseconds.
pub struct Times(Vec<f64>);

impl Stopwatch<'_> {
    /// For each contender and step, a time from each round.
    pub fn race<const COUNT: usize, const N: usize>(
        &self,
        mut contenders: [Contender<'_, N>; COUNT],
    ) -> Result<[[Times; N]; COUNT]> {
        let rounds = race(&mut contenders, self.rounds, ROUND, self.after_round)?;
        Ok(array::from_fn(|contender| by_step(&rounds[contender])))
    }

    /// [`Stopwatch::race`] for contenders of one step.
    pub fn race_operations<const COUNT: usize>(&self, operations: [Contender<'_, 1>; COUNT]) -> Result<[Times; COUNT]> {
        Ok(self.race(operations)?.map(|[times]| times))
    }

    /// For each step, the time of every run, disturbed or not.
    pub fn every_run<const N: usize>(&self, runs_a_round: usize, contender: Contender<'_, N>) -> Result<[Times; N]> {
        let one_run = Round { runs: 1, time: Duration::ZERO };
        Ok(by_step(&race(&mut [contender], self.rounds * runs_a_round, one_run, || ())?[0]))
    }
}

fn by_step<const N: usize>(runs: &[[Duration; N]]) -> [Times; N] {
    array::from_fn(|step| Times(runs.iter().map(|run| microseconds(run[step])).collect()))
}

impl Times {
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// The sample standard deviation.
    fn deviation(&self) -> f64 {
        let mean = self.mean();
        let squares: f64 = self.0.iter().map(|time| (time - mean).powi(2)).sum();
        (squares / (self.0.len() - 1) as f64).sqrt()
    }

    pub fn quartiles(&self) -> [f64; 3] {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        [1, 2, 3].map(|quarters| sorted[sorted.len() * quarters / 4])
    }

    /// What a table shows unless it gives a spread, because a disturbed round does not move it.
    pub fn median(&self) -> f64 {
        self.quartiles()[1]
    }

    pub fn microseconds(&self) -> Value {
        Value::measured(self.median())
    }

    pub fn milliseconds(&self) -> Value {
        Value::measured(self.median() / 1e3)
    }

    pub fn milliseconds_with_deviation(&self) -> Value {
        Value::with_deviation(self.mean() / 1e3, self.deviation() / 1e3)
    }
}

/// A single operation. It must pass its inputs through `black_box`, or its calls could be merged.
pub fn operation<'a, T>(mut call: impl FnMut() -> Result<T> + 'a) -> Contender<'a, 1> {
    Box::new(move || {
        let start = Instant::now();
        for _ in 0..BATCH {
            black_box(&call()?);
        }
        Ok([start.elapsed() / BATCH])
    })
}

/// An exchange whose initiator keeps its public parameter.
pub fn cached_exchange(kem: &Kem) -> Result<Contender<'_, 3>> {
    let mut initiator = CachingInitiator::new(kem, Duration::from_secs(3600))?;
    Ok(Box::new(move || {
        Ok(exchange(
            || initiator.generate(),
            |public| kem.encapsulate(public.as_ref()),
            |secret, ciphertext| secret.decapsulate(ciphertext.as_ref()),
        )?)
    }))
}

/// Fresh bytes from the operating system.
pub fn seed<const N: usize>() -> Result<[u8; N]> {
    let mut seed = [0; N];
    getrandom::fill(&mut seed).map_err(|error| anyhow!("{error}"))?;
    Ok(seed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_are_those_of_the_times() {
        let times = Times(vec![14000.0, 1000.0, 3000.0, 5000.0, 6000.0, 2000.0, 4000.0]);
        assert_eq!(times.quartiles(), [2000.0, 4000.0, 6000.0]);
        assert_eq!(times.milliseconds().text, "4.00");
        assert_eq!(times.milliseconds_with_deviation().text, "5.00 ± 4.32");
    }

    #[test]
    fn each_contender_and_step_keeps_its_own_times() {
        let taking = |steps: [u64; 2]| -> Contender<'_, 2> { Box::new(move || Ok(steps.map(Duration::from_micros))) };
        let times = Stopwatch { rounds: 2, after_round: &|| () }.race([taking([1, 2]), taking([3, 4])]).unwrap();
        assert_eq!(times.map(|steps| steps.map(|step| step.0)), [[[1.0; 2], [2.0; 2]], [[3.0; 2], [4.0; 2]]]);
    }
}
