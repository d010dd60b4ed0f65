//! What the cross binutils say of the harness: where its functions are, and how each instruction is written.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result};
use lab::command;
use lab::process::Run;

use crate::arm::library;

/// Places in it are offsets from its start, as `objdump` gives them.
pub struct Program {
    pub path: PathBuf,
    /// By their starts: the end, and the name.
    functions: BTreeMap<u64, (u64, String)>,
}

impl Program {
    pub fn read(path: PathBuf) -> Result<Self> {
        let function = |line: &str| {
            let [start, size, "t" | "T", name] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else { return None };
            let [start, size] = [start, size].map(|number| u64::from_str_radix(number, 16).ok());
            // LLVM may add a number.
            Some((start?, (start? + size?, name.split(".llvm.").next()?.to_owned())))
        };
        let symbols = command!("aarch64-linux-gnu-nm --demangle --print-size {path}").read()?;
        Ok(Self { path, functions: symbols.lines().filter_map(function).collect() })
    }

    pub fn function_at(&self, offset: u64) -> Option<&str> {
        let (_, (end, name)) = self.functions.range(..=offset).next_back()?;
        (offset < *end).then_some(name)
    }

    pub fn start_of(&self, function: &str) -> Result<u64> {
        let found = self.functions.iter().find(|(_, (_, name))| name == function);
        Ok(*found.with_context(|| format!("the harness has no {function}"))?.0)
    }
}

/// The text of every instruction that may run, by its encoding.
pub struct Disassembly(HashMap<u32, String>);

impl Disassembly {
    pub fn with_libraries(program: &Program) -> Result<Self> {
        let libraries = ["ld-linux-aarch64.so.1", "libc.so.6", "libgcc_s.so.1"];
        let libraries = libraries.map(|name| format!("/usr/aarch64-linux-gnu/lib/{name}"));
        let mut objdump = command!("aarch64-linux-gnu-objdump --disassemble --no-addresses {libraries...}");
        let listing =
            objdump.args([library("hide_extensions")?, library("visible_calloc")?]).arg(&program.path).read()?;
        let instruction = |line: &str| {
            let (encoding, text) = line.split_once(" \t")?;
            // What follows is a label or a comment.
            let text = text.split(['<', '/']).next()?.trim_end_matches([' ', '\t', ',']);
            Some((u32::from_str_radix(encoding.trim(), 16).ok()?, text.replace('\t', " ")))
        };
        Ok(Self(listing.lines().filter_map(instruction).collect()))
    }

    pub fn text(&self, encoding: u32) -> Result<&str> {
        Ok(self
            .0
            .get(&encoding)
            .with_context(|| format!("{encoding:#x} ran, but is in no file that was disassembled"))?)
    }
}
