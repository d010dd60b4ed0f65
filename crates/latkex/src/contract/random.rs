//! Where a scheme's random bytes come from.

use super::error::Error;
use alloc::string::ToString;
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
