//! Secret keys that last.

use latkex::SecretKey;
use latkex::key_file::Wanted;

use crate::arguments::{Output, Slot, borrow, free, input, stored_key};
use crate::bytes::{Bytes, export};
use crate::kem::Kem;
use crate::public_key::PublicKey;
use crate::status::{Status, guard, key_failure};

/// A secret key for any number of ciphertexts. Only a reusable scheme has one.
pub struct PrivateKey(pub(crate) SecretKey);

/// Makes a new key. If in doubt, take the scheme "X-Wing". One that is not reusable gives LATKEX_UNSUPPORTED.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_generate(kem: *const Kem, key: *mut *mut PrivateKey) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key_out, kem) = unsafe { (Slot::for_handle(key, "key")?, &borrow(kem, "kem")?.kem) };
        key_out.give(PrivateKey(SecretKey::generate(kem)?));
        Ok(())
    })
}

/// Reads what a key file holds, whether PEM or DER. The file says which scheme it is for.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_from_file_contents(
    contents: *const u8,
    contents_len: usize,
    key: *mut *mut PrivateKey,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key_out, contents) =
            unsafe { (Slot::for_handle(key, "key")?, stored_key(contents, contents_len, "contents")?) };
        key_out.give(PrivateKey(SecretKey::from_file_contents(contents).map_err(key_failure)?));
        Ok(())
    })
}

/// The same, but a key of any scheme other than `kem` gives LATKEX_BAD_KEY.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_from_file_contents_for(
    kem: *const Kem,
    contents: *const u8,
    contents_len: usize,
    key: *mut *mut PrivateKey,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key_out, kem, contents) = unsafe {
            (Slot::for_handle(key, "key")?, &borrow(kem, "kem")?.kem, stored_key(contents, contents_len, "contents")?)
        };
        key_out.give(PrivateKey(Wanted::scheme(kem).secret_key(contents).map_err(key_failure)?));
        Ok(())
    })
}

/// Expands what latkex_private_key_to_seed gave.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_from_seed(
    kem: *const Kem,
    seed: *const u8,
    seed_len: usize,
    key: *mut *mut PrivateKey,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key_out, kem, seed) =
            unsafe { (Slot::for_handle(key, "key")?, &borrow(kem, "kem")?.kem, stored_key(seed, seed_len, "seed")?) };
        key_out.give(PrivateKey(SecretKey::from_seed(kem, seed).map_err(key_failure)?));
        Ok(())
    })
}

/// Reads what latkex_private_key_to_bytes gave.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_from_bytes(
    kem: *const Kem,
    raw: *const u8,
    raw_len: usize,
    key: *mut *mut PrivateKey,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key_out, kem, raw) =
            unsafe { (Slot::for_handle(key, "key")?, &borrow(kem, "kem")?.kem, stored_key(raw, raw_len, "raw")?) };
        key_out.give(PrivateKey(SecretKey::from_bytes(kem, raw).map_err(key_failure)?));
        Ok(())
    })
}

/// Gives the key as PEM, not encrypted.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_to_pem(key: *const PrivateKey, pem: *mut *mut Bytes) -> Status {
    // SAFETY: the caller keeps the contract.
    unsafe { export(key, pem, "pem", |key| Ok(key.0.to_pem())) }
}

/// Gives the key as PKCS #8 in DER, not encrypted. FrodoKEM-640 and NTRUEncrypt give LATKEX_UNSUPPORTED.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_to_der(key: *const PrivateKey, der: *mut *mut Bytes) -> Status {
    // SAFETY: the caller keeps the contract.
    unsafe { export(key, der, "der", |key| Ok(key.0.to_der()?)) }
}

/// Gives the key's seed. A key of NTRUEncrypt, or one that was read in an expanded form, gives LATKEX_UNSUPPORTED.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_to_seed(key: *const PrivateKey, seed: *mut *mut Bytes) -> Status {
    let missing = || Status::LATKEX_UNSUPPORTED.because("this key has no seed");
    // SAFETY: the caller keeps the contract.
    unsafe { export(key, seed, "seed", |key| key.0.to_seed().ok_or_else(missing)) }
}

/// Gives the raw key in its standard's full form, which FIPS 203 calls expanded.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_to_bytes(key: *const PrivateKey, raw: *mut *mut Bytes) -> Status {
    // SAFETY: the caller keeps the contract.
    unsafe { export(key, raw, "raw", |key| Ok(key.0.to_bytes())) }
}

/// Gives a new handle to the key's scheme, for its sizes and for latkex_derive_key.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_kem(key: *const PrivateKey, kem: *mut *mut Kem) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (kem_out, PrivateKey(key)) = unsafe { (Slot::for_handle(kem, "kem")?, borrow(key, "key")?) };
        kem_out.give(key.kem().clone().into());
        Ok(())
    })
}

/// Gives a new handle to the key's public key.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_public(key: *const PrivateKey, public_key: *mut *mut PublicKey) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (public_key_out, PrivateKey(key)) =
            unsafe { (Slot::for_handle(public_key, "public_key")?, borrow(key, "key")?) };
        public_key_out.give(PublicKey(key.public_key()));
        Ok(())
    })
}

/// Recovers a shared secret, and keeps the key. Except in NTRUEncrypt, an altered ciphertext gives no failure, only a
/// shared secret that differs from the peer's.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_decapsulate(
    key: *const PrivateKey,
    ciphertext: *const u8,
    ciphertext_len: usize,
    shared_secret: *mut u8,
    shared_secret_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (key, ciphertext, shared_secret_out) = unsafe {
            let PrivateKey(key) = borrow(key, "key")?;
            (
                key,
                input(ciphertext, ciphertext_len, key.kem().ciphertext_len(), "ciphertext")?,
                Output::new(shared_secret, shared_secret_len, key.kem().shared_secret_len(), "shared_secret")?,
            )
        };
        shared_secret_out.write(key.decapsulate(ciphertext)?);
        Ok(())
    })
}

/// Wipes and frees a key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_private_key_free(key: *mut PrivateKey) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(key) }
}
