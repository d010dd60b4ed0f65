//! Taint tracking: a mark on each byte of memory and of the registers that depends on a secret.

use anyhow::Result;
use iced_x86::Register;
use latkex_kernels::checker::{COPIED, COPY_MARKS, MARK_PUBLIC, MARK_SECRET};

use super::context::{Context, General, value_in_address};
use super::effects::{Effect, Place, SLOTS, Sink, Spread, first_bytes, slot};
use super::shadow::Shadow;

const ALL: u64 = u64::MAX;

pub struct Taint {
    registers: [u64; SLOTS],
    memory: Shadow,
}

impl Taint {
    pub fn new() -> Result<Self> {
        Ok(Self { registers: [0; SLOTS], memory: Shadow::new()? })
    }

    /// Follows a stride that is about to run. Gives the first sink that a secret reaches, and its address.
    pub fn follow(&mut self, effects: &[Effect], context: &mut Context) -> Option<(Sink, u64)> {
        let mut general = context.general_registers();
        let (mut in_hand, mut reached) = (0, None);
        for effect in effects {
            match *effect {
                Effect::Read(ref place) => in_hand |= self.read(place, &general, context),
                Effect::Write(ref place) => self.write(place, in_hand, &general, context),
                Effect::Spread(spread) => in_hand = spread.apply(in_hand),
                Effect::WriteFlags { ref flags, seen } => {
                    self.write(flags, Spread::Everywhere.apply(in_hand & seen), &general, context);
                }
                Effect::Finish => in_hand = 0,
                Effect::Forbid(sink, at) => {
                    reached = reached.or((in_hand != 0).then_some((sink, at)));
                    in_hand = 0;
                }
                Effect::Repeat { copies, element_len } => self.repeat(copies, element_len, &general),
                Effect::Advance { number, by } => general[number] = general[number].wrapping_add(by),
                Effect::Request => self.answer(context),
            }
        }
        reached
    }

    fn read(&self, place: &Place, general: &General, context: &Context) -> u64 {
        if let Place::Register { slot, part } = *place {
            return (self.registers[slot] & part) >> part.trailing_zeros();
        }
        let mut marks = 0;
        touch(place, general, context, |address, bytes| marks |= self.memory.read(address) & bytes);
        marks
    }

    fn write(&mut self, place: &Place, marks: u64, general: &General, context: &Context) {
        if let Place::Register { slot, part } = *place {
            self.registers[slot] = self.registers[slot] & !part | marks << part.trailing_zeros() & part;
        } else {
            touch(place, general, context, |address, bytes| self.memory.write(address, bytes, marks));
        }
    }

    fn repeat(&mut self, copies: bool, element_len: u64, general: &General) {
        let [source, target, count] = [Register::RSI, Register::RDI, Register::RCX].map(|it| general[slot(it)]);
        let filler = self.registers[slot(Register::RAX)] & first_bytes(element_len as usize);
        for (offset, bytes) in pieces(count * element_len) {
            let filled = if filler == 0 { 0 } else { ALL };
            let marks = if copies { self.memory.read(source + offset) } else { filled };
            self.memory.write(target + offset, bytes, marks);
        }
    }

    fn answer(&mut self, context: &mut Context) {
        let request = context.general_registers()[slot(Register::RAX)] as *const [u64; 4];
        // SAFETY: a request comes with the address of its six words.
        let [kind, start, second, third] = unsafe { *request };
        match kind as usize {
            MARK_SECRET => pieces(second).for_each(|(offset, bytes)| self.memory.write(start + offset, bytes, ALL)),
            MARK_PUBLIC => pieces(second).for_each(|(offset, bytes)| self.memory.write(start + offset, bytes, 0)),
            COPY_MARKS => {
                for offset in 0..third {
                    // SAFETY: the request names room for a byte for each.
                    unsafe { *((second + offset) as *mut u8) = self.memory.read(start + offset) as u8 & 1 };
                }
                context.set_answer(COPIED);
            }
            _ => panic!("unknown request {kind:#x}"),
        }
    }
}

/// Calls `visit` with each address of a place in memory, and a bit for each byte from there on that is touched.
fn touch(place: &Place, general: &General, context: &Context, mut visit: impl FnMut(u64, u64)) {
    let (Place::Memory { operand, mask } | Place::Elements { operand, mask, .. }) = place else { return };
    let value = |register: Register, element, element_len| match register.is_vector_register() {
        true => Some(context.element(register.number(), element, element_len)),
        false => value_in_address(register, general),
    };
    let address = |element| operand.virtual_address(element, value).expect("its registers are known");
    let size = operand.memory_size();
    assert!((1..=64).contains(&size.size()), "the tracer cannot follow an operand of {} bytes", size.size());
    let chosen = |count| {
        let bits = mask.map_or(ALL, |register| context.mask(register.number()));
        (0..count).filter(move |element| bits >> element & 1 == 1)
    };
    let whole = first_bytes(size.size());
    match *place {
        Place::Elements { count, .. } => chosen(count).for_each(|element| visit(address(element), whole)),
        _ if mask.is_none() => visit(address(0), whole),
        _ => {
            let bytes_of = |element| first_bytes(size.element_size()) << (element * size.element_size());
            visit(address(0), chosen(size.element_count()).map(bytes_of).sum());
        }
    }
}

/// Cuts so many bytes into pieces of up to 64: the offset of each, and a bit for each of its bytes.
fn pieces(length: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..length).step_by(64).map(move |offset| (offset, first_bytes((length - offset).min(64) as usize)))
}
