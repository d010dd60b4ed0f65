//! The rustls groups, called as rustls calls them.

use latkex::Kem;
use latkex_kernels::secret::SecretVec;

use super::Case;
use crate::Session;

/// `None` if the scheme is no TLS group.
pub fn case(kem: Kem) -> Option<Case> {
    let group = latkex_rustls::group(&kem)?;
    Some(Case::new("rustls", &kem.to_string(), move |session| {
        let client = session.drawing("start", || group.start());
        session.send_key(&kem, client.pub_key());
        let server = session.drawing("start_and_complete", || group.start_and_complete(client.pub_key()));
        session.send(&server.pub_key);
        let received = session.step("complete", || client.complete(&server.pub_key)).unwrap();
        assert!(session.same(server.secret.secret_bytes(), received.secret_bytes()));

        if kem == Kem::default() {
            let client = session.drawing("start", || group.start());
            session.send_key(&kem, client.pub_key());
            let share = &server.pub_key[server.pub_key.len() - 32..];
            let classical = session.step("complete_hybrid_component", || client.complete_hybrid_component(share));
            session.keep_secret(classical.unwrap().secret_bytes());
        }
    }))
}

/// Shares that are cut short, and shares whose curve point has small order.
pub fn refusals(session: &mut Session) {
    const EXPECTED: &str = "InvalidKeyShare";
    let kem = Kem::default();
    let group = latkex_rustls::group(&kem).expect("the default is a group");
    let [first, second, third] = [(); 3].map(|()| {
        let client = session.unwatched(|| group.start()).unwrap();
        session.send_key(&kem, client.pub_key());
        client
    });
    let of_small_order = |share: &[u8]| SecretVec([&share[..share.len() - 32], &[0; 32]].concat());

    let bad = of_small_order(first.pub_key());
    session.refused("start_and_complete", EXPECTED, || group.start_and_complete(&bad[1..]));
    session.refused("start_and_complete", EXPECTED, || group.start_and_complete(&bad));
    let server = session.unwatched(|| group.start_and_complete(first.pub_key())).unwrap();
    session.send(&server.pub_key);
    session.keep_secret(server.secret.secret_bytes());

    let bad = of_small_order(&server.pub_key);
    session.refused("complete", EXPECTED, || first.complete(&bad));
    session.refused("complete", EXPECTED, || second.complete(&bad[1..]));
    session.refused("complete_hybrid_component", EXPECTED, || third.complete_hybrid_component(&[0; 32]));
}
