//! Whether exchanges scale with cores, as they should when nothing is shared.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use latkex::Kem;

use crate::timing;

const ROUND: Duration = Duration::from_millis(50);
const ROUNDS: usize = 15;

pub struct Throughput {
    pub threads: usize,
    pub per_second: f64,
}

/// The best round on one thread, on each power of two, and on all cores.
pub fn measure(kem: &Kem) -> Result<Vec<Throughput>> {
    let cores = thread::available_parallelism()?.get();
    let counts = (0..).map(|power| 1 << power).take_while(|&count| count < cores).chain([cores]);
    let mut best: Vec<_> = counts.map(|threads| Throughput { threads, per_second: 0.0 }).collect();
    for _ in 0..ROUNDS {
        for best in &mut best {
            best.per_second = best.per_second.max(round(kem, best.threads)?);
        }
    }
    Ok(best)
}

fn round(kem: &Kem, threads: usize) -> Result<f64> {
    // One clock for all, so that threads which merely take turns add nothing.
    let start = Instant::now();
    let work = || {
        let mut exchanges = 0;
        while start.elapsed() < ROUND {
            timing::kem_exchange(kem)?;
            exchanges += 1;
        }
        Ok(exchanges)
    };
    let exchanges: Result<u32> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("an exchange does not panic")).sum()
    });
    Ok(f64::from(exchanges?) / start.elapsed().as_secs_f64())
}
