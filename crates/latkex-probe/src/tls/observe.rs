//! The order of the experiments.
//!
//! 1. A small classical hello shows whether the peer speaks TLS, and which version.
//! 2. Chrome's offer follows. If it gets the hybrid, seven handshakes follow with Firefox's; if not, seven more with it.
//! 3. If Chrome's gets no answer, the first hello is padded to its size, to tell whether the size or the group is at
//!    fault.
//! 4. All other groups are offered, and the server's choice is struck out until it refuses.
//! 5. Ever older versions are offered until it refuses, and then only RSA key transport.
//! 6. If nothing classical was accepted, the classical groups and TLS 1.2 are each offered eight more times, and once
//!    without ALPN.
//! 7. A last hello lists the hybrid with only an X25519 share.

use latkex_tls::hello::{TLS_1_2, TLS_1_3};
use rustls::AlertDescription;

use super::attempt::{Attempt, Offer, Question};
use super::browsers::{self, Browsers};
use super::client::Client;
use super::confirm::{Server, Stakes};
use super::foreign;
use super::hello::Hello;
use super::survey::Survey;
use super::versions::OldVersions;
use crate::Group;
use crate::fault::Fault;
use crate::greeting::is_plain_http;
use crate::group::{CLASSICAL, POST_QUANTUM};
use crate::ledger::SAMPLES;
use crate::observation::{self, Doubt, Observation};
use crate::service::Service;

/// How often the first hellos are tried on a server that only hangs up.
const OPENING_ROUNDS: usize = 3;
const REFUSED_ALPN: Fault = Fault::Alert(AlertDescription::NoApplicationProtocol);

/// What each experiment gave.
pub(crate) struct Seen {
    pub(crate) serves_browsers: bool,
    pub(crate) browsers: Browsers,
    /// The newest version that the server speaks.
    pub(crate) version: u16,
    pub(crate) survey: Survey,
    pub(crate) old: OldVersions,
    /// What keeps browsers from verifying the certificate, whomever they trust.
    pub(crate) limit: Result<Option<String>, Doubt>,
    /// Why else the certificate would not be trusted.
    pub(crate) distrust: Option<String>,
    /// `None` at a server without the hybrid.
    pub(crate) asks_to_retry: Result<Option<bool>, Doubt>,
    /// Why the server's refusals may have been of us, or of only some of a pool.
    doubt: Option<Doubt>,
}

impl Seen {
    pub(crate) fn certificate_limit(&self) -> Option<&str> {
        self.limit.as_ref().ok()?.as_deref()
    }

    pub(crate) fn doubt_of_refusals(&self) -> Option<&Doubt> {
        self.doubt.as_ref().or(self.survey.post_quantum_gap.as_ref())
    }

