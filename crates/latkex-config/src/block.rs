//! The marked block that we append to a file, as bytes: the rest of the file may be in any encoding.

use crate::Problem;
use crate::plan::Plan;
use crate::settings::TOP;

const BEGIN: &str = "# BEGIN latkex";
const END: &str = "# END latkex";
const NOTICE: [&str; 2] = [
    "# Post-quantum TLS. `latkex openssl enable` rewrites this block, and `latkex openssl disable` removes it.",
    "# It overrides the lines above: after changing their providers or groups, run `enable` again.",
];
const ADDED_NEWLINE: &str = "# The file did not end in a line break.";

/// `text` with the plan's block after it. `open_section` is the section in which `text` ends; the block returns to it,
/// so that a line appended later means the same with the block as without.
pub fn append(text: &[u8], plan: &Plan, open_section: &str) -> Result<Vec<u8>, Problem> {
    if plan.additions.is_empty() {
        return Ok(text.to_vec());
    }
    let mut lines: Vec<String> = [BEGIN].into_iter().chain(NOTICE).map(String::from).collect();
    if !text.is_empty() && !text.ends_with(b"\n") {
        lines.insert(0, String::new());
        lines.push(ADDED_NEWLINE.into());
    }
    let mut current = open_section;
    for [section, key, value] in &plan.additions {
        if section != current {
            lines.push(header(section)?);
            current = section;
        }
        lines.push(format!("{key} = {}", escape(value)));
    }
    if current != open_section {
        lines.push(header(open_section)?);
    }
    lines.extend([END.into(), String::new()]);
    let is_crlf = text.split_inclusive(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r\n"));
    Ok([text, lines.join(if is_crlf { "\r\n" } else { "\n" }).as_bytes()].concat())
}

/// A file that holds only the plan's block.
pub fn alone(plan: &Plan) -> Result<String, Problem> {
    Ok(String::from_utf8_lossy(&append(b"", plan, TOP)?).into_owned())
}

fn header(section: &str) -> Result<String, Problem> {
    if !section.chars().all(|c| c.is_ascii_alphanumeric() || "_-./ ".contains(c)) {
        return Err(Problem::Unclear(format!("the section name [{}] has unusual characters", section.escape_debug())));
    }
    Ok(format!("[{section}]"))
}

fn escape(value: &str) -> String {
    let escaped = value.chars().flat_map(|c| "\\$#\"'` ".contains(c).then_some('\\').into_iter().chain([c]));
    escaped.collect()
}

/// What a line of the block is for. Taking the block out removes each kind up to some point in this order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Kind {
    /// The markers, our provider and the group list.
    Latkex,
    /// A link on the way to the group list.
    TlsLink,
    /// A header, a link on the way to the providers, or the default provider.
    Structure,
    /// Not written by us.
    Foreign,
}

/// A file that has a block.
pub struct Marked<'a> {
    before: &'a [u8],
    block: Vec<(&'a [u8], Kind)>,
    after: &'a [u8],
}

impl<'a> Marked<'a> {
    pub fn find(text: &'a [u8]) -> Result<Option<Self>, Problem> {
        let lines: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
        let places = |marker: &str| -> Vec<usize> {
            (0..lines.len()).filter(|&index| content(lines[index]) == marker).collect()
        };
        let (begin, end) = match (&places(BEGIN)[..], &places(END)[..]) {
            ([], []) => return Ok(None),
            (&[begin], &[end]) if begin < end => (begin, end),
            _ => return Err(Problem::Unclear(format!("the lines `{BEGIN}` and `{END}` are not one pair"))),
        };
        let offset = |line: usize| lines[..line].iter().map(|line| line.len()).sum::<usize>();
        let block = &lines[begin..=end];
        let block = block.iter().copied().zip(classify(block)).collect();
        Ok(Some(Self { before: &text[..offset(begin)], block, after: &text[offset(end + 1)..] }))
    }

    /// Whether somebody has put a setting, and not just a comment, inside the block.
    pub fn has_foreign_setting(&self) -> bool {
        let is_setting = |line| !matches!(content(line).chars().next(), None | Some('#'));
        self.block.iter().any(|&(line, kind)| kind == Kind::Foreign && is_setting(line))
    }

