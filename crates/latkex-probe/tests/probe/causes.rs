//! One test for each verdict.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use latkex_probe::{Group, Options, Reason, server_name};

use crate::servers::*;

#[test]
fn a_post_quantum_server_has_no_reason() {
    let report = probe(Tls::new("P-384:X25519:MLKEM512:X25519MLKEM768").listen());
    assert_eq!((report.post_quantum, report.reason), (Some(true), None));
    assert_eq!(report.negotiated, Some(Group::X25519MLKEM768.into()));
    assert_eq!(supported(&report), "X25519MLKEM768:MLKEM512:X25519:secp384r1");
    assert_eq!((report.asks_to_retry, report.tls_version, report.complete), (Some(true), Some("TLS 1.3"), true));
}

#[test]
fn a_server_without_classical_groups_is_post_quantum() {
    let report = probe(Tls::new("X25519MLKEM768").listen());
    assert_eq!((report.post_quantum, supported(&report).as_str()), (Some(true), "X25519MLKEM768"));
}

#[test]
fn every_group_of_the_catalogue_is_found() {
    let mut all: Vec<_> = Group::all().filter(|group| group.key_exchange().is_some()).map(Group::name).collect();
    let report = probe(Tls::new(&all.join(":")).listen());
    let mut found: Vec<_> = report.supported.iter().map(|group| group.name()).collect();
    found.sort_unstable();
    all.sort_unstable();
    assert_eq!(found, all);
}

#[test]
fn tls_1_2_is_no_tls13() {
    let report = probe(Tls::with_versions("X25519:P-256", &[&rustls::version::TLS12]).listen());
    assert_verdict(&report, Some(false), Reason::NoTls13, "need TLS 1.3");
    assert_eq!((report.negotiated, supported(&report).as_str()), (Some(Group::X25519.into()), "X25519:secp256r1"));
    assert_eq!(report.finding(), "The server speaks TLS 1.2 at most.");
}

#[test]
fn classical_groups_are_no_pq_group() {
    let report = probe(Tls::new("P-256").listen());
    assert_verdict(&report, Some(false), Reason::NoPqGroup, "latkex openssl enable");
    assert_eq!((report.negotiated, report.asks_to_retry), (Some(Group::P256.into()), None));
}

#[test]
fn a_hybrid_that_loses_to_x25519_is_pq_not_chosen() {
    let (classical, hybrid) = (Tls::new("X25519"), Tls::new("X25519MLKEM768"));
    let report = probe(split_by(|hello| lists(hello, Group::X25519), classical, hybrid));
    assert_verdict(&report, Some(false), Reason::PqNotChosen, "Browsers get X25519.");
    assert_eq!(report.asks_to_retry, Some(false));
}

#[test]
fn a_server_that_takes_p256_whenever_it_gets_that_share_is_judged_by_firefox() {
    const P256_SHARE: &[u8] = &[0, 0x17, 0, 65, 4];
    let (p256, hybrid) = (Tls::new("P-256"), Tls::new("X25519MLKEM768:P-256"));
    let report = probe(split_by(|hello| holds(hello, P256_SHARE), p256, hybrid));
    assert_verdict(&report, Some(false), Reason::PqNotChosen, "Chrome's hello gets X25519MLKEM768, but Firefox's");
    assert_eq!(report.negotiated, Some(Group::P256.into()));
}

#[test]
fn a_group_that_the_probe_lacks_is_named_by_its_code_point() {
    // oqs-provider's BIKE today and in earlier releases, and a private code point of nobody's.
    for (code, name, classical) in
        [(0xfe10, "0xFE10", ""), (0x0241, "0x0241", ""), (0xfe77, "0xFE77", ""), (0xfe10, "0xFE10", "X25519")]
    {
        let report = probe(Tls::with_foreign_group(code, classical).listen());
        assert_verdict(&report, Some(false), Reason::PqNotInBrowsers, name);
        assert_eq!((supported(&report).as_str(), &report.other_groups[..]), (classical, &[name.to_owned()][..]));
    }
}

#[test]
fn a_certificate_that_browsers_cannot_verify_is_named_and_the_key_exchange_judged() {
    for (groups, post_quantum) in [("X25519MLKEM768:X25519", true), ("X25519", false)] {
        let report = probe(Tls::with_key(groups, &rcgen::PKCS_ED25519).listen());
        assert_eq!((report.post_quantum, report.complete), (Some(post_quantum), true));
        assert!(report.detail.contains("Ed25519, which browsers cannot verify"), "{report:#?}");
        assert!(!report.detail.contains("rowsers get") && report.certificate_problem.unwrap().contains("Ed25519"));
    }
}

#[test]
fn a_server_that_only_prefers_such_a_certificate_has_no_limit() {
    let (usual, preferred) = (Tls::new("X25519MLKEM768"), Tls::with_key("X25519MLKEM768", &rcgen::PKCS_ED25519));
    let report = probe(split_by(|hello| holds(hello, &[0x08, 0x07, 0x08, 0x08, 0x08, 0x1a]), preferred, usual));
    assert_eq!(
        report.finding(),
        "Browsers get X25519MLKEM768. A client that sends only a classical share is asked to retry."
    );
}

