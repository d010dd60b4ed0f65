//! The largest inputs accepted. They lie well above real use, and keep every answer quick.

/// An LWE dimension, or a ring degree times a rank.
pub const DIMENSION: u32 = 1 << 17;
/// The LWE samples that an attacker has.
pub const SAMPLES: u32 = 1 << 20;
/// lg q in a security estimate.
pub const MODULUS_BITS: u32 = 4096;
/// lg q in a failure rate.
pub const FAILURE_MODULUS_BITS: u32 = 62;
/// lg q in a module scheme, whose compression error is found by trying every residue.
pub const MODULE_MODULUS_BITS: u32 = 24;
/// The matrix entries that a Frodo key is taken from.
pub const ENTRIES: u32 = 1 << 20;
/// The parameter of a module scheme's centred binomial noise.
pub const ETA: u32 = 64;
/// The parameter of NewHope's centred binomial noise.
pub const NEWHOPE_K: u32 = 24;
/// The range of values that one term of a decryption error may span.
pub const TERM_SPAN: u64 = 1 << 18;
/// The random bits that one draw from a noise table uses.
pub const TABLE_BITS: u32 = 32;
/// The counts in a noise table.
pub const TABLE_LEN: usize = 1024;
/// The standard deviation of a Gaussian that is compared with a table.
pub const TABLE_SIGMA: f64 = 128.0;
/// The parameter sets in one search.
pub const CANDIDATES: usize = 250_000;
