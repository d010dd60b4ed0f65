//! Generators that a caller might bring. Their bytes and their failures are those of `getrandom`.

use std::convert::Infallible;
use std::hint::black_box;
use std::panic::resume_unwind;

use latkex::rand_core::{TryCryptoRng, TryRng, utils::next_word_via_fill};

macro_rules! generator {
    ($name:ident, $error:ty, $fill:ident) => {
        impl TryRng for $name {
            type Error = $error;

            fn try_next_u32(&mut self) -> Result<u32, $error> {
                next_word_via_fill(self)
            }

            fn try_next_u64(&mut self) -> Result<u64, $error> {
                next_word_via_fill(self)
            }

            fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), $error> {
                $fill(bytes)
            }
        }

        impl TryCryptoRng for $name {}
    };
}

/// Leaves its output on the stack, as a block cipher does. When it fails, it has written half of the buffer.
pub struct Careless;
generator!(Careless, getrandom::Error, fill_carelessly);

fn fill_carelessly(bytes: &mut [u8]) -> Result<(), getrandom::Error> {
    let mut block = [0; 256];
    let output = black_box(&mut block[..bytes.len()]);
    let outcome = getrandom::fill(output);
    let written = if outcome.is_ok() { bytes.len() } else { bytes.len() / 2 };
    bytes[..written].copy_from_slice(&output[..written]);
    outcome
}

/// Can report no failure, so it unwinds.
pub struct Panicking;
generator!(Panicking, Infallible, fill_or_unwind);

fn fill_or_unwind(bytes: &mut [u8]) -> Result<(), Infallible> {
    getrandom::fill(bytes).or_else(|_| resume_unwind(Box::new(())))
}
