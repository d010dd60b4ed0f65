//! What each instruction does with secrets.
//!
//! A result that may depend on a secret is marked, whatever the secret's value. So an instruction marks all that it
//! writes if anything that it reads is marked. Moves and the simplest scalar arithmetic are followed byte by byte,
//! because compilers use them on words that hold a length beside a secret or beside padding.
//!
//! These rules are for code that compilers make. Hand-written assembly could lose a mark in an MMX register, or in the
//! flags across a shift by zero.

use iced_x86::{FlowControl, Instruction, InstructionInfo, Mnemonic, OpAccess, OpKind, Register, UsedMemory};

use super::operands::{Registers, added_constant, address_registers, mask_registers};

/// What no secret may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sink {
    Branch,
    Address,
    Mask,
    Division,
}

impl Sink {
    pub const ALL: [Self; 4] = [Self::Branch, Self::Address, Self::Mask, Self::Division];

    pub fn name(self) -> &'static str {
        match self {
            Self::Branch => "a branch",
            Self::Address => "an address",
            Self::Mask => "a memory mask",
            Self::Division => "a division",
        }
    }
}

/// Up to 64 bytes, or flags, with a bit of marks for each.
#[derive(Clone, Copy)]
pub enum Place {
    /// The bits `part` of the marks of one register, by its [`slot`].
    Register { slot: usize, part: u64 },
    /// If there is a `mask`, the instruction touches only the elements that this register chooses.
    Memory { operand: UsedMemory, mask: Option<Register> },
    /// The elements of a gather or a scatter.
    Elements { operand: UsedMemory, count: usize, mask: Option<Register> },
}

/// The effects of an instruction work on the marks *in hand*, of which there are none at its start.
#[derive(Clone, Copy)]
pub enum Effect {
    /// Adds those of a place.
    Read(Place),
    Spread(Spread),
    /// Gives them to a place.
    Write(Place),
    /// Marks all these flags if any of the bytes `seen` is marked, and otherwise none.
    WriteFlags {
        flags: Place,
        seen: u64,
    },
    /// Drops them.
    Finish,
    /// Drops them, and reports the instruction at this address if there were any.
    Forbid(Sink, u64),
    /// `rep movs` or `rep stos`, on elements of so many bytes.
    Repeat {
        copies: bool,
        element_len: u64,
    },
    /// A general register gets a constant added, and later addresses of the stride need its value.
    Advance {
        number: usize,
        by: u64,
    },
    /// One of [`latkex_kernels::checker`]'s.
    Request,
}

/// Which bytes of a result depend on which bytes of the operands.
#[derive(Clone, Copy)]
pub enum Spread {
    Everywhere,
    /// As a carry does.
    Upward,
    /// Nowhere, and only the bytes with a bit here are kept.
    Within(u64),
    /// By a shift of so many bits.
    Down(u32),
}

impl Spread {
    pub fn apply(self, marks: u64) -> u64 {
        match self {
            Self::Everywhere if marks == 0 => 0,
            Self::Everywhere => u64::MAX,
            Self::Upward => marks | marks.wrapping_neg(),
            Self::Within(kept) => marks & kept,
            Self::Down(bits) => marks >> (bits / 8) | marks >> bits.div_ceil(8),
        }
    }
}

pub const SLOTS: usize = 16 + 32 + 8 + 2;
const FLAGS: usize = SLOTS - 2;
/// For the segment registers and those of the x87, which all count as one.
const OTHERS: usize = SLOTS - 1;

pub fn slot(register: Register) -> usize {
    let number = register.full_register().number();
    match register {
        _ if register.is_gpr() => number,
        _ if register.is_vector_register() => 16 + number,
        _ if register.is_k() => 16 + 32 + number,
        _ => OTHERS,
    }
}

/// A bit for each of so many bytes.
pub fn first_bytes(length: usize) -> u64 {
    !u64::MAX.unbounded_shl(length as u32)
}

impl Place {
    pub fn of(register: Register) -> Self {
        let is_high_byte = [Register::AH, Register::CH, Register::DH, Register::BH].contains(&register);
        Self::Register { slot: slot(register), part: first_bytes(register.size()) << u32::from(is_high_byte) }
    }

    fn flags(flags: u32) -> Option<Self> {
        (flags != 0).then_some(Self::Register { slot: FLAGS, part: flags.into() })
    }
}

