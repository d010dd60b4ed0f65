//! The C API as its users get it: installed by its makefile, found by pkg-config and CMake, and run under Valgrind.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use lab::expect::says;
use lab::process::Run;
use lab::{command, workspace};

const SHARED: &str = "liblatkex_ffi.so";
const SONAME: &str = "liblatkex_ffi.so.0";

fn make(prefix: &Path, goals: &[&str]) -> Result<()> {
    command!("make --silent {goals...}")
        .env("CARGO_TARGET_DIR", workspace::target_dir())
        .env("PREFIX", prefix)
        .read()?;
    Ok(())
}

/// Gives `test` a prefix in which the library is installed.
fn when_installed(test: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let prefix = workspace::temp_dir()?;
    make(prefix.path(), &["build", "install"])?;
    test(prefix.path())
}

#[test]
#[ignore = "needs make"]
fn install_replaces_an_older_library_and_uninstall_leaves_nothing() -> Result<()> {
    let folder = workspace::temp_dir()?;
    let (prefix, libraries) = (folder.path(), folder.path().join("lib"));
    // Release 0.1.0 installed a plain file where the link now goes.
    fs::create_dir(&libraries)?;
    fs::write(libraries.join(SHARED), "an older library")?;
    make(prefix, &["build", "install"])?;
    assert_eq!(fs::read_link(libraries.join(SHARED))?, Path::new(SONAME));

    make(prefix, &["uninstall"])?;
    assert_eq!(command!("find {prefix} ! -type d").read()?, "");
    Ok(())
}

#[test]
#[ignore = "needs make and binutils"]
fn the_library_has_its_soname_and_exports_exactly_the_headers_functions() -> Result<()> {
    when_installed(|prefix| {
        says(&command!("readelf --dynamic {prefix}/lib/{SONAME}").read()?, &format!("soname: [{SONAME}]"))?;

        let exported = command!("nm --dynamic --defined-only -j {prefix}/lib/{SONAME}").read()?;
        let header = fs::read_to_string(prefix.join("include/latkex.h"))?;
        let before_parentheses = header.lines().filter_map(|line| Some(line.split_once('(')?.0));
        let names = before_parentheses.filter_map(|text| text.rsplit([' ', '*']).next());
        let declared: BTreeSet<&str> = names.filter(|name| name.starts_with("latkex_")).collect();
        assert_eq!(BTreeSet::from_iter(exported.lines()), declared);
        Ok(())
    })
}

#[test]
#[ignore = "needs make and g++"]
fn the_header_is_also_c_plus_plus() -> Result<()> {
    when_installed(|prefix| command!("g++ -fsyntax-only -Wall -Werror -x c++ {prefix}/include/latkex.h").run())
}

#[test]
#[ignore = "needs make and CMake"]
fn cmake_builds_the_example_shared_and_static() -> Result<()> {
    when_installed(|prefix| {
        command!("cmake -S examples -B {prefix}/build -DCMAKE_PREFIX_PATH={prefix}").read()?;
        command!("cmake --build {prefix}/build").read()?;
        for (program, is_shared) in [("example", true), ("example_static", false)] {
            says(&command!("{prefix}/build/{program}").env_remove("LD_LIBRARY_PATH").read()?, "the keys agree")?;
            assert_eq!(command!("readelf --dynamic {prefix}/build/{program}").read()?.contains(SONAME), is_shared);
        }
        Ok(())
    })
}

#[test]
#[ignore = "needs make and CMake"]
fn cmake_finds_only_a_version_that_suits() -> Result<()> {
    let this = env!("CARGO_PKG_VERSION");
    let suitable = [String::new(), "0.1".into(), format!("{this} EXACT"), format!("0.1...{this}")];
    let unsuitable = ["99".into(), "0.1 EXACT".into(), "0.1...0.1.9".into(), format!("0.1...<{this}")];
    when_installed(|prefix| {
        let is_found = |version: &String| {
            let project = format!("project(trial NONE)\nfind_package(latkex {version} REQUIRED)\n");
            fs::write(prefix.join("CMakeLists.txt"), project).unwrap();
            command!("cmake -S {prefix} -B {prefix}/build -DCMAKE_PREFIX_PATH={prefix}").read().is_ok()
        };
        assert_eq!([suitable.each_ref().map(is_found), unsuitable.each_ref().map(is_found)], [[true; 4], [false; 4]]);
        Ok(())
    })
}

#[test]
#[ignore = "needs make, pkg-config and Valgrind"]
fn valgrind_finds_no_error_in_the_examples_or_the_tests() -> Result<()> {
    when_installed(|prefix| {
        let search_path = prefix.join("lib/pkgconfig");
        let mut pkg_config = command!("pkg-config --cflags --libs latkex");
        let shared = pkg_config.env("PKG_CONFIG_PATH", search_path).read()?;
        let archive = pkg_config.arg("--static").read()?.replace("-llatkex_ffi", "-l:liblatkex_ffi.a");

        let shared = format!("{shared} -Wl,-rpath,{}/lib", prefix.display());
        under_valgrind("examples/example.c", &archive, None)?;
        under_valgrind("examples/stored_key.c", &shared, Some("key.pem"))?;
        let sources = ["examples/example.c", "tests/api.c", "tests/keys.c", "tests/sealed.c", "tests/handshake_v2.c"];
        sources.into_iter().try_for_each(|source| under_valgrind(source, &shared, None))
    })
}

fn under_valgrind(source: &str, flags: &str, argument: Option<&str>) -> Result<()> {
    let scratch = workspace::temp_dir()?;
    let program = scratch.path().join("program");
    command!("gcc -g -pthread -o {program} {source}").args(flags.split_whitespace()).run()?;
    // What is still reachable at the end is no leak: the library computes a public table on first use, and keeps it.
    let leaks = ["--leak-check=full", "--errors-for-leak-kinds=definite,indirect,possible"];
    let mut valgrind = command!("valgrind --error-exitcode=9 --log-fd=1 {leaks...} {program} {argument...}");
    // Cargo's search path holds its own copy of the library.
    says(&valgrind.current_dir(&scratch).env_remove("LD_LIBRARY_PATH").read()?, "ERROR SUMMARY: 0 errors")
}

#[test]
#[ignore = "needs a release build"]
fn with_nothing_installed_the_loader_finds_the_soname_in_cargos_folder() -> Result<()> {
    run_against_cargos_folder("examples/example.c", None)
}

#[test]
#[ignore = "needs Boehm's garbage collector"]
fn a_collector_that_interrupts_a_call_finds_what_the_callers_stack_holds() -> Result<()> {
    run_against_cargos_folder("tests/collector.c", Some("-lgc"))
}

fn run_against_cargos_folder(source: &str, library: Option<&str>) -> Result<()> {
    let (built, scratch) = (workspace::build_release("latkex-ffi")?, workspace::temp_dir()?);
    let program = scratch.path().join("program");
    command!("gcc -Iinclude -pthread -o {program} {source} -L{built} -llatkex_ffi {library...}").run()?;
    command!("{program}").env("LD_LIBRARY_PATH", built).read().map(drop)
}
