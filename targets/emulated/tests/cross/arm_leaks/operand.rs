//! An instruction's operands, as `objdump` writes them.

/// x0 to x30, sp, v0 to v31, and the flags.
pub const REGISTERS: usize = 65;
const STACK_POINTER: u8 = 31;
const V0: u8 = 32;
pub const FLAGS: Bytes = Bytes { register: 64, start: 0, length: 1 };

/// Some bytes in a row of one register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bytes {
    pub register: u8,
    pub start: u8,
    pub length: u8,
}

impl Bytes {
    /// One bit for each byte of the register.
    pub fn mask(self) -> u16 {
        (((1_u32 << self.length) - 1) << self.start) as u16
    }

    pub fn part(self, start: u8, length: u8) -> Self {
        Self { start: self.start + start, length, ..self }
    }

    pub fn is_vector(self) -> bool {
        (V0..V0 + 32).contains(&self.register)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// `x1`, `w1`, `d1`, `q1` or `v1.8h`; `element` is the bytes in one element.
    Register {
        bytes: Bytes,
        element: u8,
    },
    /// `v1.h[3]`. Writing it keeps the rest of the register.
    Lane(Bytes),
    /// `xzr` or `wzr`, with its bytes.
    Zero(u8),
    /// The registers between `[` and `]`, and one that is added to them afterwards.
    Address(Vec<Bytes>),
    Immediate(u64),
    /// `lsl #3`, `sxtw` and the like, which change the operand before them.
    Shift,
    /// A condition, or the name of a system register or of a barrier.
    Name,
}

impl Operand {
    pub fn bytes(&self) -> Option<Bytes> {
        match *self {
            Self::Register { bytes, .. } | Self::Lane(bytes) => Some(bytes),
            _ => None,
        }
    }
}

/// A list in braces gives one operand for each of its registers.
pub fn parse(text: &str) -> Vec<Operand> {
    let (text, address) = text.split_once(" [").unwrap_or((text, ""));
    let mut operands = match text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?))) {
        Some((before, (list, after))) => {
            let (lane, after) = after.split_once(',').unwrap_or((after, ""));
            [plain(before), register_list(list, lane), plain(after)].concat()
        }
        None => plain(text),
    };
    if !address.is_empty() {
        let parts = plain(&address.replace([']', '!'], ""));
        operands.push(Operand::Address(parts.iter().filter_map(Operand::bytes).collect()));
    }
    operands
}

fn plain(text: &str) -> Vec<Operand> {
    text.split(',').map(str::trim).filter(|word| !word.is_empty()).map(one).collect()
}

/// `v0.2d, v1.2d` or `v0.2d-v3.2d`. `lane` is empty, or an index in brackets.
fn register_list(list: &str, lane: &str) -> Vec<Operand> {
    let number = |name: &str| name[1..].split('.').next()?.parse::<u8>().ok();
    let range =
        list.split_once('-').and_then(|(first, last)| Some((number(first)?, number(last)?, last.split_once('.')?.1)));
    match range {
        // After v31 comes v0.
        Some((first, last, shape)) => {
            let numbers = (0..=last.wrapping_sub(first) % 32).map(|offset| (first + offset) % 32);
            numbers.map(|number| one(&format!("v{number}.{shape}{lane}"))).collect()
        }
        None => list.split(", ").map(|name| one(&format!("{name}{lane}"))).collect(),
    }
}

fn one(word: &str) -> Operand {
    let whole = |register, length| Operand::Register { bytes: Bytes { register, start: 0, length }, element: length };
    match word {
        "xzr" => Operand::Zero(8),
        "wzr" => Operand::Zero(4),
        "sp" => whole(STACK_POINTER, 8),
        "wsp" => whole(STACK_POINTER, 4),
        "nzcv" => whole(FLAGS.register, FLAGS.length),
        _ if word.contains(' ') || word.starts_with("sxt") || word.starts_with("uxt") => Operand::Shift,
        _ => match (word.split_at(1), word[1..].parse::<u8>()) {
            (("#", number), _) => Operand::Immediate(immediate(number).unwrap_or(u64::MAX)),
            (("x", _), Ok(number)) => whole(number, 8),
            (("w", _), Ok(number)) => whole(number, 4),
            (("v", rest), _) => vector(rest).unwrap_or(Operand::Name),
            ((letter, _), Ok(number)) => size_of(letter).map_or(Operand::Name, |size| whole(V0 + number, size)),
            _ => Operand::Name,
        },
    }
}

/// `None` if it is negative or no integer.
fn immediate(number: &str) -> Option<u64> {
    number.strip_prefix("0x").map_or_else(|| number.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}

/// `1.8h` or `1.h[3]`.
fn vector(text: &str) -> Option<Operand> {
    let (number, shape) = text.split_once('.')?;
    let register = V0 + number.parse::<u8>().ok()?;
    let (shape, index) = shape.split_once('[').unwrap_or((shape, ""));
    let (count, letter) = shape.split_at(shape.len() - 1);
    let element = size_of(letter)?;
    let length = count.parse().unwrap_or(1) * element;
    Some(match index.trim_end_matches(']').parse::<u8>() {
        Ok(index) => Operand::Lane(Bytes { register, start: index * length, length }),
        Err(_) => Operand::Register { bytes: Bytes { register, start: 0, length }, element },
    })
}

fn size_of(letter: &str) -> Option<u8> {
    "bhsdq".find(letter).map(|power| 1 << power)
}
