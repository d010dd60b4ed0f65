//! The catalogue, and key exchange.

use std::ffi::{CString, c_char, c_int};

use crate::arguments::{KeysOutput, Output, Slot, borrow, c_name, consume, free, input, input_up_to, text};
use crate::status::{Status, guard};

/// The most bytes of keys that one exchange or handshake gives.
pub const LATKEX_MAX_KEYS_LEN: usize = 8160;

/// A scheme from the catalogue.
pub struct Kem {
    pub(crate) kem: latkex::Kem,
    name: CString,
}

/// The initiator's secret, good for one decapsulation.
pub struct Secret {
    ciphertext_len: usize,
    shared_secret_len: usize,
    secret: latkex::Secret,
}

/// How far a scheme can be trusted.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(non_camel_case_types, reason = "these are the names in C")]
pub enum Maturity {
    /// Fit for production.
    LATKEX_STANDARD = 0,
    /// From a research paper.
    LATKEX_RESEARCH = 1,
    /// Too weak to protect anything.
    LATKEX_WEAK = 2,
    /// Standard parts, joined in a way that no standard defines. Use it only where you control both ends.
    LATKEX_PRIVATE = 3,
}

/// A scheme's name and sizes.
#[repr(C)]
pub struct KemInfo {
    /// Valid as long as the scheme's handle.
    pub name: *const c_char,
    /// How far it can be trusted.
    pub maturity: Maturity,
    /// The length of the initiator's message.
    pub public_key_len: usize,
    /// The length of the responder's message.
    pub ciphertext_len: usize,
    /// The length of the raw shared secret.
    pub shared_secret_len: usize,
}

impl From<latkex::Kem> for Kem {
    fn from(kem: latkex::Kem) -> Self {
        Self { name: c_name(kem.name()), kem }
    }
}

/// Looks a scheme up, ignoring case, `-` and `_`. If in doubt, take "X25519MLKEM768".
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_kem_new(name: *const c_char, kem: *mut *mut Kem) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (kem, name) = unsafe { (Slot::for_handle(kem, "kem")?, text(name)?) };
        kem.give(latkex::Kem::by_name(name).map_err(|error| Status::LATKEX_UNKNOWN_NAME.because(error))?.into());
        Ok(())
    })
}

/// Looks up the scheme at `index` in the catalogue, counting from 0. Past the end, gives LATKEX_UNKNOWN_NAME.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_kem_new_by_index(index: usize, kem: *mut *mut Kem) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let kem = unsafe { Slot::for_handle(kem, "kem")? };
        let missing = || Status::LATKEX_UNKNOWN_NAME.because(format!("the catalogue has no scheme at index {index}"));
        kem.give(latkex::Kem::all().nth(index).ok_or_else(missing)?.into());
        Ok(())
    })
}

/// Frees a scheme's handle. Secrets and keys made with it stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_kem_free(kem: *mut Kem) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(kem) }
}

/// Gives a scheme's name and sizes.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_kem_describe(kem: *const Kem, info: *mut KemInfo) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (Kem { kem, name }, info) = unsafe { (borrow(kem, "kem")?, Slot::new(info, "info")?) };
        info.set(KemInfo {
            name: name.as_ptr(),
            maturity: match kem.status() {
                latkex::Status::Standard => Maturity::LATKEX_STANDARD,
                latkex::Status::Private => Maturity::LATKEX_PRIVATE,
                latkex::Status::Research => Maturity::LATKEX_RESEARCH,
                _ => Maturity::LATKEX_WEAK,
            },
            public_key_len: kem.public_key_len(),
            ciphertext_len: kem.ciphertext_len(),
            shared_secret_len: kem.shared_secret_len(),
        });
        Ok(())
    })
}

/// 1 if one secret of the scheme may decapsulate many ciphertexts, and so be a latkex_private_key. Otherwise, and for
/// NULL, 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_kem_is_reusable(kem: *const Kem) -> c_int {
    // SAFETY: the caller keeps the contract.
    unsafe { kem.as_ref() }.is_some_and(|handle| handle.kem.is_reusable()).into()
}

