//! One test for each verdict.

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use latkex_probe::{Group, Prober, Reason, Target, server_name};

use crate::servers::*;

fn lists(mut hello: &[u8], group: Group) -> bool {
    let mut acceptor = rustls::server::Acceptor::default();
    while acceptor.read_tls(&mut hello).unwrap() > 0 {}
    let accepted = acceptor.accept().ok().flatten();
    accepted.is_some_and(|accepted| accepted.client_hello().named_groups().unwrap().contains(&group.code().into()))
}

fn holds(hello: &[u8], bytes: &[u8]) -> bool {
    hello.windows(bytes.len()).any(|window| window == bytes)
}

/// A post-quantum server behind a box that does `harm` to the connections whose hello it `dislikes`.
fn behind_box(
    dislikes: impl Fn(&[u8]) -> bool + Send + Sync + 'static,
    harm: fn(TcpStream) -> io::Result<()>,
) -> SocketAddr {
    let tls = Tls::new("X25519MLKEM768:X25519");
    listen(move |mut socket| {
        let hello = read_record(&mut socket)?;
        if dislikes(&hello) { harm(socket) } else { tls.serve(socket, &hello).map(drop) }
    })
}

#[test]
fn a_post_quantum_server_has_no_reason() {
    let report = probe(Tls::new("P-384:X25519:MLKEM512:X25519MLKEM768").listen());
    assert_eq!((report.post_quantum, report.reason), (Some(true), None));
    assert_eq!(report.negotiated, Some(Group::X25519MLKEM768));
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
    assert_verdict(&report, Some(false), Reason::NoTls13, "ssl_protocols");
    assert_eq!((report.negotiated, supported(&report).as_str()), (Some(Group::X25519), "X25519:secp256r1"));
    assert_eq!(report.finding(), "The server speaks TLS 1.2 at most.");
}

#[test]
fn classical_groups_are_no_pq_group() {
    let report = probe(Tls::new("P-256").listen());
    for setting in ["ssl_ecdh_curve", "SSLOpenSSLConfCmd Groups", "ssl-default-bind-curves"] {
        assert_verdict(&report, Some(false), Reason::NoPqGroup, setting);
    }
    assert_eq!((report.negotiated, report.asks_to_retry), (Some(Group::P256), None));
}

#[test]
fn a_hybrid_that_loses_to_x25519_is_pq_not_chosen() {
    let (classical, hybrid) = (Tls::new("X25519"), Tls::new("X25519MLKEM768"));
    let report = probe(listen(move |mut socket| {
        let hello = read_record(&mut socket)?;
        let tls = if lists(&hello, Group::X25519) { &classical } else { &hybrid };
        tls.serve(socket, &hello).map(drop)
    }));
    assert_verdict(&report, Some(false), Reason::PqNotChosen, "Browsers get X25519.");
    assert_eq!(report.asks_to_retry, Some(false));
}

#[test]
fn other_post_quantum_groups_are_pq_not_in_browsers() {
    for (groups, negotiated) in [("MLKEM1024:X25519", Some(Group::X25519)), ("MLKEM1024", None)] {
        let report = probe(Tls::new(groups).listen());
        assert_verdict(&report, Some(false), Reason::PqNotInBrowsers, "groups: MLKEM1024.");
        assert_eq!((report.negotiated, supported(&report).as_str()), (negotiated, groups));
    }
}

#[test]
fn a_box_that_breaks_on_size_is_large_hello_however_it_breaks() {
    let record_overflow = |mut socket: TcpStream| socket.write_all(&[21, 3, 3, 0, 2, 2, 22]);
    for harm in [|_| Ok(()), record_overflow, stall] {
        let mut options = options();
        options.timeout = Duration::from_secs(3);
        // Only a hello as large as a real browser's is beyond this.
        let report = probe_with(options, behind_box(|hello| hello.len() > 1950, harm));
        assert_verdict(&report, Some(false), Reason::LargeHello, "inspect-delay");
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
    assert_verdict(&probe(listen(|_| Ok(()))), None, Reason::NotTls, "closed");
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
        (false, "site.test", Some("not signed by a trusted authority")),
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
    let mut options = options();
    options.server_name = Some(server_name("bücher.test").unwrap());
    probe_with(options, address);
    // The greeting, the browser, two for the classical groups, one for the others, and the test of a retry.
    for _ in 0..6 {
        assert_eq!(connections.recv_timeout(Duration::from_secs(30)), Ok((true, Vec::new())));
    }
}

#[test]
fn a_fleet_is_reported_in_the_order_given() {
    let kinds = [
        (Tls::new("X25519MLKEM768").listen().to_string(), None),
        ("no such thing".into(), Some(Reason::BadTarget)),
        (Tls::new("X25519").listen().to_string(), Some(Reason::NoPqGroup)),
    ];
    let fleet: Vec<_> = kinds.iter().cycle().take(30).cloned().collect();
    let targets: Vec<_> = fleet.iter().map(|(text, _)| Target::new(text)).collect();
    let done = AtomicUsize::new(0);
    let reports = Prober::new(options()).probe_all(&targets, |_| _ = done.fetch_add(1, Ordering::Relaxed));
    assert_eq!(reports.into_iter().map(|report| (report.target, report.reason)).collect::<Vec<_>>(), fleet);
    assert_eq!(done.into_inner(), 30);
}
