//! Servers that speak plain text first.

use std::io::{Read, Write};

use latkex_probe::{Reason, Report, StartTls};

use crate::servers::*;

/// Probes a server that follows `script`: what it waits for, and what it says then.
fn probe_script(protocol: StartTls, script: &'static [(&[u8], &str)]) -> Report {
    let tls = Tls::new("X25519MLKEM768:X25519");
    let address = listen(move |mut socket| {
        for (expected, answer) in script {
            let mut heard = vec![0; expected.len()];
            socket.read_exact(&mut heard)?;
            assert_eq!(heard, *expected);
            socket.write_all(answer.as_bytes())?;
        }
        tls.serve(socket, &[]).map(drop)
    });
    let mut options = options();
    options.starttls = Some(protocol);
    probe_with(options, address)
}

const EHLO: &[u8] = b"EHLO [127.0.0.1]\r\n";
const SSL_REQUEST: &[u8] = &[0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f];

#[test]
fn each_protocol_reaches_tls() {
    for report in [
        probe_script(
            StartTls::Smtp,
            &[(b"", "220-a\r\n220 b\r\n"), (EHLO, "250-a\r\n250 STARTTLS\r\n"), (b"STARTTLS\r\n", "220 go\r\n")],
        ),
        probe_script(StartTls::Imap, &[(b"", "* OK ready\r\n"), (b"A STARTTLS\r\n", "* NOTE\r\nA ok go\r\n")]),
        probe_script(StartTls::Postgres, &[(SSL_REQUEST, "S")]),
    ] {
        assert_eq!(supported(&report), "X25519MLKEM768:X25519", "{report:#?}");
    }
}

#[test]
fn a_refusal_is_not_tls() {
    let smtp =
        probe_script(StartTls::Smtp, &[(b"", "220 a\r\n"), (EHLO, "250 a\r\n"), (b"STARTTLS\r\n", "502 no\r\n")]);
    assert_verdict(&smtp, None, Reason::NotTls, "STARTTLS with \"502 no\"");
    let imap = probe_script(StartTls::Imap, &[(b"", "* OK\r\n"), (b"A STARTTLS\r\n", "A BAD\r\n")]);
    assert_verdict(&imap, None, Reason::NotTls, "A BAD");
    assert_verdict(&probe_script(StartTls::Postgres, &[(SSL_REQUEST, "N")]), None, Reason::NotTls, "turned off");
}

#[test]
fn a_busy_mail_server_is_unreachable() {
    assert_verdict(&probe_script(StartTls::Smtp, &[(b"", "421 later\r\n")]), None, Reason::Unreachable, "421");
}
