//! RustCrypto's traits.
