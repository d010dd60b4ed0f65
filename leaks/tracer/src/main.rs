//! Checks of the machine code that ships, on the CPU at hand. `cargo xtask timing` runs this once for each back end,
//! which `LATKEX_BACKEND` chooses.
//!
//! The trace steps through the release build, with libc, libcrypto and the dependencies. It stops at every branch, and
//! before every instruction whose address or mask is in a register that has changed since the last stop. It makes two
//! checks:
//!
//! - Taint, byte by byte. No secret may reach a branch, an address, the mask of a memory access, a division or
//!   `memcmp`.
//! - Comparison of two forks, one with random secrets and one with secrets that are nearly all zeros. They also differ
//!   in whether an ML-KEM or FrodoKEM ciphertext is valid, and in where a bad one was altered. Both must run the same
//!   instructions, on the same addresses, under the same masks. This ignores `declassify`, and covers the reading of
//!   PEM.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod tracer;

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn main() -> anyhow::Result<()> {
    tracer::run()
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn main() -> Result<(), &'static str> {
    Err("the tracer runs on x86-64 Linux only")
}
