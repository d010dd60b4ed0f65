//! Whether a matrix could be noise, for checking a stored FrodoKEM key. It is one plain pass over the entries,
//! in their own layout. The standard has no such check.

use super::Matrix;
use crate::Backend;

impl Matrix {
    /// Returns 0 if every entry is in \[−bound, bound\] modulo 2^`log_q`, for a bound below 2^(`log_q` − 2).
    #[must_use]
    pub fn exceeds(&self, backend: Backend, log_q: u32, bound: i16) -> u8 {
        // Without the filling after the entries, which may hold anything.
        let matrix = Self::from_bytes(self.rows, self.columns, self.bytes());
        let spare_bits = 16 - log_q;
        let [low, high] = dispatch!(backend, |V| {
            let mut outside = V::zero();
            for &entry in V::view(&matrix.entries) {
                let centred = (entry << spare_bits).shr_signed(spare_bits);
                outside = outside | (V::splat(bound) - centred) | (V::splat(bound) + centred);
            }
            outside.signs()
        });
        low | high
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_judged_by_its_distance_from_a_multiple_of_q() {
        for backend in Backend::available() {
            for (log_q, bound) in [(15, 12), (16, 6)] {
                for entry in i16::MIN..=i16::MAX {
                    let mut matrix = Matrix::zeroed(3, 8);
                    matrix.entries_mut()[entry as usize % 24] = entry;
                    let residue = i32::from(entry).rem_euclid(1 << log_q);
                    let distance = residue.min((1 << log_q) - residue);
                    assert_eq!(matrix.exceeds(backend, log_q, bound) == 0, distance <= bound.into(), "{entry}");
                }
            }
        }
    }

    #[test]
    fn two_large_entries_do_not_cancel() {
        for backend in Backend::available() {
            for position in 1..64 {
                let mut matrix = Matrix::zeroed(8, 8);
                matrix.entries_mut()[0] = 13;
                matrix.entries_mut()[position] = 13;
                assert_ne!(matrix.exceeds(backend, 15, 12), 0, "at 0 and {position}");
            }
        }
    }
}
