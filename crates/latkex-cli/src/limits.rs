//! Limits on time and on open files.

use std::time::Duration;

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    match text.trim().trim_end_matches('s').parse() {
        Ok(seconds @ 0.001..=3600.0) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a number of seconds from 0.001 to 3600"),
    }
}

/// Asks the system for more open files than the usual 1,024, and returns how many sockets we may have.
pub fn raise_open_files() -> usize {
    const WANTED: u64 = 16_384;
    const FOR_OTHER_USES: u64 = 32;
    rlimit::increase_nofile_limit(WANTED).unwrap_or(256).min(WANTED).saturating_sub(FOR_OTHER_USES).max(2) as usize
}
