//! An allocator that tells what one thread did with the heap.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::hint::black_box;
use std::mem::ManuallyDrop;

/// What happened on the heap.
#[derive(Default)]
pub struct Record {
    /// The bytes allocated and not yet freed.
    pub live: isize,
    /// The most that `live` has been.
    pub peak: isize,
    /// The address of every block, and the greatest length of any there.
    blocks: BTreeMap<usize, usize>,
    /// What each block held as it was freed, in order.
    pub freed: Vec<Vec<u8>>,
}

impl Record {
    /// Whether the address is in a block, or just after one.
    pub fn is_pointer(&self, address: usize) -> bool {
        self.blocks.range(..=address).rev().any(|(start, &length)| address - start <= length)
    }
}

thread_local! {
    // Without a destructor, the allocator can reach this at any time in a thread's life.
    static RECORD: Cell<Option<ManuallyDrop<Record>>> = const { Cell::new(None) };
}

/// Records what `work` does on this thread.
pub fn record(work: impl FnOnce()) -> Record {
    RECORD.set(Some(ManuallyDrop::default()));
    work();
    ManuallyDrop::into_inner(RECORD.take().expect("the record was put back"))
}

/// The record is out of its cell meanwhile, so its own blocks are not recorded.
fn note(change: impl FnOnce(&mut Record)) {
    if let Some(mut record) = RECORD.take() {
        change(&mut record);
        RECORD.set(Some(record));
    }
}

struct Recorder;

#[global_allocator]
static RECORDER: Recorder = Recorder;

// SAFETY: every block comes from `System` and goes back to it, with the caller's layout. The default `realloc` always
// moves, so a vector that grows leaves its old block in the record.
unsafe impl GlobalAlloc for Recorder {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's layout is not empty. Zeros keep a block's former contents out of the record.
        let block = unsafe { System.alloc_zeroed(layout) };
        note(|record| {
            record.live += layout.size() as isize;
            record.peak = record.peak.max(record.live);
            let length = record.blocks.entry(block.addr()).or_default();
            *length = layout.size().max(*length);
        });
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(|record| {
            record.live -= layout.size() as isize;
            // SAFETY: the block is still allocated. Its padding has no value to the compiler, but `black_box` stands
            // for a write to all of it, so we get the bytes that are really there.
            record.freed.push(unsafe { std::slice::from_raw_parts(black_box(block), layout.size()) }.to_vec());
        });
        // SAFETY: the block came from `System` with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}
