//! `latkex status` and `check --program`, as far as they need no other program. `--connect` would meet listeners that
//! aren't ours, so `cargo xtask interop status` tests it, in namespaces.
#![cfg(target_os = "linux")]

use std::fs;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::program::{Site, end, latkex, run};

fn rows_on(address: &str) -> Vec<Value> {
    let rows = run(&["status", "--json"]).json(0);
    rows.as_array().unwrap().iter().filter(|row| row["address"] == address).cloned().collect()
}

#[test]
fn a_listener_gets_one_row_with_its_process_and_no_verdict() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let _shared = listener.try_clone().unwrap();
    let rows = rows_on(&listener.local_addr().unwrap().to_string());
    let [row] = &rows[..] else { panic!("{rows:#?}") };
    let expected = json!({
        "pid": std::process::id(), "library": null, "provider_loaded": false, "needs_restart": false,
        "post_quantum": null, "negotiated": null, "reason": null,
    });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(row.get(name), Some(value), "{name}");
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err(), "it connected without --connect");
}

#[test]
fn a_program_s_name_stays_text() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = folder.path().join("a\x1b[2Jb");
    fs::hard_link(env!("CARGO_BIN_EXE_latkex"), &program).unwrap();
    let site = Site::from(std::process::Command::new(&program).args(["serve", "--port", "0"]));
    // A program that an upgrade has removed keeps its name.
    fs::remove_file(&program).unwrap();

    assert_eq!(rows_on(&site.address)[0]["program"], "a\x1b[2Jb");
    let text = run(&["status"]).stdout;
    assert!(text.contains(r"a\u{1b}[2Jb") && !text.contains('\x1b'), "{text}");
}

#[test]
fn options_for_handshakes_need_connect() {
    for option in ["--sni=example.com", "--expect=443", "--ignore=443", "--strict"] {
        run(&["status", option]).assert_failed(2, "--connect");
    }
}

#[test]
fn the_report_is_never_written_over_the_configuration() {
    let config = tempfile::NamedTempFile::new().unwrap();
    let mut status = latkex(&["status", "--output", config.path().to_str().unwrap()]);
    status.env("OPENSSL_CONF", config.path());
    end(status, "").assert_failed(2, "also an input");
}

#[test]
fn a_script_or_a_program_with_its_own_tls_gets_neither_yes_nor_no() {
    let script = tempfile::NamedTempFile::new().unwrap();
    fs::write(&script, "#!/bin/sh\n").unwrap();
    for (program, cause) in [(script.path().to_str().unwrap(), "script"), (env!("CARGO_BIN_EXE_latkex"), "built in")] {
        let report = run(&["openssl", "check", "--json", "--program", program]).json(3);
        assert_eq!(report["post_quantum"], Value::Null);
        assert!(report["problem"]["cause"].as_str().unwrap().contains(cause), "{report}");
        assert!(report["problem"]["fix"].as_str().unwrap().contains("latkex status --connect"), "{report}");
    }
}
