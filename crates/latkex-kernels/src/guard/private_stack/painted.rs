//! A stack that shows how deep it was used: between operations it holds only paint, and wiping paints it again.
#![allow(unsafe_code)]

use crate::Backend;
use crate::secret::declassify;
use corosensei::stack::{DefaultStack, Stack};

/// Above a guard page. Without optimisation BCNS15 takes 175 KiB, and the rest is for the caller's random generator,
/// allocator and signal handlers.
const SIZE_KIB: usize = 512;
/// What a new stack has painted, which is enough for an optimised build. The rest takes no memory until an operation
/// comes near it. Being zeros, it then looks used, and is painted by the wiping.
const FIRST_PAINT_KIB: usize = 80;

/// So many KiB of paint in a row show that nothing below them was used.
///
/// On x86-64 and AArch64 the compiler writes to each 4 KiB of a frame as it makes it, so that none can step over a
/// guard page, and less than 1 KiB more can lie between two frames' writes. Elsewhere a frame may leave any part of
/// itself unwritten, so this is more than all the frames of an operation.
const UNUSED_KIB: usize = if cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) { 5 } else { 64 };

type Kibibyte = [u64; 1024 / size_of::<u64>()];

pub(super) struct PaintedStack(DefaultStack);

/// The addresses of a stack.
#[derive(Clone, Copy)]
pub(super) struct Place {
    bottom: usize,
    len: usize,
}

impl Place {
    pub(super) const NOWHERE: Self = Self { bottom: 0, len: 0 };

    #[inline(always)]
    pub(super) fn holds_this_frame(self) -> bool {
        let local = 0_u8;
        (&raw const local).addr().wrapping_sub(self.bottom) < self.len
    }
}

impl PaintedStack {
    #[cold]
    pub(super) fn new() -> Self {
        let mut stack = Self(DefaultStack::new(1024 * SIZE_KIB).expect("no memory for latkex's stack"));
        let paint = stack.paint();
        stack.contents()[SIZE_KIB - FIRST_PAINT_KIB..].as_flattened_mut().fill(paint);
        stack
    }

    pub(super) fn place(&self) -> Place {
        let len = 1024 * SIZE_KIB;
        Place { bottom: self.0.base().get() - len, len }
    }

    #[inline(always)]
    pub(super) fn run_and_wipe<R>(&mut self, operation: impl FnOnce() -> R) -> R {
        let in_use = WipeOnDrop(self);
        let PaintedStack(stack) = in_use.0;
        corosensei::on_stack(stack, operation)
    }

    #[inline(never)]
    fn wipe(&mut self) {
        let (paint, contents) = (self.paint(), self.contents());
        // The compiler vectorises the loop, for each back end at its own width.
        dispatch!(Backend::current(), |_V| repaint(contents, paint));
    }

    /// Never zero, which is what the compiler's probes write. It comes from the stack's address, which the system
    /// randomises, so that a peer cannot send a message that looks like unused stack.
    fn paint(&self) -> u64 {
        const ODD_MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        (self.place().bottom as u64 / 1024).wrapping_mul(ODD_MIXER)
    }

    /// The top of the stack comes last.
    fn contents(&mut self) -> &mut [Kibibyte] {
        let bottom = core::ptr::with_exposed_provenance_mut(self.place().bottom);
        // SAFETY: so much is mapped below the base, from the start of a page. Nothing runs on it while it is borrowed,
        // and any bytes are words.
        let contents = unsafe { core::slice::from_raw_parts_mut(bottom, SIZE_KIB) };
        // Public: the wiping learns from it only where frames were, which secrets do not steer.
        declassify(contents);
        contents
    }
}

/// Paints from the top down to where the stack was not used. The last that it reads is paint, so it leaves no secret in
/// a register or in its own frame.
///
/// It branches on whether each KiB has changed. That follows from the code's frames and not from secrets, unless all
/// that was written to a KiB happens to equal the paint.
#[inline(always)]
fn repaint(stack: &mut [Kibibyte], paint: u64) {
    let mut unused_in_a_row = 0;
    for kibibyte in stack.iter_mut().rev() {
        let mut changes = 0;
        for word in kibibyte {
            changes |= *word ^ paint;
            *word = paint;
        }
        unused_in_a_row = if changes == 0 { unused_in_a_row + 1 } else { 0 };
        if unused_in_a_row == UNUSED_KIB {
            break;
        }
    }
}

struct WipeOnDrop<'a>(&'a mut PaintedStack);

impl Drop for WipeOnDrop<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.wipe();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use core::hint::black_box;
    use core::mem::MaybeUninit;
    use std::panic::{AssertUnwindSafe, catch_unwind};

    const SECRET: u64 = 0x5ec2_e75e_c2e7_5ec2;

    fn holds_the_secret(stack: &mut PaintedStack) -> bool {
        stack.contents().as_flattened().contains(&SECRET)
    }

    /// Runs `deeper` below a buffer that it never writes.
    #[inline(never)]
    fn below_a_hole<const BYTES: usize>(deeper: fn()) {
        let hole = MaybeUninit::<[u8; BYTES]>::uninit();
        black_box(&hole);
        deeper();
        black_box(&hole);
    }

    #[inline(never)]
    fn spill() {
        black_box(&[black_box(SECRET); 8]);
    }

    #[test]
    fn a_secret_is_wiped_at_any_depth() {
        let operations: [fn(); 7] = [
            spill,
            || below_a_hole::<4000>(spill),
            || below_a_hole::<5000>(|| below_a_hole::<4090>(spill)),
            || below_a_hole::<{ 8 * 1024 - 64 }>(|| below_a_hole::<{ 8 * 1024 - 64 }>(spill)),
            || below_a_hole::<{ 77 * 1024 }>(spill),
            || below_a_hole::<{ 400 * 1024 }>(spill),
            || {
                below_a_hole::<{ 40 * 1024 }>(spill);
                panic!("on purpose");
            },
        ];
        let mut used_stack = PaintedStack::new();
        for operation in operations.into_iter().chain(operations) {
            for stack in [&mut PaintedStack::new(), &mut used_stack] {
                _ = catch_unwind(AssertUnwindSafe(|| stack.run_and_wipe(operation)));
                assert!(!holds_the_secret(stack));
            }
        }
    }

    #[test]
    fn without_the_wiping_the_secret_is_found() {
        let mut stack = PaintedStack::new();
        corosensei::on_stack(&mut stack.0, || below_a_hole::<5000>(spill));
        assert!(holds_the_secret(&mut stack));
    }

    #[test]
    fn two_stacks_have_different_paint() {
        let stacks = [PaintedStack::new(), PaintedStack::new()];
        assert_ne!(stacks[0].paint(), stacks[1].paint());
    }
}