/// The last instruction of Valgrind's client request. No compiler has another use for it.
pub fn is_request(instruction: &Instruction) -> bool {
    let operands = [instruction.op0_register(), instruction.op1_register()];
    instruction.mnemonic() == Mnemonic::Xchg && operands == [Register::RBX; 2]
}

/// Gives `emit` the effects of one instruction, in order.
pub fn describe(instruction: &Instruction, info: &InstructionInfo, emit: &mut impl FnMut(Effect)) {
    let mut forbid = |sink, registers: Registers| {
        if !registers.is_empty() {
            registers.iter().for_each(|register| emit(Effect::Read(Place::of(register))));
            emit(Effect::Forbid(sink, instruction.ip()));
        }
    };
    forbid(Sink::Address, address_registers(instruction, info));
    forbid(Sink::Mask, mask_registers(instruction));

    let data = Data { instruction, info };
    if is_request(instruction) {
        emit(Effect::Request);
    } else if instruction.is_string_instruction() {
        emit(repetition(instruction));
    } else if instruction.mnemonic() != Mnemonic::Vzeroupper {
        data.describe(emit);
    }
    if let Some((register, by)) = added_constant(instruction) {
        emit(Effect::Advance { number: register.number(), by });
    }
}

fn repetition(instruction: &Instruction) -> Effect {
    let is_supported = instruction.has_rep_prefix() && instruction.op0_kind() == OpKind::MemoryESRDI;
    assert!(is_supported, "the tracer cannot follow {:?} at {:#x}", instruction.code(), instruction.ip());
    let copies = instruction.op1_kind() == OpKind::MemorySegRSI;
    Effect::Repeat { copies, element_len: instruction.memory_size().size() as u64 }
}

/// The data that an instruction reads and writes.
struct Data<'a> {
    instruction: &'a Instruction,
    info: &'a InstructionInfo,
}

