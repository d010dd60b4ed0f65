//! Runs each step on a stack of our own, and keeps what it left there and in the registers.
#![allow(unsafe_code, reason = "it switches stacks")]

use std::arch::asm;

use latkex_kernels::guard::{Depth, guarded};

use super::private_stacks;
use crate::Observer;

/// What the stack holds where nothing has written.
pub const PAINT: u8 = 0xa5;
/// As much as a private stack, so that an operation which misses its guard still fits.
const SIZE: usize = 512 << 10;
const PAGE: usize = 4096;

/// What one step left behind.
pub struct Remains {
    pub step: &'static str,
    /// From the deepest word that it wrote, up to where it started.
    pub stack: Vec<u8>,
    pub registers: Vec<u8>,
    pub are_private_stacks_wiped: bool,
}

#[repr(C, align(64))]
struct Aligned([u8; PAGE]);

pub struct OwnStack {
    pages: Vec<Aligned>,
    pub remains: Vec<Remains>,
}

impl OwnStack {
    pub fn new() -> Self {
        Self { pages: (0..SIZE / PAGE).map(|_| Aligned([PAINT; PAGE])).collect(), remains: Vec::new() }
    }
}

impl Observer for OwnStack {
    fn watch(&mut self, step: &'static str, mut work: &mut dyn FnMut()) {
        let mut registers = Aligned([0; PAGE]);
        let top = self.pages.as_mut_ptr_range().end.cast();
        // The harness itself has handled secrets.
        guarded(Depth::GLUE, || ());
        // SAFETY: `top` ends a stack that nothing else uses, and both it and the page for the registers are aligned.
        unsafe { call_on(&mut work, top, &mut registers) };

        // Compilers touch each page of a frame, so nothing lies below a few clean ones.
        let is_clean = |pages: &[Aligned]| pages.iter().all(|page| page.0 == [PAINT; PAGE]);
        let first = self.pages.windows(4).rposition(is_clean).expect("the step fits the stack");
        let used = &mut self.pages[first..];
        let mut stack = used.iter().map(|page| &page.0[..]).collect::<Vec<_>>().concat();
        used.iter_mut().for_each(|page| page.0.fill(PAINT));
        let untouched = stack.as_chunks().0.iter().take_while(|&&word| word == [PAINT; 8]).count();
        stack.drain(..8 * untouched);
        let are_private_stacks_wiped = private_stacks::hold_only_paint();
        self.remains.push(Remains { step, stack, registers: registers.0.into(), are_private_stacks_wiped });
    }
}

extern "C" fn trampoline(work: &mut &mut dyn FnMut()) {
    work();
}

/// Calls `work` with the stack pointer at `top`, and then saves each register that a function may change.
///
/// The other registers are zeroed first, since `work` would push what the harness has in them.
#[cfg(target_arch = "x86_64")]
unsafe fn call_on(work: &mut &mut dyn FnMut(), top: *mut u8, registers: &mut Aligned) {
    assert!(is_x86_feature_detected!("xsave"), "this check needs XSAVE");
    // SAFETY: the stack pointer, rbx and rbp are put back, and all else is declared. XSAVE writes under 3 KiB.
    unsafe {
        asm!(
            "push rbx", "push rbp", "mov rax, rsp",
            "mov rsp, rsi", "push rax", "push rdx",
            ".irp name, eax,ebx,ebp,r8d,r9d,r10d,r11d,r12d,r13d,r14d,r15d", "xor \\name, \\name", ".endr",
            "call {trampoline}",
            "pop rbx", "pop rbp", "lea rsp, [rbx + 128]",
            ".irp name, rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11", "push \\name", ".endr",
            "mov rsp, rbp",
            // The x87, SSE, AVX and AVX-512 states.
            "mov eax, 0xe7", "xor edx, edx", "xsave [rbx + 128]",
            "pop rbp", "pop rbx",
            trampoline = sym trampoline,
            in("rdi") work, in("rsi") top, in("rdx") registers,
            out("r12") _, out("r13") _, out("r14") _, out("r15") _,
            clobber_abi("C"),
        );
    }
}

#[cfg(target_arch = "aarch64")]
unsafe fn call_on(work: &mut &mut dyn FnMut(), top: *mut u8, registers: &mut Aligned) {
    // SAFETY: the stack pointer, x19 and x29 are put back, and all else is declared. The registers take under 1 KiB.
    unsafe {
        asm!(
            "stp x19, x29, [sp, #-16]!", "mov x20, sp", "mov sp, x1", "mov x19, x2",
            ".irp n, 21,22,23,24,25,26,27,28,29", "mov x\\n, xzr", ".endr",
            ".irp n, 8,9,10,11,12,13,14,15", "movi v\\n\\().2d, #0", ".endr",
            "bl {trampoline}",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18", "str x\\n, [x19, #512 + 8 * \\n]", ".endr",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            "str q\\n, [x19, #16 * \\n]",
            ".endr",
            "mov sp, x20", "ldp x19, x29, [sp], #16",
            trampoline = sym trampoline,
            in("x0") work, in("x1") top, in("x2") registers,
            out("x20") _, out("x21") _, out("x22") _, out("x23") _, out("x24") _,
            out("x25") _, out("x26") _, out("x27") _, out("x28") _,
            clobber_abi("C"),
        );
    }
}
