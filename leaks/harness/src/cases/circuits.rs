//! Circuit handshakes.

use std::hint::black_box;

use latkex::Kem;
use latkex_kernels::secret::SecretVec;
use latkex_onion::{Handshake, ID_LEN, KEY_LEN, KeyStream, OnionKey, Relay, v2};

use crate::Session;

/// More than one hash of pad.
pub const MESSAGE_LEN: usize = 48;

/// One handshake that succeeds, one whose reply is altered, and one whose keys are taken by value.
pub fn handshakes(handshake: &Handshake, session: &mut Session) {
    let generated = session.drawing("generate", OnionKey::generate);
    session.send(generated.public());
    let imported = session.step("from_secret", || OnionKey::from_secret(generated.secret()));
    let relay = session.step("Relay::new", || Relay::new([7; ID_LEN], imported.clone()));

    let (theirs, ours) = attempt(handshake, &relay, true, session);
    assert_same_keys([theirs, ours.unwrap()], session);

    let (theirs, ours) = attempt(handshake, &relay, false, session);
    assert!(ours.is_none());
    match handshake.kems() {
        [] => session.step("take", || _ = black_box(&theirs.take::<{ KeyStream::MAX_LEN }>())),
        _ => session.step("take", || _ = black_box(&theirs.take::<96>())),
    }
}

/// Gives the relay's keys, and the client's if it accepted the reply.
fn attempt(
    handshake: &Handshake,
    relay: &Relay,
    honest: bool,
    session: &mut Session,
) -> (KeyStream, Option<KeyStream>) {
    let descriptor = relay.descriptor();
    let (client, request) = session.drawing("start", || handshake.start(&descriptor));
    send_request(handshake.kems(), &request, session);
    let (mut reply, theirs) = session.drawing("respond", || handshake.respond(relay, &request));
    session.send(&reply);
    if !honest {
        // Within a ciphertext if there is one, and otherwise within AUTH.
        reply = session.alter(&reply);
    }
    (theirs, session.step("finish", || client.finish(&reply)).ok())
}

/// Version 2: one handshake that succeeds, one whose reply is altered, and an altered request. The messages are secret.
pub fn handshakes_with_messages(handshake: &v2::Handshake, session: &mut Session) {
    let relay = Relay::new([7; ID_LEN], session.drawing("generate", OnionKey::generate));
    let descriptor = relay.descriptor();
    for honest in [true, false] {
        let [question, answer] = [(); 2].map(|()| session.draw(MESSAGE_LEN));
        let (client, request) = session.drawing("start", || handshake.start(&descriptor, &question));
        send_request(handshake.kems(), &request, session);
        let (responder, heard) = session.drawing("open", || handshake.open(&relay, &request));
        let (reply, theirs) = session.step("respond", || responder.respond(&answer)).unwrap();
        session.send(&reply);
        assert!(session.same(heard.as_ref(), &question));

        if honest {
            let (told, ours) = session.step("finish", || client.finish(&reply)).unwrap();
            assert!(session.same(told.as_ref(), &answer));
            assert_same_keys([theirs, ours], session);
        } else {
            let reply = session.alter(&reply);
            session.refused("finish", "Authentication", || client.finish(&reply));
            let request = session.alter(&request);
            session.refused("open", "RequestMac", || handshake.open(&relay, &request));
        }
    }
}

fn assert_same_keys(streams: [KeyStream; 2], session: &mut Session) {
    let [theirs, ours] = streams.map(|stream| {
        let mut keys = SecretVec::zeroed(96);
        session.step("fill", || stream.fill(&mut keys)).unwrap();
        keys
    });
    assert!(session.same(&ours, &theirs));
}

pub fn send_request(kems: &[Kem], mut request: &[u8], session: &mut Session) {
    session.send(request.split_off(..ID_LEN + 2 * KEY_LEN).unwrap());
    for kem in kems {
        session.send_key(kem, request.split_off(..kem.public_key_len()).unwrap());
    }
    // In version 2, the encrypted message and the MAC.
    if !request.is_empty() {
        session.send(request);
    }
}
