//! Parsed public keys.

use latkex::ParsedPublicKey;
use latkex::key_file::Wanted;

use crate::arguments::{Output, Slot, borrow, free, input, stored_key};
use crate::bytes::{Bytes, export};
use crate::kem::Kem;
use crate::status::{Status, guard, key_failure};

/// The length of a public key's fingerprint.
pub const LATKEX_FINGERPRINT_LEN: usize = 32;

/// A public key, checked and ready to encapsulate. Unless its scheme is reusable, encapsulate to it only once.
pub struct PublicKey(pub(crate) ParsedPublicKey);

/// Reads what a file with a public key or a certificate holds, whether PEM or DER. A certificate is not verified.
/// The file says which scheme it is for, and a research scheme gives LATKEX_BAD_KEY.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_from_file_contents(
    contents: *const u8,
    contents_len: usize,
    key: *mut *mut PublicKey,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key_out, contents) =
            unsafe { (Slot::for_handle(key, "key")?, stored_key(contents, contents_len, "contents")?) };
        key_out.give(PublicKey(ParsedPublicKey::from_file_contents(contents).map_err(key_failure)?));
        Ok(())
    })
}

/// The same, but it reads a key of `kem`, even if that is a research scheme, and of no other.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_from_file_contents_for(
    kem: *const Kem,
    contents: *const u8,
    contents_len: usize,
    key: *mut *mut PublicKey,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key_out, kem, contents) = unsafe {
            (Slot::for_handle(key, "key")?, &borrow(kem, "kem")?.kem, stored_key(contents, contents_len, "contents")?)
        };
        key_out.give(PublicKey(Wanted::scheme(kem).public_key(contents).map_err(key_failure)?));
        Ok(())
    })
}

/// Reads a raw key. It refuses exactly those that latkex_encapsulate refuses, with the same status.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_from_bytes(
    kem: *const Kem,
    raw: *const u8,
    raw_len: usize,
    key: *mut *mut PublicKey,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key_out, kem, raw) = unsafe {
            let key_out = Slot::for_handle(key, "key")?;
            let kem = &borrow(kem, "kem")?.kem;
            (key_out, kem, input(raw, raw_len, kem.public_key_len(), "raw")?)
        };
        key_out.give(PublicKey(ParsedPublicKey::from_bytes(kem, raw)?));
        Ok(())
    })
}

/// Gives the key as PEM. A scheme that is not reusable gives LATKEX_UNSUPPORTED.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_to_pem(key: *const PublicKey, pem: *mut *mut Bytes) -> Status {
    // SAFETY: the caller keeps the contract.
    unsafe { export(key, pem, "pem", |key| Ok(key.0.to_pem()?)) }
}

/// Gives the key as a SubjectPublicKeyInfo in DER. A scheme without an object identifier gives LATKEX_UNSUPPORTED.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_to_der(key: *const PublicKey, der: *mut *mut Bytes) -> Status {
    // SAFETY: the caller keeps the contract.
    unsafe { export(key, der, "der", |key| Ok(key.0.to_der()?)) }
}

/// Gives the raw key, which is what latkex_derive_key takes.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_to_bytes(key: *const PublicKey, raw: *mut *mut Bytes) -> Status {
    // SAFETY: the caller keeps the contract.
    unsafe { export(key, raw, "raw", |key| Ok(key.0.as_ref().to_vec())) }
}

/// Gives the SHA-256 of the key in DER for ML-KEM and X-Wing, and otherwise of the raw key: LATKEX_FINGERPRINT_LEN bytes.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_fingerprint(
    key: *const PublicKey,
    fingerprint: *mut u8,
    fingerprint_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (PublicKey(key), fingerprint_out) = unsafe {
            (borrow(key, "key")?, Output::new(fingerprint, fingerprint_len, LATKEX_FINGERPRINT_LEN, "fingerprint")?)
        };
        fingerprint_out.write(key.fingerprint());
        Ok(())
    })
}

/// Gives a new handle to the key's scheme, for its sizes and for latkex_derive_key.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_kem(key: *const PublicKey, kem: *mut *mut Kem) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (kem_out, PublicKey(key)) = unsafe { (Slot::for_handle(kem, "kem")?, borrow(key, "key")?) };
        kem_out.give(key.kem().clone().into());
        Ok(())
    })
}

/// Makes a ciphertext to send, and the shared secret. That is not a key: see latkex_derive_key.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_encapsulate(
    key: *const PublicKey,
    ciphertext: *mut u8,
    ciphertext_len: usize,
    shared_secret: *mut u8,
    shared_secret_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key, ciphertext_out, shared_secret_out) = unsafe {
            let PublicKey(key) = borrow(key, "key")?;
            (
                key,
                Output::new(ciphertext, ciphertext_len, key.kem().ciphertext_len(), "ciphertext")?,
                Output::new(shared_secret, shared_secret_len, key.kem().shared_secret_len(), "shared_secret")?,
            )
        };
        let (ciphertext, shared_secret) = key.encapsulate()?;
        ciphertext_out.write(ciphertext);
        shared_secret_out.write(shared_secret);
        Ok(())
    })
}

/// Frees a public key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_public_key_free(key: *mut PublicKey) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(key) }
}
