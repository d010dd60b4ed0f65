//! Targets, and lists of them.

use latkex_inventory::{Columns, Inventory};
use latkex_probe::Target;
use latkex_probe::fuzzing::place;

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
    let Ok((host, port)) = place(&target) else {
        // A report that is read back names no server that the input did not.
        assert!(place(&Target::new(target.as_str())).is_err(), "{text:?}");
        return "target refused";
    };
    assert!(host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.' | b':')), "{text:?}");
    assert_eq!(place(&Target::new(&host)), Ok((host.clone(), None)), "{text:?}");
    // A report's target can be probed again.
    assert_eq!(place(&Target::new(target.as_str())), Ok((host, port)), "{text:?}");
    "target accepted"
}

/// A password or a token leaves no trace, whatever surrounds it, and whether or not the rest is a server.
pub fn secret(choices: &mut Choices) -> Reached {
    const SECRET: &str = "hunter2";
    let [before, after, server] = [8, 8, 4].map(|most| choices.text(most, WORDS));
    let secret = format!("{before}{SECRET}{after}");
    let text = match choices.below(4) {
        0 => format!("postgres://me:{secret}@db.example{server}"),
        1 => format!("https://a.example{server}/db?password={secret}"),
        2 => format!("https://a.example{server}/#token={secret}"),
        _ => format!("db:5432:shop:admin:{secret}"),
    };
    let is_elsewhere = [before, after, server].iter().any(|part| part.contains(SECRET));
    assert!(is_elsewhere || !format!("{:?}", Target::new(&text)).contains(SECRET), "{text:?}");
    "secret dropped"
}

pub fn list(choices: &mut Choices) -> Reached {
    let saved = choices.raw_text(255, WORDS);
    let read = |bytes: &[u8]| Inventory::read(bytes, &Columns::default()).map_err(|error| error.to_string());
    let _no_panic = read(&saved);

    let text = String::from_utf8_lossy(&saved).replace('\u{feff}', "");
    let inventory = read(text.as_bytes());
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(read(windows.as_bytes()), inventory, "{text:?}");
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(read(&windows.encode_utf16().flat_map(unit).collect::<Vec<_>>()), inventory);
    }
    let Ok(Inventory { targets, layout: None }) = inventory else { return "list refused" };
    // In a plain list, no line can spoil another. The first line here keeps the next from passing for a header.
    let alone = |line| read(format!("a\n{line}").as_bytes()).ok().filter(|alone| alone.layout.is_none());
    if let Some(lines) = text.split(['\r', '\n']).map(alone).collect::<Option<Vec<_>>>() {
        let alone = lines.iter().flat_map(|line| &line.targets[1..]);
        let server = |target| place(target).ok();
        assert!(alone.map(server).eq(targets.iter().map(server)), "{text:?}");
    }
    if targets.len() > 1 { "long list" } else { "short list" }
}

/// A CSV file gives its hosts and ports, whatever its delimiter, its order of columns and its notes.
pub fn csv_file(choices: &mut Choices) -> Reached {
    let delimiter = choices.pick(&[",", ";", "\t"]);
    let turn = choices.below(3);
    let line = |mut cells: [String; 3]| {
        cells.rotate_left(turn);
        cells.join(delimiter) + "\n"
    };
    let mut text =
        choices.pick(&["", "Our estate\n\n"]).to_owned() + &line(["Notes", "Host", "Port"].map(String::from));
    let mut expected = Vec::new();
    for index in 0..=choices.below(4) {
        let words = choices.text(16, WORDS).replace(['\0', '\r', '\n'], "").replace('"', "\"\"");
        // A quote that a separator follows at once would be a ditto mark.
        let note = format!("see {words}");
        let (host, port) = (format!("host{index}.example"), choices.word().max(1));
        expected.push(Ok((host.clone(), Some(port))));
        text += &line([format!("\"{note}\""), host, port.to_string()]);
    }
    let inventory = Inventory::read(text.as_bytes(), &Columns::default()).unwrap();
    assert_eq!(inventory.targets.iter().map(place).collect::<Vec<_>>(), expected, "{text:?}");
    "CSV read"
}
