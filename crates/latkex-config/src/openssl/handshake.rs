//! TLS handshakes in memory, between a client and a server that both take their defaults from the configuration.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_long};
use std::ptr::{null, null_mut};

use serde::{Deserialize, Serialize};

use super::hello;
use super::library::{Api, Object, c_string, text};

const SET_GROUPS_LIST: c_int = 92;
const SET_MAX_PROTOCOL: c_int = 124;
const GET_MAX_PROTOCOL: c_int = 131;
const GET_NEGOTIATED_GROUP: c_int = 134;
const NO_TLS_1_3: u64 = 1 << 29;
const TLS_1_3: c_long = 0x0304;
const WANT_READ: c_int = 2;
/// Marks a number as a group's code point, and not one of OpenSSL's own identifiers.
const BY_CODE_POINT: c_int = 0x0100_0000;

/// What a configuration does.
#[derive(Debug, Serialize, Deserialize)]
pub struct Trial {
    /// The active providers.
    pub providers: Vec<String>,
    /// The groups in force, most preferred first.
    pub groups: Vec<String>,
    pub has_tls13: bool,
    /// Whether OpenSSL accepts the file's group list, if it has one.
    pub list_is_valid: bool,
    /// The group that its clients and servers settle on, or why they don't.
    pub own: Result<String, String>,
    pub visitors: Vec<Visit>,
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

impl Trial {
    /// The trial of a configuration under which no TLS starts.
    pub(super) fn failed(visitors: &[String], message: String) -> Self {
        let visitors = visitors.iter().map(|group| Visit { group: group.clone(), accepted: false, usable: false });
        let (providers, groups) = (Vec::new(), Vec::new());
        Self {
            providers,
            groups,
            has_tls13: true,
            list_is_valid: true,
            own: Err(message),
            visitors: visitors.collect(),
        }
    }
}

pub(super) fn try_out(api: &Api, visitors: &[String], list: Option<&str>) -> Trial {
    let trial = handshakes(api, visitors, list).unwrap_or_else(|message| Trial::failed(visitors, message));
    Trial { providers: providers(api), ..trial }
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
    // SAFETY: the method is a constant of OpenSSL's.
    let context = api.made(unsafe { (api.SSL_CTX_new)((api.TLS_method)()) })?;
    let mut tls = Tls { api, context, certificates: Vec::new() };

    // A policy may rule out a kind of certificate, so add kinds, cheapest first, until one serves.
    let mut own = Err(String::new());
    for kind in [KeyKind::Curve(c"P-256"), KeyKind::Curve(c"P-384"), KeyKind::Rsa] {
        if own.is_err() {
            own = tls.add_certificate(kind).and_then(|()| tls.handshake(None, None));
        }
    }
    let visit = |group: &String| {
        let succeeds = |server| tls.handshake(Some(group), server).is_ok_and(|got| got.eq_ignore_ascii_case(group));
        let accepted = succeeds(None);
        Visit { group: group.clone(), accepted, usable: accepted || succeeds(Some(group)) }
    };
    Ok(Trial {
        providers: Vec::new(),
        groups: tls.groups_in_force()?,
        has_tls13: tls.connection(None)?.has_tls13(),
        list_is_valid: tls.connection(list).is_ok(),
        own,
        visitors: visitors.iter().map(visit).collect(),
    })
}

enum KeyKind {
    Curve(&'static CStr),
    Rsa,
}

struct Tls<'a> {
    api: &'a Api,
    context: Object,
    /// Each with its key.
    certificates: Vec<(Object, Object)>,
}

impl Tls<'_> {
    fn add_certificate(&mut self, kind: KeyKind) -> Result<(), String> {
        let api = self.api;
        // SAFETY: each object is checked before use, and each key type gets the one argument that it takes.
        unsafe {
            let key = api.made(match kind {
                KeyKind::Curve(name) => (api.EVP_PKEY_Q_keygen)(null_mut(), null(), c"EC".as_ptr(), name.as_ptr()),
                KeyKind::Rsa => (api.EVP_PKEY_Q_keygen)(null_mut(), null(), c"RSA".as_ptr(), 3072_usize),
            })?;
            let certificate = api.made((api.X509_new)())?;
            api.made((api.X509_gmtime_adj)((api.X509_getm_notBefore)(certificate), 0))?;
            api.made((api.X509_gmtime_adj)((api.X509_getm_notAfter)(certificate), 60))?;
            api.done((api.X509_set_pubkey)(certificate, key))?;
            api.done((api.X509_sign)(certificate, key, (api.EVP_sha384)()))?;
            self.certificates.push((certificate, key));
        }
        Ok(())
    }

