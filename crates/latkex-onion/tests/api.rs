//! The handshakes, as a caller sees them.

use latkex::hazmat::Replay;
use latkex::{Kem, Status};
use latkex_onion::{Descriptor, Error, Handshake, KeyStream, OnionKey, Relay};
use sha2::{Digest, Sha256};

fn relay() -> Relay {
    Relay::new([7; 20], OnionKey::generate().unwrap())
}

fn named(name: &str) -> Handshake {
    Handshake::by_name(name).unwrap()
}

/// Runs a handshake in which `tamper` sees the reply.
fn run(handshake: &Handshake, relay: &Relay, known: &Descriptor, tamper: impl Fn(&mut Vec<u8>)) -> Result<(), Error> {
    let (client, request) = handshake.start(known)?;
    let (mut reply, relay_keys) = handshake.respond(relay, &request)?;
    assert_eq!((request.len(), reply.len()), (handshake.request_len(), handshake.reply_len()));
    tamper(&mut reply);
    assert_eq!(client.finish(&reply)?.take::<92>(), relay_keys.take::<92>(), "{handshake}");
    Ok(())
}

#[test]
fn tor_s_handshakes_have_their_numbers_and_sizes() {
    let rows: Vec<_> = Handshake::all_in_tor()
        .map(|each| format!("{each} {:04x} {} {}", each.tor_type().unwrap(), each.request_len(), each.reply_len()))
        .collect();
    let expected = [
        "ntor 0002 84 64",
        "null 0101 84 64",
        "ees443ep1 0102 699 674",
        "newhope2016 0103 1908 2112",
        "mlkem768 0104 1268 1152",
    ];
    assert_eq!(rows, expected);
    assert_eq!(Handshake::by_tor_type(3), None);
}

#[test]
fn names_are_forgiving_and_canonical() {
    let handshake = named(" ML-KEM-768 + Ees443EP1\r\n");
    assert_eq!(handshake.protocol_id(), "hybrid-x25519-mlkem768+ees443ep1-sha256-1");
    assert_eq!((handshake.tor_type(), named(handshake.name())), (None, handshake));
    assert_eq!(named("NTOR"), Handshake::ntor());
    for unknown in ["", "+", "mlkem768+", "null+mlkem768", "mlkem769"] {
        assert!(matches!(Handshake::by_name(unknown), Err(Error::Kem(_))), "{unknown:?}");
    }
}

#[test]
fn every_kem_works_unless_weak_or_short() {
    let relay = relay();
    for kem in Kem::all() {
        match Handshake::hybrid([kem.clone()]) {
            Err(Error::WeakKem(_)) => assert_eq!(kem.status(), Status::Weak),
            Err(Error::ShortSecret(_)) => assert!(kem.shared_secret_len() < 32),
            handshake => {
                assert!(kem.status() != Status::Weak && kem.shared_secret_len() >= 32, "{kem}");
                run(&handshake.unwrap(), &relay, &relay.descriptor(), |_| {}).unwrap();
            }
        }
    }
    run(&named("mlkem512+newhope2016+mlkem512"), &relay, &relay.descriptor(), |_| {}).unwrap();
}

#[test]
fn any_change_to_a_reply_is_one_and_the_same_error() {
    let relay = relay();
    for handshake in Handshake::all_in_tor() {
        let last = handshake.reply_len() - 1;
        for position in (0..last).step_by(53).chain([31, last - 32, last]) {
            let outcome = run(&handshake, &relay, &relay.descriptor(), |reply| reply[position] ^= 0x80);
            assert!(matches!(outcome, Err(Error::Authentication)), "{handshake} at {position}: {outcome:?}");
        }
    }
}

#[test]
fn messages_of_the_wrong_length_are_refused() {
    let relay = relay();
    for handshake in Handshake::all_in_tor() {
        let (request_len, reply_len) = (handshake.request_len(), handshake.reply_len());
        for (request_len, reply_len) in [(0, 0), (request_len - 1, reply_len - 1), (request_len + 1, reply_len + 1)] {
            let (client, mut request) = handshake.start(&relay.descriptor()).unwrap();
            request.resize(request_len, 0);
            assert!(matches!(handshake.respond(&relay, &request), Err(Error::LengthOutOfRange { .. })));
            assert!(matches!(client.finish(&vec![9; reply_len]), Err(Error::LengthOutOfRange { .. })));
        }
    }
}

#[test]
fn the_relay_names_what_is_wrong_with_a_request() {
    let (handshake, relay) = (named("mlkem768"), relay());
    let refusal = |range: std::ops::Range<usize>, byte| {
        let (_, mut request) = handshake.start(&relay.descriptor()).unwrap();
        request[range].fill(byte);
        let error = handshake.respond(&relay, &request).unwrap_err();
        assert!(error.is_peer_fault());
        error
    };
    assert!(matches!(refusal(0..20, 0), Error::WrongRelay));
    assert!(matches!(refusal(20..52, 0), Error::UnknownOnionKey));
    assert!(matches!(refusal(52..84, 0), Error::SmallOrderKey));
    assert!(matches!(refusal(84..90, 0xff), Error::Kem(_)));
}

