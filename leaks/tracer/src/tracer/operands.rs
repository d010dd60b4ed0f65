//! Which registers decide the memory that an instruction touches.

use iced_x86::{Instruction, InstructionInfo, Mnemonic, OpKind, Register};

/// A set of registers, as a bit for each of a kind.
#[derive(Clone, Copy, Default)]
pub struct Registers {
    pub general: u32,
    pub masks: u32,
    pub vectors: u32,
    /// How much of each vector counts.
    pub vector_bytes: usize,
}

fn has_memory_operand(instruction: &Instruction) -> bool {
    let only_computes = matches!(instruction.mnemonic(), Mnemonic::Lea | Mnemonic::Nop | Mnemonic::Reservednop);
    !only_computes && instruction.op_kinds().any(|kind| kind == OpKind::Memory)
}

pub fn address_registers(instruction: &Instruction, info: &InstructionInfo) -> Registers {
    // These include what is implicit, as in `push` and `movs`, but not a prefetch.
    let mut registers: Registers = info.used_memory().iter().flat_map(|used| [used.base(), used.index()]).collect();
    if has_memory_operand(instruction) {
        registers.add(instruction.memory_base());
        registers.add(instruction.memory_index());
        // A bit's number may lie beyond the operand.
        if matches!(instruction.mnemonic(), Mnemonic::Bt | Mnemonic::Btc | Mnemonic::Btr | Mnemonic::Bts) {
            registers.add(instruction.op1_register());
        }
    }
    if instruction.is_string_instruction() && (instruction.has_rep_prefix() || instruction.has_repne_prefix()) {
        registers.add(Register::RCX);
    }
    registers
}

pub fn mask_registers(instruction: &Instruction) -> Registers {
    use Mnemonic::{Maskmovdqu, Vmaskmovdqu, Vmaskmovpd, Vmaskmovps, Vpmaskmovd, Vpmaskmovq};
    let mask = match instruction.mnemonic() {
        Vmaskmovpd | Vmaskmovps | Vpmaskmovd | Vpmaskmovq => instruction.op1_register(),
        Maskmovdqu | Vmaskmovdqu => instruction.op2_register(),
        // AVX2's gathers.
        _ if instruction.is_vsib() && instruction.op_count() == 3 => instruction.op2_register(),
        _ if has_memory_operand(instruction) => instruction.op_mask(),
        _ => Register::None,
    };
    [mask].into_iter().collect()
}

/// The general register to which the instruction only adds a constant, and that constant.
pub fn added_constant(instruction: &Instruction) -> Option<(Register, u64)> {
    let target = instruction.op0_register();
    match instruction.mnemonic() {
        Mnemonic::Push | Mnemonic::Pop if target != Register::RSP => {
            Some((Register::RSP, instruction.stack_pointer_increment() as u64))
        }
        _ if !target.is_gpr64() => None,
        Mnemonic::Inc => Some((target, 1)),
        Mnemonic::Dec => Some((target, u64::MAX)),
        Mnemonic::Add => Some((target, instruction.try_immediate(1).ok()?)),
        Mnemonic::Sub => Some((target, instruction.try_immediate(1).ok()?.wrapping_neg())),
        _ => None,
    }
}

/// The numbers of the registers in a set of one kind.
pub fn numbers(set: u32) -> impl Iterator<Item = usize> {
    (0..32).take_while(move |number| set >> number != 0).filter(move |number| set >> number & 1 == 1)
}

impl Registers {
    fn add(&mut self, register: Register) {
        let bit = || 1 << register.full_register().number();
        if register.is_gpr() {
            self.general |= bit();
        } else if register.is_k() {
            self.masks |= bit();
        } else if register.is_vector_register() {
            self.vectors |= bit();
            self.vector_bytes = register.size();
        }
    }

    pub fn join(&mut self, other: Self) {
        self.general |= other.general;
        self.masks |= other.masks;
        self.vectors |= other.vectors;
        self.vector_bytes = self.vector_bytes.max(other.vector_bytes);
    }

    pub fn is_empty(self) -> bool {
        !self.meets(self)
    }

    pub fn iter(self) -> impl Iterator<Item = Register> {
        let widths = [Register::XMM0, Register::YMM0, Register::ZMM0];
        let vector = widths.into_iter().find(|first| first.size() == self.vector_bytes).unwrap_or(Register::ZMM0);
        let kinds = [(Register::RAX, self.general), (Register::K0, self.masks), (vector, self.vectors)];
        kinds.into_iter().flat_map(|(first, set)| numbers(set).map(move |number| first + number as u32))
    }

    pub fn meets(self, other: Self) -> bool {
        self.general & other.general | self.masks & other.masks | self.vectors & other.vectors != 0
    }
}

impl FromIterator<Register> for Registers {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Self {
        let mut set = Self::default();
        registers.into_iter().for_each(|register| set.add(register));
        set
    }
}
