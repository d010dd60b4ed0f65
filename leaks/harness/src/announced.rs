//! Runs the cases for a tracer outside the process, as `cargo xtask cross arm` has in its emulator. Each line printed
//! here reaches the tracer at its place among the instructions:
//!
//! | Line | Meaning |
//! |---|---|
//! | `runs COUNT` | so many runs must be compared |
//! | `exempt FUNCTION` | they may differ inside this |
//! | `step CASE: STEP` and `end` | what lies between is one step |
//! | `secret ADDRESS LENGTH` | a tracer that follows secrets must have followed them to each 8 bytes of these |

use std::hint::black_box;

use latkex::Kem;
use leak_harness::{Case, Observer, Scope, cases, current_backend, traces};

use crate::injections;

/// Without AES instructions, Frodo's matrix takes most of the time. So `neon` leaves out these cases, whose steps it
/// takes with other schemes.
const SLOW_ON_NEON: [&str; 4] =
    ["import FrodoKEM-640-AES", "seed FrodoKEM-640-AES", "traits FrodoKEM-640-AES", "cache frodo-recommended"];

/// The injected faults, and then the usual cases.
pub fn run(run: &str) -> Result<(), String> {
    let run = run.parse().ok().filter(|&run| run < traces::RUNS).ok_or(format!("there is no run `{run}`"))?;
    println!("runs {}", traces::RUNS);
    for function in traces::EXEMPT {
        println!("exempt {function}");
    }

    let mut cases = cases(current_backend(), Scope::Usual);
    cases.retain(|case| case.is_constant_time);
    cases.retain(|case| latkex::backend() != "neon" || !SLOW_ON_NEON.contains(&case.name.as_str()));
    for case in [injected_case()].iter().chain(&cases) {
        let mut announcer = Announcer(&case.name);
        let mut session = traces::session(run, &mut announcer);
        (case.run)(&mut session);
        for secret in session.compared() {
            println!("secret {} {}", secret.as_ptr().addr(), secret.len());
        }
    }
    Ok(())
}

/// Holds the name of the case.
struct Announcer<'a>(&'a str);

impl Observer for Announcer<'_> {
    fn watch(&mut self, step: &'static str, work: &mut dyn FnMut()) {
        println!("step {}: {step}", self.0);
        work();
        println!("end");
    }
}

/// Leaks each byte of a secret that came out of the library, so that a catch shows the whole chain to work.
fn injected_case() -> Case {
    let kem = Kem::by_name("ML-KEM-512").expect("the scheme exists");
    Case::new("injected", "leaks", move |session| {
        let (_, public) = session.step("generate", || kem.generate()).unwrap();
        let (_, shared) = session.step("encapsulate", || kem.encapsulate(public.as_ref())).unwrap();
        let mut leak =
            |step, injection: fn(&[u8])| session.step(step, || shared.as_ref().windows(2).for_each(injection));
        leak("branch", injections::injected_branch);
        leak("look-up", |secret| _ = black_box(injections::injected_lookup(secret)));
        leak("division", |secret| _ = black_box(injections::injected_division(secret)));
        leak("rare branch", injected_rare_branch);
    })
}

/// One secret in 65,536 takes it. For all others, even the operand of the jump is the same.
#[inline(never)]
fn injected_rare_branch(secret: &[u8]) {
    if black_box(secret == [0x12, 0x34]) {
        black_box(secret);
    }
}