    /// A connection with the configured groups, or with those given.
    fn connection(&self, groups: Option<&str>) -> Result<Connection<'_>, String> {
        let api = self.api;
        api.errors();
        // SAFETY: each object is checked before use, and the list outlives its call.
        unsafe {
            let ssl = api.made((api.SSL_new)(self.context))?;
            let incoming = api.made((api.BIO_new)((api.BIO_s_mem)()))?;
            let outgoing = api.made((api.BIO_new)((api.BIO_s_mem)()))?;
            (api.SSL_set_bio)(ssl, incoming, outgoing);
            (api.SSL_set_verify)(ssl, 0, null_mut());
            (api.SSL_set_connect_state)(ssl);
            if let Some(groups) = groups {
                api.done((api.SSL_ctrl)(ssl, SET_GROUPS_LIST, 0, c_string(groups)?.as_ptr().cast()))?;
            }
            Ok(Connection { api, ssl, incoming, outgoing })
        }
    }

    /// The group that was negotiated.
    fn handshake(&self, client_groups: Option<&str>, server_groups: Option<&str>) -> Result<String, String> {
        let api = self.api;
        let (client, server) = (self.connection(client_groups)?, self.connection(server_groups)?);
        // SAFETY: all the objects are valid. A certificate that the policy refuses is left out.
        unsafe {
            (api.SSL_set_accept_state)(server.ssl);
            for &(certificate, key) in &self.certificates {
                if (api.SSL_use_certificate)(server.ssl, certificate) == 1 {
                    (api.SSL_use_PrivateKey)(server.ssl, key);
                }
            }
        }
        api.errors();
        let mut flight = Vec::new();
        // Three flights each way cover a HelloRetryRequest, and TLS 1.2.
        for _ in 0..3 {
            let client_done = client.advance(&mut flight)?;
            if server.advance(&mut flight)? && client_done {
                return Ok(client.negotiated());
            }
        }
        Err("it did not finish".into())
    }

    /// libssl has no call that lists them, so they are read from a ClientHello. Limits that a program may lift for
    /// itself are lifted first.
    fn groups_in_force(&self) -> Result<Vec<String>, String> {
        let client = self.connection(None)?;
        // SAFETY: the connection is valid.
        unsafe {
            (self.api.SSL_set_security_level)(client.ssl, 0);
            (self.api.SSL_clear_options)(client.ssl, NO_TLS_1_3);
            (self.api.SSL_ctrl)(client.ssl, SET_MAX_PROTOCOL, 0, null());
        }
        let mut flight = Vec::new();
        client.advance(&mut flight)?;
        let codes = hello::supported_groups(&flight).ok_or("the ClientHello lists no groups")?;
        Ok(codes.into_iter().map(|code| client.group_name(BY_CODE_POINT | c_int::from(code))).collect())
    }
}

struct Connection<'a> {
    api: &'a Api,
    ssl: Object,
    incoming: Object,
    outgoing: Object,
}

impl Connection<'_> {
    /// Takes the peer's flight and puts ours in its place. Tells whether the handshake is complete.
    fn advance(&self, flight: &mut Vec<u8>) -> Result<bool, String> {
        const LARGEST_FLIGHT: c_int = 1 << 17;
        let api = self.api;
        // SAFETY: the objects are valid, and each length is that of its buffer.
        unsafe {
            (api.BIO_write)(self.incoming, flight.as_ptr(), flight.len() as c_int);
            let status = (api.SSL_do_handshake)(self.ssl);
            if status != 1 && (api.SSL_get_error)(self.ssl, status) != WANT_READ {
                return Err(api.errors());
            }
            flight.resize(LARGEST_FLIGHT as usize, 0);
            let length = (api.BIO_read)(self.outgoing, flight.as_mut_ptr(), LARGEST_FLIGHT);
            flight.truncate(length.try_into().unwrap_or(0));
            Ok(status == 1)
        }
    }

    fn has_tls13(&self) -> bool {
        // SAFETY: the connection is valid.
        let (highest, options) = unsafe {
            ((self.api.SSL_ctrl)(self.ssl, GET_MAX_PROTOCOL, 0, null()), (self.api.SSL_get_options)(self.ssl))
        };
        (highest == 0 || highest >= TLS_1_3) && options & NO_TLS_1_3 == 0
    }

    fn negotiated(&self) -> String {
        // SAFETY: the connection is valid, and its handshake complete.
        self.group_name(unsafe { (self.api.SSL_ctrl)(self.ssl, GET_NEGOTIATED_GROUP, 0, null()) } as c_int)
    }

    fn group_name(&self, id: c_int) -> String {
        // SAFETY: the connection is valid, and the name is null or a string.
        unsafe { text((self.api.SSL_group_to_name)(self.ssl, id)) }
    }
}
