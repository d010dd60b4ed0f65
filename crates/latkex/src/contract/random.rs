//! Where a scheme's random bytes come from.

use super::error::Error;
use alloc::string::ToString;
use core::ops::Range;
use latkex_kernels::checker::classify;
use latkex_kernels::secret::SecretBytes;
use latkex_kernels::{Backend, NoiseSource};
use rand_core::{TryCryptoRng, TryRng, utils::next_word_via_fill};

/// A source of secret random bytes.
pub(crate) trait Random {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error>;
}

impl dyn Random + '_ {
    pub(crate) fn draw<const N: usize>(&mut self) -> Result<SecretBytes<N>, Error> {
        let mut bytes = SecretBytes::ZERO;
        self.fill(&mut bytes[..])?;
        Ok(bytes)
    }

    /// A generator with a fresh 256-bit key, for one operation.
    pub(crate) fn noise_source(&mut self, backend: Backend) -> Result<NoiseSource, Error> {
        Ok(NoiseSource::new(backend, &*self.draw()?))
    }
}

/// A caller's generator as a [`Random`].
pub(crate) struct Generator<'a, R: ?Sized>(pub(crate) &'a mut R);

impl<R: TryCryptoRng + ?Sized> Random for Generator<'_, R> {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        self.0.try_fill_bytes(bytes).map_err(|error| Error::Randomness(error.to_string()))?;
        classify(bytes);
        Ok(())
    }
}

/// The most that is drawn ahead: ML-KEM's seed and a scalar of P-384.
const MOST_AHEAD: usize = 64 + 48;

/// Serves several draws of one operation with one call of the source, which may be a system call.
pub(crate) struct DrawnAhead<'a> {
    source: &'a mut dyn Random,
    bytes: SecretBytes<MOST_AHEAD>,
    unused: Range<usize>,
}

impl<'a> DrawnAhead<'a> {
    /// Its first draw takes `length` bytes from `source`, which the operation must be sure to need. So a stream of
    /// bytes serves the same purposes as it would without this.
    pub(crate) fn new(source: &'a mut dyn Random, length: usize) -> Self {
        Self { source, bytes: SecretBytes::ZERO, unused: 0..length }
    }
}

impl Random for DrawnAhead<'_> {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        if self.unused.is_empty() {
            return self.source.fill(bytes);
        }
        let unused = &mut self.bytes[self.unused.clone()];
        if self.unused.start == 0 {
            self.source.fill(unused)?;
        }
        bytes.copy_from_slice(&unused[..bytes.len()]);
        self.unused.start += bytes.len();
        Ok(())
    }
}

/// A "generator" that hands out the given bytes in order, and fails when they run out.
pub struct Replay<'a>(&'a [u8]);

impl<'a> Replay<'a> {
    /// Replays `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }
}

impl TryRng for Replay<'_> {
    type Error = Error;

    fn try_next_u32(&mut self) -> Result<u32, Error> {
        next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Error> {
        next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        let next = self.0.split_off(..bytes.len()).ok_or(Error::Unsupported("no bytes are left to replay"))?;
        bytes.copy_from_slice(next);
        Ok(())
    }
}

impl TryCryptoRng for Replay<'_> {}
