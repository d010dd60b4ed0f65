//! The program that `cargo xtask timing` builds and watches. `LATKEX_BACKEND` chooses the back end.

mod announced;
mod experiments;
mod injections;
mod welch;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Duration;

use latkex::Kem;
use latkex::hazmat::Backend;
use latkex_kernels::checker::is_classified;
use leak_harness::{Scope, Seeded, Session, cases, current_backend};

const USAGE: &str = "usage: leak-harness announced RUN | backends | cases | injections | residue usual|all | statistics [SECONDS [SCHEME…]] (see cargo xtask timing)";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let result = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["announced", run] => announced::run(run),
        ["backends"] => {
            Backend::available().for_each(|backend| println!("{}", backend.name()));
            Ok(())
        }
        ["cases"] => {
            run_cases();
            Ok(())
        }
        #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
        ["residue", scope] => {
            scope.parse().and_then(|scope| leak_harness::residue::check(&cases(current_backend(), scope)))
        }
        ["injections"] => run_injections(),
        ["statistics"] => statistics("0.5", &[]),
        ["statistics", seconds, ref names @ ..] => statistics(seconds, names),
        _ => Err(USAGE.into()),
    };
    result.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Prints each case's name as it passes.
fn run_cases() {
    for case in cases(current_backend(), Scope::Library).iter().filter(|case| case.is_constant_time) {
        (case.run)(&mut Session::new(1));
        println!("{}", case.name);
    }
}

/// Leaks a secret that came out of the library, so that a catch shows the whole chain to work.
fn run_injections() -> Result<(), String> {
    let (kem, rng) = (Kem::default(), &mut Seeded(1));
    let (_, public) = kem.generate_with_rng(rng).expect("the generator never fails");
    let (_, shared) = kem.encapsulate_with_rng(public.as_ref(), rng).expect("the key is sound");
    is_classified(shared.as_ref()).ok_or("this needs Valgrind")?;
    injections::injected_branch(shared.as_ref());
    black_box(injections::injected_lookup(shared.as_ref()));
    black_box(injections::injected_division(shared.as_ref()));
    #[cfg(target_arch = "x86_64")]
    black_box(injections::injected_mask as *const ());
    Ok(())
}

fn statistics(seconds: &str, names: &[&str]) -> Result<(), String> {
    let each = seconds.parse().ok().filter(|seconds| (0.01..=3600.0).contains(seconds)).map(Duration::from_secs_f64);
    let each = each.ok_or(format!("`{seconds}` is not a number of seconds from 0.01 to 3600"))?;
    let names = if names.is_empty() { experiments::USUAL_SCHEMES } else { names };
    let kems: Result<Vec<Kem>, _> = names.iter().map(|name| Kem::by_name(name)).collect();
    experiments::run(&kems.map_err(|error| error.to_string())?, each)
}
