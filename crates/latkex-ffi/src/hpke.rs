//! Sealed messages.

use latkex::hpke::{Aead, Context, Kdf, LONGEST_TEXT, Layout};

use crate::arguments::{Slot, borrow, input_up_to};
use crate::bytes::Bytes;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;
use crate::status::{Result, Status, guard};

/// The most bytes that a sealed message's text may have, and its info and its aad: 1 GiB.
pub const LATKEX_MAX_TEXT_LEN: usize = 1073741824;
const _: () = assert!(LATKEX_MAX_TEXT_LEN == LONGEST_TEXT);

/// The default KDF of a sealed message. These are the numbers of RFC 9180.
pub const LATKEX_HKDF_SHA256: u16 = 1;
/// Another KDF.
pub const LATKEX_HKDF_SHA384: u16 = 2;
/// Another KDF.
pub const LATKEX_HKDF_SHA512: u16 = 3;
/// The default AEAD of a sealed message.
pub const LATKEX_CHACHA20_POLY1305: u16 = 3;
/// Another AEAD.
pub const LATKEX_AES_128_GCM: u16 = 1;
/// Another AEAD.
pub const LATKEX_AES_256_GCM: u16 = 2;

/// What else both sides of a sealed message must agree on. A field of zero means its default.
#[repr(C)]
pub struct SealOptions {
    /// Associated data: it is authenticated with the message, but is not a part of it.
    pub aad: *const u8,
    /// Its length.
    pub aad_len: usize,
    /// LATKEX_HKDF_SHA256 or another KDF.
    pub kdf: u16,
    /// LATKEX_CHACHA20_POLY1305 or another AEAD.
    pub aead: u16,
}

/// It relies on the contract in the crate's documentation.
unsafe fn context<'a>(info: *const u8, info_len: usize, options: *const SealOptions) -> Result<Context<'a>> {
    // SAFETY: the caller keeps the contract.
    let (info, options) = unsafe { (input_up_to(info, info_len, LONGEST_TEXT, "info")?, options.as_ref()) };
    let Some(&SealOptions { aad, aad_len, kdf, aead }) = options else { return Ok(Context::new(info)) };
    Ok(Context {
        info,
        // SAFETY: as above.
        aad: unsafe { input_up_to(aad, aad_len, LONGEST_TEXT, "aad") }?,
        kdf: if kdf == 0 { Kdf::default() } else { kdf.try_into()? },
        aead: if aead == 0 { Aead::default() } else { aead.try_into()? },
    })
}

/// Encrypts a text so that only the key's owner can open it, by HPKE (RFC 9180). `info` names the message's purpose, and
/// `options` may be NULL. Any scheme but X-Wing and ML-KEM gives LATKEX_UNSUPPORTED.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_seal(
    key: *const PublicKey,
    text: *const u8,
    text_len: usize,
    info: *const u8,
    info_len: usize,
    options: *const SealOptions,
    sealed: *mut *mut Bytes,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (sealed_out, PublicKey(key), text, context) = unsafe {
            (
                Slot::for_handle(sealed, "sealed")?,
                borrow(key, "key")?,
                input_up_to(text, text_len, LONGEST_TEXT, "text")?,
                context(info, info_len, options)?,
            )
        };
        let sealed_len = Layout::of_text(key.kem(), text_len)?.sealed_len();
        sealed_out.give(Bytes::filled(sealed_len, |sealed| key.seal_into(text, &context, sealed))?);
        Ok(())
    })
}

/// Decrypts what was sealed to this key with the same info and options. Anything else gives LATKEX_REFUSED, or
/// LATKEX_WRONG_LENGTH if no sealed message is of that length, and none of the text.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_open(
    key: *const PrivateKey,
    sealed: *const u8,
    sealed_len: usize,
    info: *const u8,
    info_len: usize,
    options: *const SealOptions,
    text: *mut *mut Bytes,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (text_out, PrivateKey(key), context) =
            unsafe { (Slot::for_handle(text, "text")?, borrow(key, "key")?, context(info, info_len, options)?) };
        let layout = Layout::of_sealed(key.kem(), sealed_len)?;
        // SAFETY: as above.
        let sealed = unsafe { input_up_to(sealed, sealed_len, layout.sealed_len(), "sealed") }?;
        text_out.give(Bytes::filled(layout.text().len(), |text| key.open_into(sealed, &context, text))?);
        Ok(())
    })
}
