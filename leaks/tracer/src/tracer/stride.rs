//! How far the CPU may run between two stops without anything being missed.
//!
//! A stop costs as much as thousands of instructions. But in straight code, until an instruction changes a register
//! that a later one takes its address or its mask from, all addresses and masks follow from the registers at the start.

use iced_x86::{
    ConditionCode, Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfo, InstructionInfoFactory, Mnemonic,
};

use super::effects::{self, Effect, is_request, is_written};
use super::operands::{Registers, added_constant, address_registers, mask_registers};

const LONGEST_INSTRUCTION: usize = 15;
const MOST_EFFECTS: usize = 1 << 23;

#[derive(Clone, Copy)]
pub enum Ending {
    /// Straight code, up to this address.
    Before(u64),
    /// One direct jump, perhaps on a condition.
    Jump { condition: ConditionCode, target: u64, next: u64 },
    /// One call, return or indirect jump.
    Transfer(Instruction),
}

#[derive(Clone, Copy)]
pub struct Stride {
    pub instructions: u64,
    /// The registers whose values at the start give all its memory addresses.
    pub addresses: Registers,
    /// Those that choose which bytes a load or a store touches.
    pub masks: Registers,
    pub ending: Ending,
    /// Where its effects start and end in the planner's list.
    effects: [usize; 2],
}

pub struct Planner {
    factory: InstructionInfoFactory,
    effects: Vec<Effect>,
}

impl Planner {
    /// Once made, it allocates nothing, so a signal handler can use it.
    pub fn new() -> Self {
        const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];
        let mut factory = InstructionInfoFactory::new();
        // This builds the decoder's tables, and names more registers than any other instruction.
        let _ = factory.info(&Decoder::new(64, &VZEROUPPER, DecoderOptions::NONE).decode());
        Self { factory, effects: Vec::with_capacity(MOST_EFFECTS) }
    }

    pub fn effects(&self, Stride { effects: [start, end], .. }: Stride) -> &[Effect] {
        &self.effects[start..end]
    }

    /// # Safety
    ///
    /// `start` is an instruction of this process.
    pub unsafe fn plan(&mut self, start: u64) -> Stride {
        let (addresses, masks, mut changed) = Default::default();
        let effects = [self.effects.len(); 2];
        let mut stride = Stride { instructions: 0, addresses, masks, ending: Ending::Before(start), effects };
        while let Ending::Before(at) = stride.ending {
            // SAFETY: straight code is followed by more code, and a file's code by its data.
            let bytes = unsafe { std::slice::from_raw_parts(at as *const u8, LONGEST_INSTRUCTION) };
            let instruction = Decoder::with_ip(64, bytes, at, DecoderOptions::NONE).decode();
            assert!(!instruction.is_invalid(), "no instruction at {at:#x}");
            let info = self.factory.info(&instruction);
            let (addresses, masks) = (address_registers(&instruction, info), mask_registers(&instruction));
            let ending = ending_of(&instruction);

            // A request is read from memory, so the CPU must have come that far.
            let needs_a_stop = !matches!(ending, Ending::Before(_)) || is_request(&instruction);
            if at != start && (needs_a_stop || addresses.meets(changed) || masks.meets(changed)) {
                break;
            }
            stride.instructions += 1;
            stride.addresses.join(addresses);
            stride.masks.join(masks);
            stride.ending = ending;
            effects::describe(&instruction, info, &mut |effect| {
                assert!(self.effects.len() < MOST_EFFECTS, "the list of effects is full");
                self.effects.push(effect);
            });
            stride.effects[1] = self.effects.len();
            changed.join(changed_registers(&instruction, info));
            // The kernel's answer is in no list of operands, and the next vector may have another width.
            if instruction.mnemonic() == Mnemonic::Syscall || addresses.vectors | masks.vectors != 0 {
                break;
            }
        }
        stride
    }
}

fn ending_of(instruction: &Instruction) -> Ending {
    let next = instruction.next_ip();
    if instruction.is_jcc_short_or_near() || instruction.is_jmp_short_or_near() {
        Ending::Jump { condition: instruction.condition_code(), target: instruction.near_branch_target(), next }
    } else if instruction.flow_control() == FlowControl::Next || instruction.mnemonic() == Mnemonic::Syscall {
        Ending::Before(next)
    } else {
        Ending::Transfer(*instruction)
    }
}

/// Adding a constant is no change: the value after it follows from the value before.
fn changed_registers(instruction: &Instruction, info: &InstructionInfo) -> Registers {
    let moved = added_constant(instruction).map(|(register, _)| register);
    let written = info.used_registers().iter().filter(|used| is_written(used.access()));
    written.map(|used| used.register()).filter(|&register| Some(register) != moved).collect()
}
