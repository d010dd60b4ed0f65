//! AVX-512 can put a mask on a memory operand, and which bytes such an access touches can show in its timing. The
//! tracer sees whether a mask is secret, but only on a CPU that has the instructions. This scan runs anywhere.
//!
//! It fails on any such mask, secret or not. Compilers make them of comparisons and blends, so the kernels hide each
//! comparison's result from the compiler, and select by XOR. With `target-cpu`, the compiler masks some loops by their
//! lengths, and the functions in which it does are listed here.

use anyhow::{Result, ensure};

use crate::harness::Harness;
use crate::listing::{Instruction, instructions};

/// Where the compiler may use AVX-512.
#[derive(Clone, Copy, PartialEq)]
pub enum Avx512 {
    /// No masked operand is allowed at all.
    InItsKernels,
    /// Its own loops then end in masked accesses.
    Everywhere,
}

#[test]
#[ignore = "needs objdump"]
fn no_instruction_masks_its_memory_operand() -> Result<()> {
    // `RUSTFLAGS` reaches the harness as it reached this test.
    let avx512 = if cfg!(target_feature = "avx512f") { Avx512::Everywhere } else { Avx512::InItsKernels };
    Harness::at_each_level()?.iter().try_for_each(|harness| scan(harness, avx512))
}

pub fn scan(harness: &Harness, avx512: Avx512) -> Result<()> {
    let (listing, program) = (harness.listing()?, harness.program.display());
    ensure!(listing.contains("%zmm"), "{program} has no code for AVX-512");
    let is_allowed = |instruction: &Instruction| avx512 == Avx512::Everywhere && may_be_a_loops_own(instruction);
    let forbidden = instructions(&listing).filter(|found| masks_memory(found) && !is_allowed(found));
    let (injected, others): (Vec<_>, Vec<_>) = forbidden.partition(|found| found.symbol.ends_with("injected_mask"));
    ensure!(!injected.is_empty(), "the scan missed the injected mask in {program}");
    ensure!(others.is_empty(), "masks on memory in {program}:\n{others:#?}");
    Ok(())
}

/// Whether it moves data in a function where the compiler is known to mask a loop by its length, or by a constant.
fn may_be_a_loops_own(instruction: &Instruction) -> bool {
    const OURS: [&str; 5] =
        ["keccak::run_queue", "::apply_keystream", "::copy_if", "::mul_add::portable", "divide::divide"];
    const WITHOUT_SECRETS: [&str; 3] = ["core::str::pattern", "alloc::vec::spec_from_iter", "leak_harness::"];
    let Instruction { symbol, text, .. } = instruction;
    let is_move = ["vmov", "vpbroadcast", "vpgather", "vpscatter"].iter().any(|kind| text.starts_with(kind));
    // A constant is loaded under a mask only to select it.
    let moves_data = is_move && !text.contains("(%rip)");
    let is_among = |names: &[&str]| names.iter().any(|name| symbol.contains(name));
    is_among(&OURS) && moves_data || is_among(&WITHOUT_SECRETS) && !symbol.contains("injected_")
}

fn masks_memory(instruction: &Instruction) -> bool {
    let has_mask = instruction.text.contains("{%k") || instruction.mnemonic().contains("maskmov");
    has_mask && (instruction.text.contains('(') || instruction.mnemonic().ends_with("maskmovdqu"))
}

#[test]
fn a_mask_counts_only_beside_memory() {
    let counts = |text| masks_memory(&Instruction { address: "0", symbol: "f", text });
    assert!(counts("vpcmpgtw (%r14,%r9,2),%ymm5,%k1{%k1}") && counts("vpmaskmovd (%rax),%ymm1,%ymm0"));
    assert!(!counts("vpaddw %ymm1,%ymm2,%ymm3{%k1}") && !counts("vpcmpgtw (%r14),%ymm5,%k1"));
}

#[test]
fn a_selection_is_not_taken_for_the_end_of_a_loop() {
    let passes = |text| may_be_a_loops_own(&Instruction { address: "0", symbol: "a::copy_if", text });
    assert!(passes("vmovdqu8 %xmm0,(%rcx){%k1}") && !passes("vmovdqa32 -0x20(%rip),%ymm4{%k1}{z}"));
    assert!(!passes("vpblendmb 0x20(%rsp),%ymm1,%ymm9{%k1}") && !passes("vpcmpltw (%rcx),%ymm5,%k0{%k1}"));
    assert!(!may_be_a_loops_own(&Instruction {
        address: "0",
        symbol: "a::look_up",
        text: "vmovdqa64 (%rax),%ymm1{%k1}"
    }));
}
