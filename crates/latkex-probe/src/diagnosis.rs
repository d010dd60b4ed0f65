//! The experiments that tell one cause from another.

use rustls::{ALL_VERSIONS, AlertDescription};

use crate::attempt::{Attempt, Offer, Server, Shares};
use crate::hello::{ServerHello, TLS_1_3};
use crate::link::Fault;
use crate::survey::{Survey, is_silence};
use crate::{Group, Reason, Report};

/// A browser's groups and shares. The last share is the filler that brings our hello to a browser's size.
const BROWSER: Offer = Offer {
    versions: ALL_VERSIONS,
    groups: &[Group::X25519MLKEM768, Group::X25519, Group::P256, Group::P384, Group::GREASE],
    shares: &Shares(&[0, 1, 4]),
};
const WITHOUT_FILLER: Offer = Offer { groups: BROWSER.groups.split_at(4).0, shares: &Shares(&[0, 1]), ..BROWSER };
const CLASSICAL_SHARE_ONLY: Offer = Offer { shares: &Shares(&[1]), ..WITHOUT_FILLER };

/// Why the answer is not yes, and a sentence about it.
pub(crate) type Cause = (Reason, String);

/// Fills in what `report` says of the server's groups, and gives the cause unless a browser gets a post-quantum one.
pub(crate) fn diagnose(server: &mut Server, report: &mut Report) -> Result<(), Cause> {
    // The smallest hello goes first. A server that ignores even this one costs a single time-out.
    let greeting = server.greet(0);
    if let Err(fault) = &greeting
        && !matches!(fault, Fault::Alert(_) | Fault::Closed)
    {
        return Err(no_answer(fault));
    }

    let mut browser = server.handshake(&BROWSER);
    let mut breaks_on_size = false;
    if browser.outcome.is_err() && browser.answer.is_none() {
        breaks_on_size = size_matters(server, &greeting, browser.hello_len)?;
        if !breaks_on_size {
            // It may have been chance, or the filler, which is where we differ from a browser.
            browser = server.handshake(&WITHOUT_FILLER);
        }
    }

    let version = browser.answer.or(greeting.clone().ok()).map(|hello| hello.version);
    let is_old = version.is_some_and(|version| version < TLS_1_3);
    report.tls_version = version.map(version_name);
    report.negotiated = browser.outcome.clone().ok();
    if let (Err(fault), Some(_), false) = (&browser.outcome, browser.answer, is_old) {
        return Err((Reason::Unreachable, format!("The server began a handshake but did not finish it: {fault}.")));
    }

    let survey =
        if is_old { Survey::of_tls12(server, report.negotiated) } else { Survey::of_tls13(server, report.negotiated) };
    report.supported.clone_from(&survey.supported);
    report.complete = !survey.cut_short;
    if survey.supported.contains(&Group::X25519MLKEM768) {
        report.asks_to_retry = asks_to_retry(server);
    }

    match (&browser.outcome, version) {
        (Ok(group), _) if group.is_post_quantum() => Ok(()),
        (Err(fault), _) if breaks_on_size => Err((
            Reason::LargeHello,
            format!("A small classical ClientHello is answered, but not one as large as a browser's: {fault}."),
        )),
        (_, Some(version)) if is_old => {
            Err((Reason::NoTls13, format!("The server speaks {} at most.", version_name(version))))
        }
        (Err(fault), None) if survey.supported.is_empty() && survey.unfinished.is_empty() => Err(no_answer(fault)),
        _ => Err(blame_groups(&browser, &survey)),
    }
}

/// Whether the hello that got `greeting` fares worse when it is padded to `size`, and only then.
fn size_matters(server: &mut Server, greeting: &Result<ServerHello, Fault>, size: usize) -> Result<bool, Cause> {
    let progress = |answer: &Result<ServerHello, Fault>| match answer {
        Ok(_) => 2,
        Err(Fault::Alert(_)) => 1,
        Err(_) => 0,
    };
    if progress(greeting) == 0 || progress(&server.greet(size)) >= progress(greeting) {
        return Ok(false);
    }
    // The server may simply have gone down, or tired of us.
    let control = server.greet(0);
    match &control {
        Err(fault) if progress(&control) < progress(greeting) => {
            Err((Reason::Unreachable, format!("The server answered once, and then no more: {fault}.")))
        }
        _ => Ok(true),
    }
}

fn asks_to_retry(server: &mut Server) -> Option<bool> {
    let attempt = server.handshake(&CLASSICAL_SHARE_ONLY);
    match attempt.answer {
        Some(hello) => Some(hello.is_retry && hello.group == Some(Group::X25519MLKEM768.code())),
        None => (!is_silence(&attempt.outcome)).then_some(false),
    }
}

/// The cause at a TLS 1.3 server that a hello's size does not trouble.
fn blame_groups(browser: &Attempt, survey: &Survey) -> Cause {
    let browsers = match &browser.outcome {
        Ok(group) => format!("Browsers get {group}"),
        Err(fault) => format!("A browser's offer of groups fails, though its size does no harm ({fault})"),
    };
    let obsolete = survey.unfinished.iter().filter(|&&group| group == Group::KYBER_DRAFT);
    let post_quantum = survey.supported.iter().filter(|group| group.is_post_quantum()).chain(obsolete);
    let names = post_quantum.map(|group| group.name()).collect::<Vec<_>>().join(", ");
    if survey.supported.contains(&Group::X25519MLKEM768) {
        (Reason::PqNotChosen, format!("{browsers}. The server supports X25519MLKEM768, but does not choose it."))
    } else if !names.is_empty() {
        (Reason::PqNotInBrowsers, format!("{browsers}. They offer none of the server's post-quantum groups: {names}."))
    } else {
        (Reason::NoPqGroup, format!("{browsers}. No handshake with a post-quantum group completes."))
    }
}

/// The cause when no hello got a ServerHello.
pub(crate) fn no_answer(fault: &Fault) -> Cause {
    match fault {
        Fault::NotTls(_) | Fault::Closed | Fault::Flooded => {
            (Reason::NotTls, format!("The server does not speak TLS here: {fault}."))
        }
        Fault::Alert(AlertDescription::ProtocolVersion) => {
            (Reason::NoTls13, "The server refuses every version from TLS 1.0 to TLS 1.3.".into())
        }
        Fault::Alert(_) => (
            Reason::Unreachable,
            format!("The server refused every handshake: {fault}. It may want another name; try --sni."),
        ),
        Fault::Stalled => (Reason::Unreachable, "The server accepted the connection, but its answer timed out.".into()),
        Fault::Unreachable(_) | Fault::Protocol(_) => {
            (Reason::Unreachable, format!("The server was not reached: {fault}."))
        }
    }
}

fn version_name(version: u16) -> &'static str {
    match version {
        TLS_1_3 => "TLS 1.3",
        0x0303 => "TLS 1.2",
        0x0302 => "TLS 1.1",
        0x0301 => "TLS 1.0",
        _ => "SSL 3.0",
    }
}
