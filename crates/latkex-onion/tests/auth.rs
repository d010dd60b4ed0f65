//! A client of the first version sees every bit of AUTH. Nothing else covers those bytes, so only the comparison can.

use latkex::hazmat::Replay;
use latkex_onion::{Error, Handshake, OnionKey, Relay};

const AUTH_LEN: usize = 32;

#[test]
fn a_reply_is_refused_for_any_bit_of_its_auth() {
    let relay = Relay::new([7; 20], OnionKey::from_secret(&[8; 32]));
    let randomness = Vec::from_iter(0..=u8::MAX);
    for handshake in ["ntor", "mlkem768"].map(|name| Handshake::by_name(name).unwrap()) {
        // A client takes one reply, so each flip needs the same client anew.
        let start = || handshake.start_with_rng(&relay.descriptor(), &mut Replay::new(&randomness)).unwrap();
        let (reply, _) = handshake.respond(&relay, &start().1).unwrap();
        assert!(start().0.finish(&reply).is_ok());

        let auth = reply.len() - AUTH_LEN..reply.len();
        // A flip in every byte cancels in a comparison that adds the differences up.
        for bytes in auth.clone().map(|byte| byte..byte + 1).chain([auth]) {
            for bit in 0..8 {
                let mut altered = reply.clone();
                altered[bytes.clone()].iter_mut().for_each(|byte| *byte ^= 1 << bit);
                let outcome = start().0.finish(&altered);
                assert!(matches!(outcome, Err(Error::Authentication)), "{handshake}: bit {bit} of {bytes:?}");
            }
        }
    }
}
