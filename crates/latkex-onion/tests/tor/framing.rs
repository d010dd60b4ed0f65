//! Cells and fragments, as bytes.

pub const RELAY: u8 = 3;
pub const DESTROY: u8 = 4;
pub const RELAY_EARLY: u8 = 9;
pub const CREATE2: u8 = 10;
pub const CREATED2: u8 = 11;
pub const CREATE2V: u8 = 240;
pub const CREATED2V: u8 = 241;

/// The size of a fixed cell's body, and of the data in a relay message.
pub const CELL_BODY: usize = 509;
pub const RELAY_DATA: usize = 498;

/// What opens each fragment after the first.
pub const EXTEND2_PREFIX: &[u8] = &[0, 0xff, 0xff, 0, 0];
pub const EXTENDED2_PREFIX: &[u8] = &[0, 0];

#[derive(Debug)]
pub struct Cell {
    pub circuit: u32,
    pub command: u8,
    pub body: Vec<u8>,
}

impl Cell {
    pub fn is_variable(command: u8) -> bool {
        command == 7 || command >= 128
    }

    pub fn create(circuit: u32, kind: u16, request: &[u8]) -> Self {
        let body = create_body(kind, request);
        Self { circuit, command: if body.len() <= CELL_BODY { CREATE2 } else { CREATE2V }, body }
    }

    pub fn created(circuit: u32, reply: &[u8]) -> Self {
        let body = with_length(reply);
        Self { circuit, command: if body.len() <= CELL_BODY { CREATED2 } else { CREATED2V }, body }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = self.body.clone();
        match Self::is_variable(self.command) {
            true => body = with_length(&body),
            false => body.resize(CELL_BODY, 0),
        }
        [&self.circuit.to_be_bytes()[..], &[self.command], &body].concat()
    }
}

pub fn with_length(bytes: &[u8]) -> Vec<u8> {
    [&u16::try_from(bytes.len()).unwrap().to_be_bytes(), bytes].concat()
}

fn create_body(kind: u16, request: &[u8]) -> Vec<u8> {
    [kind.to_be_bytes().to_vec(), with_length(request)].concat()
}

fn fragments(body: &[u8], prefix: &[u8]) -> Vec<Vec<u8>> {
    let (first, rest) = body.split_at(body.len().min(RELAY_DATA));
    let continuations = rest.chunks(RELAY_DATA - prefix.len()).map(|piece| [prefix, piece].concat());
    [first.to_vec()].into_iter().chain(continuations).collect()
}

/// The data of the EXTEND2 messages that carry `request`. A link specifier is a kind and a value.
pub fn extend2(specifiers: &[(u8, Vec<u8>)], kind: u16, request: &[u8]) -> Vec<Vec<u8>> {
    let mut body = vec![specifiers.len() as u8];
    for (kind, value) in specifiers {
        body.extend([*kind, value.len() as u8].iter().chain(value));
    }
    body.extend(create_body(kind, request));
    fragments(&body, EXTEND2_PREFIX)
}

/// The data of the EXTENDED2 messages that carry `reply`.
pub fn extended2(reply: &[u8]) -> Vec<Vec<u8>> {
    fragments(&with_length(reply), EXTENDED2_PREFIX)
}

/// The reply in the EXTENDED2 messages that `next` gives. They must be cut exactly as we would cut them.
pub fn join_extended2(mut next: impl FnMut() -> Vec<u8>) -> Vec<u8> {
    let mut received = vec![next()];
    let len = usize::from(u16::from_be_bytes([received[0][0], received[0][1]]));
    let mut reply = received[0][2..].to_vec();
    while reply.len() < len {
        let fragment = next();
        reply.extend(&fragment[EXTENDED2_PREFIX.len()..]);
        received.push(fragment);
    }
    assert_eq!(received, extended2(&reply));
    reply
}
