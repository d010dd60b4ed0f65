//! Our times. Contenders take turns in short rounds, as in `latkex bench`. But the papers give typical times and not
//! best ones, so every round counts here.

use std::array;
use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use latkex::{CachingInitiator, Kem};

use super::figure::Value;
use super::model::Fallible;
use crate::timing::{self, Steps, microseconds};

pub const DEFAULT_ROUNDS: u16 = 128;
const TURN: Duration = Duration::from_millis(3);
/// One interrupted run may use up a whole turn. Among this many, it is not the median.
const FEWEST_RUNS: usize = 5;
/// The calls of a single operation between two readings of the clock, which can take as long as one call.
const BATCH: u32 = 32;

pub type Contender<'a, const N: usize> = timing::Contender<'a, N, Box<dyn Error>>;

pub struct Stopwatch<'a> {
    rounds: usize,
    bar: &'a ProgressBar,
}

/// The times of one step, in microseconds.
pub struct Times(Vec<f64>);

impl<'a> Stopwatch<'a> {
    pub fn new(rounds: u16, bar: &'a ProgressBar) -> Self {
        Self { rounds: rounds.into(), bar }
    }

    /// For each contender and step, a time from each round: the median of its turn.
    pub fn race<const COUNT: usize, const N: usize>(
        &self,
        mut contenders: [Contender<'_, N>; COUNT],
    ) -> Fallible<[[Times; N]; COUNT]> {
        let mut all: [[Times; N]; COUNT] = array::from_fn(|_| array::from_fn(|_| Times(Vec::new())));
        for _ in 0..self.rounds {
            for (contender, steps) in contenders.iter_mut().zip(&mut all) {
                for (times, in_turn) in steps.iter_mut().zip(take_turn(contender)?) {
                    times.0.push(in_turn.median());
                }
            }
            self.bar.tick();
        }
        Ok(all)
    }

    /// [`Stopwatch::race`] for contenders of one step.
    pub fn race_operations<const COUNT: usize>(
        &self,
        operations: [Contender<'_, 1>; COUNT],
    ) -> Fallible<[Times; COUNT]> {
        Ok(self.race(operations)?.map(|[times]| times))
    }

    /// For each step, the time of every run, disturbed or not.
    pub fn every_run<const N: usize>(
        &self,
        runs_a_round: usize,
        mut contender: Contender<'_, N>,
    ) -> Fallible<[Times; N]> {
        let mut runs = Vec::new();
        for _ in 0..self.rounds {
            for _ in 0..runs_a_round {
                runs.push(contender()?);
            }
            self.bar.tick();
        }
        Ok(by_step(&runs))
    }
}

fn take_turn<const N: usize>(contender: &mut Contender<'_, N>) -> Fallible<[Times; N]> {
    let start = Instant::now();
    let mut runs = Vec::new();
    while runs.len() < FEWEST_RUNS || start.elapsed() < TURN {
        runs.push(contender()?);
    }
    Ok(by_step(&runs))
}

fn by_step<const N: usize>(runs: &[Steps<N>]) -> [Times; N] {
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
pub fn operation<'a, T>(mut call: impl FnMut() -> Fallible<T> + 'a) -> Contender<'a, 1> {
    Box::new(move || {
        let start = Instant::now();
        for _ in 0..BATCH {
            black_box(&call()?);
        }
        Ok([start.elapsed() / BATCH])
    })
}

/// The three steps of an exchange.
pub fn exchange(kem: &Kem) -> Contender<'_, 3> {
    Box::new(|| Ok(timing::kem_exchange(kem)?))
}

/// The same, for an initiator that keeps its public parameter.
pub fn cached_exchange(kem: &Kem) -> Fallible<Contender<'_, 3>> {
    let mut initiator = CachingInitiator::new(kem, Duration::from_secs(3600))?;
    Ok(Box::new(move || {
        Ok(timing::exchange(
            || initiator.generate(),
            |public| kem.encapsulate(public.as_ref()),
            |secret, ciphertext| secret.decapsulate(ciphertext.as_ref()),
        )?)
    }))
}

/// Fresh bytes from the operating system.
pub fn seed<const N: usize>() -> Fallible<[u8; N]> {
    let mut seed = [0; N];
    getrandom::fill(&mut seed).map_err(|error| error.to_string())?;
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
        let times = Stopwatch::new(2, &ProgressBar::hidden()).race([taking([1, 2]), taking([3, 4])]).unwrap();
        assert_eq!(times.map(|steps| steps.map(|step| step.0)), [[[1.0; 2], [2.0; 2]], [[3.0; 2], [4.0; 2]]]);
    }

    #[test]
    fn a_run_that_outlasts_its_turn_does_not_count() {
        let mut is_first = true;
        let interrupted: Contender<'_, 1> = Box::new(move || {
            let time = if std::mem::take(&mut is_first) { 2 * TURN } else { Duration::ZERO };
            std::thread::sleep(time);
            Ok([time])
        });
        let [times] = Stopwatch::new(2, &ProgressBar::hidden()).race_operations([interrupted]).unwrap();
        assert_eq!(times.0, [0.0; 2]);
    }
}
