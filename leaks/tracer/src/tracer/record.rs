//! The log that a run sends to the process that compares the runs.

use std::io::{self, Read, Write};

use super::effects::Sink;

/// The start of a stride, with digests of the registers that decide its addresses and its masks.
#[derive(Clone, Copy)]
pub struct Stop {
    pub at: u64,
    pub instructions: u64,
    pub addresses: u64,
    pub masks: u64,
}

pub enum Record {
    Stop(Stop),
    /// A secret reached the instruction at this address.
    Reached(Sink, u64),
    EndOfStep,
}

impl Record {
    /// Only a stop has instructions.
    pub fn write(self, log: &mut impl Write) -> io::Result<()> {
        let words = match self {
            Self::Stop(Stop { at, instructions, addresses, masks }) => [instructions, at, addresses, masks],
            Self::Reached(sink, at) => [0, at, sink as u64, 0],
            Self::EndOfStep => [0; 4],
        };
        log.write_all(words.map(u64::to_le_bytes).as_flattened())
    }

    pub fn read(log: &mut impl Read) -> io::Result<Self> {
        let mut words = [[0; 8]; 4];
        log.read_exact(words.as_flattened_mut())?;
        Ok(match words.map(u64::from_le_bytes) {
            [0, 0, ..] => Self::EndOfStep,
            [0, at, sink, _] => Self::Reached(Sink::ALL[sink as usize], at),
            [instructions, at, addresses, masks] => Self::Stop(Stop { at, instructions, addresses, masks }),
        })
    }
}