    pub(crate) fn accepts_classical(&self) -> Option<bool> {
        match (self.survey.has_classical(), self.old.accepts_any) {
            (Some(true), _) | (_, Some(true)) => Some(true),
            (Some(false), Some(false)) => Some(false),
            _ => None,
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.doubt_of_refusals().is_none()
            && self.survey.classical_gap.is_none()
            && self.old.rsa_key_transport.is_some()
            && self.asks_to_retry.is_ok()
            && self.limit.is_ok()
    }
}

/// `required` are the groups that must work as reliably as the hybrid of a yes.
pub(crate) fn observe(mut client: Client<'_>, service: &Service, required: &[Group]) -> Observation {
    let mut seen = experiment(&mut client, service, required);
    if service.is_unnamed() && matches!(&seen, Err(Doubt::Failed(fault)) if *fault == REFUSED_ALPN) {
        // It has told us that it is no web server.
        client = client.without_alpn();
        seen = experiment(&mut client, Service::NOT_WEB, required);
    }
    Observation { ledger: client.ledger, seen: seen.map(|seen| observation::Seen::Tls(seen.into())) }
}

fn experiment(client: &mut Client<'_>, service: &Service, required: &[Group]) -> Result<Seen, Doubt> {
    let Contact { first, is_greeting, lost } = first_contact(client).map_err(Doubt::Failed)?;
    let server = &mut Server::new(client, &first, lost);
    let greeting = match is_greeting {
        true => first,
        false => server.settle(&Question::Hello(Hello::greeting()), Stakes::Verdict)?,
    };
    let browsers = Browsers::ask(server, &greeting)?;
    if browsers.chrome.fault == Some(REFUSED_ALPN) {
        return Err(Doubt::Failed(REFUSED_ALPN));
    }
    let browser = browsers.worse();

    let version = browser.answer.or(browsers.chrome.answer).or(greeting.answer).map(|hello| hello.version);
    let is_old = version.is_some_and(|version| version < TLS_1_3);
    if let (Some(fault), Some(_), false) = (&browser.fault, browser.answer, is_old) {
        return Err(Doubt::Unfinished(fault.clone()));
    }
    let search = if is_old { Survey::of_tls12 } else { Survey::of_tls13 };
    let mut survey = search(server, browsers.groups());
    if let (Some(fault), None, true) = (&browser.fault, version, survey.is_empty()) {
        return Err(survey.post_quantum_gap.or(survey.classical_gap).unwrap_or_else(|| Doubt::Failed(fault.clone())));
    }
    survey.confirm(server, required);
    let version = version.unwrap_or(TLS_1_3);

    let limit = match service.serves_browsers {
        true if is_old && survey.is_empty() => browsers::old_certificate_limit(server),
        true => browsers::certificate_limit(server),
        false => Ok(None),
    };
    let mut old = OldVersions::of(server, version);
    let doubt_of_strictness = look_for_a_laxer_member(server).err();
    // Last, since it is answered, which saves a connection in confirming the refusals.
    let has_hybrid = survey.supported.contains(&Group::X25519MLKEM768);
    let mut asks_to_retry = has_hybrid.then(|| browsers::asks_to_retry(server)).transpose();
    let doubt = server.confirm_refusals().err().or(doubt_of_strictness);
    if let Some(doubt) = &doubt {
        old.forget_refusals();
        asks_to_retry = Err(doubt.clone());
    }
    let distrust = server.client.inspection.take().and_then(|(inspection, _)| inspection.problem);
    Ok(Seen {
        serves_browsers: service.serves_browsers,
        browsers,
        version,
        survey,
        old,
        limit,
        distrust,
        asks_to_retry,
        doubt,
    })
}

/// A hello that the server answered, if only with an alert.
struct Contact {
    first: Attempt,
    is_greeting: bool,
    /// How many connections with that hello were lost before.
    lost: u32,
}

fn first_contact(client: &mut Client<'_>) -> Result<Contact, Fault> {
    // The smallest hello goes first. A server that ignores even this one costs a single time-out.
    let greeting = Question::Hello(Hello::greeting());
    let all_post_quantum = Offer { foreign: foreign::LIKELY.iter().collect(), ..Offer::tls13(&POST_QUANTUM) };
    let round = [&greeting, &greeting, &browsers::chrome(), &Question::Handshake(all_post_quantum)];

    let (mut lost_greetings, mut without_tls) = (0, Vec::new());
    let mut fault = Fault::Closed;
    for question in round.repeat(OPENING_ROUNDS) {
        let question = if without_tls.is_empty() { question } else { &greeting };
        let attempt = client.attempt(question);
        let is_greeting = *question == greeting;
        if attempt.is_deliberate() || attempt.answer.is_some() {
            return Ok(Contact { first: attempt, is_greeting, lost: if is_greeting { lost_greetings } else { 0 } });
        }
        match attempt.fault {
            // These two settle a matter, so they have to be true of every server at the address.
            Some(plain @ Fault::Cleartext(_)) => without_tls.push(plain),
            Some(Fault::Stranger { step, said }) if is_plain_http(&said) => {
                without_tls.push(Fault::Stranger { step, said });
            }
            Some(alert @ Fault::Alert(_)) => fault = alert,
            Some(Fault::Stalled) if !is_greeting => {}
            Some(Fault::Closed) | None => lost_greetings += u32::from(is_greeting),
            Some(other) => return Err(other),
        }
        if without_tls.len() == SAMPLES {
            return Err(without_tls.swap_remove(0));
        }
    }
    Err(fault)
}

/// That a server takes nothing classical is a yes too, so each way in is tried as often as the hybrid was.
fn look_for_a_laxer_member(server: &mut Server<'_, '_>) -> Result<(), Doubt> {
    let mut ways_in = vec![Hello::listing(&CLASSICAL.map(Group::code))];
    if !server.client.is_quic() {
        ways_in.push(Hello::old(TLS_1_2));
    }
    for hello in ways_in {
        if !server.client.ledger.has_classical() {
            server.sample(&Question::Hello(hello.clone()), SAMPLES, Stakes::Detail)?;
        }
        // A front end may send the clients that name no protocol to another server.
        if !server.client.ledger.has_classical() && server.client.may_leave_out_alpn() {
            server.settle(&Question::Hello(Hello { has_alpn: false, ..hello }), Stakes::Detail)?;
        }
    }
    Ok(())
}
