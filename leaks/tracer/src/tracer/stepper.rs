//! Steps through this process's own code, in place, follows the secrets, and logs each stop inside a step of the case.
//!
//! A breakpoint ends each stride. The handler carries out jumps, calls and returns itself.
//! It may have interrupted the allocator, so it allocates nothing.

use std::collections::HashMap;
use std::io::{BufWriter, PipeWriter, Write};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};
use std::{arch::asm, io, mem, ptr};

use anyhow::{Result, ensure};
use leak_harness::Observer;

use super::context::{Context, Layout};
use super::record::{Record, Stop};
use super::simple_libc;
use super::stride::{Ending, Planner, Stride};
use super::symbols::Symbols;
use super::taint::Taint;

const BREAKPOINT: u8 = 0xcc;
const MOST_STRIDES: usize = 1 << 17;
const HANDLER_STACK: usize = 1 << 18;

pub struct Stepper {
    planner: Planner,
    strides: HashMap<u64, Stride>,
    layout: Layout,
    taint: Taint,
    /// The entries of the functions that run unwatched.
    exempt: Vec<u64>,
    /// Inside `memcmp`, its return address. The fault is then the caller's.
    caller: Option<u64>,
    was_in_step: bool,
    /// Its address, and the byte that belongs there.
    breakpoint: Option<(u64, u8)>,
    log: BufWriter<PipeWriter>,
}

static STEPPER: AtomicPtr<Stepper> = AtomicPtr::new(ptr::null_mut());
static IS_STEPPING: AtomicBool = AtomicBool::new(false);
static IS_IN_STEP: AtomicBool = AtomicBool::new(false);

impl Stepper {
    /// Makes the code writable and takes SIGTRAP over for good, so this is for a process that does nothing else.
    pub fn install(symbols: &Symbols, log: PipeWriter) -> Result<Self> {
        let stack = Vec::leak(vec![0_u8; HANDLER_STACK]);
        // SAFETY: the stack is never freed, the handler has the signature that SA_SIGINFO asks for, and the ranges
        // are mappings of this process, which lose no permission.
        let succeeded = unsafe {
            let stack = libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: stack.len() };
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_trap as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            let all = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
            libc::sigaltstack(&stack, ptr::null_mut()) == 0
                && libc::sigaction(libc::SIGTRAP, &action, ptr::null_mut()) == 0
                && symbols.code().all(|code| libc::mprotect(code.start as _, (code.end - code.start) as _, all) == 0)
        };
        ensure!(succeeded, "cannot prepare for stepping: {}", io::Error::last_os_error());
        Ok(Self {
            planner: Planner::new(),
            strides: HashMap::with_capacity(MOST_STRIDES),
            layout: Layout::of_this_cpu(),
            taint: Taint::new()?,
            exempt: symbols.exempt.clone(),
            caller: None,
            was_in_step: false,
            breakpoint: None,
            log: BufWriter::with_capacity(1 << 16, log),
        })
    }

    /// Runs a whole case, since its secrets also move between its steps.
    pub fn step_through(mut self, case: impl FnOnce(&mut dyn Observer)) {
        STEPPER.store(&mut self, SeqCst);
        with_stops(|| case(&mut StepMarker));
        self.log.flush().expect("the log is being read");
    }

    /// Logs what lies ahead, and gives the address of the next stop.
    fn look_ahead(&mut self, context: &mut Context) -> u64 {
        let is_in_step = IS_IN_STEP.load(SeqCst);
        if mem::replace(&mut self.was_in_step, is_in_step) && !is_in_step {
            self.note(Record::EndOfStep);
        }
        loop {
            let at = context.at();
            if self.exempt.contains(&at) {
                return context.return_address();
            }
            if simple_libc::compares_memory(at) {
                self.caller = Some(context.return_address());
            }
            assert!(self.strides.len() < MOST_STRIDES, "the table of strides is full");
            // SAFETY: the CPU is about to run what is there.
            let stride = *self.strides.entry(at).or_insert_with(|| unsafe { self.planner.plan(at) });
            let reached = self.taint.follow(self.planner.effects(stride), context);
            if let Some((sink, at)) = reached.filter(|_| is_in_step) {
                self.note(Record::Reached(sink, self.caller.unwrap_or(at)));
            }
            if is_in_step {
                let (addresses, masks) = (context.digest(stride.addresses), context.digest(stride.masks));
                self.note(Record::Stop(Stop { at, instructions: stride.instructions, addresses, masks }));
            }
            match stride.ending {
                Ending::Before(end) => return end,
                Ending::Transfer(instruction) => {
                    self.caller = None;
                    context.transfer(&instruction);
                }
                Ending::Jump { condition, target, next } => {
                    context.go_to(if context.holds(condition) { target } else { next });
                }
            }
        }
    }

    fn note(&mut self, record: Record) {
        record.write(&mut self.log).expect("the log is being read");
    }
}

/// The breakpoint goes first and comes last, since the handler may share the code that it is in, such as `memcpy`.
extern "C" fn on_trap(_: libc::c_int, _: *mut libc::siginfo_t, stopped: &mut libc::ucontext_t) {
    // SAFETY: `step_through` has lent it, and does not touch it meanwhile.
    let stepper = unsafe { &mut *STEPPER.load(SeqCst) };
    let mut context = Context(&mut stopped.uc_mcontext, stepper.layout);
    if let Some((address, byte)) = stepper.breakpoint.take() {
        // SAFETY: the code is writable, and gets its own byte back.
        unsafe { (address as *mut u8).write_volatile(byte) };
        assert_eq!(context.at(), address + 1, "the CPU stopped in another place");
        context.go_to(address);
    }
    if IS_STEPPING.load(SeqCst) {
        let address = stepper.look_ahead(&mut context);
        // SAFETY: an instruction starts there, in code that is writable.
        stepper.breakpoint = Some((address, unsafe { (address as *mut u8).replace(BREAKPOINT) }));
    }
}

/// The return from here is the last stop.
#[inline(never)]
fn with_stops(work: impl FnOnce()) {
    IS_STEPPING.store(true, SeqCst);
    // SAFETY: the handler is installed, and changes no register.
    unsafe { asm!("int3") };
    work();
    IS_STEPPING.store(false, SeqCst);
}

struct StepMarker;

impl Observer for StepMarker {
    /// The handler learns of each change at the call or the return that follows it.
    #[inline(never)]
    fn watch(&mut self, _: &'static str, work: &mut dyn FnMut()) {
        IS_IN_STEP.store(true, SeqCst);
        work();
        IS_IN_STEP.store(false, SeqCst);
    }
}
