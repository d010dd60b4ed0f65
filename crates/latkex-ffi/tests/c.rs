//! The header, and C programs built against it.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fs};

use lab::command;
use lab::process::Run;

#[test]
fn the_header_is_up_to_date() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let mut generated = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap().write(&mut generated);
    if env::var_os("LATKEX_WRITE_HEADER").is_some() {
        fs::write("include/latkex.h", &generated).unwrap();
    }
    let is_current = fs::read("include/latkex.h").unwrap() == generated;
    assert!(is_current, "run `LATKEX_WRITE_HEADER=1 cargo test -p latkex-ffi` to bring latkex.h up to date");
}

/// Builds a C program with the shared library, which Cargo has put beside this test, and returns what it prints.
fn output_of(source: &str, arguments: &[&Path]) -> String {
    let libraries = env::current_exe().unwrap().parent().unwrap().to_owned();
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(Path::new(source).file_stem().unwrap());
    let cc = env::var_os("CC").unwrap_or("cc".into());
    let mut compiler = command!(
        "{cc} -std=c11 -pedantic -Wall -Wextra -Werror -pthread -Iinclude -o {program} {source}
        -L{libraries} -Wl,-rpath,{libraries} -llatkex_ffi"
    );
    compiler.read().unwrap();
    // Cargo's search path may hold an older copy of the library.
    command!("{program} {arguments...}").env_remove("LD_LIBRARY_PATH").read().unwrap()
}

#[test]
fn the_example_runs() {
    let expected = "X25519MLKEM768: 1216 bytes out, 1120 back, and the keys agree\n\
                    mlkem768: 1268 bytes out, 1152 back, and the keys agree\n";
    assert_eq!(output_of("examples/example.c", &[]), expected);
}

#[test]
fn the_c_tests_pass() {
    let expected = format!("latkex {}: {} schemes passed\n", env!("CARGO_PKG_VERSION"), latkex::Kem::all().count());
    assert_eq!(output_of("tests/api.c", &[]), expected);
}

#[test]
fn the_c_tests_of_keys_pass() {
    let reusable = latkex::Kem::all().filter(latkex::Kem::is_reusable).count();
    assert_eq!(output_of("tests/keys.c", &[]), format!("{reusable} reusable schemes passed\n"));
}

#[test]
fn the_c_tests_of_sealed_messages_pass() {
    assert_eq!(output_of("tests/sealed.c", &[]), "sealed messages passed\n");
}

#[test]
fn what_is_for_one_use_does_not_work_in_a_fork() {
    assert_eq!(output_of("tests/forks.c", &[]), "29 schemes refused a fork\n");
}

#[test]
fn the_compiler_warns_of_every_dropped_status() {
    let header = fs::read_to_string("include/latkex.h").unwrap();
    let declarations = header.split("enum latkex_status latkex_").skip(1);
    let dropping = |declaration: &str| {
        let (name, rest) = declaration.split_once('(').unwrap();
        let parameters = rest.split_once(')').unwrap().0.split(',');
        format!("latkex_{name}({});\n", Vec::from_iter(parameters.map(|_| "0")).join(", "))
    };
    let calls = Vec::from_iter(declarations.map(dropping));
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dropped.c");
    fs::write(&source, format!("#include <latkex.h>\nvoid careless(void) {{\n{}}}\n", calls.concat())).unwrap();

    let cc = env::var_os("CC").unwrap_or("cc".into());
    let compiled = command!("{cc} -Iinclude -c -o /dev/null {source}").output().unwrap();
    let warnings = String::from_utf8(compiled.stderr).unwrap();
    assert!(compiled.status.success() && calls.len() > 30, "{warnings}");
    assert_eq!(warnings.matches("-Wunused-result").count(), calls.len(), "{warnings}");
}

#[test]
fn the_c_tests_of_the_second_handshake_pass() {
    assert_eq!(output_of("tests/handshake_v2.c", &[]), "4 handshakes passed\n");
}

#[test]
fn the_example_of_a_stored_key_makes_one_or_reads_it() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stored_key.pem");
    let _ = fs::remove_file(&file);
    assert_eq!(output_of("examples/stored_key.c", &[&file]), "opened: attack at dawn\n");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    let largest = latkex::SecretKey::generate(&"ML-KEM-1024".parse().unwrap()).unwrap();
    let without_seed = latkex::SecretKey::from_bytes(largest.kem(), &largest.to_bytes()).unwrap();
    fs::write(&file, without_seed.to_pem()).unwrap();
    assert_eq!(output_of("examples/stored_key.c", &[&file]), "opened: attack at dawn\n");
}
