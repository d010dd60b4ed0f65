//! Evidence from the compiled code that secrets steer no branch, address or division, and that none is left behind.
//! `cargo xtask timing` starts these tests, and `docs/contributing/leak-checks.md` says what they trust.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod divisions;
mod harness;
mod listing;
mod masks;
mod nginx;
mod on_demand;
mod shipped;
mod tuned;
mod valgrind;

use anyhow::Result;

use harness::Harness;

/// Frames differ from one level to the next.
#[test]
#[ignore = "needs release builds"]
fn stack_is_small_and_wiped_at_each_level() -> Result<()> {
    Harness::at_each_level()?.iter().try_for_each(Harness::search_stack)
}

/// As when a program's profile names some crates and not others. The harness stands for the program's own code.
#[test]
#[ignore = "needs a release build"]
fn mixed_levels_leave_nothing_behind() -> Result<()> {
    let level_of = |package: &str| if ["latkex-kernels", "leak-harness"].contains(&package) { "3" } else { "0" };
    Harness::build("mixed", level_of)?.search_stack()
}
