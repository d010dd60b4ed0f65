//! Writing hellos (RFC 8446, section 4.1), for the parsers to read back.

use crate::choices::Choices;

/// `body` after its length, which takes `width` bytes.
pub fn vector(width: usize, body: &[u8]) -> Vec<u8> {
    [&body.len().to_be_bytes()[size_of::<usize>() - width..], body].concat()
}

/// A list of extensions: the `known` ones, among some of unassigned kinds.
pub fn extensions(choices: &mut Choices, mut known: Vec<(u16, Vec<u8>)>) -> Vec<u8> {
    for _ in 0..choices.below(4) {
        known.insert(choices.below(known.len() + 1), (choices.word() | 0x100, choices.bytes(8).into()));
    }
    let encode = |(kind, body): &(u16, Vec<u8>)| [&kind.to_be_bytes()[..], &vector(2, body)].concat();
    vector(2, &known.iter().flat_map(encode).collect::<Vec<_>>())
}

/// A handshake message, cut into records.
pub fn records(choices: &mut Choices, kind: u8, body: &[u8]) -> Vec<u8> {
    let message = [vec![kind], vector(3, body)].concat();
    message.chunks(256 - choices.below(256)).flat_map(|part| [vec![22, 3, 3], vector(2, part)].concat()).collect()
}
