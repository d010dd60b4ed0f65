//! Targets, and lists of them.

use latkex_probe::fuzzing::place;
use latkex_probe::{Target, read_list};

use crate::Reached;
use crate::choices::Choices;

const WORDS: &[&str] = &[
    "example",
    "a.example",
    "bücher",
    "xn--",
    "192.0.2.1",
    "2001:db8::1",
    "[::1]",
    "::",
    ".",
    ":",
    ":443",
    "/",
    "/24",
    "?",
    "#",
    " # ",
    "@",
    "https://",
    "smtp://",
    "x://",
    "\n",
    "\r",
    "\"",
    ",",
    " ",
    "\u{feff}",
    "\u{200b}",
    "。",
    "１",
    "ß",
    "א",
    "\u{308}",
];

pub fn target(choices: &mut Choices) -> Reached {
    let text = choices.text(255, WORDS);
    let target = Target::new(&text);
    assert_eq!(Target::new(&format!("\u{feff} {text}\r\n")), target);
    let Ok((host, port)) = place(&target) else { return "target refused" };
    assert!(host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.' | b':')), "{text:?}");
    assert_eq!(place(&Target::new(&host)), Ok((host.clone(), None)), "{text:?}");
    // A report's target can be probed again.
    assert_eq!(place(&Target::new(target.as_str())), Ok((host, port)), "{text:?}");
    "target accepted"
}

/// A user name and a password leave no trace, whether or not the rest is a server.
pub fn login(choices: &mut Choices) -> Reached {
    let (server, login) = (choices.text(8, WORDS), choices.text(255, WORDS).replace(['/', '?', '#'], ""));
    assert_eq!(Target::new(&format!("https://{login}@{server}")), Target::new(&format!("https://{server}")));
    "login dropped"
}

pub fn list(choices: &mut Choices) -> Reached {
    let saved = choices.raw_text(255, WORDS);
    let line_ends = saved.iter().filter(|byte| b"\r\n".contains(byte)).count();
    assert!(read_list(&saved[..]).unwrap().len() <= line_ends + 1);

    // Zero bytes are what marks UTF-16.
    let text = String::from_utf8_lossy(&saved).replace('\0', "");
    let read = |text: &str| read_list(text.as_bytes()).unwrap();
    let targets = read(&text);
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(read(&windows), targets, "{text:?}");
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(read_list(&windows.encode_utf16().flat_map(unit).collect::<Vec<_>>()[..]).unwrap(), targets);
    }
    // No line can spoil another.
    let alone: Vec<_> = text.split(['\r', '\n']).flat_map(read).collect();
    assert!(alone.iter().map(Target::as_str).eq(targets.iter().map(Target::as_str)), "{text:?}");
    if targets.len() > 1 { "long list" } else { "short list" }
}
