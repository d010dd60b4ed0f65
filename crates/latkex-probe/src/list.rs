//! Lists of targets, however an editor, a shell or a spreadsheet saved them.

use std::io::{self, Read};

use crate::target::{Target, trim};

const MAX_LIST_BYTES: usize = 32 << 20;
const MAX_TARGETS: usize = 250_000;

/// Reads one target a line, in UTF-8 or UTF-16. Blank lines are skipped, and `#` starts a comment.
///
/// A bad line becomes a target whose report gives the line's number.
///
/// ```
/// let targets = latkex_probe::read_list("# Our fleet\r\nexample.com\r\n[::1]:8443  # staging\r\n".as_bytes())?;
/// assert!(targets.iter().map(|target| target.as_str()).eq(["example.com", "[::1]:8443"]));
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// If reading fails, or the list has over 32 MiB or 250,000 targets.
pub fn read_list(input: impl Read) -> io::Result<Vec<Target>> {
    let too_large = |what| io::Error::new(io::ErrorKind::FileTooLarge, format!("a list may have at most {what}"));
    let mut bytes = Vec::new();
    if input.take(MAX_LIST_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_LIST_BYTES {
        return Err(too_large(format!("{} MiB", MAX_LIST_BYTES >> 20)));
    }
    let text = decode(&bytes);
    // Windows ends lines with CR LF, and old Macs with CR.
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let targets: Vec<_> =
        lines.zip(1..).filter_map(|(line, number)| read_line(line, number)).take(MAX_TARGETS + 1).collect();
    if targets.len() > MAX_TARGETS {
        return Err(too_large(format!("{MAX_TARGETS} targets")));
    }
    Ok(targets)
}

fn decode(bytes: &[u8]) -> String {
    // Without a byte order mark, UTF-16 shows in the zero half of each ASCII character.
    let zeros_from = |start| bytes.iter().take(512).skip(start).step_by(2).filter(|&&byte| byte == 0).count();
    let is_common = |zeros: usize| 8 * zeros > bytes.len().min(512);
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ if is_common(zeros_from(1)) => u16::from_le_bytes,
        _ if is_common(zeros_from(0)) => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes).into_owned(),
    };
    String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
}

fn read_line(line: &str, number: usize) -> Option<Target> {
    // A spreadsheet adds quotes, and separators for its empty cells.
    let unwrap = |text| trim(trim(trim(text).trim_end_matches([',', ';'])).trim_matches('"'));
    let line = unwrap(line);
    // In a URL, `#` follows no space.
    let starts_comment = |&(at, _): &(usize, &str)| at == 0 || line[..at].ends_with(char::is_whitespace);
    let text = unwrap(line.match_indices('#').find(starts_comment).map_or(line, |(at, _)| &line[..at]));
    if text.is_empty() {
        return None;
    }
    let Target { text, place } = Target::new(text);
    let place = place.map_err(|cause| match text.contains(char::REPLACEMENT_CHARACTER) {
        true => format!("line {number}: it is neither UTF-8 nor UTF-16"),
        false => format!("line {number}: {cause}"),
    });
    Some(Target { text, place })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: &str = "# Café\na.example\n\n  bücher.example:8443  # the shop\nnot a target\nhttps://c.example/#top\n";

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let expected = read_list(LIST.as_bytes()).unwrap();
        let texts: Vec<_> = expected.iter().map(Target::as_str).collect();
        assert_eq!(texts, ["a.example", "bücher.example:8443", "not a target", "https://c.example/#top"]);
        assert_eq!(expected[2].place, Err("line 5: it has a space in it".into()));

        let exported: String = LIST.lines().map(|line| format!("\"{line}\",,\n")).collect();
        for text in [LIST, LIST.trim_end(), &exported] {
            for (mark, ending) in
                ["", "\u{feff}"].into_iter().flat_map(|m| ["\n", "\r\n", "\r", "\r\r\n"].map(|e| (m, e)))
            {
                let text = format!("{mark}{}", text.replace('\n', ending));
                let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
                for saved in [text.as_bytes(), &utf16(u16::to_le_bytes), &utf16(u16::to_be_bytes)] {
                    assert_eq!(read_list(saved).unwrap(), expected, "{saved:?}");
                }
            }
        }
    }

    #[test]
    fn another_encoding_spoils_only_the_names_that_need_it() {
        let targets = read_list(&b"# Caf\xe9\nb\xfccher.example\na.example\n"[..]).unwrap();
        assert_eq!(targets[0].place, Err("line 2: it is neither UTF-8 nor UTF-16".into()));
        assert_eq!(targets[1], Target::new("a.example"));
    }

    #[test]
    fn an_endless_list_is_refused() {
        assert!(read_list(io::repeat(b'a')).unwrap_err().to_string().contains("32 MiB"));
        assert!(read_list("::1\n".repeat(MAX_TARGETS + 1).as_bytes()).unwrap_err().to_string().contains("targets"));
    }
}
