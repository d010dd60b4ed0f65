//! A circuit with Tor's classic relay encryption.

use latkex_onion::{Client, Handshake, v2};

use crate::framing::{self, CELL_BODY, Cell, RELAY, RELAY_EARLY};
use crate::hop::Hop;
use crate::link::Link;
use crate::network::TestRelay;

pub const DATA: u8 = 2;
pub const END: u8 = 3;
pub const CONNECTED: u8 = 4;
pub const DROP: u8 = 10;
pub const BEGIN_DIR: u8 = 13;
pub const EXTEND2: u8 = 14;
pub const EXTENDED2: u8 = 15;

/// A relay message is `command || 0 (2) || stream (2) || digest (4) || length (2) || data`.
const DIGEST: std::ops::Range<usize> = 5..9;

/// It talks only to its last hop.
pub struct Circuit {
    pub number: u32,
    hops: Vec<Hop>,
}

impl Circuit {
    pub fn create(link: &mut Link, relay: &TestRelay, handshake: &Handshake) -> Self {
        let number = link.new_circuit_number();
        let (client, request) = handshake.start(&relay.descriptor).unwrap();
        link.send(&Cell::create(number, handshake.tor_type().unwrap(), &request));
        Self::from_answer(client, handshake, &link.receive())
    }

    pub fn from_answer(client: Client, handshake: &Handshake, answer: &Cell) -> Self {
        let reply = &answer.body[2..][..handshake.reply_len()];
        assert_eq!(answer.to_bytes(), Cell::created(answer.circuit, reply).to_bytes());
        Self { number: answer.circuit, hops: vec![Hop::with_short_keys(client.finish(reply).unwrap())] }
    }

    pub fn extend(&mut self, link: &mut Link, relay: &TestRelay, handshake: &Handshake) {
        let (client, request) = handshake.start(&relay.descriptor).unwrap();
        self.send_fragments(link, &framing::extend2(&relay.specifiers(), handshake.tor_type().unwrap(), &request));
        self.finish_extension(link, client);
    }

    pub fn finish_extension(&mut self, link: &mut Link, client: Client) {
        let reply = framing::join_extended2(|| self.expect(link, EXTENDED2));
        self.hops.push(Hop::with_short_keys(client.finish(&reply).unwrap()));
    }

    /// Version 2, with ntor-v3's `extensions`. Also returns the relay's.
    pub fn create_v2(
        link: &mut Link,
        relay: &TestRelay,
        handshake: &v2::Handshake,
        extensions: &[u8],
    ) -> (Self, Vec<u8>) {
        let number = link.new_circuit_number();
        let (client, request) = handshake.start(&relay.descriptor, extensions).unwrap();
        link.send(&Cell::create(number, handshake.tor_type().unwrap(), &request));
        let cell = link.receive();
        let reply = &cell.body[2..][..usize::from(u16::from_be_bytes([cell.body[0], cell.body[1]]))];
        assert_eq!(cell.to_bytes(), Cell::created(number, reply).to_bytes());
        let (answer, keys) = client.finish(reply).unwrap();
        (Self { number, hops: vec![Hop::with_long_keys(keys)] }, answer.as_ref().into())
    }

    /// As [`Circuit::create_v2`], for a further hop.
    pub fn extend_v2(
        &mut self,
        link: &mut Link,
        relay: &TestRelay,
        handshake: &v2::Handshake,
        extensions: &[u8],
    ) -> Vec<u8> {
        let (client, request) = handshake.start(&relay.descriptor, extensions).unwrap();
        self.send_fragments(link, &framing::extend2(&relay.specifiers(), handshake.tor_type().unwrap(), &request));
        let (answer, keys) = client.finish(&framing::join_extended2(|| self.expect(link, EXTENDED2))).unwrap();
        self.hops.push(Hop::with_long_keys(keys));
        answer.as_ref().into()
    }

    /// Sends EXTEND2 messages, only the first of them in RELAY_EARLY.
    pub fn send_fragments(&mut self, link: &mut Link, fragments: &[Vec<u8>]) {
        for (index, fragment) in fragments.iter().enumerate() {
            self.send(link, if index == 0 { RELAY_EARLY } else { RELAY }, EXTEND2, 0, fragment);
        }
    }

    pub fn send(&mut self, link: &mut Link, cell_command: u8, command: u8, stream: u8, data: &[u8]) {
        let mut body = [vec![command, 0, 0, 0, stream, 0, 0, 0, 0], framing::with_length(data)].concat();
        body.resize(CELL_BODY, 0);
        let digest = self.hops.last_mut().unwrap().forward.absorb(&body, DIGEST.len());
        body[DIGEST].copy_from_slice(&digest);
        self.hops.iter_mut().rev().for_each(|hop| hop.forward.cipher.apply_keystream(&mut body));
        link.send(&Cell { circuit: self.number, command: cell_command, body });
    }

    /// The next message's command and data.
    fn receive(&mut self, link: &mut Link) -> (u8, Vec<u8>) {
        let Cell { circuit, command, mut body } = link.receive();
        assert_eq!((circuit, command), (self.number, RELAY));
        self.hops.iter_mut().for_each(|hop| hop.backward.cipher.apply_keystream(&mut body));
        let digest = body[DIGEST].to_vec();
        body[DIGEST].fill(0);
        assert_eq!(
            digest,
            self.hops.last_mut().unwrap().backward.absorb(&body, DIGEST.len()),
            "the keys differ from the relay's"
        );
        (body[0], body[11..][..usize::from(u16::from_be_bytes([body[9], body[10]]))].to_vec())
    }

    fn expect(&mut self, link: &mut Link, expected: u8) -> Vec<u8> {
        let (command, data) = self.receive(link);
        assert_eq!(command, expected);
        data
    }

    /// Proves the keys in both directions, by fetching the last hop's own descriptor from it.
    pub fn assert_reaches(&mut self, link: &mut Link, relay: &TestRelay) {
        self.send(link, RELAY, BEGIN_DIR, 1, &[]);
        self.expect(link, CONNECTED);
        self.send(link, RELAY, DATA, 1, b"GET /tor/server/authority HTTP/1.0\r\n\r\n");
        let mut page = Vec::new();
        loop {
            match self.receive(link) {
                (DATA, data) => page.extend(data),
                (END, _) => break,
                (other, _) => panic!("unexpected relay command {other}"),
            }
        }
        let page = String::from_utf8(page).unwrap();
        assert!(page.contains(&format!("\nrouter {} 127.0.0.1 {} ", relay.nickname, relay.port)), "{page}");
    }
}
