//! The connections that a probe makes to one server, and the time that they may take.

use std::io::Write;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustls::client::{KeyShareSelection, KeyShareSelector, Resumption};
use rustls::crypto::{CryptoProvider, SupportedKxGroup, aws_lc_rs};
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, RootCertStore, SupportedProtocolVersion};

use crate::certificate::Inspector;
use crate::hello::{self, ServerHello};
use crate::link::{Fault, Link, excerpt};
use crate::{Group, StartTls};

/// All of one server's connections together may take this many time-outs.
const TIME_OUTS_PER_SERVER: u32 = 6;

/// What a ClientHello offers.
pub(crate) struct Offer<'a> {
    pub(crate) versions: &'a [&'static SupportedProtocolVersion],
    pub(crate) groups: &'a [Group],
    pub(crate) shares: &'static Shares,
}

/// The positions, among the groups offered, of those that come with a share.
#[derive(Debug)]
pub(crate) struct Shares(pub(crate) &'static [usize]);

impl KeyShareSelector for Shares {
    fn select_key_shares(&self, _: Option<usize>, _: &[&'static dyn SupportedKxGroup]) -> KeyShareSelection {
        self.0.iter().copied().fold(KeyShareSelection::new(), KeyShareSelection::with)
    }
}

/// How far a handshake got.
pub(crate) struct Attempt {
    pub(crate) hello_len: usize,
    pub(crate) answer: Option<ServerHello>,
    pub(crate) outcome: Result<Group, Fault>,
}

pub(crate) struct Server {
    addresses: Vec<SocketAddr>,
    name: ServerName<'static>,
    starttls: Option<StartTls>,
    /// Given up once a handshake has completed: checking the certificate once is enough.
    roots: Option<Arc<RootCertStore>>,
    timeout: Duration,
    /// The longest that a connection has taken without stalling.
    slowest: Duration,
    deadline: Instant,
    /// The address that accepted the first connection, and so gets all the others.
    pub(crate) address: Option<SocketAddr>,
    pub(crate) certificate_problem: Option<String>,
}

impl Server {
    pub(crate) fn new(
        addresses: Vec<SocketAddr>,
        name: ServerName<'static>,
        starttls: Option<StartTls>,
        roots: Arc<RootCertStore>,
        timeout: Duration,
    ) -> Self {
        let deadline = Instant::now() + timeout * TIME_OUTS_PER_SERVER;
        let (roots, slowest) = (Some(roots), Duration::ZERO);
        Self { addresses, name, starttls, roots, timeout, slowest, deadline, address: None, certificate_problem: None }
    }

    /// Sends a classical hello of at least `size` bytes, and reads no further than the answer.
    pub(crate) fn greet(&mut self, size: usize) -> Result<ServerHello, Fault> {
        let hello = hello::classical(&self.name, size)?;
        self.connected(|link| {
            link.write_all(&hello)?;
            hello::read_answer(&mut *link).map_err(|fault| match fault {
                Fault::NotTls(_) => Fault::NotTls(describe_stranger(link.received())),
                other => other,
            })
        })
    }

    /// Makes a whole handshake, and closes the connection.
    pub(crate) fn handshake(&mut self, offer: &Offer<'_>) -> Attempt {
        let kx_groups = offer.groups.iter().map(|group| group.for_probing()).collect();
        let mut provider = CryptoProvider { kx_groups, ..aws_lc_rs::default_provider() };
        // rustls refuses to have a TLS 1.2 suite without a curve for it, even one that it won't offer.
        provider.cipher_suites.retain(|suite| offer.versions.contains(&suite.version()));
        let inspector = Arc::new(Inspector::new(self.roots.clone(), provider.signature_verification_algorithms));
        let client = client(offer, provider, inspector.clone(), self.name.clone());

        let (mut hello, mut answer) = (Vec::new(), None);
        let outcome = self.connected(|link| {
            let mut client = client?;
            while client.wants_write() {
                client.write_tls(&mut hello)?;
            }
            link.write_all(&hello)?;
            let finished = finish(&mut client, link);
            answer = hello::read_answer(link.received()).ok();
            finished
        });
        if outcome.is_ok() && self.roots.take().is_some() {
            self.certificate_problem = inspector.problem();
        }
        Attempt { hello_len: hello.len(), answer, outcome }
    }

    fn connected<T>(&mut self, talk: impl FnOnce(&mut Link) -> Result<T, Fault>) -> Result<T, Fault> {
        let start = Instant::now();
        let addresses = if self.address.is_some() { self.address.as_slice() } else { &self.addresses };
        let mut link = Link::connect(addresses, self.deadline.min(start + self.timeout))?;
        self.address = Some(link.peer);
        let result =
            self.starttls.map_or(Ok(()), |protocol| protocol.negotiate(&mut link)).and_then(|()| talk(&mut link));
        if let Err(Fault::Stalled) = result {
            // A server gets one full time-out. After that, we know how fast it answers when it does.
            self.timeout = self.timeout.min((4 * self.slowest).max(self.timeout / 5));
        } else {
            self.slowest = self.slowest.max(start.elapsed());
        }
        result
    }
}

fn client(
    offer: &Offer<'_>,
    provider: CryptoProvider,
    inspector: Arc<Inspector>,
    name: ServerName<'static>,
) -> Result<ClientConnection, rustls::Error> {
    let builder = ClientConfig::builder_with_provider(provider.into()).with_protocol_versions(offer.versions)?;
    let mut config = builder.dangerous().with_custom_certificate_verifier(inspector).with_no_client_auth();
    config.kx_selector = offer.shares;
    config.resumption = Resumption::disabled();
    ClientConnection::new(config.into(), name)
}

fn finish(client: &mut ClientConnection, link: &mut Link) -> Result<Group, Fault> {
    while client.is_handshaking() {
        if client.read_tls(link)? == 0 {
            return Err(Fault::Closed);
        }
        let processed = client.process_new_packets();
        if !client.is_handshaking() {
            client.send_close_notify();
        }
        // This may be an alert or our last flight, and a server that doesn't stay for those has told us enough.
        let mut flight = Vec::new();
        while client.wants_write() {
            client.write_tls(&mut flight)?;
        }
        let sent = link.write_all(&flight);
        if client.is_handshaking() {
            processed?;
            sent?;
        }
    }
    let group = client.negotiated_key_exchange_group().and_then(|group| Group::by_code(group.name().into()));
    group.ok_or_else(|| Fault::Protocol("it negotiated no group".into()))
}

fn describe_stranger(said: &[u8]) -> String {
    let hint = match said {
        [b'H', b'T', b'T', b'P', b'/', ..] => ", which is plain HTTP",
        [b'2', b'2', b'0', ..] => "; for a mail server, try --starttls smtp",
        [b'*', b' ', ..] => "; try --starttls imap",
        _ => "",
    };
    format!("it answered {}{hint}", excerpt(said))
}