/// The initiator's first step: makes a secret to keep, and a public key to send.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_generate(
    kem: *const Kem,
    secret: *mut *mut Secret,
    public_key: *mut u8,
    public_key_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (secret_out, kem, public_key_out) = unsafe {
            let (secret, kem) = (Slot::for_handle(secret, "secret")?, &borrow(kem, "kem")?.kem);
            (secret, kem, Output::new(public_key, public_key_len, kem.public_key_len(), "public_key")?)
        };
        let (secret, public_key) = kem.generate()?;
        public_key_out.write(public_key);
        let (ciphertext_len, shared_secret_len) = (kem.ciphertext_len(), kem.shared_secret_len());
        secret_out.give(Secret { ciphertext_len, shared_secret_len, secret });
        Ok(())
    })
}

/// The responder's step: makes a ciphertext to send, and the shared secret. That is not a key: see latkex_derive_key.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_encapsulate(
    kem: *const Kem,
    public_key: *const u8,
    public_key_len: usize,
    ciphertext: *mut u8,
    ciphertext_len: usize,
    shared_secret: *mut u8,
    shared_secret_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (kem, public_key, ciphertext_out, shared_secret_out) = unsafe {
            let kem = &borrow(kem, "kem")?.kem;
            (
                kem,
                input(public_key, public_key_len, kem.public_key_len(), "public_key")?,
                Output::new(ciphertext, ciphertext_len, kem.ciphertext_len(), "ciphertext")?,
                Output::new(shared_secret, shared_secret_len, kem.shared_secret_len(), "shared_secret")?,
            )
        };
        let (ciphertext, shared_secret) = kem.encapsulate(public_key)?;
        ciphertext_out.write(ciphertext);
        shared_secret_out.write(shared_secret);
        Ok(())
    })
}

/// The initiator's second step. Whether or not it succeeds, it wipes and frees `*secret`, and sets that to NULL.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_decapsulate(
    secret: *mut *mut Secret,
    ciphertext: *const u8,
    ciphertext_len: usize,
    shared_secret: *mut u8,
    shared_secret_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (ciphertext, shared_secret_out, secret) = unsafe {
            let secret = consume(secret, "secret")?;
            (
                input(ciphertext, ciphertext_len, secret.ciphertext_len, "ciphertext")?,
                Output::new(shared_secret, shared_secret_len, secret.shared_secret_len, "shared_secret")?,
                secret.secret,
            )
        };
        shared_secret_out.write(secret.decapsulate(ciphertext)?);
        Ok(())
    })
}

/// Wipes and frees a secret that will not be used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_secret_free(secret: *mut Secret) {
    // SAFETY: the caller keeps the contract.
    unsafe { free(secret) }
}

/// Turns a shared secret into a key of 1 to LATKEX_MAX_KEYS_LEN bytes, bound to the scheme, to both messages, and to a
/// context that names the key's purpose. A shared secret of all zeros gives LATKEX_BAD_KEY.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn latkex_derive_key(
    kem: *const Kem,
    shared_secret: *const u8,
    shared_secret_len: usize,
    public_key: *const u8,
    public_key_len: usize,
    ciphertext: *const u8,
    ciphertext_len: usize,
    context: *const u8,
    context_len: usize,
    key: *mut u8,
    key_len: usize,
) -> Status {
    guard(|| {
        // SAFETY: the caller keeps the contract.
        let (kem, shared_secret, public_key, ciphertext, context, key_out) = unsafe {
            let kem = &borrow(kem, "kem")?.kem;
            (
                kem,
                input(shared_secret, shared_secret_len, kem.shared_secret_len(), "shared_secret")?,
                input(public_key, public_key_len, kem.public_key_len(), "public_key")?,
                input(ciphertext, ciphertext_len, kem.ciphertext_len(), "ciphertext")?,
                input_up_to(context, context_len, i32::MAX as usize, "context")?,
                KeysOutput::new(key, key_len, "key")?,
            )
        };
        let shared_secret = latkex::SharedSecret::from_bytes(shared_secret);
        key_out.fill(|key| Ok(kem.derive_key(&shared_secret, public_key, ciphertext, context, key)?))
    })
}
