//! Just enough of a ClientHello (RFC 8446, section 4.1.2) to read its groups.

const SUPPORTED_GROUPS: [u8; 2] = [0, 10];

pub fn supported_groups(mut records: &[u8]) -> Option<Vec<u16>> {
    let mut message = Vec::new();
    while !records.is_empty() {
        take(&mut records, 3)?; // type, version
        message.extend(vector(&mut records, 2)?);
    }
    let rest = &mut &message[..];
    take(rest, 4 + 2 + 32)?; // header, version, random
    vector(rest, 1)?; // session
    vector(rest, 2)?; // cipher suites
    vector(rest, 1)?; // compression
    let extensions = &mut vector(rest, 2)?;
    loop {
        let (kind, mut body) = (take(extensions, 2)?, vector(extensions, 2)?);
        if kind == SUPPORTED_GROUPS {
            return Some(vector(&mut body, 2)?.as_chunks().0.iter().map(|&code| u16::from_be_bytes(code)).collect());
        }
    }
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [u8]> {
    bytes.split_off(..count)
}

/// Bytes that follow their length.
fn vector<'a>(bytes: &mut &'a [u8], length_size: usize) -> Option<&'a [u8]> {
    let length = take(bytes, length_size)?.iter().fold(0, |length, &byte| length << 8 | usize::from(byte));
    take(bytes, length)
}
