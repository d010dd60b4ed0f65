//! What the programs in `bin` share. Each makes one exchange, as both sides, on QEMU's Cortex-M4.
//!
//! Flash includes about 2 KiB of start-up code and allocator. Stack is the deepest word written, and heap the most that
//! was allocated at once.

#![no_std]

#[cfg(target_os = "none")]
pub mod board;
#[cfg(target_os = "none")]
pub mod exchange;
#[cfg(target_os = "none")]
pub mod stack;
