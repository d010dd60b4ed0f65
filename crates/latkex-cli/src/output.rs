//! Results go to standard output, and everything else to standard error. Use these in place of `println!` and
//! `eprintln!`, which panic on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use zeroize::Zeroizing;

use crate::outcome::{Context, Failure};

/// The `--json` flag of every report: `#[command(flatten)] format: Format`.
#[derive(Clone, Copy, clap::Args)]
pub struct Format {
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
}

/// Writes to standard output as it is, and flushes. A secret goes through a [`Sink`](crate::file::Sink) instead.
pub fn bytes(bytes: &[u8]) -> Result<(), Failure> {
    stream(|stdout| stdout.write_all(bytes))
}

/// The same for what `write` gives a piece at a time.
pub fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Failure::ClosedPipe),
        written => written.context("cannot write to standard output"),
    }
}

/// In constant time, because it may be a secret.
pub fn hex_line(bytes: &[u8]) -> Zeroizing<Vec<u8>> {
    let mut line = Zeroizing::new(vec![b'\n'; 2 * bytes.len() + 1]);
    base16ct::lower::encode(bytes, &mut line).expect("the line has room");
    line
}

/// [`escape`] for a secret of several lines. The result never grows, which would leave a copy.
pub fn secret_lines(bytes: &[u8]) -> Zeroizing<String> {
    const MOST_PER_BYTE: usize = r"\u{1b}".len();
    let mut shown = Zeroizing::new(String::with_capacity(MOST_PER_BYTE * bytes.len() + 1));
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c != '\n' && steers_terminal(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
        }
        if !chunk.invalid().is_empty() {
            shown.push(char::REPLACEMENT_CHARACTER);
        }
    }
    if !shown.ends_with('\n') {
        shown.push('\n');
    }
    shown
}

/// Writes `text` and a newline to standard output. Pass outside text through [`escape`] first.
pub fn line(text: impl Display) -> Result<(), Failure> {
    bytes(format!("{text}\n").as_bytes())
}

/// Writes `report` to standard output as JSON.
pub fn json(report: &impl Serialize) -> Result<(), Failure> {
    stream(|stdout| write_json(stdout, report))
}

/// JSON that is safe for a terminal, written as it is encoded.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(EscapingJson(out), value)?;
    writeln!(out)
}

/// JSON escapes only the ASCII controls. The others can occur only in strings, where an escape means the same.
struct EscapingJson<'a>(&'a mut dyn Write);

impl Write for EscapingJson<'_> {
    /// The encoder hands over whole characters.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte <= b'~') {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        let text = str::from_utf8(bytes).map_err(io::Error::other)?;
        let escaped = replace(text, |c| c > '~' && steers_terminal(c), |c| format!("\\u{:04x}", u32::from(c)));
        self.0.write_all(escaped.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes a message to standard error, escaping all but its line breaks.
pub fn note(message: impl Display) {
    let mut stderr = io::stderr().lock();
    for line in message.to_string().split('\n') {
        // There is nowhere left to report a failure.
        let _ = writeln!(stderr, "{}", escape(line));
    }
}

/// Writes a warning to standard error.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Makes outside text safe for a terminal: whatever would move the cursor or reorder the line is spelled out.
pub fn escape(text: &str) -> String {
    replace(text, steers_terminal, |c| c.escape_default().to_string())
}

fn steers_terminal(c: char) -> bool {
    let separates_or_reorders =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || separates_or_reorders
}

fn replace(text: &str, unwanted: impl Fn(char) -> bool, spell: impl Fn(char) -> String) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        if unwanted(c) { result.push_str(&spell(c)) } else { result.push(c) }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::{escape, secret_lines};

    #[test]
    fn no_character_outgrows_the_room_for_a_secret() {
        for c in '\0'..='\u{2100}' {
            let text = c.to_string().repeat(2);
            assert_eq!(secret_lines(text.as_bytes()).capacity(), 6 * text.len() + 1, "{c:?}");
        }
    }

    #[test]
    fn controls_are_spelled_out_and_letters_are_kept() {
        assert_eq!(escape("a\x1b[2J\r\n\u{9b}\u{202e}bücher"), r"a\u{1b}[2J\r\n\u{9b}\u{202e}bücher");
    }
}
