//! What people type or paste to name a server.

use std::net::{IpAddr, Ipv6Addr};

use rustls::pki_types::ServerName;

use crate::{ParseError, StartTls};

/// Longer than any URL that people paste.
const MAX_LEN: usize = 8192;
/// How much of an overlong target its report repeats.
const EXCERPT_LEN: usize = 60;

/// A server to probe, or text that should have named one. The report of the latter says what is wrong with it.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub(crate) text: String,
    pub(crate) place: Result<Place, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub(crate) host: ServerName<'static>,
    /// The name ended in a dot, which TLS drops, but which keeps the resolver from trying its search domains.
    pub(crate) is_absolute: bool,
    pub(crate) port: Option<u16>,
    pub(crate) starttls: Option<StartTls>,
}

impl Target {
    /// Reads a host, `host:port`, an IPv4 or IPv6 address, an international name or a URL.
    pub fn new(text: &str) -> Self {
        let text = trim(text);
        let (scheme, rest) = match text.split_once("://") {
            Some((scheme, rest)) if scheme.chars().all(|c| c.is_ascii_alphanumeric()) => (Some(scheme), rest),
            _ => (None, text),
        };
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        // A pasted URL may hold a password, which must not reach a report, even if a slash in it spoils the URL.
        let after_login = |text: &str| text.rsplit('@').next().unwrap_or(text).to_owned();
        let server = after_login(authority);
        let place = if text.len() > MAX_LEN {
            Err(format!("it is longer than {MAX_LEN} bytes"))
        } else {
            parse(scheme, &server, path)
        };
        let shown = if place.is_ok() { server + path } else { after_login(rest) };
        let mut text = format!("{}{shown}", &text[..text.len() - rest.len()]);
        if text.len() > MAX_LEN {
            text = text.chars().take(EXCERPT_LEN).chain(['…']).collect();
        }
        Self { text, place }
    }

    /// The text that it was read from, without any user name and password.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// Removes spaces, and the invisible characters that come along when text is copied.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{1a}'))
}

fn parse(scheme: Option<&str>, server: &str, path: &str) -> Result<Place, String> {
    let (host, port) = split_port(server)?;
    let is_absolute = host.ends_with('.');
    let host = server_name(host).map_err(|error| error.0)?;
    let is_prefix_length = path.strip_prefix('/').is_some_and(|bits| bits.parse::<u8>().is_ok());
    if scheme.is_none() && is_prefix_length && matches!(host, ServerName::IpAddress(_)) {
        return Err("it is a range of addresses; list them one by one".into());
    }
    let (usual_port, starttls) = match scheme.map(str::to_ascii_lowercase).as_deref() {
        None => (None, None),
        Some("https" | "http" | "wss" | "ws") => (Some(443), None),
        Some("smtps") => (Some(465), None),
        Some("ldaps") => (Some(636), None),
        Some("imaps") => (Some(993), None),
        Some("pop3s") => (Some(995), None),
        Some(other) => match other.parse::<StartTls>() {
            Ok(protocol) => (None, Some(protocol)),
            Err(_) if port.is_some() => (None, None),
            Err(_) => return Err("its scheme has no known port; add one".into()),
        },
    };
    Ok(Place { host, is_absolute, port: port.or(usual_port), starttls })
}

fn split_port(server: &str) -> Result<(&str, Option<u16>), String> {
    let (host, port) = match (server.strip_prefix('['), server.rsplit_once(':')) {
        (Some(bracketed), _) => match bracketed.split_once(']') {
            Some((host, "")) if host.parse::<Ipv6Addr>().is_ok() => return Ok((host, None)),
            Some((host, rest)) if host.parse::<Ipv6Addr>().is_ok() && rest.starts_with(':') => (host, &rest[1..]),
            _ => return Err("it is not of the form [IPv6 address]:port".into()),
        },
        (None, Some((host, port))) if !host.contains(':') => (host, port),
        _ => return Ok((server, None)),
    };
    match port.parse() {
        Ok(port @ 1..) => Ok((host, Some(port))),
        _ => Err("its port is not a number from 1 to 65535".into()),
    }
}

/// Reads an IP address or a host name, which may be international, as TLS wants it.
///
/// # Errors
///
/// If it is neither.
pub fn server_name(host: &str) -> Result<ServerName<'static>, ParseError> {
    if let Ok(address) = host.parse::<IpAddr>() {
        return Ok(address.into());
    }
    if host.is_empty() {
        return Err(ParseError("it names no host".into()));
    }
    if host.contains(char::is_whitespace) {
        return Err(ParseError("it has a space in it".into()));
    }
    let name = idna::domain_to_ascii(host)
        .ok()
        .and_then(|ascii| ServerName::try_from(ascii.strip_suffix('.').unwrap_or(&ascii).to_owned()).ok());
    name.ok_or_else(|| ParseError("it is neither a host name nor an IP address".into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_name_a_server_is_read() {
        for (text, host, port) in [
            ("example.com", "example.com", None),
            (" EXAMPLE.com:8443\u{a0}", "example.com", Some(8443)),
            ("example.com.", "example.com", None),
            ("under_score.example", "under_score.example", None),
            ("192.0.2.1:1", "192.0.2.1", Some(1)),
            ("2001:db8::1", "2001:db8::1", None),
            ("[2001:db8::1]", "2001:db8::1", None),
            ("[::1]:65535", "::1", Some(65535)),
            ("Bücher.example", "xn--bcher-kva.example", None),
            ("bu\u{308}cher.example:444", "xn--bcher-kva.example", Some(444)),
            ("HTTPS://example.com/a:b@c?d#e", "example.com", Some(443)),
            ("http://example.com", "example.com", Some(443)),
            ("https://me:p@ss@[::1]:8443/", "::1", Some(8443)),
            ("example.com/login?next=https://other.example", "example.com", None),
            ("imaps://example.com", "example.com", Some(993)),
        ] {
            let place = Target::new(text).place.unwrap();
            assert_eq!((place.host.to_str().as_ref(), place.port), (host, port), "{text}");
        }
    }

    #[test]
    fn a_password_is_dropped() {
        let target = Target::new("postgresql://me:hunter2@db.example/shop");
        assert_eq!(target.as_str(), "postgresql://db.example/shop");
        assert_eq!(target.place.unwrap().starttls, Some(StartTls::Postgres));
        assert_eq!(Target::new("https://me:hunter/2@db.example").as_str(), "https://db.example");
    }

    #[test]
    fn a_bad_target_says_why() {
        for (text, cause) in [
            ("", "no host"),
            ("https://", "no host"),
            ("a.example b.example", "space"),
            ("a.example:0", "port"),
            ("a.example:65536", "port"),
            ("a.example:", "port"),
            ("[::1", "IPv6"),
            ("[a.example]:443", "IPv6"),
            ("192.0.2", "neither"),
            ("192.0.2.256", "neither"),
            ("443", "neither"),
            ("*.example.com", "neither"),
            ("a..example", "neither"),
            ("192.0.2.0/24", "range"),
            ("gopher://a.example", "scheme"),
            (&"é".repeat(5000), "longer"),
        ] {
            let error = Target::new(text).place.unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
