//! Targets and lists as people write them, and what willing servers say first.

use super::Seed;
use super::script::Script;
use crate::probe;

const TARGETS: [&str; 8] = [
    "example.com",
    "Example.COM.:8443",
    "https://www.example.com/path?query#part",
    "bücher.example",
    "xn--bcher-kva.example",
    "192.0.2.1:443",
    "2001:db8::1",
    "[2001:db8::1]:8443",
];
const LISTS: [&str; 3] = [
    "a.example\nb.example:8443\n",
    "\u{feff}# the fleet\r\n\r\na.example  # the first\r\nhttps://b.example/\r\n",
    "192.0.2.1\n[2001:db8::1]:443\nbücher.example",
];
/// In the order of the protocols in the check.
const OPENINGS: [&str; 8] = [
    "220-mail.example\r\n220 ready\r\n250-mail.example\r\n250 STARTTLS\r\n220 go ahead\r\n",
    "* OK ready\r\n* CAPABILITY IMAP4rev1 STARTTLS\r\na OK begin\r\n",
    "+OK ready\r\n+OK begin\r\n",
    "S",
    "\x30\x0c\x02\x01\x01\x78\x07\x0a\x01\0\x04\0\x04\0",
    "\x11\0\0\0\x0a\0thirteen-more\0\x08",
    "220-files\r\n any text\r\n220 ready\r\n234 go ahead\r\n",
    "\"IMPLEMENTATION\" \"a\"\r\n\"STARTTLS\"\r\nOK\r\nOK begin\r\n",
];
const X25519_MLKEM768: u16 = 0x11ec;

pub fn seeds() -> Vec<Seed> {
    let mut scripts = Vec::new();
    scripts.extend(TARGETS.map(|target| (Script::new().text(target), "target accepted")));
    for choice in 0..3 {
        scripts.push((Script::new().text("a").text("b").text("").pick(choice), "secret dropped"));
        scripts.push((Script::new().pick(choice).pick(choice), "CSV read"));
        scripts.push((Script::new().pick(choice).bytes(&[0; 4]).bytes(&[]).pick(choice), "methods accepted"));
    }
    scripts.extend(LISTS.map(|list| (Script::new().text(list), "long list")));
    scripts.extend(server_hellos().into_iter().map(|hello| (hello, "hello accepted")));
    for (protocol, opening) in OPENINGS.into_iter().enumerate() {
        scripts.push((Script::new().pick(protocol).text(opening), "switched to TLS"));
    }
    scripts.into_iter().map(|(script, ending)| script.by_the_check_reaching(probe, ending)).collect()
}

/// A ServerHello and a HelloRetryRequest of TLS 1.3, and a ServerHello of each older version.
fn server_hellos() -> Vec<Script> {
    let hello = |versions_back, is_retry| Script::new().pick(versions_back).flag(is_retry);
    let session_id = [9; 32];
    let current = [false, true].map(|is_retry| hello(0, is_retry).word(X25519_MLKEM768).bytes(&[1; 8]));
    let older = [1, 2, 3].map(|versions_back| hello(versions_back, false));
    current.into_iter().chain(older).map(|hello| hello.bytes(&session_id)).collect()
}
