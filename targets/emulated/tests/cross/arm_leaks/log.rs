//! One run of the harness under QEMU, as `log_execution.c` logs it and `leaks/harness/src/announced.rs` announces it.

use std::io::{BufReader, Read};
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::findings::{Fault, Steered};
use super::program::Program;
use crate::arm::{library, plugin};
use crate::cpu::Cpu;

// The plugin's records.
const TRANSLATION: u64 = 0;
const BLOCK: u64 = 1;
const ACCESS: u64 = 2;
const REQUEST: u64 = 3;
const LINE: u64 = 4;
const ADDRESS_BITS: u32 = 47;

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    /// [`Log::block`] starts, and will run to its end.
    Block {
        address: u64,
    },
    /// The instruction with that index in the block loads or stores.
    Access {
        index: usize,
        address: u64,
    },
    /// A request of `latkex_kernels::checker`.
    Request {
        code: u64,
        address: u64,
        length: u64,
    },
    /// The harness says that these bytes are a secret result.
    Secret {
        address: u64,
        length: u64,
    },
    StepBegins,
    StepEnds,
    Exit,
}

impl Event {
    /// If this is an access by the instruction with that index.
    pub fn address_of(self, instruction: usize) -> Option<u64> {
        match self {
            Self::Access { index, address } if index == instruction => Some(address),
            _ => None,
        }
    }
}

/// Instructions in a row, of which only the last may jump.
pub struct Block {
    address: u64,
    pub code: Vec<u32>,
    /// Whether an exempt function starts here.
    pub is_exempt: bool,
    /// False in a shared library.
    is_in_program: bool,
}

/// An instruction that ran.
#[derive(Clone, Copy)]
pub struct Place {
    address: u64,
    /// The start of the last block that was not in a shared library.
    last_in_program: u64,
}

impl Place {
    /// So many instructions further on in the block.
    pub fn after(self, instructions: usize) -> Self {
        Self { address: self.address + 4 * instructions as u64, ..self }
    }
}

pub struct Log<'a> {
    program: &'a Program,
    emulator: Child,
    words: BufReader<ChildStdout>,
    /// The address of the program's start.
    base: u64,
    /// The offsets of the exempt functions.
    exempt: Vec<u64>,
    last_in_program: u64,
    /// In the order of their translation.
    blocks: Vec<Block>,
    /// The number of the one that is running.
    pub current: usize,
    /// How many runs the harness has.
    pub runs: usize,
    /// The latest case and step.
    pub case: String,
    step: String,
}

/// The CPU, for [`Log::start`].
pub fn logging(cpu: Cpu) -> Result<Cpu> {
    // So that QEMU sees every write: `memset` for that CPU has no `dc zva`, and the kernel moves no block of the heap.
    let settings = "GLIBC_TUNABLES=glibc.cpu.name=kunpeng920:glibc.malloc.mmap_max=0";
    let cpu = cpu.with_option("-E", settings).with_library(&library("visible_calloc")?);
    Ok(cpu.with_option("-plugin", plugin("log_execution")?.display()))
}

