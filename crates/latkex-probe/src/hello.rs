//! The first message each way (RFC 8446, section 4.1), by hand: rustls can neither pad a hello, nor offer what old
//! servers need, nor tell what a server chose before a handshake failed.

use std::io::Read;

use rustls::pki_types::ServerName;

use crate::Group;
use crate::certificate::SIGNATURE_SCHEMES;
use crate::link::Fault;

pub(crate) const TLS_1_3: u16 = 0x0304;

const ALERT: u8 = 21;
const HANDSHAKE: u8 = 22;
const CLIENT_HELLO: u8 = 1;
const SERVER_HELLO: u8 = 2;

const SERVER_NAME: u16 = 0;
const SUPPORTED_GROUPS: u16 = 10;
const EC_POINT_FORMATS: u16 = 11;
const SIGNATURE_ALGORITHMS: u16 = 13;
const PADDING: u16 = 21;
const EXTENDED_MASTER_SECRET: u16 = 23;
const SUPPORTED_VERSIONS: u16 = 43;
const PSK_KEY_EXCHANGE_MODES: u16 = 45;
const KEY_SHARE: u16 = 51;

/// TLS 1.3's suites; ECDHE, DHE and RSA, each with AEAD and CBC ciphers; and the mark of safe renegotiation.
const CIPHER_SUITES: [u16; 25] = [
    0x1301, 0x1302, 0x1303, 0xc02b, 0xc02f, 0xc02c, 0xc030, 0xcca9, 0xcca8, 0xc009, 0xc013, 0xc014, 0xc023, 0xc027,
    0xc028, 0x009e, 0x009f, 0x0033, 0x009c, 0x009d, 0x003c, 0x002f, 0x0035, 0x000a, 0x00ff,
];

/// SHA-256 of "HelloRetryRequest": the random value that marks one.
const RETRY_RANDOM: [u8; 32] = hex_literal::hex!("cf21ad74e59a6111be1d8c021e65b891c2a211167abb8c5e079e09e2c8a8339c");

/// A classical ClientHello that any server from TLS 1.0 on can answer, padded to `size` bytes if it has fewer.
pub(crate) fn classical(name: &ServerName<'_>, size: usize) -> Result<Vec<u8>, Fault> {
    let mut random = [0; 64];
    rustls::crypto::aws_lc_rs::default_provider().secure_random.fill(&mut random).map_err(rustls::Error::from)?;
    let (random, session_id) = random.split_at(32);
    let share = [words([Group::X25519.code()]), vector(2, Group::X25519.for_probing().start()?.pub_key())].concat();

    let mut extensions = Vec::new();
    if let ServerName::DnsName(name) = name {
        let entry = [vec![0], vector(2, name.as_ref().as_bytes())].concat();
        extensions = extension(SERVER_NAME, &vector(2, &entry));
    }
    for (kind, body) in [
        (SUPPORTED_GROUPS, vector(2, &words([Group::X25519, Group::P256, Group::P384].map(Group::code)))),
        (EC_POINT_FORMATS, vector(1, &[0])),
        (SIGNATURE_ALGORITHMS, vector(2, &words(SIGNATURE_SCHEMES))),
        (EXTENDED_MASTER_SECRET, Vec::new()),
        (SUPPORTED_VERSIONS, vector(1, &words([TLS_1_3, 0x0303, 0x0302, 0x0301]))),
        (PSK_KEY_EXCHANGE_MODES, vector(1, &[1])),
        (KEY_SHARE, vector(2, &share)),
    ] {
        extensions.extend(extension(kind, &body));
    }

    let record = |extensions: &[u8]| {
        let (suites, no_compression) = (vector(2, &words(CIPHER_SUITES)), vector(1, &[0]));
        let body = [&[3, 3], random, &vector(1, session_id), &suites, &no_compression, &vector(2, extensions)].concat();
        [vec![HANDSHAKE, 3, 1], vector(2, &[vec![CLIENT_HELLO], vector(3, &body)].concat())].concat()
    };
    if let Some(padding) = size.checked_sub(record(&extensions).len() + extension(PADDING, &[]).len()) {
        extensions.extend(extension(PADDING, &vec![0; padding]));
    }
    Ok(record(&extensions))
}

fn words<const N: usize>(values: [u16; N]) -> Vec<u8> {
    values.map(u16::to_be_bytes).concat()
}

/// `body` after its length, which takes `width` bytes.
fn vector(width: usize, body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_be_bytes()[4 - width..], body].concat()
}

fn extension(kind: u16, body: &[u8]) -> Vec<u8> {
    [words([kind]), vector(2, body)].concat()
}

