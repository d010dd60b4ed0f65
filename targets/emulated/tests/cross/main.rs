//! Known answers on other CPUs, without `std`, and with the oldest Rust that we support. `cargo xtask cross` starts
//! these tests.

mod arm;
mod arm_leaks;
mod cpu;
mod device;
mod oldest;
mod on_demand;
mod toolchain;
mod wasm;
mod x86;
