//! Constant time on AArch64, from QEMU's log of all that the leak harness does.
//!
//! A plugin logs every block of instructions and every address of the release build, libc's included. Taint and the
//! comparison of runs then work on that log, as in `leaks/tracer`. They take the usual cases, but not the provider.
//! `neon`, whose AES is bitsliced, leaves out those that repeat Frodo's matrix. glibc runs with a plain `calloc`,
//! because QEMU does not report the address of `dc zva`.

mod findings;
mod flow;
mod log;
mod operand;
mod program;
mod shadow;
mod taint;
mod trace;

use anyhow::{Result, ensure};

use crate::arm::{cortex_a53, with_sha3, without_extensions};
use crate::cpu::Cpu;
use crate::toolchain;
use findings::{Excuse, Injection, Steered};
use log::Log;
use program::{Disassembly, Program};

/// The trace can see only the first two.
const INJECTIONS: [Injection; 4] = [
    (Steered::Branch, "injected_branch"),
    (Steered::Address, "injected_lookup"),
    (Steered::Branch, "injected_rare_branch"),
    (Steered::Division, "injected_division"),
];

/// Dependencies cannot call `declassify`, so their branches on public verdicts are listed here. The trace excuses none.
const PUBLIC_VERDICTS: [Excuse; 9] = [
    // Whether the result is zero, which it is exactly if the peer's point has small order.
    ("graviola::mid::x25519::PrivateKey::diffie_hellman", 1),
    // Whether a candidate for a scalar is too large, and whether it is zero. Then it is thrown away.
    ("graviola::mid::p256::Scalar::from_bytes_checked", 2),
    ("graviola::mid::p384::PrivateKey::from_bytes", 2),
    // Whether the result is on the curve, as it is unless the hardware fails.
    ("graviola::mid::p256::PrivateKey::public_point", 1),
    ("graviola::mid::p256::PrivateKey::diffie_hellman", 1),
    ("graviola::mid::p384::PrivateKey::public_point", 1),
    ("graviola::mid::p384::PrivateKey::diffie_hellman", 1),
    // Whether an iterator over the scalar's bits has ended: it compares a bit with 2, which stands for `None`.
    ("<&curve25519_dalek::montgomery::MontgomeryPoint as core::ops::arith::Mul<", 1),
    // glibc looks for its mark of a double free in blocks that were freed before. Those held messages in the making,
    // and secrets are wiped. Each of Rust's four calls of the allocator may come to that.
    ("a shared library, after __rustc::__rdl_", 4),
];

#[test]
#[ignore = "needs QEMU"]
fn the_trace_is_the_same_whatever_the_secrets() -> Result<()> {
    let program = Program::read(toolchain::leak_harness()?)?;
    on_each_back_end(|cpu| {
        let checked = trace::compare(|run| Log::start(cpu, &program, run))?.judge(&INJECTIONS[..2], &[])?;
        Ok(format!("the same trace of {checked}"))
    })
}

#[test]
#[ignore = "needs QEMU"]
fn taint_reaches_no_branch_address_or_division() -> Result<()> {
    let program = Program::read(toolchain::leak_harness()?)?;
    let disassembly = Disassembly::with_libraries(&program)?;
    on_each_back_end(|cpu| {
        let checked =
            taint::follow(Log::start(cpu, &program, 0)?, &disassembly)?.judge(&INJECTIONS, &PUBLIC_VERDICTS)?;
        Ok(format!("secrets steer none of {checked}"))
    })
}

fn on_each_back_end(check: impl Fn(&Cpu) -> Result<String>) -> Result<()> {
    // Only the C library would use SVE, of which these checks know nothing.
    let sha3 = with_sha3().with_option("-cpu", "max,sve=off,sme=off");
    let portable = Cpu { best: "portable", ..sha3.clone() };
    let mut failures = String::new();
    for cpu in [sha3, cortex_a53(), without_extensions()?, portable] {
        let backend = cpu.best;
        match check(&log::logging(cpu)?) {
            Ok(outcome) => println!("{backend}: {outcome}"),
            Err(error) => failures += &format!("\non {backend}:\n{error:#}"),
        }
    }
    ensure!(failures.is_empty(), "{failures}");
    Ok(())
}
