//! How data flows through one instruction. By default every byte of its result depends on every byte of its other
//! operands. The rules that are finer than that are those that keep public bytes apart from secret ones in our code.

use anyhow::{Result, bail};

use super::findings::Steered;
use super::operand::{self, Bytes, FLAGS, Operand};

#[derive(Default)]
pub struct Flow {
    /// What must be public, and what it steers.
    pub steering: Vec<(Bytes, Steered)>,
    pub effect: Effect,
}

pub enum Effect {
    /// The flags, if they are set, depend on all of `flags`.
    Compute { target: Option<Target>, inputs: Vec<Input>, flags: Option<Vec<Bytes>> },
    /// Each target takes so many bytes, which follow one another in memory.
    Load { targets: Vec<(Option<Target>, u8)>, is_exact: bool },
    /// Likewise. The zero register is `None`.
    Store { sources: Vec<(Option<Bytes>, u8)>, is_exact: bool },
}

impl Default for Effect {
    fn default() -> Self {
        Self::Compute { target: None, inputs: Vec::new(), flags: None }
    }
}

#[derive(Clone, Copy)]
pub struct Target {
    pub bytes: Bytes,
    /// The mask of the register's bytes that stay as they were. Those in neither become zero.
    pub kept: u16,
}

/// `to` depends on `from`: byte by byte if it is exact, and otherwise each on all.
pub struct Input {
    pub from: Bytes,
    pub to: Bytes,
    pub is_exact: bool,
}

const COMPARE: &str = "cmp cmn tst ccmp ccmn fcmp fcmpe fccmp fccmpe";
const SET_FLAGS: &str = "adds subs ands bics adcs sbcs negs ngcs";
const READ_FLAGS: &str =
    "adc adcs sbc sbcs ngc ngcs csel csinc csinv csneg cset csetm cinc cinv cneg fcsel ccmp ccmn fccmp fccmpe";
const JUMP: &str = "b bl br blr ret cbz cbnz";
const DIVIDE: &str = "udiv sdiv fdiv fsqrt";
/// Those that read their target and that [`reads_target`] does not know by a pattern.
const UPDATE: &str = "movk bfi bfxil bfc sli sri bsl bit bif tbx aese aesd suqadd usqadd";
/// Without a shift, a byte of the result depends only on the same byte of each operand.
const BYTEWISE: &str = "mov fmov umov and ands bic bics orr orn eor eon mvn bsl bit bif eor3 bcax csel";
/// On vectors, an element of the result depends only on the same element of each operand.
const ELEMENTWISE: &str = "shl ushr sli sri usra add xar rax1";

fn is_in(list: &str, mnemonic: &str) -> bool {
    list.split(' ').any(|name| name == mnemonic)
}

impl Flow {
    pub fn of(text: &str) -> Result<Self> {
        let (mnemonic, _) = text.split_once(' ').unwrap_or((text, ""));
        let operands = operand::parse(&text[mnemonic.len()..]);
        let steer = |what| registers(&operands).map(|bytes| (bytes, what)).collect();
        let only = |steering| Self { steering, effect: Effect::default() };
        Ok(match (mnemonic, &operands[..]) {
            (_, [values @ .., Operand::Address(parts)]) => {
                let mut flow = transfer(mnemonic, values)?;
                flow.steering.extend(parts.iter().map(|&bytes| (bytes, Steered::Address)));
                flow
            }
            _ if mnemonic.starts_with("b.") => only(vec![(FLAGS, Steered::Branch)]),
            ("tbz" | "tbnz", &[Operand::Register { bytes, .. }, Operand::Immediate(bit)]) => {
                only(vec![(bytes.part(bit as u8 / 8, 1), Steered::Branch)])
            }
            _ if is_in(JUMP, mnemonic) => only(steer(Steered::Branch)),
            _ if is_in(DIVIDE, mnemonic) => {
                Self { steering: steer(Steered::Division), effect: compute(mnemonic, &operands) }
            }
            // No instruction, an operation on a cache line, or one of SVE.
            _ if text.starts_with('.') || mnemonic == "dc" || text.contains(" z") => {
                bail!("the flow of `{text}` is not known")
            }
            _ => Self { steering: Vec::new(), effect: compute(mnemonic, &operands) },
        })
    }
}

fn registers(operands: &[Operand]) -> impl Iterator<Item = Bytes> {
    operands.iter().filter_map(Operand::bytes)
}

fn target(operand: &Operand) -> Option<Target> {
    let bytes = operand.bytes()?;
    Some(Target { bytes, kept: if matches!(operand, Operand::Lane(_)) { !bytes.mask() } else { 0 } })
}

