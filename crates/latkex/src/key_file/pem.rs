//! PEM, read by RFC 7468's lax grammar and written by its strict one.
//!
//! The crates that take the lax grammar look each digit up in a table, which shows a secret to the cache. Here a digit
//! is only compared with `-` and with a space, which goes the same way for all 64, and `base64ct` converts it.

use crate::contract::Problem;
use alloc::{string::String, vec::Vec};
use base64ct::{Base64, Encoding};
use latkex_kernels::secret::SecretVec;
use zeroize::Zeroizing;

const DASHES: &str = "-----";
const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
const LONGEST_LABEL: usize = 64;
const DIGITS_PER_LINE: usize = 64;
const BYTES_PER_LINE: usize = DIGITS_PER_LINE / 4 * 3;

/// The file as text, in the encoding that a byte order mark names, or else in UTF-8.
pub(super) fn text_of(contents: &[u8]) -> Zeroizing<String> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    // With room for the worst case, the text never moves, which would leave a copy.
    let room = decoder.max_utf8_buffer_length(contents.len()).expect("the file's length is limited");
    let mut text = Zeroizing::new(String::with_capacity(room));
    let _ = decoder.decode_to_string(contents, &mut text, true);
    text
}

/// Every block's label and body, or its fault. Text before, between and after them is ignored.
pub(super) fn blocks(mut text: &str) -> impl Iterator<Item = Result<(String, &str), Problem>> {
    core::iter::from_fn(move || {
        let begin = next_boundary(core::mem::take(&mut text), BEGIN)?;
        Some(match next_boundary(begin.after, END) {
            None => Err(Problem::Malformed("it is cut short: a PEM line says BEGIN, and none says END")),
            Some(end) if end.label != begin.label => {
                Err(Problem::Malformed("its PEM lines that say BEGIN and END have different labels"))
            }
            Some(end) => {
                text = end.after;
                Ok((begin.label, end.before))
            }
        })
    })
}

/// A line that begins or ends a block, with the text on each side.
struct Boundary<'a> {
    before: &'a str,
    label: String,
    after: &'a str,
}

fn next_boundary<'a>(text: &'a str, marker: &str) -> Option<Boundary<'a>> {
    // A search for the whole marker would skip ahead by the digits that it meets.
    text.match_indices('-').find_map(|(start, _)| {
        let (before, line) = text.split_at(start);
        let (first_word, rest) = line.split_at_checked(marker.len())?;
        let is_marker = starts_with_dashes(first_word) && first_word.eq_ignore_ascii_case(marker);
        let (label, after) = is_marker.then(|| split_label(rest))??;
        Some(Boundary { before, label, after })
    })
}

/// Stops at the first character that is no dash, and so never looks beyond the line.
fn starts_with_dashes(text: &str) -> bool {
    text.bytes().take(DASHES.len()).take_while(|&byte| byte == b'-').count() == DASHES.len()
}

/// The label, in capitals and with single spaces, and what follows its closing dashes.
fn split_label(text: &str) -> Option<(String, &str)> {
    let printable = text.bytes().take(LONGEST_LABEL).take_while(|byte| matches!(byte, b' '..=b'~'));
    let (length, _) = printable.enumerate().find(|&(place, _)| starts_with_dashes(&text[place..]))?;
    let words: String = text[..length].split_ascii_whitespace().flat_map(|word| [word, " "]).collect();
    Some((words.trim_end().to_ascii_uppercase(), &text[length + DASHES.len()..]))
}

/// A block's bytes. Its lines may have any length, and white space may be anywhere.
pub(super) fn decode(body: &str) -> Result<SecretVec, Problem> {
    // With room for all, the digits never move, which would leave a copy.
    let mut digits = SecretVec(Vec::with_capacity(body.len()));
    for line in body.as_bytes().split(|&byte| byte <= b' ') {
        digits.0.extend_from_slice(line);
    }

    let mut scratch = SecretVec::zeroed(digits.len());
    let decoded = Base64::decode(&digits[..], &mut scratch)
        .map_err(|_| Problem::Malformed("its PEM block lacks a character, or has one that is not Base64"))?;
    Ok(SecretVec(decoded.into()))
}

/// One block. The string never moves, so it leaves no copy.
pub(super) fn encode(label: &str, bytes: &[u8]) -> String {
    let boundary = |marker| [marker, label, DASHES, "\n"].concat();
    let (begin, end) = (boundary(BEGIN), boundary(END));
    let lines = bytes.chunks(BYTES_PER_LINE);
    let mut text = String::with_capacity(begin.len() + lines.len() * (DIGITS_PER_LINE + 1) + end.len());

    text.push_str(&begin);
    let mut digits = Zeroizing::new([0; DIGITS_PER_LINE]);
    for line in lines {
        text.push_str(Base64::encode(line, &mut *digits).expect("a line's bytes fit a line"));
        text.push('\n');
    }
    text.push_str(&end);
    text
}
