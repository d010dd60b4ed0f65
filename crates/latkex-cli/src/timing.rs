//! Timing on a machine that has other work: contenders take turns in short rounds, and each keeps its best round.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Long enough for warm caches, and short enough to fit between disturbances.
const ROUND: Duration = Duration::from_millis(3);

/// The times of one run's `N` steps.
pub type Steps<const N: usize> = [Duration; N];

/// Something that does its work once, and says how long each step took.
pub type Contender<'a, const N: usize, E> = Box<dyn FnMut() -> Result<Steps<N>, E> + 'a>;

/// For each contender, the median run of its best round. `after_round` is called between rounds.
pub fn best_rounds<const N: usize, E>(
    contenders: &mut [Contender<'_, N, E>],
    rounds: usize,
    mut after_round: impl FnMut(),
) -> Result<Vec<Steps<N>>, E> {
    // A first run may set up a generator or a table, and take a thousand times as long as the next.
    contenders.iter_mut().try_for_each(|contender| contender().map(drop))?;
    let mut best: Vec<Option<Steps<N>>> = vec![None; contenders.len()];
    for _ in 0..rounds {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            let (start, mut runs) = (Instant::now(), vec![contender()?]);
            while start.elapsed() < ROUND {
                runs.push(contender()?);
            }
            runs.sort_by_key(total);
            *best = best.iter().copied().chain([runs[runs.len() / 2]]).min_by_key(total);
        }
        after_round();
    }
    Ok(best.into_iter().flatten().collect())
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

/// Times one exchange with a scheme of the catalogue.
pub fn kem_exchange(kem: &latkex::Kem) -> Result<Steps<3>, latkex::Error> {
    exchange(
        || kem.generate(),
        |public| kem.encapsulate(public.as_ref()),
        |secret, ciphertext| secret.decapsulate(ciphertext.as_ref()),
    )
}

pub fn total<const N: usize>(steps: &Steps<N>) -> Duration {
    steps.iter().sum()
}

pub fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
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

    #[test]
    fn a_slow_first_run_does_not_count() {
        let mut is_first = true;
        let slow_to_start: Contender<'_, 1, ()> = Box::new(move || {
            let time = if std::mem::take(&mut is_first) { 2 * ROUND } else { Duration::ZERO };
            std::thread::sleep(time);
            Ok([time])
        });
        assert_eq!(best_rounds(&mut [slow_to_start], 1, || ()), Ok(vec![[Duration::ZERO]]));
    }
}
