//! Sealed messages are swapped with the crate `hpke`. That needs no other program, so plain `cargo test` does it.

use anyhow::Result;
use lab::sealed::{HpkeCrate, Rust, Suites, swap_messages};

#[test]
fn sealed_messages_are_swapped_with_the_hpke_crate() -> Result<()> {
    swap_messages(&mut HpkeCrate, &mut [&mut Rust], Suites::Every)
}
