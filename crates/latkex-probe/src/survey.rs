//! Which groups a server completes a handshake with.

use rustls::ProtocolVersion;
use rustls::version::{TLS12, TLS13};

use crate::Group;
use crate::attempt::{Offer, Server, Shares};
use crate::group::{CLASSICAL, POST_QUANTUM};
use crate::link::Fault;

#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) supported: Vec<Group>,
    /// Groups that the server chose, but whose handshake then failed.
    pub(crate) unfinished: Vec<Group>,
    /// The server stopped answering, so it may have more groups.
    pub(crate) cut_short: bool,
}

impl Survey {
    /// `known` is a group that has completed a handshake already.
    pub(crate) fn of_tls13(server: &mut Server, known: Option<Group>) -> Self {
        let mut survey = Self { supported: known.into_iter().collect(), ..Self::default() };
        // Apart, because a server that breaks on the one kind may still have the other.
        survey.eliminate(server, CLASSICAL.to_vec());
        survey.eliminate(server, [POST_QUANTUM.as_slice(), &[Group::KYBER_DRAFT]].concat());
        survey.sorted()
    }

    /// Offers all `candidates`, strikes out the server's choice and repeats: a connection for each group that the
    /// server has, rather than for each that it might have.
    fn eliminate(&mut self, server: &mut Server, mut candidates: Vec<Group>) {
        candidates.retain(|group| !self.supported.contains(group));
        while !candidates.is_empty() {
            let attempt = server.handshake(&Offer { versions: &[&TLS13], groups: &candidates, shares: &Shares(&[0]) });
            self.cut_short |= is_silence(&attempt.outcome);
            let chosen = attempt
                .outcome
                .as_ref()
                .map_or(attempt.answer.and_then(|hello| hello.group), |group| Some(group.code()));
            let Some(index) = candidates.iter().position(|group| Some(group.code()) == chosen) else { return };
            let found = if attempt.outcome.is_ok() { &mut self.supported } else { &mut self.unfinished };
            found.push(candidates.remove(index));
        }
    }

    pub(crate) fn of_tls12(server: &mut Server, known: Option<Group>) -> Self {
        let mut survey = Self { supported: known.into_iter().collect(), ..Self::default() };
        let is_candidate = |group: &Group| group.for_probing().usable_for_version(ProtocolVersion::TLSv1_2);
        for group in CLASSICAL.into_iter().filter(is_candidate).filter(|&group| Some(group) != known) {
            // Here the list also says which curves a certificate may use, so a group alone may be refused for that.
            let with_certificate_curves = [Group::P256, Group::P384].into_iter().filter(|&curve| curve != group);
            for groups in [vec![group], [group].into_iter().chain(with_certificate_curves).collect()] {
                let outcome =
                    server.handshake(&Offer { versions: &[&TLS12], groups: &groups, shares: &Shares(&[]) }).outcome;
                if is_silence(&outcome) {
                    return Self { cut_short: true, ..survey.sorted() };
                }
                if outcome == Ok(group) {
                    survey.supported.push(group);
                    break;
                }
            }
        }
        survey.sorted()
    }

    fn sorted(mut self) -> Self {
        self.supported.sort_by_key(|&group| {
            (group != Group::X25519MLKEM768, !group.is_post_quantum(), group != Group::X25519, group.code())
        });
        self
    }
}

/// Whether we learnt nothing, as opposed to being refused.
pub(crate) fn is_silence(outcome: &Result<Group, Fault>) -> bool {
    matches!(outcome, Err(Fault::Stalled | Fault::Unreachable(_)))
}