#[test]
fn earlier_onion_keys_work_while_the_relay_holds_them() {
    let (handshake, mut relay) = (named("mlkem768"), relay());
    let (old, new_key) = (relay.descriptor(), OnionKey::generate().unwrap());
    relay.add_key(new_key.clone());
    let new = relay.descriptor();
    assert_ne!(old, new);

    run(&handshake, &relay, &old, |_| {}).unwrap();
    run(&handshake, &relay, &new, |_| {}).unwrap();
    assert!(matches!(run(&handshake, &Relay::new(new.id, new_key), &old, |_| {}), Err(Error::UnknownOnionKey)));
}

#[test]
fn an_impostor_or_another_handshake_is_not_accepted() {
    let relay = relay();
    let known = relay.descriptor();
    let impostor = Relay::new(known.id, OnionKey::from_pair(&[1; 32], &known.onion_key));
    for handshake in Handshake::all_in_tor() {
        assert!(matches!(run(&handshake, &impostor, &known, |_| {}), Err(Error::Authentication)));
    }

    let (client, request) = named("null").start(&known).unwrap();
    let (reply, _) = Handshake::ntor().respond(&relay, &request).unwrap();
    assert!(matches!(client.finish(&reply), Err(Error::Authentication)));
}

#[test]
fn the_key_stream_has_a_limit_and_is_never_printed() {
    let (handshake, relay) = (Handshake::ntor(), relay());
    let (client, request) = handshake.start(&relay.descriptor()).unwrap();
    assert_eq!(format!("{client:?}"), r#"Client { handshake: Handshake("ntor"), .. }"#);
    let (reply, relay_keys) = handshake.respond(&relay, &request).unwrap();
    assert_eq!(format!("{relay_keys:?}"), r#"KeyStream { handshake: "ntor", .. }"#);

    relay_keys.fill(&mut [0; KeyStream::MAX_LEN]).unwrap();
    let too_many = client.finish(&reply).unwrap().fill(&mut [0; KeyStream::MAX_LEN + 1]);
    assert!(matches!(too_many, Err(Error::KeyLength(8161))));
    let none = handshake.respond(&relay, &request).unwrap().1.fill(&mut Vec::with_capacity(92));
    assert!(matches!(none, Err(Error::KeyLength(0))));
}

#[test]
fn filling_and_taking_read_the_same_stream() {
    let (handshake, relay) = (Handshake::ntor(), relay());
    let (client, request) = handshake.start(&relay.descriptor()).unwrap();
    let (reply, relay_keys) = handshake.respond(&relay, &request).unwrap();
    let mut filled = [0; 300];
    relay_keys.fill(&mut filled).unwrap();
    assert_eq!(filled, *client.finish(&reply).unwrap().take::<300>());
}

#[test]
fn an_onion_key_prints_only_its_public_half() {
    let key = OnionKey::generate().unwrap();
    assert_eq!(format!("{key:?}"), format!("OnionKey {{ public: {:?}, .. }}", key.public()));
}

#[test]
fn a_failing_random_source_is_one_error_wherever_it_fails() {
    let (handshake, relay) = (named("mlkem768"), relay());
    // X25519 draws the first 32 bytes, and the KEM the next.
    for available in [&[][..], &[1; 32]] {
        let error = handshake.start_with_rng(&relay.descriptor(), &mut Replay::new(available)).unwrap_err();
        assert!(matches!(error, Error::Randomness(_)) && !error.is_peer_fault(), "{error}");
    }
}

/// Release 0e06a1c wrote `format-1`, and ce593dd wrote `format-2`. Never write those files again.
#[test]
fn onion_keys_stored_by_earlier_releases_still_answer() {
    for (secret, public) in [
        (include_bytes!("format-1/onion.secret"), include_bytes!("format-1/onion.public")),
        (include_bytes!("format-2/onion.secret"), include_bytes!("format-2/onion.public")),
    ] {
        let relay = Relay::new([7; 20], OnionKey::from_secret(secret));
        run(&named("mlkem768"), &relay, &Descriptor { id: [7; 20], onion_key: *public }, |_| ()).unwrap();
    }
}

/// A digest of our own output, pinned while the outside vectors passed.
#[test]
fn known_answers() {
    let mut digest = Sha256::new();
    for handshake in [Handshake::ntor(), named("null"), named("mlkem768"), named("mlkem512+mlkem1024")] {
        for seed in 0..20u8 {
            let randomness: Vec<u8> = (0..16).flat_map(|block| Sha256::digest([seed, block])).collect();
            let rng = &mut Replay::new(&randomness);
            let relay = Relay::new([seed; 20], OnionKey::generate_with_rng(rng).unwrap());
            let (client, request) = handshake.start_with_rng(&relay.descriptor(), rng).unwrap();
            let (reply, _) = handshake.respond_with_rng(&relay, &request, rng).unwrap();
            digest.update([request, client.finish(&reply).unwrap().take::<92>().to_vec(), reply].concat());
        }
    }
    assert_eq!(hex::encode(digest.finalize()), "577de728c3d3ad3ae636ac8f409388ee074b5325944c77b95b831d5ca22ded5c");
}
