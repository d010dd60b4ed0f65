//! Residue left on purpose, which the searches must find.

use std::collections::BTreeSet;
use std::hint::black_box;

use latkex::Kem;
use latkex_kernels::Backend;
use latkex_kernels::guard::{Depth, guarded};
use latkex_kernels::keccak::{SHA3_256, SHA3_512};
use latkex_kernels::secret::wipe;

use crate::Case;

/// What a step does with ML-KEM's m and its public key, and the fault that must be found in it.
type Injection = (fn(&[u8], &[u8]), &'static str);

const INJECTIONS: [Injection; 7] = [
    (|m, _| copy_to_the_stack(&m[3..11]), "injection left the randomness on the stack"),
    (|m, _| copy_to_a_register(m), "injection left the randomness in a register"),
    (derive_the_coins, "injection left a derived seed on the stack"),
    (turn_into_noise, "injection left a trace of the randomness on the stack"),
    (|m, _| put_beside_a_pointer(m[0]), "injection left a trace of the randomness on the stack"),
    (|_, _| take_too_much_stack(), "of its caller's stack"),
    (|_, _| guarded(Depth::GLUE, write_far_below_the_frames), "injection left something on a private stack"),
];

/// Gives the number of injected faults, if `faults` finds each, and takes no public byte for one.
pub fn catch_all(faults: fn(&Case) -> Result<BTreeSet<String>, String>) -> Result<usize, String> {
    let mut injections = Vec::from(INJECTIONS.map(|(injection, expected)| (case(injection), expected)));
    let failed_draw =
        Case::new("injection", "in a draw", |session| session.drawing("injection", wipe_only_a_good_draw));
    injections.push((failed_draw, "injection left the randomness on the stack"));
    for (case, expected) in &injections {
        let found = faults(case)?;
        if !found.iter().any(|fault| fault.contains(expected)) {
            return Err(format!("the search missed an injected fault: `{expected}` is not among {found:?}"));
        }
    }
    let found = faults(&case(|_, key| put_beside_a_pointer(key[100])))?;
    if !found.is_empty() {
        return Err(format!("the search took a byte of a public key for a secret: {found:?}"));
    }
    Ok(injections.len())
}

fn case(injection: fn(&[u8], &[u8])) -> Case {
    let kem = Kem::by_name("ML-KEM-768").expect("the scheme exists");
    Case::new("injection", "ML-KEM-768", move |session| {
        let (_, public) = session.drawing("generate", || kem.generate());
        session.send_key(&kem, public.as_ref());
        let m = session.draw(32);
        session.step("injection", || injection(&m, public.as_ref()));
    })
}

#[inline(never)]
fn wipe_only_a_good_draw() -> Result<(), getrandom::Error> {
    let mut seed = [0; 32];
    guarded(Depth::GLUE, || getrandom::fill(black_box(&mut seed)))?;
    wipe(&mut seed);
    Ok(())
}

/// As when an enum's tag or padding is written over part of a word.
#[inline(never)]
fn put_beside_a_pointer(byte: u8) {
    let mut word = (&raw const byte).addr().to_le_bytes();
    word[0] = byte;
    black_box(&word);
}

#[inline(never)]
fn copy_to_the_stack(secret: &[u8]) {
    let mut copy = [0; 64];
    copy[5..][..secret.len()].copy_from_slice(secret);
    black_box(&copy);
}

#[allow(unsafe_code)]
fn copy_to_a_register(secret: &[u8]) {
    assert!(secret.len() >= 16);
    // SAFETY: it reads sixteen bytes of the slice, into a register that is declared.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("movups xmm15, [{}]", in(reg) secret.as_ptr(), out("xmm15") _);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("ldr q31, [{}]", in(reg) secret.as_ptr(), out("v31") _);
    }
}

#[inline(never)]
fn derive_the_coins(m: &[u8], key: &[u8]) {
    let (mut h, mut key_and_coins) = ([0; 32], [0; 64]);
    SHA3_256.hash(Backend::PORTABLE, key, &[], &mut h);
    SHA3_512.hash(Backend::PORTABLE, m, &h, &mut key_and_coins);
    black_box(&key_and_coins);
}

#[inline(never)]
fn turn_into_noise(m: &[u8], _: &[u8]) {
    black_box(&std::array::from_fn::<_, 32, _>(|i| i16::from(m[i] & 3) - i16::from(m[i] >> 6)));
}

#[inline(never)]
fn take_too_much_stack() {
    black_box(&mut [black_box(1_u8); super::STACK_LIMIT]);
}

/// As C code with a large frame may, since its compiler need not touch each page.
#[allow(unsafe_code)]
fn write_far_below_the_frames() {
    let local = 0_u8;
    let far_below = black_box(&raw const local).expose_provenance() - 72 * 1024;
    // SAFETY: that part of the private stack is mapped, and belongs to no frame.
    unsafe { std::ptr::with_exposed_provenance_mut::<u16>(far_below & !1).write_volatile(0x0102) };
}