impl<'a> Log<'a> {
    pub fn start(cpu: &Cpu, program: &'a Program, run: usize) -> Result<Self> {
        let mut command = cpu.run(&program.path);
        command.args(["announced", &run.to_string()]).env("LATKEX_BACKEND", cpu.best);
        let mut emulator = command.stdout(Stdio::piped()).spawn().context("cannot start QEMU")?;
        let words = BufReader::with_capacity(1 << 18, emulator.stdout.take().expect("it is piped"));
        Ok(Self {
            program,
            emulator,
            words,
            base: 0,
            exempt: Vec::new(),
            last_in_program: 0,
            blocks: Vec::new(),
            current: 0,
            runs: 0,
            case: "start".into(),
            step: String::new(),
        })
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Event> {
        loop {
            let Some(word) = self.word() else { return self.exit() };
            let rest = word & (u64::MAX >> 8);
            match word >> 56 {
                BLOCK => return Ok(self.enter(rest as usize)),
                ACCESS => {
                    let (index, address) = ((rest >> ADDRESS_BITS) as usize, rest % (1 << ADDRESS_BITS));
                    return Ok(Event::Access { index, address });
                }
                record => {
                    if let Some(event) = self.read_long_record(record, rest)? {
                        return Ok(event);
                    }
                }
            }
        }
    }

    /// Tells whether another step began before the end of the run.
    pub fn skip_to_step(&mut self) -> Result<bool> {
        loop {
            match self.next()? {
                Event::StepBegins => return Ok(true),
                Event::Exit => return Ok(false),
                _ => {}
            }
        }
    }

    pub fn block(&self) -> &Block {
        &self.blocks[self.current]
    }

    /// Of the instruction with that index in the block.
    pub fn place(&self, index: usize) -> Place {
        Place { address: self.block().address, last_in_program: self.last_in_program }.after(index)
    }

    /// A fault of the latest step.
    #[cold]
    pub fn fault(&self, steered: Steered, place: Place) -> Fault {
        let [offset, caller] = [place.address, place.last_in_program].map(|address| address.wrapping_sub(self.base));
        let (function, offset) = match self.program.function_at(offset) {
            Some(function) => (function.into(), offset),
            None => {
                (format!("a shared library, after {}", self.program.function_at(caller).unwrap_or("loading")), caller)
            }
        };
        Fault { case: self.case.clone(), step: self.step.clone(), steered, function, offset }
    }

    #[inline(always)]
    fn word(&mut self) -> Option<u64> {
        let mut bytes = [0; 8];
        self.words.read_exact(&mut bytes).ok().map(|()| u64::from_le_bytes(bytes))
    }

    fn words(&mut self, count: u64) -> Result<Vec<u64>> {
        (0..count).map(|_| self.word().context("the log breaks off")).collect()
    }

    fn exit(&mut self) -> Result<Event> {
        let status = self.emulator.wait()?;
        ensure!(status.success(), "the harness ended with {status}, in or after {}", self.case);
        Ok(Event::Exit)
    }

    fn enter(&mut self, number: usize) -> Event {
        self.current = number;
        let &Block { address, is_in_program, .. } = self.block();
        if is_in_program {
            self.last_in_program = address;
        }
        Event::Block { address }
    }

    #[cold]
    fn read_long_record(&mut self, record: u64, rest: u64) -> Result<Option<Event>> {
        match record {
            TRANSLATION => {
                let places = self.words(2)?;
                let code = self.words(rest)?.into_iter().map(|word| word as u32).collect();
                self.base = places[1];
                let (address, offset) = (places[0], places[0].wrapping_sub(self.base));
                let (is_exempt, is_in_program) =
                    (self.exempt.contains(&offset), self.program.function_at(offset).is_some());
                self.blocks.push(Block { address, code, is_exempt, is_in_program });
                Ok(None)
            }
            REQUEST => {
                self.words(2).map(|words| Some(Event::Request { code: rest, address: words[0], length: words[1] }))
            }
            LINE => {
                let bytes = self.words(rest)?.into_iter().map(|word| word as u8).collect();
                self.hear(String::from_utf8(bytes)?.trim_end())
            }
            _ => bail!("the log has a record of kind {record}"),
        }
    }

    fn hear(&mut self, line: &str) -> Result<Option<Event>> {
        let unknown = || format!("the harness announced {line:?}");
        match line.split_once(' ').unwrap_or((line, "")) {
            ("runs", count) => self.runs = count.parse()?,
            ("exempt", function) => self.exempt.push(self.program.start_of(function)?),
            ("step", names) => {
                let (case, step) = names.rsplit_once(": ").with_context(unknown)?;
                (self.case, self.step) = (case.into(), step.into());
                return Ok(Some(Event::StepBegins));
            }
            ("end", "") => {
                self.step.insert_str(0, "after ");
                return Ok(Some(Event::StepEnds));
            }
            ("secret", numbers) => {
                let (address, length) = numbers.split_once(' ').with_context(unknown)?;
                return Ok(Some(Event::Secret { address: address.parse()?, length: length.parse()? }));
            }
            _ => bail!(unknown()),
        }
        Ok(None)
    }
}

impl Drop for Log<'_> {
    fn drop(&mut self) {
        let _ = self.emulator.kill();
        let _ = self.emulator.wait();
    }
}
