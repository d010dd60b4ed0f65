//! Arithmetic in Z_q\[X\]/(Xⁿ + 1) for primes q below 2¹⁵, in signed 16-bit lanes.
//!
//! The method is that of Seiler, *Faster AVX2 optimized NTT multiplication for Ring-LWE lattice cryptography*.

pub(crate) mod butterfly;
pub(crate) mod field;
pub(crate) mod ntt1024;
