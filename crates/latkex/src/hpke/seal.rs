//! The sender's side.

use super::layout::{Layout, check_limit};
use super::schedule::Keys;
use super::suite::Context;
use super::text::zeroed;
use crate::contract::Error;
#[cfg(feature = "getrandom")]
use crate::contract::Input;
use crate::public_key::ParsedPublicKey;
use alloc::vec::Vec;
use latkex_kernels::guard::try_guarded;
use latkex_kernels::secret::declassify;
use rand_core::TryCryptoRng;

impl ParsedPublicKey {
    /// Encrypts `text` so that only this key's owner can [open](crate::SecretKey::open) it. The scheme must be X-Wing
    /// or ML-KEM. See [the module's example](crate::hpke).
    #[cfg(feature = "getrandom")]
    pub fn seal(&self, text: &[u8], context: &Context) -> Result<Vec<u8>, Error> {
        self.seal_with_rng(text, context, &mut getrandom::SysRng)
    }

    /// [`ParsedPublicKey::seal`] with the caller's generator. One that repeats its output gives both texts away.
    pub fn seal_with_rng<R>(&self, text: &[u8], context: &Context, rng: &mut R) -> Result<Vec<u8>, Error>
    where
        R: TryCryptoRng + ?Sized,
    {
        let mut sealed = zeroed(Layout::of_text(self.kem(), text.len())?.sealed_len())?;
        self.seal_parts(Some(text), &mut sealed, context, rng)?;
        Ok(sealed)
    }

    /// [`ParsedPublicKey::seal`] into a buffer of [`Layout::sealed_len`] bytes. A failure leaves it as it was.
    #[cfg(feature = "getrandom")]
    pub fn seal_into(&self, text: &[u8], context: &Context, sealed: &mut [u8]) -> Result<(), Error> {
        Input::Buffer.check_length(sealed, Layout::of_text(self.kem(), text.len())?.sealed_len())?;
        self.seal_parts(Some(text), sealed, context, &mut getrandom::SysRng)
    }

    /// The same for a buffer that holds the text already, at [`Layout::text`].
    #[cfg(feature = "getrandom")]
    pub fn seal_in_place(&self, message: &mut [u8], context: &Context) -> Result<(), Error> {
        self.seal_parts(None, message, context, &mut getrandom::SysRng)
    }

    /// RFC 9180's SealBase. The text is copied from `source`, if it is not in its place.
    fn seal_parts<R>(
        &self,
        source: Option<&[u8]>,
        sealed: &mut [u8],
        context: &Context,
        rng: &mut R,
    ) -> Result<(), Error>
    where
        R: TryCryptoRng + ?Sized,
    {
        let layout = Layout::of_sealed(self.kem(), sealed.len())?;
        check_limit(context.info.len().max(context.aad.len()))?;
        let (enc, rest) = sealed.split_at_mut(layout.text().start);
        let (text, tag) = rest.split_at_mut(layout.text().len());

        let backend = self.kem().backend();
        try_guarded(super::DEPTH, || {
            let (ciphertext, shared) = self.encapsulate_with_rng(rng)?;
            enc.copy_from_slice(ciphertext.as_ref());
            if let Some(source) = source {
                text.copy_from_slice(source);
            }
            let keys = Keys::derive(layout.kem_number, &shared, context);
            keys.cipher().apply_keystream(backend, &keys.nonce, text);
            tag.copy_from_slice(&keys.cipher().tag(backend, &keys.nonce, context.aad, text));
            Ok::<(), Error>(())
        })?;
        // Public: it goes to the key's owner.
        declassify(sealed);
        Ok(())
    }
}
