//! Every road to a classical connection, tried against `post_quantum_only` in both roles.

use latkex_rustls::{client_config, post_quantum_only, provider};
use rustls::HandshakeKind::{Full, FullWithHelloRetryRequest, Resumed};
use rustls::NamedGroup::{X25519, X25519MLKEM768};
use rustls::PeerIncompatible::{self, NoKxGroupsInCommon};
use rustls::crypto::CryptoProvider;
use rustls::crypto::aws_lc_rs::{default_provider, kx_group};
use rustls::version::{TLS12, TLS13};
use rustls::{ALL_VERSIONS, ClientConfig, Error, PeerMisbehaved, ServerConfig};

use crate::pair::{
    Pair, Versions, classical, connect, deliver, flight, names, only, plain_client, receive, roots, server,
};

fn strict() -> CryptoProvider {
    post_quantum_only(default_provider())
}

fn strict_client() -> ClientConfig {
    client_config(strict(), roots()).unwrap()
}

fn strict_server() -> ServerConfig {
    server(strict(), ALL_VERSIONS)
}

/// The server gives up, and the client hears of it.
fn refusal(client: &ClientConfig, server: &ServerConfig) -> PeerIncompatible {
    let mut pair = Pair::of(client, server);
    let Err(Error::PeerIncompatible(why)) = pair.shake_hands() else { panic!("the server did not refuse") };
    assert!(matches!(deliver(&mut pair.server, &mut pair.client), Err(Error::AlertReceived(_))));
    why
}

#[test]
#[allow(deprecated, reason = "rustls warns that ring has no post-quantum groups, which is what we add")]
fn any_base_gives_the_default_alone_and_no_suite_of_tls_1_2() {
    for base in [default_provider(), rustls::crypto::ring::default_provider(), classical(), only(&[]), strict()] {
        let strict = post_quantum_only(base);
        assert_eq!(names(&strict), [X25519MLKEM768]);
        assert!(strict.cipher_suites.iter().all(|suite| suite.version() == &TLS13));
        assert_eq!(Pair::new(strict.clone(), strict).talk(), (X25519MLKEM768, Full));
    }
}

#[test]
fn a_list_keeps_its_post_quantum_groups_in_order() {
    for group in latkex_rustls::all_groups() {
        let strict = post_quantum_only(only(&[kx_group::X25519, group, kx_group::SECP384R1, kx_group::MLKEM1024]));
        assert_eq!(names(&strict), [group.name(), kx_group::MLKEM1024.name()]);
    }
}

#[test]
fn ordinary_post_quantum_peers_are_served_in_both_roles() {
    let ordinary = || provider(default_provider());
    assert_eq!(Pair::of(&strict_client(), &server(ordinary(), ALL_VERSIONS)).talk(), (X25519MLKEM768, Full));
    assert_eq!(Pair::new(ordinary(), strict()).talk(), (X25519MLKEM768, Full));
}

#[test]
fn a_classical_peer_is_refused_in_both_roles() {
    assert_eq!(refusal(&strict_client(), &server(classical(), ALL_VERSIONS)), NoKxGroupsInCommon);
    assert_eq!(refusal(&plain_client(classical(), ALL_VERSIONS), &strict_server()), NoKxGroupsInCommon);
}

#[test]
fn a_peer_with_only_tls_1_2_is_refused_in_both_roles() {
    let old = || provider(default_provider());
    let why = refusal(&strict_client(), &server(old(), &[&TLS12]));
    assert_eq!(why, PeerIncompatible::Tls12NotOfferedOrEnabled);
    let why = refusal(&plain_client(old(), &[&TLS12]), &strict_server());
    assert_eq!(why, PeerIncompatible::Tls12NotOfferedOrEnabled);
}

/// The answer of a server that pays no heed to what the client offered: it is to another client's hello.
fn error_at_answer_to(other: &ClientConfig, versions: Versions) -> Error {
    let mut others = Pair::of(other, &server(only(&[kx_group::X25519]), versions));
    deliver(&mut others.client, &mut others.server).unwrap();
    let mut client = connect(&strict_client());
    let hello = flight(&mut client);

    // A client checks that its session ID comes back. It stands at the same place in both kinds of hello.
    const SESSION_ID: std::ops::Range<usize> = 44..76;
    let mut answer = flight(&mut others.server);
    answer[SESSION_ID].copy_from_slice(&hello[SESSION_ID]);
    receive(&mut client, &answer).unwrap_err()
}

#[test]
fn a_server_cannot_force_the_classical_half_a_classical_retry_or_tls_1_2() {
    let with_share = plain_client(only(&[kx_group::X25519]), ALL_VERSIONS);
    assert_eq!(error_at_answer_to(&with_share, &[&TLS13]), PeerMisbehaved::WrongGroupForKeyShare.into());

    let without_share = plain_client(only(&[kx_group::SECP256R1, kx_group::X25519]), ALL_VERSIONS);
    let unoffered = PeerMisbehaved::IllegalHelloRetryRequestWithUnofferedNamedGroup;
    assert_eq!(error_at_answer_to(&without_share, &[&TLS13]), unoffered.into());

    let disabled = PeerIncompatible::ServerTlsVersionIsDisabledByOurConfig;
    assert_eq!(error_at_answer_to(&with_share, &[&TLS12]), disabled.into());
}

#[test]
fn a_client_that_sends_only_a_classical_share_is_asked_for_another() {
    let client = plain_client(provider(default_provider()), ALL_VERSIONS);
    assert_eq!(Pair::of(&client, &server(only(&[kx_group::X25519]), ALL_VERSIONS)).talk(), (X25519, Full));
    assert_eq!(Pair::of(&client, &strict_server()).talk(), (X25519MLKEM768, FullWithHelloRetryRequest));
}

#[test]
fn a_server_resumes_no_classical_session_classically() {
    for version in [&TLS12, &TLS13] {
        let (client, before) = (plain_client(classical(), &[version]), server(classical(), ALL_VERSIONS));
        Pair::of(&client, &before).talk();
        let mut control = Pair::of(&client, &before);
        control.shake_hands().unwrap();
        assert_eq!(control.client.handshake_kind(), Some(Resumed));

        let mut after = strict_server();
        after.session_storage = before.session_storage.clone();
        refusal(&client, &after);
    }
}

#[test]
fn a_client_resumes_no_classical_session_classically() {
    for version in [&TLS12, &TLS13] {
        // rustls resumes only with the same verifier and the same certificates.
        let verifier = rustls::client::WebPkiServerVerifier::builder_with_provider(roots().into(), strict().into());
        let verifier = verifier.build().unwrap();
        let client_on = |provider| {
            latkex_rustls::client_config_with(provider, |builder| {
                let builder = builder.with_safe_default_protocol_versions()?;
                Ok(builder.with_webpki_verifier(verifier.clone()).with_no_client_auth())
            })
        };
        let (before, mut after) = (client_on(default_provider()).unwrap(), client_on(strict()).unwrap());
        after.resumption = before.resumption.clone();
        after.client_auth_cert_resolver = before.client_auth_cert_resolver.clone();

        let site = server(classical(), &[version]);
        Pair::of(&before, &site).talk();
        refusal(&after, &site);

        // The session was within reach: in TLS 1.3 it resumes, with a new exchange, once the server is upgraded.
        let mut upgraded = server(provider(default_provider()), ALL_VERSIONS);
        upgraded.session_storage = site.session_storage.clone();
        let kind = if version == &TLS13 { Resumed } else { Full };
        assert_eq!(Pair::of(&after, &upgraded).talk(), (X25519MLKEM768, kind));
    }
}
