//! AVX-512 can put a mask on a memory operand, and which bytes such an access touches can show in its timing. The
//! tracer sees whether a mask is secret, but only on a CPU that has the instructions. This scan runs anywhere, and
//! allows such an operand only where it is known to be public.

use anyhow::{Result, ensure};

use crate::harness::Harness;
use crate::listing::{Instruction, instructions};

/// The functions in which the compiler, if `-Ctarget-cpu` gives it AVX-512 everywhere, makes masks of a loop's length or
/// of constants.
const PUBLIC_MASKS: [&str; 7] = [
    "latkex_kernels::keccak::run_queue",
    "latkex_kernels::secret::copy_if",
    "latkex_kernels::x25519::divide::divide",
    "latkex_kernels::aead::chacha20::apply_keystream::portable",
    "latkex_kernels::bcns::Transform::mul_add::portable",
    "<&str as core::str::pattern::Pattern>::is_contained_in",
    "<alloc::vec::Vec<T> as alloc::vec::spec_from_iter_nested::SpecFromIterNested<T,I>>::from_iter",
];

#[test]
#[ignore = "needs objdump"]
fn no_instruction_masks_its_memory_operand() -> Result<()> {
    Harness::at_each_level()?.iter().try_for_each(scan)
}

pub fn scan(harness: &Harness) -> Result<()> {
    let (listing, program) = (harness.listing()?, harness.program.display());
    ensure!(listing.contains("%zmm"), "{program} has no code for AVX-512");
    let masked: Vec<_> = instructions(&listing).filter(masks_memory).collect();
    ensure!(
        masked.iter().any(|found| found.symbol.ends_with("planted_mask")),
        "the scan missed the plant in {program}"
    );
    let is_explained = |symbol: &str| symbol.starts_with("leak_harness::") || PUBLIC_MASKS.contains(&symbol);
    let others: Vec<_> = masked.iter().filter(|found| !is_explained(found.symbol)).collect();
    ensure!(others.is_empty(), "masks on memory in {program}:\n{others:#?}");
    Ok(())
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
