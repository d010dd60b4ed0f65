//! Timing on a machine that has other work: contenders take turns in short rounds, so that a disturbance meets all of
//! them alike. It serves the `latkex` program and its benchmarks, and is not a stable interface.

pub mod contenders;

use std::hint::black_box;
use std::time::{Duration, Instant};

/// The times of one run's `N` steps.
pub type Steps<const N: usize> = [Duration; N];

/// Something that does its work once, and says how long each step took.
pub type Contender<'a, const N: usize, E = anyhow::Error> = Box<dyn FnMut() -> Result<Steps<N>, E> + 'a>;

/// The least that a contender does in a round.
#[derive(Clone, Copy)]
pub struct Round {
    /// How long it goes on.
    pub time: Duration,
    /// How often it runs: once or more.
    pub runs: usize,
}

impl Round {
    /// Long enough for warm caches, and short enough to fit between disturbances.
    pub const SHORT: Self = Self { time: Duration::from_millis(3), runs: 1 };
}

/// For each contender, the median run of each round. `after_round` is called between rounds.
pub fn race<const N: usize, E>(
    contenders: &mut [Contender<'_, N, E>],
    rounds: usize,
    least: Round,
    mut after_round: impl FnMut(),
) -> Result<Vec<Vec<Steps<N>>>, E> {
    // A first run may set up a generator or a table, and take a thousand times as long as the next.
    contenders.iter_mut().try_for_each(|contender| contender().map(drop))?;
    let mut medians = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for (contender, medians) in contenders.iter_mut().zip(&mut medians) {
            let (start, mut runs) = (Instant::now(), vec![contender()?]);
            while runs.len() < least.runs || start.elapsed() < least.time {
                runs.push(contender()?);
            }
            runs.sort_by_key(total);
            medians.push(runs[runs.len() / 2]);
        }
        after_round();
    }
    Ok(medians)
}

/// For each contender, the best of its rounds in a [`race`].
pub fn best_rounds<const N: usize, E>(
    contenders: &mut [Contender<'_, N, E>],
    rounds: usize,
    after_round: impl FnMut(),
) -> Result<Vec<Steps<N>>, E> {
    let all = race(contenders, rounds, Round::SHORT, after_round)?;
    Ok(all.into_iter().filter_map(|rounds| rounds.into_iter().min_by_key(total)).collect())
}

/// Times one whole exchange, bytes to bytes. Wiping and freeing what it made is part of the last step.
pub fn exchange<Secret, Public, Ciphertext, Shared, E>(
    generate: impl FnOnce() -> Result<(Secret, Public), E>,
    encapsulate: impl FnOnce(&Public) -> Result<(Ciphertext, Shared), E>,
    decapsulate: impl FnOnce(Secret, &Ciphertext) -> Result<Shared, E>,
) -> Result<Steps<3>, E> {
    let start = Instant::now();
    let (secret, public) = black_box(generate()?);
    let generated = Instant::now();
    let (ciphertext, sent) = black_box(encapsulate(&public)?);
    let encapsulated = Instant::now();
    let received = black_box(decapsulate(secret, &ciphertext)?);
    drop((public, ciphertext, sent, received));
    Ok([generated - start, encapsulated - generated, encapsulated.elapsed()])
}

/// Times one call, and the dropping of its result.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

/// The time of a whole run.
pub fn total<const N: usize>(steps: &Steps<N>) -> Duration {
    steps.iter().sum()
}

/// The unit of the reports.
pub fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

/// What the times were measured on. Only Linux tells, and not on every architecture.
pub fn cpu_name() -> Option<String> {
    let cpu_info = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    let (_, name) = cpu_info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'))?;
    Some(name.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_contender_keeps_its_own_best_round() {
        let round = std::cell::Cell::new(0);
        let replaying = |times: [u64; 3]| -> Contender<'_, 1, ()> {
            let round = &round;
            Box::new(move || Ok([Duration::from_secs(times[round.get()])]))
        };
        let best = best_rounds(&mut [replaying([5, 2, 9]), replaying([7, 8, 6])], 3, || round.set(round.get() + 1));
        assert_eq!(best, Ok(vec![[Duration::from_secs(2)], [Duration::from_secs(6)]]));
    }

    /// Takes no time, except that one of its runs outlasts a round.
    fn slow_in_run(slow: usize) -> Contender<'static, 1, ()> {
        let mut runs = 0..;
        Box::new(move || {
            let time = if runs.next() == Some(slow) { 2 * Round::SHORT.time } else { Duration::ZERO };
            std::thread::sleep(time);
            Ok([time])
        })
    }

    #[test]
    fn a_slow_first_run_does_not_count() {
        assert_eq!(best_rounds(&mut [slow_in_run(0)], 1, || ()), Ok(vec![[Duration::ZERO]]));
    }

    #[test]
    fn a_run_that_outlasts_a_round_of_several_does_not_count() {
        let least = Round { runs: 5, ..Round::SHORT };
        assert_eq!(race(&mut [slow_in_run(1)], 2, least, || ()), Ok(vec![vec![[Duration::ZERO]; 2]]));
    }
}