/// What a server chose, in a ServerHello or a HelloRetryRequest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ServerHello {
    pub(crate) version: u16,
    /// Only TLS 1.3 names its group here.
    pub(crate) group: Option<u16>,
    pub(crate) is_retry: bool,
}

/// Reads a server's first message, which may span records.
pub(crate) fn read_answer(mut input: impl Read) -> Result<ServerHello, Fault> {
    let malformed = || Fault::NotTls("its answer is not a TLS hello".into());
    let mut take = |len: usize| {
        let mut bytes = vec![0; len];
        input.read_exact(&mut bytes).map(|()| bytes)
    };
    let mut handshake = Vec::new();
    loop {
        // One byte is enough to tell most other protocols, whose whole answer may be shorter than a header.
        let kind @ (ALERT | HANDSHAKE) = take(1)?[0] else { return Err(malformed()) };
        let [3, _, high, low] = take(4)?[..] else { return Err(malformed()) };
        match (kind, &take(usize::from(u16::from_be_bytes([high, low])))?[..]) {
            // TLS 1.2 servers may warn of a name that they don't know, and go on.
            (ALERT, [1, 1..=255]) => continue,
            (ALERT, [_, description]) => return Err(Fault::Alert((*description).into())),
            (HANDSHAKE, fragment @ [_, ..]) => handshake.extend_from_slice(fragment),
            _ => return Err(malformed()),
        }
        let mut message = Cursor(&handshake);
        if message.bytes(1) != Some(&[SERVER_HELLO]) {
            return Err(malformed());
        }
        if let Some(body) = message.vector(3) {
            return parse_server_hello(body).ok_or_else(malformed);
        }
    }
}

fn parse_server_hello(mut body: Cursor<'_>) -> Option<ServerHello> {
    let mut hello = ServerHello { version: body.word()?, group: None, is_retry: body.bytes(32)? == RETRY_RANDOM };
    let (_session_id, _suite, _compression) = (body.vector(1)?, body.word()?, body.bytes(1)?);
    let mut extensions = if body.0.is_empty() { body } else { body.vector(2)? };
    while !extensions.0.is_empty() {
        match (extensions.word()?, extensions.vector(2)?) {
            (SUPPORTED_VERSIONS, mut value) => hello.version = value.word()?,
            (KEY_SHARE, mut value) => hello.group = Some(value.word()?),
            _ => {}
        }
    }
    (0x0300..=TLS_1_3).contains(&hello.version).then_some(hello)
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    fn word(&mut self) -> Option<u16> {
        self.bytes(2).map(|bytes| u16::from_be_bytes([bytes[0], bytes[1]]))
    }

    fn vector(&mut self, width: usize) -> Option<Self> {
        let len = self.bytes(width)?.iter().fold(0, |len, &byte| len << 8 | usize::from(byte));
        self.bytes(len).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn retry_request(fragment_len: usize) -> Vec<u8> {
        let extensions = [extension(SUPPORTED_VERSIONS, &[3, 4]), extension(KEY_SHARE, &[0x11, 0xec])].concat();
        let body = [&[3, 3][..], &RETRY_RANDOM, &[0, 0x13, 1, 0], &vector(2, &extensions)].concat();
        let message = [vec![SERVER_HELLO], vector(3, &body)].concat();
        message
            .chunks(fragment_len)
            .flat_map(|fragment| [vec![HANDSHAKE, 3, 3], vector(2, fragment)].concat())
            .collect()
    }

    #[test]
    fn padding_gives_the_exact_size() {
        assert_eq!(classical(&"a.example".try_into().unwrap(), 1789).unwrap().len(), 1789);
    }

    #[test]
    fn an_answer_may_come_in_any_fragments_and_after_a_warning() {
        for fragment_len in 1..60 {
            let answer = [&[ALERT, 3, 3, 0, 2, 1, 112][..], &retry_request(fragment_len)].concat();
            assert_eq!(
                read_answer(&answer[..]),
                Ok(ServerHello { version: TLS_1_3, group: Some(0x11ec), is_retry: true })
            );
        }
    }

    #[test]
    fn a_cut_answer_is_an_error_and_no_altered_one_panics() {
        let answer = retry_request(100);
        for index in 0..answer.len() {
            assert_eq!(read_answer(&answer[..index]), Err(Fault::Closed));
            for byte in 0..=255 {
                let mut altered = answer.clone();
                altered[index] = byte;
                assert!(read_answer(&altered[..]).is_err() || index > 1 || byte == answer[index]);
            }
        }
    }
}
