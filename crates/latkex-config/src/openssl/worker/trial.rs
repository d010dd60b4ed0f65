//! The handshakes that show what a configuration does.
#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::ffi::c_int;
use std::ptr::null_mut;

use latkex_tls::classical;
use serde::{Deserialize, Serialize};

use super::certificate::{Certificate, KINDS};
use super::handshake::{Agreed, Limits, Party, Tls, Versions};
use super::library::{Api, Object, text};
use crate::groups::{BROWSERS_GROUP, contains, is_classical_in_tls13, is_post_quantum};

/// What a configuration does.
#[derive(Debug, Serialize, Deserialize)]
pub struct Trial {
    /// The active providers.
    pub providers: Vec<String>,
    /// The groups in force, most preferred first.
    pub groups: Vec<String>,
    pub limits: Limits,
    pub has_tls13: bool,
    /// Whether OpenSSL accepts the file's group list, if it has one.
    pub list_is_valid: bool,
    /// The group that its clients and servers settle on, or why they don't.
    pub own: Result<String, String>,
    pub visitors: Vec<Visit>,
    /// How TLS 1.2 fails, if it works with the classical groups alone.
    pub tls12_fault: Option<String>,
    /// Whether a server that could ask for its first group, or for the browsers' one, takes a classical key share instead.
    pub settles_for_classical: bool,
}

/// How a client with only one group fares.
#[derive(Debug, Serialize, Deserialize)]
pub struct Visit {
    pub group: String,
    /// With a server as configured.
    pub accepted: bool,
    /// With a server that is told to use the group.
    pub usable: bool,
}

/// The other side of a handshake, which has a group list of its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Peer {
    pub role: Role,
    /// The post-quantum group in the list.
    pub post_quantum: String,
    pub list: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Client,
    Server,
}

impl Trial {
    /// The trial of a configuration under which no TLS starts.
    pub(super) fn failed(visitors: &[String], message: String) -> Self {
        let visitors = visitors.iter().map(|group| Visit { group: group.clone(), accepted: false, usable: false });
        Self {
            providers: Vec::new(),
            groups: Vec::new(),
            limits: Limits::default(),
            has_tls13: true,
            list_is_valid: true,
            own: Err(message),
            visitors: visitors.collect(),
            tls12_fault: None,
            settles_for_classical: false,
        }
    }
}

pub(super) fn try_out(api: &Api, visitors: &[String], list: Option<&str>) -> Trial {
    let trial = handshakes(api, visitors, list).unwrap_or_else(|message| Trial::failed(visitors, message));
    Trial { providers: providers(api), ..trial }
}

pub(super) fn read_lists(api: &Api, lists: &[String]) -> Result<Option<Vec<String>>, String> {
    let tls = Tls::new(api)?;
    Ok(lists.iter().rev().find_map(|list| tls.offered_groups(Some(list)).ok()))
}

pub(super) fn known_groups(api: &Api, names: Vec<String>) -> Result<Vec<String>, String> {
    let tls = Tls::new(api)?;
    Ok(names.into_iter().filter(|name| tls.accepts_list(name)).collect())
}

pub(super) fn meet(api: &Api, peers: &[Peer]) -> Result<Vec<Option<String>>, String> {
    let bench = Bench::new(api)?;
    let Ok((certificate, _)) = bench.fit(Party::USUAL, Party::USUAL, |agreed| agreed.is_tls13) else {
        return Ok(vec![None; peers.len()]);
    };
    let handshake = |peer: &Peer| match peer.role {
        Role::Client => bench.tls.handshake(Party::with(&peer.list), Party::USUAL, certificate),
        Role::Server => bench.tls.handshake(Party::USUAL, Party::with(&peer.list), certificate),
    };
    Ok(peers.iter().map(|peer| handshake(peer).ok().map(|agreed| agreed.group)).collect())
}

fn providers(api: &Api) -> Vec<String> {
    extern "C" fn collect(provider: Object, providers: &mut Vec<Object>) -> c_int {
        providers.push(provider);
        1
    }
    let mut providers = Vec::new();
    // SAFETY: the callback takes the argument given, and active providers stay loaded.
    unsafe {
        (api.OSSL_PROVIDER_do_all)(null_mut(), collect, &mut providers);
        providers.into_iter().map(|provider| text((api.OSSL_PROVIDER_get0_name)(provider))).collect()
    }
}

