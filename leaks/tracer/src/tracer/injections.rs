//! Leaks made on purpose, which the tracer must catch. Each is in the middle of straight code, on a shared secret that
//! came out of the library. A harmless use of the heap must pass.

use std::arch::asm;
use std::collections::BTreeSet;
use std::hint::black_box;

use anyhow::{Result, ensure};
use latkex::Kem;
use leak_harness::{Case, Seeded};

use super::compare::{Comparer, Evidence};
use super::effects::Sink;

/// What must give away a leak that most secrets show.
const COMMON: &[Evidence] = &[Evidence::Taint, Evidence::Difference];
/// The same for one that the runs' secrets do not show.
const RARE: &[Evidence] = &[Evidence::Taint];

type Leak = fn(&[u8; 32]);

/// Gives the number of injected faults that this CPU can run, if each is caught.
pub fn catch_all(comparer: &Comparer) -> Result<usize> {
    let mut injections: Vec<(Leak, Sink, &[Evidence])> = vec![
        (injected_branch, Sink::Branch, COMMON),
        (injected_lookup, Sink::Address, COMMON),
        (injected_sse_mask, Sink::Mask, COMMON),
        (injected_rare_branch, Sink::Branch, RARE),
        (injected_rare_lookup, Sink::Address, RARE),
        (injected_rare_jump, Sink::Branch, RARE),
        (injected_branch_after_copies, Sink::Branch, RARE),
        (injected_memcmp, Sink::Branch, RARE),
        (injected_branch_after_arithmetic, Sink::Branch, RARE),
        (injected_branch_on_a_dropped_bit, Sink::Branch, RARE),
        (injected_division, Sink::Division, RARE),
    ];
    if is_x86_feature_detected!("avx2") {
        injections.push((injected_gather, Sink::Address, COMMON));
        injections.push((injected_avx2_mask, Sink::Mask, COMMON));
        injections.push((injected_rare_avx2_branch, Sink::Branch, RARE));
    }
    if is_x86_feature_detected!("avx512bw") {
        injections.push((injected_avx512_mask, Sink::Mask, COMMON));
        injections.push((injected_rare_avx512_mask, Sink::Mask, RARE));
        injections.push((injected_branch_after_scatter, Sink::Branch, RARE));
        injections.push((injected_rare_avx512_branch, Sink::Branch, RARE));
    }
    for (number, &(leak, sink, evidence)) in injections.iter().enumerate() {
        let faults = comparer.compare(&case(leak))?.faults;
        let found: BTreeSet<Evidence> = faults.iter().map(|fault| fault.evidence).collect();
        let is_the_injection =
            faults.iter().all(|fault| fault.sink == sink && fault.location.function.contains("::injected_"));
        ensure!(is_the_injection && found.iter().eq(evidence), "injection {number} gave {faults:#?}");
    }
    let false_alarms = comparer.compare(&case(reuse_of_the_heap))?.faults;
    ensure!(false_alarms.is_empty(), "the marks of freed blocks gave {false_alarms:#?}");
    Ok(injections.len())
}

fn case(leak: Leak) -> Case {
    let kem = Kem::by_name("ML-KEM-512").expect("the scheme exists");
    let (_, public) = kem.generate_with_rng(&mut Seeded(2)).expect("the generator never fails");
    Case::new("injection", "ML-KEM-512", move |session| {
        let mut generator = Seeded(session.run as u64);
        let (_, shared) = kem.encapsulate_with_rng(public.as_ref(), &mut generator).expect("the key is sound");
        let secret = shared.as_ref().try_into().expect("it has 32 bytes");
        session.step("injection", || leak(secret));
    })
}

