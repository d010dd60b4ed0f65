//! The matrix and the noise, from their seeds (FIPS 203, section 4.2.2).
//!
//! The standard hashes for one polynomial at a time. Here all the hashes of a step run first, side by side in Keccak's
//! lanes, and the polynomials are then read from their outputs. No other file of ML-KEM arranges that.

use core::mem::ManuallyDrop;
use latkex_kernels::Backend;
use latkex_kernels::keccak::{Deferred, Job, SHAKE128 as XOF, SHAKE256 as PRF};
use latkex_kernels::ml_kem::{Poly, SLACK, Transform};
use latkex_kernels::secret::SecretBytes;

/// PRF_η gives this many bytes for each unit of η.
const BYTES_PER_ETA: usize = 64;
/// The most noise is that of encryption at rank 4: nine polynomials with η = 2.
const MOST_NOISE_BYTES: usize = 9 * 2 * BYTES_PER_ETA;

/// The values of the counter N, for hash jobs to borrow.
static COUNTERS: [[u8; 1]; 9] = [[0], [1], [2], [3], [4], [5], [6], [7], [8]];

/// `INDICES[j][i]` is j ‖ i, for hash jobs to borrow.
static INDICES: [[[u8; 2]; 4]; 4] = {
    const fn starting_with(j: u8) -> [[u8; 2]; 4] {
        [[j, 0], [j, 1], [j, 2], [j, 3]]
    }
    [starting_with(0), starting_with(1), starting_with(2), starting_with(3)]
};

/// The outputs of PRF_η(seed, N) for N = 0, 1, 2, …, end to end.
pub(super) struct Noise {
    bytes: SecretBytes<{ MOST_NOISE_BYTES + SLACK }>,
    /// How many bytes have become polynomials.
    used: usize,
}

impl Noise {
    pub(super) const EMPTY: Self = Self { bytes: SecretBytes::ZERO, used: 0 };

    /// Prepares one polynomial for each η, and computes the deferred hashes meanwhile.
    pub(super) fn expand(&mut self, seed: &[u8], etas: impl Iterator<Item = usize>, mut deferred: Deferred) {
        deferred.run_with(self.jobs(seed, etas));
    }

    /// `poly` ← SamplePolyCBD_η(PRF_η(seed, N)), and N ← N + 1. Each η is the one that was prepared for.
    pub(super) fn sample_next(&mut self, backend: Backend, eta: usize, poly: &mut Poly) {
        poly.sample(backend, eta, &self.bytes[self.used..]);
        self.used += BYTES_PER_ETA * eta;
    }

    fn jobs<'a>(&'a mut self, seed: &'a [u8], etas: impl Iterator<Item = usize>) -> impl Iterator<Item = Job<'a>> {
        let mut room = &mut self.bytes[..];
        etas.zip(&COUNTERS).map_while(move |(eta, counter)| {
            let output = room.split_off_mut(..BYTES_PER_ETA * eta)?;
            Some(PRF.job(seed, counter, output))
        })
    }
}

/// The matrix Â, with Â\[i, j\] = SampleNTT(ρ ‖ j ‖ i).
#[derive(Clone)]
pub(super) struct Matrix<const K: usize> {
    /// They are public, so dropping them need not wipe them.
    columns: ManuallyDrop<[[Transform; K]; K]>,
}

impl<const K: usize> Matrix<K> {
    pub(super) const EMPTY: Self = Self { columns: ManuallyDrop::new([const { [Transform::ZERO; K] }; K]) };

    /// Sets every entry from ρ, and computes the deferred hashes meanwhile.
    pub(super) fn expand(&mut self, backend: Backend, rho: &[u8], deferred: Deferred) {
        self.expand_between(backend, rho, deferred, core::iter::empty());
    }

    /// [`Matrix::expand`] and [`Noise::expand`] together, so that the noise fills the lanes that the matrix leaves.
    pub(super) fn expand_with_noise(
        &mut self,
        backend: Backend,
        rho: &[u8],
        noise: &mut Noise,
        sigma: &[u8],
        etas: impl Iterator<Item = usize>,
    ) {
        self.expand_between(backend, rho, Deferred::new(backend), noise.jobs(sigma, etas));
    }

    pub(super) fn row(&self, i: usize) -> [&Transform; K] {
        self.columns.each_ref().map(|column| &column[i])
    }

    /// Column j of Â, which is row j of Âᵀ.
    pub(super) fn column(&self, j: usize) -> [&Transform; K] {
        self.columns[j].each_ref()
    }

    /// Lanes stay fullest if hashes start in order of length: the deferred ones, the entries', and then `short_jobs`.
    fn expand_between<'a>(
        &mut self,
        backend: Backend,
        rho: &[u8],
        mut deferred: Deferred,
        short_jobs: impl Iterator<Item = Job<'a>>,
    ) {
        let indices = |entry: usize| &INDICES[entry / K][entry % K];
        let entries = self.columns.as_flattened_mut();
        let entry_jobs = (entries.iter_mut().enumerate())
            .map(|(entry, transform)| XOF.job(rho, indices(entry), transform.stream_mut()));
        deferred.run_with(entry_jobs.chain(short_jobs.map(|job| job.shortened())));
        for (entry, transform) in entries.iter_mut().enumerate() {
            transform.sample_vartime(backend, rho, indices(entry));
        }
    }
}
