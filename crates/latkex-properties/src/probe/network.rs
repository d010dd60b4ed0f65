//! A server's first words.

use std::net::TcpListener;

use latkex_probe::StartTls;
use latkex_probe::fuzzing::{negotiate, read_answer};

use crate::choices::Choices;
use crate::{Reached, tls};

/// RFC 8446, section 4.1.3.
const RETRY_RANDOM: [u128; 2] = [0xcf21ad74e59a6111be1d8c021e65b891, 0xc2a211167abb8c5e079e09e2c8a8339c];
const UNRECOGNISED_NAME_WARNING: [u8; 7] = [21, 3, 3, 0, 2, 1, 112];

const WORDS: &[&str] = &[
    "220 ready\r\n",
    "250 ok\r\n",
    "220 a\r\n250 b\r\n220 c\r\n",
    "220-",
    "250-",
    "421 ",
    "* OK\r\n",
    "a ok\r\n",
    "* ",
    "* OK\r\nA OK\r\n",
    "S",
    "\r\n",
    "\x1b[2J",
    "\u{9b}",
];

pub fn server_hello(choices: &mut Choices) -> Reached {
    let (version, is_retry) = (0x0304 - choices.below(4) as u16, choices.flag());
    let group = (version == 0x0304).then(|| choices.word());
    let known = group
        .map_or(Vec::new(), |group| vec![(43, vec![3, 4]), (51, [&group.to_be_bytes(), choices.bytes(8)].concat())]);
    let random = if is_retry { RETRY_RANDOM } else { [1, 2] }.map(u128::to_be_bytes).concat();
    let (legacy_version, session) = (version.min(0x0303).to_be_bytes(), tls::vector(1, choices.bytes(32)));
    let body = [&legacy_version[..], &random, &session, &[0x13, 1, 0], &tls::extensions(choices, known)].concat();
    let sound = [UNRECOGNISED_NAME_WARNING.repeat(choices.below(3)), tls::records(choices, 2, &body)].concat();
    assert_eq!(read_answer(&sound[..]), Ok((version, group, is_retry)));

    let damaged = choices.damage(sound);
    let mut unread = &damaged[..];
    let Ok(hello) = read_answer(&mut unread) else { return "hello refused" };
    assert!((0x0300..=0x0304).contains(&hello.0));
    // It needed every byte that it took, so it would not have waited for a server that had finished.
    assert!(read_answer(&damaged[..damaged.len() - unread.len() - 1]).is_err());
    "hello accepted"
}

pub fn starttls(choices: &mut Choices) -> Reached {
    thread_local!(static LISTENER: TcpListener = TcpListener::bind("127.0.0.1:0").unwrap());
    let (protocol, consent) =
        choices.pick(&[(StartTls::Smtp, "220"), (StartTls::Imap, "A OK"), (StartTls::Postgres, "S")]);
    let said = choices.raw_text(255, WORDS);
    match LISTENER.with(|listener| negotiate(protocol, listener, &said)).unwrap() {
        Ok(rest) => {
            let opening = said.strip_suffix(&rest[..]).expect("TLS gets all that follows the opening");
            let last_line = opening.split_inclusive(|&byte| byte == b'\n').next_back().unwrap();
            assert!(last_line.to_ascii_uppercase().starts_with(consent.as_bytes()), "{}", said.escape_ascii());
            "switched to TLS"
        }
        Err(cause) => {
            assert!(cause.len() < 256 && cause.bytes().all(|byte| matches!(byte, b' '..=b'~')), "{cause:?}");
            "no TLS"
        }
    }
}