impl Data<'_> {
    fn describe(&self, emit: &mut impl FnMut(Effect)) {
        let moved = self.source_of_move();
        if let Some(source) = moved {
            emit(Effect::Read(source));
        } else if !self.ignores_its_operands() {
            self.inputs().for_each(|place| emit(Effect::Read(place)));
        }
        if let Some(sink) = self.sink() {
            emit(Effect::Forbid(sink, self.instruction.ip()));
        }
        let spread = self.spread();
        if let Some(flags) = Place::flags(self.instruction.rflags_modified()) {
            // The flags may see more than the result does: a shift's carry is a bit that it drops.
            let seen = if let Spread::Within(kept) = spread { kept } else { u64::MAX };
            emit(Effect::WriteFlags { flags, seen });
        }
        if moved.is_none() {
            emit(Effect::Spread(spread));
        }
        self.registers(is_written).chain(self.memory(is_written)).for_each(|place| emit(Effect::Write(place)));
        emit(Effect::Finish);
    }

    fn spread(&self) -> Spread {
        use Mnemonic::{Add, And, Lea, Or, Shl, Shr, Sub, Test, Xor};
        let bytes_of =
            |constant: u64| (0..8).filter(|byte| constant >> (8 * byte) & 0xff != 0).map(|byte| 1 << byte).sum();
        match (self.instruction.mnemonic(), self.instruction.try_immediate(1).ok()) {
            (And | Test, Some(constant)) => Spread::Within(bytes_of(constant)),
            (And | Test | Or | Xor, _) => Spread::Within(u64::MAX),
            (Add | Sub | Lea | Shl, _) => Spread::Upward,
            (Shr, Some(bits)) => Spread::Down(bits as u32),
            _ => Spread::Everywhere,
        }
    }

    fn sink(&self) -> Option<Sink> {
        use Mnemonic::{Div, Idiv, Syscall};
        match self.instruction.mnemonic() {
            Syscall => None,
            Div | Idiv => Some(Sink::Division),
            _ => (self.instruction.flow_control() != FlowControl::Next).then_some(Sink::Branch),
        }
    }

    fn source_of_move(&self) -> Option<Place> {
        use Mnemonic::*;
        let operand = match self.instruction.mnemonic() {
            _ if self.instruction.op_mask() != Register::None => return None,
            Pop => return self.memory(is_read).next(),
            Push => 0,
            Mov | Movzx | Movd | Movq | Vmovd | Vmovq | Kmovb | Kmovw | Kmovd | Kmovq => 1,
            Movaps | Movups | Movapd | Movupd | Movdqa | Movdqu | Movntdq | Movntps => 1,
            Vmovaps | Vmovups | Vmovapd | Vmovupd | Vmovdqa | Vmovdqu | Vmovntdq | Vmovntps => 1,
            Vmovdqa32 | Vmovdqa64 | Vmovdqu8 | Vmovdqu16 | Vmovdqu32 | Vmovdqu64 => 1,
            _ => return None,
        };
        match self.instruction.op_kind(operand) {
            OpKind::Register => Some(Place::of(self.instruction.op_register(operand))),
            _ => self.memory(is_read).next(),
        }
    }

    /// The compilers' ways to make all ones. The decoder already knows their ways to make zero.
    fn ignores_its_operands(&self) -> bool {
        use Mnemonic::*;
        let instruction = self.instruction;
        let same = |a, b| {
            instruction.op_kind(b) == OpKind::Register && instruction.op_register(a) == instruction.op_register(b)
        };
        match instruction.mnemonic() {
            _ if instruction.op_mask() != Register::None => false,
            Pcmpeqb | Pcmpeqd => same(0, 1),
            Vpcmpeqb | Vpcmpeqd | Kxnorb | Kxnorw | Kxnord | Kxnorq => same(1, 2),
            Vpternlogd | Vpternlogq => instruction.immediate8() == 0xff,
            _ => false,
        }
    }

    fn inputs(&self) -> impl Iterator<Item = Place> {
        let flags = Place::flags(self.instruction.rflags_read());
        self.registers(is_read).chain(self.memory(is_read)).chain(flags)
    }

    /// `push` and `pop` move the stack pointer, but not by their data.
    fn registers(&self, wanted: fn(OpAccess) -> bool) -> impl Iterator<Item = Place> {
        let used = self.info.used_registers().iter().filter(move |used| wanted(used.access()));
        let is_data =
            |register: &Register| *register != Register::RSP || self.instruction.stack_pointer_increment() == 0;
        used.map(|used| used.register()).filter(is_data).map(Place::of)
    }

    /// A move under a mask, as at the end of a loop or of `memset`, must not mix its elements with their neighbours.
    fn memory(&self, wanted: fn(OpAccess) -> bool) -> impl Iterator<Item = Place> {
        use Mnemonic::{Vmovdqa32, Vmovdqa64, Vmovdqu8, Vmovdqu16, Vmovdqu32, Vmovdqu64};
        let instruction = self.instruction;
        let is_move =
            [Vmovdqa32, Vmovdqa64, Vmovdqu8, Vmovdqu16, Vmovdqu32, Vmovdqu64].contains(&instruction.mnemonic());
        let has_exact_mask = instruction.op_mask() != Register::None && (is_move || instruction.is_vsib());
        let mask = has_exact_mask.then(|| instruction.op_mask());
        let access = move |operand: &UsedMemory| match operand.access() {
            OpAccess::CondWrite if has_exact_mask => OpAccess::Write,
            access => access,
        };
        let place = move |&operand: &UsedMemory| match instruction.is_vsib() {
            true => Place::Elements { operand, count: self.element_count(&operand), mask },
            false => Place::Memory { operand, mask },
        };
        self.info.used_memory().iter().filter(move |operand| wanted(access(operand))).map(place)
    }

    /// As many as both the indices and the data of a gather or a scatter have room for.
    fn element_count(&self, operand: &UsedMemory) -> usize {
        let data = self.instruction.op_register(u32::from(self.instruction.op0_kind() == OpKind::Memory));
        let indices = operand.index().size() / operand.vsib_size() as usize;
        indices.min(data.size() / operand.memory_size().size())
    }
}

/// What is written only perhaps may keep its contents, so it counts as read.
fn is_read(access: OpAccess) -> bool {
    !matches!(access, OpAccess::None | OpAccess::Write | OpAccess::NoMemAccess)
}

pub fn is_written(access: OpAccess) -> bool {
    matches!(access, OpAccess::Write | OpAccess::CondWrite | OpAccess::ReadWrite | OpAccess::ReadCondWrite)
}
