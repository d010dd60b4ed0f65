//! Which bytes of the registers and of memory are tainted, and how an instruction changes that.

use super::findings::Steered;
use super::flow::{Effect, Flow, Target};
use super::operand::{Bytes, FLAGS, REGISTERS};

/// One bit for each byte.
pub struct Shadow {
    registers: [u16; REGISTERS],
    memory: Memory,
}

impl Shadow {
    pub fn new() -> Self {
        Self { registers: [0; REGISTERS], memory: Memory(Vec::new()) }
    }

    /// The bits of these bytes, from bit 0.
    fn of(&self, bytes: Bytes) -> u16 {
        ((u32::from(self.registers[usize::from(bytes.register)]) >> bytes.start) & ((1 << bytes.length) - 1)) as u16
    }

    /// `bits` are in their places in the register.
    fn set(&mut self, target: Target, bits: u16) {
        let register = &mut self.registers[usize::from(target.bytes.register)];
        *register = (*register & target.kept) | bits;
    }

    /// What secrets steer in the instruction.
    #[inline(always)]
    pub fn steers(&self, flow: &Flow) -> Option<Steered> {
        flow.steering.iter().find(|&&(bytes, _)| self.of(bytes) != 0).map(|&(_, what)| what)
    }

    /// Fails if it needs an address and has none.
    #[inline(always)]
    pub fn apply(&mut self, effect: &Effect, address: Option<u64>) -> Option<()> {
        let all_if = |is_tainted: bool, bytes: Bytes| if is_tainted { bytes.mask() } else { 0 };
        match effect {
            Effect::Compute { target, inputs, flags } => {
                let mut bits = 0;
                for input in inputs {
                    let from = self.of(input.from);
                    bits |= if input.is_exact {
                        (u32::from(from) << input.to.start) as u16
                    } else {
                        all_if(from != 0, input.to)
                    };
                }
                if let Some(sources) = flags {
                    let is_tainted = sources.iter().any(|&bytes| self.of(bytes) != 0);
                    self.registers[usize::from(FLAGS.register)] = all_if(is_tainted, FLAGS);
                }
                if let Some(target) = *target {
                    self.set(target, bits);
                }
            }
            Effect::Load { targets, is_exact } => {
                let mut address = address?;
                let length: u64 = targets.iter().map(|&(_, size)| u64::from(size)).sum();
                let is_mixed = !is_exact && self.has_taint(address, length);
                for &(target, size) in targets {
                    if let Some(target) = target {
                        let bits = self.memory.read(address, size) << target.bytes.start;
                        self.set(target, bits | all_if(is_mixed, target.bytes));
                    }
                    address += u64::from(size);
                }
            }
            Effect::Store { sources, is_exact } => {
                let mut address = address?;
                let is_mixed =
                    !is_exact && sources.iter().any(|&(bytes, _)| bytes.is_some_and(|bytes| self.of(bytes) != 0));
                for &(bytes, size) in sources {
                    let bits = if is_mixed { u16::MAX } else { bytes.map_or(0, |bytes| self.of(bytes)) };
                    self.memory.write(address, size, bits);
                    address += u64::from(size);
                }
            }
        }
        Some(())
    }

    pub fn mark(&mut self, address: u64, length: u64, is_tainted: bool) {
        let bits = if is_tainted { u16::MAX } else { 0 };
        for offset in (0..length).step_by(16) {
            self.memory.write(address + offset, (length - offset).min(16) as u8, bits);
        }
    }

    fn has_taint(&mut self, address: u64, length: u64) -> bool {
        (address..address + length).any(|byte| self.memory.read(byte, 1) != 0)
    }

    pub fn has_taint_in_each_word(&mut self, address: u64, length: u64) -> bool {
        (0..length).step_by(8).all(|offset| self.has_taint(address + offset, (length - offset).min(8)))
    }
}

/// For each 4 GiB in use, their upper address bits and the bits of their bytes. The system supplies zeros as needed.
struct Memory(Vec<(u64, Vec<u8>)>);

impl Memory {
    /// The bits of at most 16 bytes.
    fn read(&mut self, address: u64, length: u8) -> u16 {
        let window = u32::from_le_bytes(*self.window(address));
        ((window >> (address % 8)) & ((1 << length) - 1)) as u16
    }

    fn write(&mut self, address: u64, length: u8, bits: u16) {
        let (mask, bits) = (((1 << length) - 1) << (address % 8), u32::from(bits) << (address % 8));
        let window = self.window(address);
        *window = ((u32::from_le_bytes(*window) & !mask) | (bits & mask)).to_le_bytes();
    }