#[test]
fn every_classical_way_in_is_reported() {
    use rustls::version::TLS13;
    for (tls, accepts_classical, oldest) in [
        (Tls::new("X25519MLKEM768:X25519"), true, "TLS 1.2"),
        (Tls::with_versions("X25519MLKEM768:P-384", &[&TLS13]), true, "TLS 1.3"),
        (Tls::with_versions("X25519MLKEM768", &[&TLS13]), false, "TLS 1.3"),
    ] {
        let report = probe(tls.listen());
        assert_eq!((report.post_quantum, report.accepts_classical), (Some(true), Some(accepts_classical)));
        assert_eq!((report.oldest_tls_version, report.rsa_key_transport), (Some(oldest), Some(false)));
    }

    // No classical group in TLS 1.3, but a door beside it.
    let (new, old) = (Tls::with_versions("X25519MLKEM768", &[&TLS13]), Tls::new("P-256"));
    let report = probe(split_by(|hello| holds(hello, &[0x13, 0x01, 0x13]), new, old));
    assert_eq!((supported(&report).as_str(), report.accepts_classical), ("X25519MLKEM768", Some(true)));
}

#[test]
fn other_post_quantum_groups_are_pq_not_in_browsers() {
    for (groups, negotiated) in [("MLKEM1024:X25519", Some(Group::X25519.into())), ("MLKEM1024", None)] {
        let report = probe(Tls::new(groups).listen());
        assert_verdict(&report, Some(false), Reason::PqNotInBrowsers, "groups: MLKEM1024.");
        assert_eq!((report.negotiated, supported(&report).as_str()), (negotiated, groups));
    }
}

#[test]
fn a_box_that_breaks_on_size_is_large_hello_however_it_breaks() {
    let record_overflow = |mut socket: TcpStream| socket.write_all(&[21, 3, 3, 0, 2, 2, 22]);
    for harm in [|_| Ok(()), record_overflow, stall] {
        let options = Options { timeout: Duration::from_secs(5), ..options() };
        // Only a hello as large as a real browser's is beyond this.
        let report = probe_with(options, behind_box(|hello| hello.len() > 1950, harm));
        assert_verdict(&report, Some(false), Reason::LargeHello, "must wait for all of it");
        assert_eq!(report.negotiated, None);
    }
}

#[test]
fn a_box_that_breaks_on_the_group_is_not_large_hello() {
    let report = probe(behind_box(|hello| lists(hello, Group::X25519MLKEM768), |_| Ok(())));
    assert_verdict(&report, Some(false), Reason::NoPqGroup, "its size does no harm");
    assert_eq!(supported(&report), "X25519");
}

#[test]
fn one_dropped_connection_changes_no_verdict() {
    for dropped in 0..2 {
        let count = AtomicUsize::new(0);
        let report = probe(behind_box(move |_| count.fetch_add(1, Ordering::Relaxed) == dropped, |_| Ok(())));
        assert_eq!(report.post_quantum, Some(true));
    }
}

#[test]
fn a_server_that_goes_away_is_not_large_hello() {
    let count = AtomicUsize::new(0);
    let report = probe(behind_box(move |_| count.fetch_add(1, Ordering::Relaxed) > 0, |_| Ok(())));
    assert_verdict(&report, None, Reason::Unreachable, "answered once");
}

#[test]
fn other_protocols_are_not_tls() {
    for (answer, detail) in
        [("HTTP/1.1 400 Bad Request\r\n", "plain HTTP"), ("220 mail\r\n", "--starttls smtp"), ("?", "\"?\"")]
    {
        assert_verdict(&probe(listen(move |socket| say(socket, answer.as_bytes()))), None, Reason::NotTls, detail);
    }
}

#[test]
fn a_hang_up_shows_no_protocol() {
    let report = probe(listen(|_| Ok(())));
    for what_would_tell in ["--proxy-protocol", "--sni", "ssh://"] {
        assert_verdict(&report, None, Reason::Unreachable, what_would_tell);
    }
}

#[test]
fn a_closed_port_is_unreachable() {
    // The port of a connected socket is taken, but accepts nothing.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    assert_verdict(&probe(socket.local_addr().unwrap()), None, Reason::Unreachable, "connecting failed");
}

#[test]
fn a_bad_certificate_is_reported_and_stops_nothing() {
    let address = Tls::new("X25519MLKEM768:X25519").listen();
    for (trusted, name, problem) in [
        (false, "site.test", Some("not signed by a trusted CA")),
        (true, "other.test", Some("issued for another name")),
        (true, "site.test", None),
    ] {
        let mut options = options();
        options.server_name = Some(server_name(name).unwrap());
        options.roots.as_mut().unwrap().add_parsable_certificates(trusted.then(|| IDENTITY.cert.der().clone()));
        let report = probe_with(options, address);
        assert_eq!((report.post_quantum, report.certificate_problem.as_deref()), (Some(true), problem));
    }
}

#[test]
fn every_hello_has_the_name_and_no_connection_has_data() {
    let (sender, connections) = mpsc::channel();
    let tls = Tls::new("X25519MLKEM768:X25519");
    let address = listen(move |mut socket| {
        let hello = read_record(&mut socket)?;
        let _ = sender.send((holds(&hello, b"xn--bcher-kva.test"), tls.serve(socket, &hello)?));
        Ok(())
    });
    let options = Options { server_name: Some(server_name("bücher.test").unwrap()), ..options() };
    probe_with(options, address);
    // The greeting, eight handshakes, three for the groups, three for old versions and RSA, and the test of a retry.
    for _ in 0..16 {
        assert_eq!(connections.recv_timeout(Duration::from_secs(30)), Ok((true, Vec::new())));
    }
}
