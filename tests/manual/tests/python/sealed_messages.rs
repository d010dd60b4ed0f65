//! Rust, C, Python and the program each swap sealed messages with other implementations of HPKE.

use anyhow::Result;
use lab::sealed::{HpkeCrate, Party, Peer, Program, Rust, Suites, swap_messages};

use super::{DEBIAN, interpreter};

#[test]
#[ignore = "needs Go, gcc and the Python package"]
fn all_four_swap_with_go() -> Result<()> {
    swap_with_all_four(&mut Peer::go()?, Suites::Every)
}

#[test]
#[ignore = "needs cryptography, gcc and the Python package"]
fn all_four_swap_with_cryptography() -> Result<()> {
    swap_with_all_four(&mut Peer::cryptography(&interpreter(DEBIAN)?)?, Suites::Every)
}

/// The crate is slow in a test's build, and `hpke_crate.rs` has the other suites.
#[test]
#[ignore = "needs gcc and the Python package"]
fn all_four_swap_with_the_hpke_crate() -> Result<()> {
    swap_with_all_four(&mut HpkeCrate, Suites::Default)
}

fn swap_with_all_four(peer: &mut dyn Party, suites: Suites) -> Result<()> {
    let mut python = Peer::python(&interpreter(DEBIAN)?)?;
    swap_messages(peer, &mut [&mut Rust, &mut Peer::c()?, &mut python, &mut Program::build()?], suites)
}
