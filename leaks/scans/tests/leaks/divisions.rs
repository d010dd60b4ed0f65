//! A division's time can depend on its operands, and Valgrind does not mind. So every division in the harness, which
//! links all the code that handles secrets, must be one whose operands are known to be public.
//!
//! Each is traced to its source line. It passes only if it divides a length in the standard library, belongs to the
//! runtime or the harness, or is listed here with its reason.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use lab::command;
use lab::process::Run;

use crate::harness::Harness;
use crate::listing::instructions;

/// Functions that divide public values: text that the name holds, and why.
const PUBLIC_FUNCTIONS: [(&str, &str); 4] = [
    ("curve25519_dalek::scalar::Scalar::as_radix_2w", "it counts digits: 256 over the window's width"),
    ("<f64 as core::str::traits::FromStr>", "the harness parses its arguments"),
    ("core::num::flt2dec", "the harness prints its results"),
    ("rustc_demangle::", "a panic prints a backtrace"),
];

/// Where the standard library divides the length of a slice or of a range. No length is secret.
const LENGTH_CODE: [&str; 2] = ["/library/core/src/slice/", "/library/core/src/iter/adapters/step_by.rs"];

/// A division instruction.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Division {
    /// The function that holds it.
    symbol: String,
    /// The file and line that it came from, then those that this was inlined into. Dependencies have no lines.
    places: Vec<(String, usize)>,
}

#[test]
#[ignore = "needs objdump"]
fn every_division_has_public_operands() -> Result<()> {
    for harness in Harness::at_each_level()? {
        let (all, level) = (find(&harness)?, harness.level);
        let unexplained = all.iter().filter(|division| !division.is_public());
        let (injected, others): (Vec<_>, Vec<_>) = unexplained.partition(|it| it.symbol.ends_with("injected_division"));
        ensure!(!injected.is_empty(), "the scan missed the injected division at opt-level {level}");
        let advice = concat!("remove these divisions, or say in ", file!(), " why their operands are public");
        ensure!(others.is_empty(), "at opt-level {level}, {advice}:\n{others:#?}");
    }
    Ok(())
}

fn find(harness: &Harness) -> Result<BTreeSet<Division>> {
    let listing = harness.listing()?;
    let (addresses, symbols): (Vec<&str>, Vec<&str>) = in_listing(&listing).unzip();
    let sources = command!("addr2line -a -i -e").arg(&harness.program).args(&addresses).read()?;
    // Each answer is the address, and then a line for each place.
    let answers: Vec<&str> = sources.split("\n0x").collect();
    ensure!(answers.len() == symbols.len(), "addr2line gave {} answers for {} addresses", answers.len(), symbols.len());
    let place = |line: &str| {
        let (file, number) = line.split(" (discriminator").next()?.rsplit_once(':')?;
        (file != "??").then(|| (file.to_owned(), number.parse().unwrap_or(0)))
    };
    let division = |(symbol, answer): (&str, &str)| Division {
        symbol: symbol.into(),
        places: answer.lines().skip(1).filter_map(place).collect(),
    };
    Ok(symbols.into_iter().zip(answers).map(division).collect())
}

/// The address and the function of each division, of integers or of floating-point numbers.
fn in_listing(listing: &str) -> impl Iterator<Item = (&str, &str)> {
    instructions(listing).filter(|found| found.mnemonic().contains("div")).map(|found| (found.address, found.symbol))
}

impl Division {
    fn is_public(&self) -> bool {
        let is_standard = |file: &str| file.starts_with("/rustc/") || file.starts_with("/rust/deps/");
        let inner = self.places.iter().map(|(file, _)| file).take_while(|file| is_standard(file));
        let is_length = inner.clone().any(|file| LENGTH_CODE.iter().any(|code| file.contains(code)));
        if is_length || PUBLIC_FUNCTIONS.iter().any(|(name, _)| self.symbol.contains(name)) {
            return true;
        }
        match self.places.get(inner.count()) {
            Some((file, _)) => file.contains("leaks/harness/src/") && !file.ends_with("injections.rs"),
            // The standard library's formatting, clocks and backtraces get no secrets. Its arithmetic might.
            None => self.places.last().is_some_and(|(file, _)| {
                !["/core/src/num/", "/core/src/ops/", "compiler-builtins"].iter().any(|code| file.contains(code))
            }),
        }
    }
}

#[test]
fn instructions_count_and_names_do_not() {
    let listing =
        "10 <a::divide>:\n 10:\tcall   30 <div>\n 15:\tidivl  (%rax)\n\n20 <<b as c>::d>:\n 20:\tvdivsd %xmm0";
    assert_eq!(in_listing(listing).collect::<Vec<_>>(), [("15", "a::divide"), ("20", "<b as c>::d")]);
}

#[test]
fn only_lengths_and_the_runtime_pass_without_a_reason() {
    let is_public = |files: &[&str]| {
        Division { symbol: "f".into(), places: files.iter().map(|&file| (file.into(), 1)).collect() }.is_public()
    };
    let (ours, arithmetic) = ("crates/latkex/src/lib.rs", "/rustc/0/library/core/src/num/uint_macros.rs");
    let slices = "/rustc/0/library/core/src/slice/iter.rs";
    assert!(is_public(&[arithmetic, slices, ours]) && is_public(&["/rustc/0/library/std/src/time.rs"]));
    for files in [&[][..], &[ours], &[arithmetic], &[arithmetic, ours], &[ours, slices]] {
        assert!(!is_public(files), "{files:?}");
    }
}
