//! Tells a scrap of a message from a scrap of a secret.
//!
//! A later frame may overwrite all but one byte of a public key, and any one byte is somewhere in the messages. But a
//! secret byte does not follow one and the same place in them through eight seeds: for each place, the odds are 2⁻⁶⁴.

use std::collections::HashSet;

use super::report::Report;
use super::words::Word;

const RUNS: usize = 8;
pub const MANY_SEEDS: [usize; RUNS] = [1, 2, 3, 4, 5, 6, 7, 8];

/// The values of one byte, in each run.
type History = [u8; RUNS];

pub struct PublicBytes<'a> {
    reports: &'a [Report; RUNS],
    histories: HashSet<History>,
}

impl<'a> PublicBytes<'a> {
    pub fn of(reports: &'a [Report; RUNS]) -> Self {
        let length = reports.iter().map(|report| report.transcript.len()).min().unwrap_or(0);
        let history = |place: usize| reports.each_ref().map(|report| report.transcript[place]);
        Self { reports, histories: (0..length).map(history).collect() }
    }

    /// Whether each byte of the word in this place is either the same in all runs, or a copy of a public one.
    pub fn explain(&self, place: &str) -> bool {
        let words = self.reports.each_ref().map(|report| report.word(place));
        let mut histories = (0..size_of::<Word>()).map(|byte| words.map(|word| word[byte]));
        histories.all(|history| history == [history[0]; RUNS] || self.histories.contains(&history))
    }
}
