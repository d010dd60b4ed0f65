//! The header, and C programs built against it.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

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
#[cfg(unix)]
fn output_of(source: &str, arguments: &[&Path]) -> String {
    let libraries = env::current_exe().unwrap().parent().unwrap().to_owned();
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(Path::new(source).file_stem().unwrap());
    let compiler = Command::new(env::var_os("CC").unwrap_or("cc".into()))
        .args(["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-pthread", "-Iinclude", source, "-L"])
        .arg(&libraries)
        .arg(format!("-Wl,-rpath,{}", libraries.display()))
        .args(["-llatkex_ffi", "-o"])
        .arg(&program)
        .status();
    assert!(compiler.expect("a C compiler is installed").success());
    // Cargo's search path may hold an older copy of the library.
    let output = Command::new(program).args(arguments).env_remove("LD_LIBRARY_PATH").output().unwrap();
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[cfg(unix)]
fn the_example_runs() {
    let expected = "X25519MLKEM768: 1216 bytes out, 1120 back, and the keys agree\n\
                    mlkem768: 1268 bytes out, 1152 back, and the keys agree\n";
    assert_eq!(output_of("examples/example.c", &[]), expected);
}

#[test]
#[cfg(unix)]
fn the_c_tests_pass() {
    let expected = format!("latkex {}: {} schemes passed\n", env!("CARGO_PKG_VERSION"), latkex::Kem::all().count());
    assert_eq!(output_of("tests/api.c", &[]), expected);
}

#[test]
#[cfg(unix)]
fn the_c_tests_of_keys_pass() {
    let reusable = latkex::Kem::all().filter(latkex::Kem::is_reusable).count();
    assert_eq!(output_of("tests/keys.c", &[]), format!("{reusable} reusable schemes passed\n"));
}

#[test]
#[cfg(unix)]
fn the_c_tests_of_the_second_handshake_pass() {
    assert_eq!(output_of("tests/handshake_v2.c", &[]), "4 handshakes passed\n");
}

#[test]
#[cfg(unix)]
fn the_example_of_a_stored_key_makes_one_and_reads_any() {
    use std::os::unix::fs::PermissionsExt;

    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stored_key.pem");
    let _ = fs::remove_file(&file);
    assert_eq!(output_of("examples/stored_key.c", &[&file]), "X-Wing: the keys agree\n");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    let largest = latkex::SecretKey::generate(&"FrodoKEM-1344-AES".parse().unwrap()).unwrap();
    let without_seed = latkex::SecretKey::from_bytes(largest.kem(), &largest.to_bytes()).unwrap();
    fs::write(&file, without_seed.to_pem()).unwrap();
    assert_eq!(output_of("examples/stored_key.c", &[&file]), "FrodoKEM-1344-AES: the keys agree\n");
}
