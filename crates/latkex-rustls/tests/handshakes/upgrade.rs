//! A client that outlives its server's upgrade from classical groups.

use std::sync::Arc;

use rustls::HandshakeKind::{Full, Resumed};
use rustls::NamedGroup::{X25519, X25519MLKEM768};
use rustls::client::{ClientSessionMemoryCache, ClientSessionStore, Resumption};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::version::TLS12;
use rustls::{ALL_VERSIONS, ClientConfig, HandshakeKind, NamedGroup, ServerConfig};

use crate::pair::{Pair, accept, classical, connect, flight, plain_client, receive, roots, server};

/// A server that takes the best group for which it got a share, and asks for no other. OpenSSL does so, and
/// `cargo xtask interop rustls` repeats the case with it. rustls does not, so here the hello picks one of two configs.
struct Site {
    classical: ServerConfig,
    post_quantum: Option<ServerConfig>,
}

impl Site {
    fn new() -> Self {
        Self { classical: server(classical(), ALL_VERSIONS), post_quantum: None }
    }

    /// The sessions survive, as they do where ticket keys are kept in a file.
    fn upgrade(&mut self) {
        let mut upgraded = server(latkex_rustls::provider(default_provider()), ALL_VERSIONS);
        upgraded.session_storage = self.classical.session_storage.clone();
        self.post_quantum = Some(upgraded);
    }

    fn visit(&self, client: &ClientConfig) -> (NamedGroup, HandshakeKind) {
        /// X25519MLKEM768's code point, and the length of its share.
        const HYBRID_SHARE_HEADER: [u8; 4] = [0x11, 0xec, 0x04, 0xc0];

        let mut client = connect(client);
        let hello = flight(&mut client);
        let has_hybrid_share = hello.windows(4).any(|bytes| bytes == HYBRID_SHARE_HEADER);
        let mut server = accept(self.post_quantum.as_ref().filter(|_| has_hybrid_share).unwrap_or(&self.classical));
        receive(&mut server, &hello).unwrap();
        Pair { client, server }.talk()
    }
}

fn without_key_shares() -> ClientConfig {
    plain_client(latkex_rustls::provider(default_provider()), ALL_VERSIONS)
}

fn ours() -> ClientConfig {
    latkex_rustls::client_config(default_provider(), roots()).unwrap()
}

/// If this fails, rustls has changed, and what the docs say of it must change too.
#[test]
fn without_key_shares_a_client_stays_classical() {
    let (client, mut site) = (without_key_shares(), Site::new());
    assert_eq!(site.visit(&client), (X25519, Full));
    site.upgrade();
    for _ in 0..3 {
        assert_eq!(site.visit(&client), (X25519, Resumed));
    }

    // The cause is the client's memory of the group, and not its tickets.
    site.classical.session_storage = Arc::new(rustls::server::NoServerSessionStorage {});
    assert_eq!(site.visit(&client), (X25519, Full));
    assert_eq!(site.visit(&without_key_shares()), (X25519MLKEM768, Full));
}

#[test]
fn our_client_is_post_quantum_at_once_even_as_it_resumes_a_classical_session() {
    let (client, mut site) = (ours(), Site::new());
    assert_eq!(site.visit(&client), (X25519, Full));
    assert_eq!(site.visit(&client), (X25519, Resumed));
    site.upgrade();
    for _ in 0..3 {
        assert_eq!(site.visit(&client), (X25519MLKEM768, Resumed));
    }
}

#[test]
fn a_server_that_goes_back_costs_our_client_no_round_trip() {
    let (client, mut site) = (ours(), Site::new());
    site.upgrade();
    assert_eq!(site.visit(&client), (X25519MLKEM768, Full));
    assert_eq!(Site::new().visit(&client), (X25519, Full));
}

#[test]
fn the_cure_survives_any_other_resumption() {
    let remembering = Arc::new(ClientSessionMemoryCache::new(64));
    remembering.set_kx_hint("localhost".try_into().unwrap(), X25519);
    for (resumption, second_visit) in [
        (Resumption::in_memory_sessions(64), Resumed),
        (Resumption::store(remembering), Resumed),
        (Resumption::disabled(), Full),
    ] {
        let (mut client, mut site) = (ours(), Site::new());
        client.resumption = resumption;
        assert_eq!(site.visit(&client), (X25519, Full));
        site.upgrade();
        assert_eq!(site.visit(&client), (X25519MLKEM768, second_visit));
    }
}

#[test]
fn a_session_of_tls_1_2_does_not_hold_our_client_back() {
    let (client, mut site) = (ours(), Site { classical: server(classical(), &[&TLS12]), post_quantum: None });
    assert_eq!(site.visit(&client).1, Full);
    site.upgrade();
    assert_eq!(site.visit(&client), (X25519MLKEM768, Full));
}

#[test]
fn a_rustls_server_asks_for_the_missing_share_and_our_client_saves_that_round_trip() {
    for (client, kind) in [(without_key_shares(), HandshakeKind::FullWithHelloRetryRequest), (ours(), Full)] {
        assert_eq!(Site::new().visit(&client), (X25519, Full));
        let upgraded = server(latkex_rustls::provider(default_provider()), ALL_VERSIONS);
        assert_eq!(Pair::of(&client, &upgraded).talk(), (X25519MLKEM768, kind));
    }
}
