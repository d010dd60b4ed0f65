//! Leaks made on purpose, one for each check to catch. They belong here, and never in the library.

use std::hint::black_box;

/// For Valgrind: a branch on a secret.
#[inline(never)]
pub fn injected_branch(secret: &[u8]) {
    if secret[0] & 1 == 1 {
        black_box(secret);
    }
}

/// For Valgrind: a table that a secret indexes.
#[inline(never)]
pub fn injected_lookup(secret: &[u8]) -> u8 {
    black_box(&[0; 256])[usize::from(secret[0])]
}

/// For the scan: rounding by a division, as in KyberSlash. Valgrind sees nothing wrong with it.
#[inline(never)]
pub fn injected_division(secret: &[u8]) -> u32 {
    (u32::from(secret[0]) << 12) / black_box(3329)
}

/// For the other scan: a blend under a mask, straight from memory. It is only to be found, and does not run.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[target_feature(enable = "avx512f")]
pub fn injected_mask(table: &[i32; 16]) {
    // SAFETY: the table has all sixteen lanes.
    unsafe { std::arch::asm!("vpblendmd zmm0 {{k1}}, zmm0, [{}]", in(reg) table, out("zmm0") _) };
}

/// For the statistical test: a comparison that stops at the first difference.
#[inline(never)]
pub fn injected_early_exit(a: &[u8], b: &[u8]) -> bool {
    a.iter().zip(b).all(|(a, b)| black_box(a) == b)
}