fn handshakes(api: &Api, visitors: &[String], list: Option<&str>) -> Result<Trial, String> {
    let bench = Bench::new(api)?;
    let groups = bench.tls.offered_groups(None)?;
    let limits = bench.tls.limits()?;
    // A server whose certificate can't sign in TLS 1.3 falls back on 1.2, so a finished handshake is not enough.
    let fitted = bench.fit(Party::USUAL, Party::USUAL, |agreed| agreed.is_tls13 || !limits.allow_tls13());
    let certificate = fitted.as_ref().ok().map(|&(certificate, _)| certificate);
    let own = fitted.map(|(_, agreed)| agreed.group);
    let settles_for_classical = match (certificate, &own) {
        (Some(certificate), Ok(own)) if is_post_quantum(own) => {
            let settles = |group| contains(&groups, group) && bench.settles_for_classical(certificate, group, &groups);
            settles(own) || settles(BROWSERS_GROUP)
        }
        _ => false,
    };
    Ok(Trial {
        providers: Vec::new(),
        has_tls13: limits.allow_tls13(),
        list_is_valid: list.is_none_or(|list| bench.tls.accepts_list(list)),
        visitors: visitors.iter().map(|group| bench.visit(certificate, group)).collect(),
        tls12_fault: bench.tls12_fault(&groups),
        settles_for_classical,
        own,
        groups,
        limits,
    })
}

struct Bench<'a> {
    api: &'a Api,
    tls: Tls<'a>,
    /// One of each kind, made when first needed.
    certificates: [OnceCell<Result<Certificate, String>>; KINDS.len()],
}

impl<'a> Bench<'a> {
    fn new(api: &'a Api) -> Result<Self, String> {
        Ok(Self { api, tls: Tls::new(api)?, certificates: Default::default() })
    }

    fn certificate(&self, kind: usize) -> Result<Certificate, String> {
        self.certificates[kind].get_or_init(|| KINDS[kind].make(self.api)).clone()
    }

    /// The first certificate that gives a good handshake, or else the outcome of the best attempt.
    fn fit(
        &self,
        client: Party,
        server: Party,
        is_good: impl Fn(&Agreed) -> bool,
    ) -> Result<(Certificate, Agreed), String> {
        let attempt = |kind| {
            let certificate = self.certificate(kind)?;
            Ok::<_, String>((certificate, self.tls.handshake(client, server, certificate)?))
        };
        let mut best = attempt(0);
        for kind in 1..KINDS.len() {
            match &best {
                Ok((_, agreed)) if is_good(agreed) => break,
                // No certificate fixes this, and the last kinds are slow to make.
                Err(message) if message.contains("key share") || message.contains("groups") => break,
                _ => {}
            }
            if let Ok((certificate, agreed)) = attempt(kind)
                && (best.is_err() || is_good(&agreed))
            {
                best = Ok((certificate, agreed));
            }
        }
        best
    }

    /// `certificate` is one that suits the policy in TLS 1.3, if any is known.
    fn visit(&self, certificate: Option<Certificate>, group: &str) -> Visit {
        let is_this_group = |agreed: &Agreed| agreed.group.eq_ignore_ascii_case(group);
        let client = Party::with(group);
        let succeeds = |server| {
            let agreed = if classical::by_name(group).is_some_and(|group| !group.is_in_tls13) {
                let client = Party { versions: Versions::UpToTls12, ..client };
                self.fit(client, server, is_this_group).map(|(_, agreed)| agreed)
            } else {
                let certificate = certificate.map_or_else(|| self.certificate(0), Ok);
                certificate.and_then(|certificate| self.tls.handshake(client, server, certificate))
            };
            agreed.is_ok_and(|agreed| is_this_group(&agreed))
        };
        let accepted = succeeds(Party::USUAL);
        Visit { group: group.into(), accepted, usable: accepted || succeeds(client) }
    }

    /// Programs set their own versions, so this is tried even where the file turns TLS 1.2 off.
    fn tls12_fault(&self, groups: &[String]) -> Option<String> {
        let classical: Vec<_> = groups.iter().filter_map(|group| Some(classical::by_name(group)?.name)).collect();
        if classical.is_empty() || classical.len() == groups.len() {
            return None;
        }
        let classical = classical.join(":");
        let old_peer = Party { groups: Some(&classical), versions: Versions::OnlyTls12 };
        let (certificate, _) = self.fit(old_peer, old_peer, |_| true).ok()?;

        let ours = Party { groups: None, versions: Versions::FromTls12 };
        let ours_limited = Party { groups: None, versions: Versions::OnlyTls12 };
        let cases = [
            ("as a server, for a client that lists one of them", ours, ours_limited),
            ("as a server", old_peer, ours),
            ("as a client", ours, old_peer),
            ("as a client", ours_limited, old_peer),
        ];
        cases.into_iter().find_map(|(role, client, server)| {
            self.tls.handshake(client, server, certificate).err().map(|message| format!("{role}: {message}"))
        })
    }

    /// Before 3.5 no server can do better. There the client's list is refused, and the answer is no.
    fn settles_for_classical(&self, certificate: Certificate, post_quantum: &str, groups: &[String]) -> bool {
        groups.iter().find(|group| is_classical_in_tls13(group)).is_some_and(|classical| {
            let list = format!("{post_quantum}:*{classical}");
            let agreed = self.tls.handshake(Party::with(&list), Party::USUAL, certificate);
            agreed.is_ok_and(|agreed| !is_post_quantum(&agreed.group))
        })
    }
}
