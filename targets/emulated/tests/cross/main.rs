//! Known answers on other CPUs, without `std`, and with the oldest Rust that we support. `cargo xtask cross` starts
//! these tests.
//!
//! The known answers are the digests that `cargo test` pins: for every scheme and hybrid, a seeded exchange and an
//! altered ciphertext. The quick set leaves out the larger Frodo sets and Frodo's hybrids, which use the same kernels.
//! Each emulated CPU must also choose the right back end. QEMU has no AVX-512, so nothing here emulates `avx512`.

mod arm;
mod arm_leaks;
mod cpu;
mod device;
mod oldest;
mod on_demand;
mod toolchain;
mod wasm;
mod windows;
mod x86;
