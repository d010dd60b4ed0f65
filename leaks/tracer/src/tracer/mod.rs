//! The program's commands.
#![allow(unsafe_code, reason = "this steps through machine code, and calls libcrypto")]

mod compare;
mod context;
mod effects;
mod explained;
mod injections;
mod operands;
mod provider;
mod record;
mod shadow;
mod simple_libc;
mod stepper;
mod stride;
mod symbols;
mod taint;

use std::path::Path;

use anyhow::{Error, Result, bail, ensure};
use leak_harness::{Case, Scope, cases, current_backend, residue};

use compare::Comparer;
use provider::Libcrypto;

/// Slow cases that the usual trace leaves out, because its cases of the provider take the same code through its steps.
const REPEATS: [&str; 6] = [
    "exchange SecP",
    "classical SecP",
    "exchange FrodoKEM-640-SHAKE",
    "import FrodoKEM-640-SHAKE",
    "seed FrodoKEM",
    "traits FrodoKEM",
];

pub fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["trace", scope, module, ref filters @ ..] => {
            let mut cases = cases_with_provider(scope, module)?;
            cases.retain(|case| case.is_constant_time && filters.iter().all(|text| case.name.contains(text)));
            cases.retain(|case| scope == "all" || !REPEATS.iter().any(|start| case.name.starts_with(start)));
            trace(&cases, Path::new(module))
        }
        ["residue", scope, module] => residue::check(&cases_with_provider(scope, module)?).map_err(Error::msg),
        ["stack-use", scope, module] => {
            cases_with_provider(scope, module).map(|cases| residue::print_stack_use(&cases))
        }
        _ => bail!("usage: leak-tracer trace|residue|stack-use usual|all MODULE [TEXT…] (see cargo xtask timing)"),
    }
}

fn cases_with_provider(scope: &str, module: &str) -> Result<Vec<Case>> {
    let scope: Scope = scope.parse().map_err(Error::msg)?;
    let mut cases = cases(current_backend(), scope);
    cases.extend(Libcrypto::load(module)?.cases(scope));
    Ok(cases)
}

fn trace(cases: &[Case], module: &Path) -> Result<()> {
    ensure!(!cases.is_empty(), "no case has such a name");
    let comparer = Comparer::new(module)?;
    let caught = injections::catch_all(&comparer)?;
    let (mut instructions, mut faults) = (0, Vec::new());
    for case in cases {
        let outcome = comparer.compare(case)?;
        instructions += outcome.instructions;
        let unexplained = outcome.faults.iter().filter(|fault| !explained::is_harmless(fault));
        faults.extend(unexplained.map(|fault| format!("{} on {}: {fault}", case.name, latkex::backend())));
    }
    ensure!(faults.is_empty(), "not in constant time:\n{}", faults.join("\n"));
    let millions = instructions / 1_000_000;
    println!("{millions} million instructions in {} cases are clean; {caught} injected faults caught", cases.len());
    Ok(())
}