/// libc frees the spare bytes of a block that is aligned or shrunk, and here those have held a secret.
fn reuse_of_the_heap(secret: &[u8; 32]) {
    #[repr(align(256))]
    #[derive(Clone)]
    struct Aligned(#[expect(dead_code, reason = "only its size matters")] [u8; 2048]);

    drop(black_box(vec![vec![secret[0] | 1; 4096]; 64]));
    drop(black_box(vec![Box::new(Aligned([0; _])); 64]));

    let mut shrunk = black_box(vec![secret[0] | 1; 512]);
    shrunk.truncate(1);
    shrunk.shrink_to_fit();
    black_box(shrunk);
}

static TABLE: [u8; 1024] = [0; _];

#[inline(never)]
fn injected_branch(secret: &[u8; 32]) {
    for byte in secret {
        if byte & 1 == 1 {
            black_box(byte);
        }
    }
}

#[inline(never)]
fn injected_lookup(secret: &[u8; 32]) {
    black_box(black_box(&TABLE)[usize::from(secret[0])]);
}

#[inline(never)]
fn injected_memcmp(secret: &[u8; 32]) {
    black_box(secret[..] == *black_box(&TABLE[..32]));
}

/// One secret byte goes through each of the ways in which libc copies and fills.
#[inline(never)]
fn injected_branch_after_copies(secret: &[u8; 32]) {
    let mut byte = secret[0];
    for length in black_box([3, 20, 200, 20_000]) {
        let filled = black_box(vec![byte | 1; length]);
        byte = black_box(filled.clone())[length - 2];
    }
    if byte == 0 {
        black_box(secret);
    }
}

/// Runs instructions on `{secret}` and `{buffer}`, which has 1024 bytes.
macro_rules! injections {
    ($($name:ident: $($instructions:literal),+;)+) => {$(
        #[inline(never)]
        fn $name(secret: &[u8; 32]) {
            let mut buffer = TABLE;
            // SAFETY: they stay inside the two arrays, and `catch_all` asks whether the CPU has them.
            unsafe {
                asm!(
                    "/* {buffer} */", $($instructions),+,
                    secret = in(reg) secret, buffer = in(reg) &mut buffer,
                    out("rax") _, out("rdx") _, out("rdi") _, clobber_abi("C"),
                );
            }
        }
    )+};
}

injections! {
    injected_gather: "vpmovzxbd ymm1, [{secret}]", "vpcmpeqd ymm2, ymm2, ymm2", "vpgatherdd ymm0, [{buffer} + ymm1], ymm2";
    injected_sse_mask: "mov rdi, {buffer}", "movdqu xmm1, [{secret}]", "maskmovdqu xmm0, xmm1";
    injected_avx2_mask: "vmovdqu ymm1, [{secret}]", "vpmaskmovd ymm0, ymm1, [{buffer}]";
    injected_avx512_mask: "kmovd k1, [{secret}]", "vpaddw zmm0 {{k1}}, zmm0, [{buffer}]";
    injected_division: "mov eax, [{secret}]", "xor edx, edx", "mov edi, 3329", "div edi";

    // These ask whether some words of the secret are zero. Even the flags at the sink are the same for all other secrets.
    injected_rare_branch: "cmp qword ptr [{secret}], 0", "sete al", "test al, al", "jz 2f", "nop", "2:";
    injected_rare_lookup: "xor eax, eax", "cmp qword ptr [{secret}], 1", "adc eax, 0", "mov al, [{buffer} + rax]";
    injected_branch_after_arithmetic:
        "movzx eax, byte ptr [{secret}]", "add eax, 0xffff", "and eax, 0x10000", "shr eax, 12", "or eax, 1",
        "test eax, 0x11", "jz 2f", "nop", "2:";
    injected_branch_on_a_dropped_bit: "movzx eax, byte ptr [{secret}]", "or al, 0x80", "shr eax, 8", "jc 2f", "nop", "2:";
    injected_rare_jump:
        "lea rax, [rip + 2f]", "lea rdx, [rip + 3f]", "cmp qword ptr [{secret}], 0", "cmove rax, rdx", "jmp rax",
        "3: nop", "2:";
    injected_rare_avx2_branch:
        "vpxor xmm0, xmm0, xmm0", "vpcmpeqq ymm0, ymm0, [{secret}]", "vptest ymm0, ymm0", "jz 2f", "nop", "2:";
    injected_rare_avx512_branch:
        "vbroadcasti64x4 zmm17, [{secret}]", "vptestnmq k1, zmm17, zmm17", "kortestw k1, k1", "jz 2f", "nop", "2:";
    injected_branch_after_scatter:
        "mov eax, 0x10203040", "vmovd xmm1, eax", "vpmovzxbq ymm1, xmm1", "vmovdqu ymm0, [{secret}]",
        "kxnorw k1, k1, k1", "vpscatterqq [{buffer} + 8 * ymm1] {{k1}}, ymm0", "vpxor xmm0, xmm0, xmm0",
        "mov eax, 4", "kmovw k1, eax", "vpgatherqq ymm0 {{k1}}, [{buffer} + 8 * ymm1]", "vptest ymm0, ymm0",
        "jz 2f", "nop", "2:";
    injected_rare_avx512_mask:
        "vbroadcasti64x4 zmm17, [{secret}]", "vptestnmq k1, zmm17, zmm17", "vmovdqu64 [{buffer}] {{k1}}, zmm17";
}
