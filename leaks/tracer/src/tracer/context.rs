//! The registers of the stopped code, as the kernel hands them to a signal handler.

use std::arch::x86_64::__cpuid_count;
use std::hash::{DefaultHasher, Hasher};

use iced_x86::{ConditionCode, Instruction, Mnemonic, OpKind, Register};
use libc::*;

use super::operands::{Registers, numbers};

/// In the order of the registers' numbers.
const GENERAL: [c_int; 16] = [
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, //
    REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
];

/// The values of the general registers, in the order of their numbers.
pub type General = [u64; 16];

/// Where XSAVE puts each part of the vector state.
#[derive(Clone, Copy)]
pub struct Layout {
    xmm: usize,
    upper_ymm: usize,
    masks: usize,
    upper_zmm: usize,
    zmm_from_16: usize,
}

impl Layout {
    pub fn of_this_cpu() -> Self {
        #[allow(unused_unsafe, reason = "older compilers need it")]
        // SAFETY: every x86-64 CPU has the instruction.
        let offset = |part| unsafe { __cpuid_count(0xd, part) }.ebx as usize;
        Self { xmm: 160, upper_ymm: offset(2), masks: offset(5), upper_zmm: offset(6), zmm_from_16: offset(7) }
    }
}

pub struct Context<'a>(pub &'a mut mcontext_t, pub Layout);

impl Context<'_> {
    pub fn at(&self) -> u64 {
        self.0.gregs[REG_RIP as usize] as u64
    }

    pub fn go_to(&mut self, address: u64) {
        self.0.gregs[REG_RIP as usize] = address as i64;
    }

    /// This means something only at a function's entry.
    pub fn return_address(&self) -> u64 {
        // SAFETY: the stack pointer points into the stack.
        unsafe { *(self.0.gregs[REG_RSP as usize] as *const u64) }
    }

    pub fn general_registers(&self) -> General {
        GENERAL.map(|place| self.0.gregs[place as usize] as u64)
    }

    pub fn mask(&self, number: usize) -> u64 {
        u64::from_le_bytes(self.saved(self.1.masks + 8 * number, 8).try_into().expect("a mask has 8 bytes"))
    }

    /// One element of a vector register, of up to 8 bytes.
    pub fn element(&self, number: usize, element: usize, element_len: usize) -> u64 {
        let start = element * element_len;
        let mut bytes = [0; 8];
        bytes[..element_len]
            .copy_from_slice(self.saved(self.offset_of_lane(number, start / 16) + start % 16, element_len));
        u64::from_le_bytes(bytes)
    }

    /// To a request of [`latkex_kernels::checker`].
    pub fn set_answer(&mut self, answer: usize) {
        self.0.gregs[REG_RDX as usize] = answer as i64;
    }

    /// Carries out a call, a return or an indirect jump, which saves a stop.
    pub fn transfer(&mut self, instruction: &Instruction) {
        let general = self.general_registers();
        let value = |register, _, _| value_in_address(register, &general);
        // SAFETY: the instruction was about to read it.
        let load = |address| unsafe { *(address as *const u64) };
        let target = match (instruction.mnemonic(), instruction.op0_kind()) {
            (Mnemonic::Ret, _) => self.return_address(),
            (Mnemonic::Call, OpKind::NearBranch64) => instruction.near_branch_target(),
            (Mnemonic::Call | Mnemonic::Jmp, OpKind::Register) => general[instruction.op0_register().number()],
            (Mnemonic::Call | Mnemonic::Jmp, OpKind::Memory) => {
                load(instruction.virtual_address(0, 0, value).expect("its registers are general ones"))
            }
            _ => panic!("the tracer cannot run {:?} at {:#x}", instruction.code(), instruction.ip()),
        };
        let stack_pointer = &mut self.0.gregs[REG_RSP as usize];
        *stack_pointer += i64::from(instruction.stack_pointer_increment());
        if instruction.mnemonic() == Mnemonic::Call {
            // SAFETY: the instruction was about to write it.
            unsafe { *(*stack_pointer as *mut u64) = instruction.next_ip() };
        }
        self.go_to(target);
    }

    pub fn holds(&self, condition: ConditionCode) -> bool {
        let flags = self.0.gregs[REG_EFL as usize];
        let [carry, parity, zero, sign, overflow] = [0, 2, 6, 7, 11].map(|bit| flags >> bit & 1 == 1);
        match condition {
            ConditionCode::None => true,
            ConditionCode::o => overflow,
            ConditionCode::no => !overflow,
            ConditionCode::b => carry,
            ConditionCode::ae => !carry,
            ConditionCode::e => zero,
            ConditionCode::ne => !zero,
            ConditionCode::be => carry || zero,
            ConditionCode::a => !carry && !zero,
            ConditionCode::s => sign,
            ConditionCode::ns => !sign,
            ConditionCode::p => parity,
            ConditionCode::np => !parity,
            ConditionCode::l => sign != overflow,
            ConditionCode::ge => sign == overflow,
            ConditionCode::le => zero || sign != overflow,
            ConditionCode::g => !zero && sign == overflow,
        }
    }

    /// A hash of these registers' values.
    pub fn digest(&self, registers: Registers) -> u64 {
        let mut digest = DefaultHasher::new();
        for number in numbers(registers.general) {
            digest.write_i64(self.0.gregs[GENERAL[number] as usize]);
        }
        for number in numbers(registers.masks) {
            digest.write_u64(self.mask(number));
        }
        for number in numbers(registers.vectors) {
            for lane in 0..registers.vector_bytes / 16 {
                digest.write(self.saved(self.offset_of_lane(number, lane), 16));
            }
        }
        digest.finish()
    }

    fn offset_of_lane(&self, register: usize, lane: usize) -> usize {
        match lane {
            _ if register >= 16 => self.1.zmm_from_16 + 64 * (register - 16) + 16 * lane,
            0 => self.1.xmm + 16 * register,
            1 => self.1.upper_ymm + 16 * register,
            _ => self.1.upper_zmm + 32 * register + 16 * (lane - 2),
        }
    }

    fn saved(&self, offset: usize, length: usize) -> &[u8] {
        // SAFETY: the kernel saved every register that the CPU has, and the code is about to use this one.
        unsafe { std::slice::from_raw_parts(self.0.fpregs.cast::<u8>().add(offset), length) }
    }
}

/// What a register adds to an address, unless it is a vector.
pub fn value_in_address(register: Register, general: &General) -> Option<u64> {
    match register {
        // SAFETY: it has no precondition. On x86-64 Linux it gives the base of this segment.
        Register::FS => Some(unsafe { pthread_self() }),
        _ if register.is_segment_register() => Some(0),
        _ => register.is_gpr().then(|| general[register.full_register().number()]),
    }
}
