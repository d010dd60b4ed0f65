//! Standard streams that the program was started without.
//!
//! Rust's runtime puts `/dev/null` in their place, which would swallow a secret or pass for an empty message, and could
//! not be told from a deliberate `> /dev/null`. So we fill the places first, with descriptors that go the wrong way.

use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};

// SAFETY: the C runtime calls each function in this section once, before `main`. Ours ignores its arguments, does not
// unwind, and needs nothing of Rust's runtime.
#[allow(unsafe_code)]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
#[used]
static BEFORE_MAIN: extern "C" fn() = fill_closed_streams;

extern "C" fn fill_closed_streams() {
    const STANDARD_INPUT: i32 = 0;
    const STANDARD_ERROR: i32 = 2;
    // A new descriptor gets the lowest free number.
    if let Ok(null) = File::options().write(true).open("/dev/null")
        && null.as_raw_fd() == STANDARD_INPUT
    {
        let _stays_open = null.into_raw_fd();
    }
    while let Ok(null) = File::open("/dev/null")
        && null.as_raw_fd() <= STANDARD_ERROR
    {
        let _stays_open = null.into_raw_fd();
    }
}
