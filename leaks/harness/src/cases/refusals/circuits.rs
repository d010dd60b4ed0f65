//! Circuit handshakes that either side ends.

use std::ops::Range;

use latkex::hazmat::Replay;
use latkex_kernels::secret::SecretVec;
use latkex_onion::{Descriptor, Error, Handshake, ID_LEN, KEY_LEN, KeyStream, OnionKey, Relay, v2};

use super::{filled, flipped, joined};
use crate::cases::circuits::{MESSAGE_LEN, send_request};
use crate::generators::Careless;
use crate::{Session, as_if_forked};

/// The second KEM can refuse a key, a ciphertext and a fork, when the first has given its secret.
const TWO_KEMS: &str = "ML-KEM-512+newhope2016";
const CLIENT_KEY: Range<usize> = ID_LEN + KEY_LEN..ID_LEN + 2 * KEY_LEN;
/// Within the second KEM's part of a request, and of a reply.
const IN_SECOND_KEM: Range<usize> = 1000..1008;

fn relay(session: &mut Session) -> Relay {
    Relay::new([7; ID_LEN], session.drawing("generate_with_rng", || OnionKey::generate_with_rng(&mut Careless)))
}

/// What is done to a message, and the error that it must give.
type Spoiling = (fn(&[u8]) -> SecretVec, &'static str);

/// In version 2, the MAC refuses the last before the KEM can.
const BAD_REQUESTS: [Spoiling; 5] = [
    (|request| joined(&[&request[..100]]), "LengthOutOfRange"),
    (|request| flipped(request, 0), "WrongRelay"),
    (|request| flipped(request, ID_LEN), "UnknownOnionKey"),
    (|request| filled(request, CLIENT_KEY, 0), "SmallOrderKey"),
    (|request| filled(request, IN_SECOND_KEM, 0xff), "Kem(Coefficient"),
];

/// The last is sound, and is given to a client in a fork.
const BAD_REPLIES: [Spoiling; 5] = [
    (|reply| joined(&[&reply[..100]]), "LengthOutOfRange"),
    (|reply| filled(reply, 0..KEY_LEN, 0), "Authentication"),
    (|reply| filled(reply, IN_SECOND_KEM, 0xff), "Authentication"),
    (|reply| flipped(reply, reply.len() - 1), "Authentication"),
    (|reply| joined(&[reply]), "Forked"),
];

fn refuse_reply<T>(session: &mut Session, expected: &str, finish: impl FnOnce() -> Result<T, Error>) {
    let step = || session.refused("finish", expected, finish);
    if expected == "Forked" { as_if_forked(step) } else { step() }
}

pub fn first_version(session: &mut Session) {
    let (handshake, relay) = (Handshake::by_name(TWO_KEMS).unwrap(), relay(session));
    let descriptor = relay.descriptor();
    let (_, request) = session.drawing("start_with_rng", || handshake.start_with_rng(&descriptor, &mut Careless));
    send_request(handshake.kems(), &request, session);
    for (spoil, expected) in BAD_REQUESTS {
        let bad = spoil(&request);
        session.refused("respond", expected, || handshake.respond(&relay, &bad));
    }
    let (reply, _) =
        session.drawing("respond_with_rng", || handshake.respond_with_rng(&relay, &request, &mut Careless));
    session.send(&reply);

    for ((spoil, expected), room) in BAD_REPLIES.into_iter().zip([0, KeyStream::MAX_LEN + 1].into_iter().cycle()) {
        let (client, request) = session.unwatched(|| handshake.start(&descriptor)).unwrap();
        send_request(handshake.kems(), &request, session);
        let (reply, keys) = session.unwatched(|| handshake.respond(&relay, &request)).unwrap();
        session.send(&reply);
        let (bad, mut room) = (spoil(&reply), vec![0; room]);
        refuse_reply(session, expected, || client.finish(&bad));
        session.refused("fill", "KeyLength", || keys.fill(&mut room));
    }
}

pub fn second_version(session: &mut Session) {
    let (handshake, relay) = (v2::Handshake::by_name(TWO_KEMS).unwrap(), relay(session));
    let (descriptor, long) = (relay.descriptor(), session.draw(v2::MAX_MESSAGE_LEN + 1));
    let (message, small_order) = (&long[..MESSAGE_LEN], Descriptor { onion_key: [0; KEY_LEN], ..descriptor });
    session.refused("start", "SmallOrderOnionKey", || handshake.start(&small_order, message));
    session.refused("start", "MessageTooLong", || handshake.start(&descriptor, &long));
    let (_, request) =
        session.drawing("start_with_rng", || handshake.start_with_rng(&descriptor, message, &mut Careless));
    send_request(handshake.kems(), &request, session);
    for (spoil, expected) in BAD_REQUESTS {
        let (bad, expected) = (spoil(&request), if expected.starts_with("Kem") { "RequestMac" } else { expected });
        session.refused("open", expected, || handshake.open(&relay, &bad));
    }

    // Each responder draws the same, so the last one's reply shows the shares of the others to be public.
    let coins = session.draw(256);
    let open = || handshake.open_with_rng(&relay, &request, &mut Replay::new(&coins)).unwrap().0;
    let [first, second, last] = [(); 3].map(|()| open());
    session.refused("respond", "MessageTooLong", || first.respond(&long));
    as_if_forked(|| session.refused("respond", "Forked", || second.respond(message)));
    session.send(&last.respond(message).unwrap().0);
    let (responder, _) = session.drawing("open_with_rng", || handshake.open_with_rng(&relay, &request, &mut Careless));
    session.send(&responder.respond(message).unwrap().0);

    for (spoil, expected) in BAD_REPLIES {
        let (client, request) = session.unwatched(|| handshake.start(&descriptor, message)).unwrap();
        send_request(handshake.kems(), &request, session);
        let (reply, _) = session.unwatched(|| handshake.open(&relay, &request)?.0.respond(message)).unwrap();
        session.send(&reply);
        let bad = spoil(&reply);
        refuse_reply(session, expected, || client.finish(&bad));
    }
}
