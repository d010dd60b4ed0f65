//! What a probe found, and what to do about it.

use std::net::SocketAddr;

use serde::{Serialize, Serializer};

use crate::Group;

/// What a probe found out about one target.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The target as it was given. This is outside text: escape it before you show it.
    pub target: String,
    /// Whether a current browser gets post-quantum key exchange. `None` if we could not find out.
    pub post_quantum: Option<bool>,
    /// The group that a browser gets.
    pub negotiated: Option<Group>,
    /// Every group with which a handshake completed, post-quantum ones first.
    pub supported: Vec<Group>,
    /// Why `post_quantum` is not true.
    pub reason: Option<Reason>,
    /// The finding in words, with the settings that mend it.
    pub detail: String,
    /// The address that was probed.
    pub address: Option<SocketAddr>,
    /// The newest version that the server speaks, such as `TLS 1.3`.
    pub tls_version: Option<&'static str>,
    /// Whether a client that lists X25519MLKEM768, but sends only an X25519 share, is asked to retry with the former.
    /// `None` if the server lacks that group.
    pub asks_to_retry: Option<bool>,
    /// What is wrong with the certificate, if a handshake completed and anything is.
    pub certificate_problem: Option<String>,
    /// Whether the search for groups ran to its end. If not, `supported` may lack some.
    pub complete: bool,
}

/// Why a browser gets no post-quantum key exchange, or why we can't tell. It serialises as its [`code`](Self::code).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    /// The server lacks TLS 1.3.
    NoTls13,
    /// It has no post-quantum group that works.
    NoPqGroup,
    /// It has X25519MLKEM768, but chooses a classical group.
    PqNotChosen,
    /// It has only post-quantum groups that browsers don't offer.
    PqNotInBrowsers,
    /// It, or something on the way to it, breaks on a large ClientHello.
    LargeHello,
    /// It speaks another protocol.
    NotTls,
    /// It could not be reached, or did not finish a handshake.
    Unreachable,
    /// The text names no server.
    BadTarget,
}

impl Reason {
    /// Its name in reports, such as `no-tls13`.
    pub fn code(self) -> &'static str {
        match self {
            Self::NoTls13 => "no-tls13",
            Self::NoPqGroup => "no-pq-group",
            Self::PqNotChosen => "pq-not-chosen",
            Self::PqNotInBrowsers => "pq-not-in-browsers",
            Self::LargeHello => "large-hello",
            Self::NotTls => "not-tls",
            Self::Unreachable => "unreachable",
            Self::BadTarget => "bad-target",
        }
    }

    /// What mends it, a setting a line. The reasons that leave the question open have nothing to mend.
    pub fn remedy(self) -> Option<String> {
        const LIST: &str = "X25519MLKEM768:X25519:prime256v1:secp384r1";
        let groups = |advice: &str| {
            format!(
                "{advice}\n\
                 nginx: `ssl_ecdh_curve {LIST};` (in the port's default server)\n\
                 Apache: `SSLOpenSSLConfCmd Groups {LIST}`\n\
                 HAProxy: `ssl-default-bind-curves {LIST}`"
            )
        };
        Some(match self {
            Self::NoTls13 => "Post-quantum groups need TLS 1.3, so turn it on.\n\
                 nginx: `ssl_protocols TLSv1.2 TLSv1.3;`\n\
                 Apache: `SSLProtocol -all +TLSv1.2 +TLSv1.3`\n\
                 HAProxy: `ssl-default-bind-options ssl-min-ver TLSv1.2 ssl-max-ver TLSv1.3`"
                .into(),
            Self::NoPqGroup => groups(
                "On OpenSSL 3.0 to 3.4, run `latkex openssl enable` and restart the server. If the server has a list \
                 of groups of its own, lead it with X25519MLKEM768.",
            ),
            Self::PqNotChosen => groups("Put X25519MLKEM768 first in the server's list of groups."),
            Self::PqNotInBrowsers => groups("Add X25519MLKEM768 at the head of the server's list of groups."),
            Self::LargeHello => {
                "Update the server, or the firewall or load balancer before it: a ClientHello now takes \
                 more than one packet. A proxy that routes by name must wait for all of it.\n\
                 nginx: `preread_buffer_size 16k;` (with `ssl_preread`)\n\
                 Apache: no setting; look at what stands before it\n\
                 HAProxy: `tcp-request inspect-delay 5s` and `tcp-request content accept if { req.ssl_hello_type 1 }`"
                    .into()
            }
            Self::NotTls | Self::Unreachable | Self::BadTarget => return None,
        })
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}

impl Report {
    pub(crate) fn conclude(&mut self, finding: Result<(), (Reason, String)>) {
        let Err((reason, cause)) = finding else {
            self.post_quantum = Some(true);
            self.detail = match self.asks_to_retry {
                Some(true) => {
                    "Browsers get X25519MLKEM768. A client that sends only a classical share is asked to retry."
                }
                Some(false) => {
                    "Browsers get X25519MLKEM768. A client that sends only a classical share is not asked to retry, \
                     and stays classical."
                }
                None => "Browsers get X25519MLKEM768.",
            }
            .into();
            return;
        };
        self.reason = Some(reason);
        (self.post_quantum, self.detail) = match reason.remedy() {
            Some(remedy) => (Some(false), format!("{cause} {}", remedy.replace('\n', " "))),
            None => (None, cause),
        };
    }

    /// [`detail`](Self::detail) without the reason's [`remedy`](Reason::remedy).
    pub fn finding(&self) -> &str {
        let remedy = self.reason.and_then(Reason::remedy).unwrap_or_default().replace('\n', " ");
        self.detail.strip_suffix(&remedy).unwrap_or(&self.detail).trim_end()
    }
}