    /// The file without the block's lines of this kind and those before it.
    pub fn without(&self, removed: Kind) -> Vec<u8> {
        let kept = self.block.iter().filter(|(_, kind)| *kind > removed).map(|(line, _)| *line);
        let rest = kept.chain([self.after]).collect::<Vec<_>>().concat();
        let mut before = self.before;
        if rest.is_empty() && self.block.iter().any(|(line, _)| content(line) == ADDED_NEWLINE) {
            before = before.strip_suffix(b"\n").unwrap_or(before);
            if self.block[0].0.ends_with(b"\r\n") {
                before = before.strip_suffix(b"\r").unwrap_or(before);
            }
        }
        [before, &rest].concat()
    }
}

fn content(line: &[u8]) -> String {
    String::from_utf8_lossy(line).trim_start_matches('\u{feff}').trim().to_owned()
}

fn classify(block: &[&[u8]]) -> Vec<Kind> {
    let mut our_header = None;
    let mut in_our_section = false;
    let kind = |line: &&[u8]| {
        let line = content(line);
        if line.starts_with('[') {
            in_our_section = our_header.as_ref() == Some(&line);
            return if in_our_section { Kind::Latkex } else { Kind::Structure };
        }
        if [BEGIN, END, ADDED_NEWLINE].contains(&&*line) || NOTICE.contains(&&*line) {
            return Kind::Latkex;
        }
        match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            Some(("latkex", section)) => {
                our_header = Some(format!("[{section}]"));
                Kind::Latkex
            }
            Some(("module" | "activate", _)) if in_our_section => Kind::Latkex,
            Some(("Groups", _)) => Kind::Latkex,
            Some(("ssl_conf" | "system_default", _)) => Kind::TlsLink,
            Some(("openssl_conf" | "providers" | "default" | "activate", _)) => Kind::Structure,
            _ => Kind::Foreign,
        }
    };
    block.iter().map(kind).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::settings::Settings;

    fn enabled(text: &[u8]) -> Vec<u8> {
        let mut plan = Plan::new(Settings::default());
        plan.load_provider(Path::new("/a b/$c#.so")).unwrap();
        plan.list_groups("X25519MLKEM768").unwrap();
        append(text, &plan, "last").unwrap()
    }

    fn without(text: &[u8], kind: Kind) -> Vec<u8> {
        Marked::find(text).unwrap().unwrap().without(kind)
    }

    #[test]
    fn every_short_ending_is_restored() {
        let alphabet = [b'\r', b'\n', b'\\', b'a', 0xff];
        for length in 0..=4 {
            for number in 0..5_usize.pow(length) {
                let text: Vec<u8> = (0..length).map(|place| alphabet[number / 5_usize.pow(place) % 5]).collect();
                assert_eq!(without(&enabled(&text), Kind::Structure), text);
            }
        }
    }

    #[test]
    fn a_line_appended_later_keeps_its_own_line() {
        let text = [&enabled(b"a = 1")[..], b"b = 2\n"].concat();
        assert_eq!(without(&text, Kind::Structure), b"a = 1\nb = 2\n");
    }

    #[test]
    fn a_setting_put_inside_is_kept_with_its_section() {
        let text = String::from_utf8(enabled(b"")).unwrap().replace("Groups =", "MinProtocol = TLSv1.3\nGroups =");
        assert!(Marked::find(text.as_bytes()).unwrap().unwrap().has_foreign_setting());
        let rest = String::from_utf8(without(text.as_bytes(), Kind::Latkex)).unwrap();
        assert!(rest.contains("[system_default_sect]\nMinProtocol = TLSv1.3\n") && !rest.contains("latkex"), "{rest}");
    }

    #[test]
    fn a_path_stays_one_value() {
        assert!(String::from_utf8(enabled(b"")).unwrap().contains("module = /a\\ b/\\$c\\#.so\n"));
        assert!(Plan::new(Settings::default()).load_provider(Path::new("/a\n[b]")).is_err());
    }

    #[test]
    fn markers_must_pair() {
        for text in [format!("{BEGIN}\n"), format!("{END}\n{BEGIN}\n"), format!("{BEGIN}\n{END}\n").repeat(2)] {
            assert!(Marked::find(text.as_bytes()).is_err());
        }
    }
}
