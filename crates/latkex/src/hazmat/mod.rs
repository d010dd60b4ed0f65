//! Entry points for test vectors and for protocol designers. Misused, they give no security at all.
//!
//! ML-KEM and FrodoKEM take their seeds from the generator in the order of their standards, so [`Replay`] makes any
//! operation deterministic:
//!
//! ```
//! use latkex::{Kem, hazmat::Replay};
//!
//! let kem = Kem::by_name("ML-KEM-768")?;
//! let d_and_z = [7; 64];
//! let (_, first) = kem.generate_with_rng(&mut Replay::new(&d_and_z))?;
//! let (_, second) = kem.generate_with_rng(&mut Replay::new(&d_and_z))?;
//! assert_eq!(first, second);
//! # Ok::<(), latkex::Error>(())
//! ```

mod noise;
pub mod ntru;
pub mod x25519;

use crate::{Error, Kem};
use rand_core::{TryCryptoRng, TryRng, utils::next_word_via_fill};

pub use noise::{InitiatorNoise, ResponderNoise, encapsulate_with_noise, generate_with_noise};

/// One way of running the kernels. All give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend(pub(crate) latkex_kernels::Backend);

impl Backend {
    /// Every back end that this CPU has, slowest first, whatever `LATKEX_BACKEND` says.
    pub fn available() -> impl Iterator<Item = Self> {
        latkex_kernels::Backend::available().map(Self)
    }

    /// The back end's name, as [`backend`](crate::backend) would give it.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The same scheme, with all its operations and those of its secrets on this back end.
    pub fn run(self, kem: &Kem) -> Kem {
        kem.clone().on(self.0)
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
        bytes
            .copy_from_slice(self.0.split_off(..bytes.len()).ok_or(Error::Unsupported("no bytes are left to replay"))?);
        Ok(())
    }
}

impl TryCryptoRng for Replay<'_> {}
