//! Finds the guard's private stacks as a stranger would, in the process's memory map. The provider has its own.
#![allow(unsafe_code, reason = "it reads memory by address")]

use std::fs;

const SIZE: usize = 512 * 1024;
const LARGEST_PAGE: usize = 64 * 1024;

/// Whether each private stack is as the wiping should leave it: zeros where it was never used, and one word of paint
/// repeated from there to the top. This process must have one thread, and be in no guard.
pub fn hold_only_paint() -> bool {
    let stacks = find();
    assert!(!stacks.is_empty(), "no private stack with a guard page was found");
    stacks.into_iter().all(|bottom| {
        // SAFETY: the mapping is readable and at least so long, and nothing writes to it meanwhile.
        let words = unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance::<u64>(bottom), SIZE / 8) };
        let (unused, painted) = words.split_at(words.partition_point(|&word| word == 0));
        let is_uniform = |words: &[u64]| words.is_empty() || words[1..] == words[..words.len() - 1];
        is_uniform(unused) && is_uniform(painted) && !painted.is_empty()
    })
}

/// The start of each large anonymous mapping that lies on a guard page.
fn find() -> Vec<usize> {
    let map = fs::read_to_string("/proc/self/maps").expect("the memory map can be read");
    let mappings: Vec<Mapping> = map.lines().filter_map(Mapping::anonymous).collect();
    let stack_in = |pair: &[Mapping]| {
        let [guard, stack] = pair else { return None };
        let is_guard = guard.access == "---p" && guard.end - guard.start <= LARGEST_PAGE;
        let is_stack = stack.access == "rw-p" && stack.end - stack.start >= SIZE;
        (is_guard && is_stack && guard.end == stack.start).then_some(stack.start)
    };
    mappings.windows(2).filter_map(stack_in).filter(|&start| start != signal_stack()).collect()
}

/// The runtime's stack for signals has a guard page too, and looks large if a block of the heap is mapped just above it.
fn signal_stack() -> usize {
    let mut current = libc::stack_t { ss_sp: std::ptr::null_mut(), ss_flags: 0, ss_size: 0 };
    // SAFETY: it only describes the present one.
    unsafe { libc::sigaltstack(std::ptr::null(), &mut current) };
    current.ss_sp.addr()
}

struct Mapping<'a> {
    start: usize,
    end: usize,
    access: &'a str,
}

impl<'a> Mapping<'a> {
    fn anonymous(line: &'a str) -> Option<Self> {
        let [range, access, _offset, _device, _inode] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let (start, end) = range.split_once('-')?;
        let address = |hex| usize::from_str_radix(hex, 16).ok();
        Some(Self { start: address(start)?, end: address(end)?, access })
    }
}
