//! Where this process's code is, what each function is called, and which functions may differ from run to run.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use leak_harness::traces::EXEMPT;

/// A line of `/proc/self/maps` that belongs to a file.
struct Mapping {
    range: Range<u64>,
    is_code: bool,
    file: PathBuf,
}

#[derive(Debug)]
pub struct Location {
    pub function: String,
    pub file: String,
    /// As `objdump` gives it.
    pub offset: u64,
}

pub struct Symbols {
    mappings: Vec<Mapping>,
    functions: BTreeMap<u64, (Range<u64>, String)>,
    /// The entries of the functions in [`EXEMPT`].
    pub exempt: Vec<u64>,
}

impl Symbols {
    /// Of this program and of the provider, which has been loaded.
    pub fn read(module: &Path) -> Result<Self> {
        let mappings = fs::read_to_string("/proc/self/maps")?.lines().filter_map(Mapping::parse).collect();
        let mut symbols = Self { mappings, functions: BTreeMap::new(), exempt: Vec::new() };
        for file in [env::current_exe()?, module.canonicalize()?] {
            let functions = functions_in(&file, symbols.base(&file)?)?;
            for name in EXEMPT {
                let found = functions.iter().find(|(_, function)| function == name);
                symbols.exempt.push(found.with_context(|| format!("{} has no {name}", file.display()))?.0.start);
            }
            symbols.functions.extend(functions.into_iter().map(|function| (function.0.start, function)));
        }
        Ok(symbols)
    }

    pub fn code(&self) -> impl Iterator<Item = &Range<u64>> {
        self.mappings.iter().filter(|mapping| mapping.is_code).map(|mapping| &mapping.range)
    }

    pub fn locate(&self, address: u64) -> Location {
        let nearest = self.functions.range(..=address).next_back().map(|(_, function)| function);
        let name =
            nearest.filter(|(range, _)| range.contains(&address)).map_or("code without a name", |(_, name)| name);
        let mapping = self.mappings.iter().find(|mapping| mapping.range.contains(&address));
        let file = mapping.map_or(Path::new("memory"), |mapping| &mapping.file);
        let offset = address - self.base(file).unwrap_or_default();
        Location { function: name.into(), file: file.file_name().unwrap_or_default().display().to_string(), offset }
    }

    fn base(&self, file: &Path) -> Result<u64> {
        let first = self.mappings.iter().find(|mapping| mapping.file == file);
        Ok(first.with_context(|| format!("{} is not loaded", file.display()))?.range.start)
    }
}

fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text, 16).ok()
}

impl Mapping {
    fn parse(line: &str) -> Option<Self> {
        let (range, permissions) = line.split_once(' ')?;
        let (start, end) = range.split_once('-')?;
        let file = line[line.find('/')?..].into();
        Some(Self { range: hexadecimal(start)?..hexadecimal(end)?, is_code: permissions.get(2..3)? == "x", file })
    }
}

fn functions_in(file: &Path, base: u64) -> Result<Vec<(Range<u64>, String)>> {
    let listing =
        Command::new("nm").args(["--demangle", "--print-size"]).arg(file).output().context("cannot run nm")?;
    ensure!(listing.status.success(), "nm cannot read {}", file.display());
    let function = |line: &str| {
        let [start, size, "t" | "T", name] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else { return None };
        let start = base + hexadecimal(start)?;
        // The newer mangling puts a type in angle brackets, and LLVM may add a number.
        let name = name.split(".llvm.").next()?.replace(['<', '>'], "");
        Some((start..start + hexadecimal(size)?, name))
    };
    Ok(String::from_utf8(listing.stdout)?.lines().filter_map(function).collect())
}