/// Loads and stores.
fn transfer(mnemonic: &str, values: &[Operand]) -> Result<Flow> {
    let size = |operand: &Operand| match (mnemonic, operand) {
        ("ldrsw" | "ldursw" | "ldpsw", _) => 4,
        _ if mnemonic.ends_with('b') => 1,
        _ if mnemonic.ends_with('h') => 2,
        ("ld1r" | "ld2r" | "ld3r" | "ld4r", &Operand::Register { element, .. }) => element,
        (_, &Operand::Zero(size)) => size,
        _ => operand.bytes().map_or(0, |bytes| bytes.length),
    };
    let load = |values: &[Operand], is_exact| Effect::Load {
        targets: values.iter().map(|value| (target(value), size(value))).collect(),
        is_exact,
    };
    let store = |is_exact| Effect::Store {
        sources: values.iter().map(|value| (value.bytes(), size(value))).collect(),
        is_exact,
    };
    let atomic = |written: &[Operand], effect| {
        Ok(Flow { steering: registers(written).map(|bytes| (bytes, Steered::AtomicWrite)).collect(), effect })
    };
    let is_one_of = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
    let effect = match mnemonic.trim_end_matches(['b', 'h']) {
        "ldr" | "ldur" | "ldp" | "ldnp" | "ld1" | "ldar" | "ldaxr" | "ldxr" => load(values, true),
        // These extend a sign, repeat an element, or interleave.
        "ldrs" | "ldurs" | "ldrsw" | "ldursw" | "ldpsw" | "ld1r" | "ld2r" | "ld3r" | "ld4r" | "ld2" | "ld3" | "ld4" => {
            load(values, false)
        }
        "str" | "stur" | "stp" | "stnp" | "st1" | "stlr" => store(true),
        "st2" | "st3" | "st4" => store(false),
        "prfm" | "prfum" => Effect::default(),
        "stxr" | "stlxr" => return atomic(&values[1..], compute("mov", &values[..1])),
        _ if is_one_of(&["cas"]) => return atomic(values, load(&values[..1], false)),
        _ if is_one_of(&["swp", "ldadd", "ldset", "ldclr", "ldeor"]) => {
            return atomic(&values[..1], load(&values[1..], false));
        }
        _ => bail!("the flow of `{mnemonic}` is not known"),
    };
    Ok(Flow { steering: Vec::new(), effect })
}

fn compute(mnemonic: &str, operands: &[Operand]) -> Effect {
    let compares = is_in(COMPARE, mnemonic);
    let target = operands.first().filter(|_| !compares).and_then(target);
    let skipped = usize::from(!compares && !reads_target(mnemonic, operands));
    let read = operands.get(skipped..).unwrap_or_default();
    let sources: Vec<Bytes> = match (mnemonic, read) {
        ("and" | "ands" | "tst", &[Operand::Register { bytes, .. }, Operand::Immediate(mask)]) => {
            (0..bytes.length).filter(|byte| (mask >> (8 * byte)) as u8 != 0).map(|byte| bytes.part(byte, 1)).collect()
        }
        _ => registers(read).collect(),
    };
    let old_flags = is_in(READ_FLAGS, mnemonic).then_some(FLAGS);

    let mut inputs = Vec::new();
    if let Some(Target { bytes: to, .. }) = target {
        let on_all = |from| Input { from, to, is_exact: false };
        inputs = finer_inputs(mnemonic, operands, &sources, to)
            .unwrap_or_else(|| sources.iter().copied().map(on_all).collect());
        inputs.extend(old_flags.map(on_all));
    }
    let flags = (compares || is_in(SET_FLAGS, mnemonic)).then(|| sources.into_iter().chain(old_flags).collect());
    Effect::Compute { target, inputs, flags }
}

fn reads_target(mnemonic: &str, operands: &[Operand]) -> bool {
    let accumulates = ["mla", "mls", "sra", "aba", "adalp", "dot"].iter().any(|part| mnemonic.contains(part));
    let hashes = ["sha1", "sha256", "sha512", "sm3", "sm4"].iter().any(|start| mnemonic.starts_with(start));
    let fills_upper_half = mnemonic.ends_with("n2") && mnemonic != "trn2";
    let masks_in_place = is_in("orr bic", mnemonic) && matches!(operands[1], Operand::Immediate(_));
    is_in(UPDATE, mnemonic) || accumulates || hashes || fills_upper_half || masks_in_place
}

/// `None` where the default holds.
fn finer_inputs(mnemonic: &str, operands: &[Operand], sources: &[Bytes], to: Bytes) -> Option<Vec<Input>> {
    let copy = |from: Bytes, start: u8| Input { from, to: to.part(start, from.length), is_exact: true };
    let halves = |bytes: Bytes| [0, 8].map(|start| bytes.part(start, 8));
    let is_of_two_words = matches!(operands[0], Operand::Register { bytes: Bytes { length: 16, .. }, element: 8 });
    Some(match (mnemonic, sources, operands.last()?) {
        // A lane moves to the start of its target, and the bytes that a mask leaves stay in place.
        ("mov" | "fmov" | "umov", &[from], _) => vec![copy(from.part(0, from.length.min(to.length)), 0)],
        (_, _, last) if is_in(BYTEWISE, mnemonic) && *last != Operand::Shift => {
            sources.iter().map(|&from| copy(from, from.start)).collect()
        }
        _ if is_in(ELEMENTWISE, mnemonic) && to.is_vector() && to.length == 16 => {
            let pairs = sources.iter().flat_map(|&from| halves(from).into_iter().zip(halves(to)));
            pairs.map(|(from, to)| Input { from, to, is_exact: false }).collect()
        }
        ("zip1" | "uzp1" | "trn1", &[a, b], _) if is_of_two_words => vec![copy(halves(a)[0], 0), copy(halves(b)[0], 8)],
        ("zip2" | "uzp2" | "trn2", &[a, b], _) if is_of_two_words => vec![copy(halves(a)[1], 0), copy(halves(b)[1], 8)],
        ("ext", &[a, b], &Operand::Immediate(skipped)) => {
            let left = to.length - skipped as u8;
            vec![copy(a.part(skipped as u8, left), 0), copy(b.part(0, skipped as u8), left)]
        }
        _ => return None,
    })
}
