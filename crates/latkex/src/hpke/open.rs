//! The side of the key's owner.

use super::layout::{Layout, check_limit};
use super::schedule::Keys;
use super::suite::Context;
use super::text::Text;
use crate::contract::{Error, Input};
use crate::secret_key::SecretKey;
use latkex_kernels::guard::try_guarded;
use latkex_kernels::secret::{declassify_choice, equal};

impl SecretKey {
    /// Decrypts what was [sealed](crate::ParsedPublicKey::seal_with_rng) to this key, in the same context.
    ///
    /// Another key, scheme or context, or a change to any byte, gives [`Error::NotAuthentic`] and none of the text.
    pub fn open(&self, sealed: &[u8], context: &Context) -> Result<Text, Error> {
        let mut text = Text::zeroed(Layout::of_sealed(self.kem(), sealed.len())?.text().len())?;
        self.open_into(sealed, context, &mut text.0)?;
        Ok(text)
    }

    /// [`SecretKey::open`] into a buffer as long as [`Layout::text`]. A failure leaves it as it was.
    pub fn open_into(&self, sealed: &[u8], context: &Context, text: &mut [u8]) -> Result<(), Error> {
        let layout = Layout::of_sealed(self.kem(), sealed.len())?;
        Input::Buffer.check_length(text, layout.text().len())?;
        try_guarded(super::DEPTH, || {
            let keys = self.authenticate(sealed, layout, context)?;
            text.copy_from_slice(&sealed[layout.text()]);
            keys.cipher().apply_keystream(self.kem().backend(), &keys.nonce, text);
            Ok(())
        })
    }

    /// The same, in the message's own place. It gives the part that now holds the text, for the caller to wipe.
    pub fn open_in_place<'a>(&self, message: &'a mut [u8], context: &Context) -> Result<&'a mut [u8], Error> {
        let layout = Layout::of_sealed(self.kem(), message.len())?;
        try_guarded(super::DEPTH, || {
            let keys = self.authenticate(message, layout, context)?;
            let text = &mut message[layout.text()];
            keys.cipher().apply_keystream(self.kem().backend(), &keys.nonce, text);
            Ok(text)
        })
    }

    /// RFC 9180's OpenBase, up to the decryption. Only an authentic message gets its keys.
    fn authenticate(&self, sealed: &[u8], layout: Layout, context: &Context) -> Result<Keys, Error> {
        check_limit(context.info.len().max(context.aad.len()))?;
        let (enc, rest) = sealed.split_at(layout.text().start);
        let (ciphertext, tag) = rest.split_at(layout.text().len());

        let keys = Keys::derive(layout.kem_number, &self.decapsulate(enc)?, context);
        let expected = keys.cipher().tag(self.kem().backend(), &keys.nonce, context.aad, ciphertext);
        // Public: the caller is told, but not which part was wrong.
        if declassify_choice(equal(&expected, tag)) { Ok(keys) } else { Err(Error::NotAuthentic) }
    }
}
