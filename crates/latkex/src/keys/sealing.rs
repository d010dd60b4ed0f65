//! Sealed messages for the typed keys.

use super::sets::{MlKem512, MlKem768, MlKem1024, ParameterSet, XWing};
use super::typed::{DecapsulationKey, EncapsulationKey};
use crate::contract::Error;
use crate::hpke::{Context, Text};
use alloc::vec::Vec;
use rand_core::TryCryptoRng;

/// A parameter set whose keys [seal and open messages](crate::hpke).
pub trait Sealing: ParameterSet {}

impl Sealing for XWing {}
impl Sealing for MlKem512 {}
impl Sealing for MlKem768 {}
impl Sealing for MlKem1024 {}

impl<S: Sealing> EncapsulationKey<S> {
    /// Encrypts `text` so that only this key's owner can open it.
    #[cfg(feature = "getrandom")]
    pub fn seal(&self, text: &[u8], context: &Context) -> Result<Vec<u8>, Error> {
        self.key.seal(text, context)
    }

    /// [`EncapsulationKey::seal`] with the caller's generator.
    pub fn seal_with_rng<R>(&self, text: &[u8], context: &Context, rng: &mut R) -> Result<Vec<u8>, Error>
    where
        R: TryCryptoRng + ?Sized,
    {
        self.key.seal_with_rng(text, context, rng)
    }
}

impl<S: Sealing> DecapsulationKey<S> {
    /// Decrypts what was sealed to this key in the same context, and refuses anything else.
    pub fn open(&self, sealed: &[u8], context: &Context) -> Result<Text, Error> {
        self.key.open(sealed, context)
    }
}