    /// The bits of the 32 bytes from `address`, rounded down to a multiple of 8.
    fn window(&mut self, address: u64) -> &mut [u8; 4] {
        let region = self.0.iter().position(|&(upper, _)| upper == address >> 32).unwrap_or_else(|| {
            self.0.push((address >> 32, vec![0; (1 << 29) + 4]));
            self.0.len() - 1
        });
        self.0[region].1[address as u32 as usize / 8..].first_chunk_mut().expect("a region has room for a last window")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Taints the 8 bytes at the address of every access, and runs the instructions. Tells whether the last is steered.
    fn is_steered(instructions: &str) -> bool {
        let mut shadow = Shadow::new();
        shadow.mark(0x1003, 8, true);
        let run = |text| {
            let flow = Flow::of(text).expect("the instruction is known");
            let steered = shadow.steers(&flow);
            shadow.apply(&flow.effect, Some(0x1003));
            steered.is_some()
        };
        instructions.split("; ").map(run).fold(false, |_, last| last)
    }

    #[test]
    fn taint_passes_through_each_kind_of_operand() {
        for instructions in [
            "ldr x1, [x0]; ldrb w2, [x3, x1]",
            "ldr x1, [x0]; ld1 {v0.16b}, [x0], x1",
            "ldr x1, [x0]; udiv w2, w3, w1",
            "ldr x1, [x0]; blr x1",
            "ldr x1, [x0]; movk x1, #0x1, lsl #16; cbz x1",
            "ldr x1, [x0]; orr x2, x3, x1, lsr #56; tbz w2, #0",
            "ldr x1, [x0]; cmp x1, #0x5; ccmp x2, x3, #0x0, eq; b.ne",
            "ldr x1, [x0]; adds x2, x1, x1; adc x3, xzr, xzr; cbnz x3",
            "ldr x1, [x0]; tst x1, #0xff00; csel x2, x3, x4, eq; ldr x5, [x2]",
            "ldr x1, [x0]; stp xzr, x1, [x0]; ldp x2, x3, [x0]; cbz x3",
            "ldrsb x1, [x0]; tbnz x1, #63",
            "ldr q0, [x0]; cmeq v1.8h, v0.8h, v2.8h; umaxv h1, v1.8h; fmov w1, s1; cbz w1",
            "ldr q0, [x0]; mla v0.8h, v1.8h, v2.h[3]; umov w1, v0.h[7]; cbz w1",
            "ldr q0, [x0]; aese v0.16b, v1.16b; mov x1, v0.d[1]; cbz x1",
            "ldr q0, [x0]; xtn2 v0.16b, v1.8h; fmov x1, d0; cbz x1",
            "ldr q0, [x0]; bic v0.8h, #0xf0, lsl #8; fmov x1, d0; cbz x1",
            "ldr q0, [x0]; mov v0.d[1], x2; fmov x1, d0; cbz x1",
            "ldr q0, [x0]; ext v1.16b, v2.16b, v0.16b, #8; mov x1, v1.d[1]; cbz x1",
            "ldr q0, [x0]; zip1 v1.2d, v2.2d, v0.2d; mov x1, v1.d[1]; cbz x1",
            "ldr q1, [x0]; tbl v4.16b, {v0.16b-v2.16b}, v5.16b; fmov w1, s4; cbz w1",
            "ld1r {v0.2d}, [x0]; mov x1, v0.d[1]; cbz x1",
            "ld1 {v0.d}[1], [x0]; mov x1, v0.d[1]; cbz x1",
            "ld2 {v0.8h, v1.8h}, [x0]; fmov w1, s1; cbz w1",
        ] {
            assert!(is_steered(instructions), "{instructions}");
        }
    }

    #[test]
    fn public_bytes_stay_public_beside_secret_ones() {
        for instructions in [
            "ldp x1, x2, [x0]; cbz x2",
            "ldr x1, [x0]; mov w1, #0x1; cbz x1",
            "ldr x1, [x0]; cmp x1, #0x5; cmp x2, x3; b.ne",
            "strb wzr, [x0]; ldr x1, [x0]; and x2, x1, #0xff; cbz x2",
            "ldr q0, [x0]; eor v1.16b, v0.16b, v2.16b; sri v1.2d, v0.2d, #3; mov x1, v1.d[1]; cbz x1",
            "ldr q0, [x0]; zip2 v1.2d, v0.2d, v0.2d; fmov x1, d1; cbz x1",
        ] {
            assert!(!is_steered(instructions), "{instructions}");
        }
    }
}
