//! SHA-256, HMAC and HKDF-Expand, over inputs that come in parts.

use hkdf::Hkdf;
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

/// A hash's worth of secret bytes.
pub(crate) type Key = Zeroizing<[u8; 32]>;

pub(crate) fn sha256<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Key {
    Zeroizing::new(parts.into_iter().fold(Sha256::new(), Digest::chain_update).finalize().into())
}

pub(crate) fn hmac<'a>(key: &[u8], parts: impl IntoIterator<Item = &'a [u8]>) -> Key {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    Zeroizing::new(parts.into_iter().fold(mac, Mac::chain_update).finalize().into_bytes().into())
}

/// HMAC with a whole transcript as its key, which is HKDF-Extract with that salt.
pub(crate) fn extract<'a>(transcript: &[&[u8]], secrets: impl IntoIterator<Item = &'a [u8]>) -> Key {
    // HMAC hashes a key that is longer than a block, as every transcript is. Doing that here saves a copy.
    hmac(&*sha256(transcript.iter().copied()), secrets)
}

/// HKDF-Expand, for at most [`KeyStream::MAX_LEN`](crate::KeyStream::MAX_LEN) bytes.
pub(crate) fn expand(key: &[u8; 32], info: &[&[u8]], output: &mut [u8]) {
    let hkdf = Hkdf::<Sha256>::from_prk(key).expect("the key is as long as a hash");
    hkdf.expand_multi_info(info, output).expect("callers check the length");
}
