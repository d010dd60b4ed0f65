//! Doing several things at once. Every item is tried, and the error names all that failed.

use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};

/// Does `work` on each item, on all cores.
pub fn in_parallel<T: Sync>(items: &[T], work: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    on_threads(thread::available_parallelism()?.get(), items, work)
}

/// For work that mostly waits for other programs.
pub fn side_by_side<T: Sync>(items: &[T], work: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    on_threads(3, items, work)
}

fn on_threads<T: Sync>(threads: usize, items: &[T], work: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    let waiting = Mutex::new(items.iter());
    let next = || waiting.lock().expect("nothing panics under this lock").next();
    let worker = || std::iter::from_fn(next).filter_map(|item| work(item).err()).collect::<Vec<_>>();
    let failures: Vec<String> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
        let errors = workers.into_iter().flat_map(|worker| worker.join().expect("a worker panicked"));
        errors.map(|error| format!("{error:#}")).collect()
    });
    ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
    Ok(())
}
