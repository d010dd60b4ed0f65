//! `latkex serve`

mod connections;
mod http;
mod log;
mod page;
mod tls;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use latkex_probe::Group;
use serde::Serialize;

use self::connections::Site;
use self::log::Log;
use crate::file::{Output, Readers, Sink};
use crate::identity::{Identity, KeyKind};
use crate::limits;
use crate::names::{self, UsableGroup};
use crate::outcome::{Context, Failure, Outcome};
use crate::output::{self, Format};

const USUAL_PORT: u16 = 8443;

/// Under this name, clap takes a list for one value.
type GroupList = Vec<UsableGroup>;

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen: an address, a port, or both. Port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8443", value_parser = parse_address)]
    listen: SocketAddr,
    /// The port, in place of that of --listen
    #[arg(long)]
    port: Option<u16>,
    /// The groups to accept, best first, with colons or commas between; `all` stands for the whole catalogue
    #[arg(long, value_name = "LIST", value_parser = parse_groups)]
    #[arg(default_value = "X25519MLKEM768:SecP256r1MLKEM768:SecP384r1MLKEM1024:X25519:P-256:P-384")]
    groups: GroupList,
    /// A PEM file with your certificate and its chain [default: a new self-signed one]
    #[arg(long, value_name = "FILE")]
    cert: Option<PathBuf>,
    /// A PEM file with the certificate's key [default: the file of --cert]
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Write the self-signed certificate to this file, for clients to trust. It replaces only an earlier run's
    #[arg(long, value_name = "FILE", conflicts_with = "cert")]
    write_cert: Option<Output>,
    /// How long a visitor has, from connecting to reading the answer
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = limits::parse_seconds)]
    timeout: Duration,
    /// Log each connection's group, or why it failed
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    format: Format,
}

fn parse_groups(list: &str) -> Result<GroupList, String> {
    let expand = |name: &str| match name.eq_ignore_ascii_case("all") {
        true => Ok([Group::X25519MLKEM768].into_iter().chain(Group::all()).filter_map(UsableGroup::new).collect()),
        false => UsableGroup::parse(name).map(|usable| vec![usable]),
    };
    let mut groups = names::parse_list(list, expand)?.concat();
    let mut seen = BTreeSet::new();
    groups.retain(|usable: &UsableGroup| seen.insert(usable.group.code()));
    Ok(groups)
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    const EXPECTED: &str = "expected something like 8443, 0.0.0.0 or [::1]:8443";

    if let Ok(address) = text.trim_matches(['[', ']']).parse::<IpAddr>() {
        return Ok((address, USUAL_PORT).into());
    }
    // The resolver would take any number for an IPv4 address.
    let port = text.strip_prefix(':').unwrap_or(text);
    if port.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok((Ipv4Addr::LOCALHOST, port.parse().map_err(|_| "a port is a number up to 65535")?).into());
    }
    let found = if text.contains(':') { text.to_socket_addrs() } else { (text, USUAL_PORT).to_socket_addrs() };
    found.ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6)).ok_or(EXPECTED)
}

pub fn run(args: Args) -> Outcome {
    let address = SocketAddr::new(args.listen.ip(), args.port.unwrap_or(args.listen.port()));
    let certificate_sink = args.write_cert.as_ref().map(|it| it.prepare(Readers::Usual, true)).transpose()?;
    let identity = match &args.cert {
        Some(chain) => Identity::load(chain, args.key.as_ref().unwrap_or(chain))?,
        None => Identity::generate(KeyKind::Ecdsa, own_names(address.ip()))?,
    };
    let acceptor = tls::Acceptor::new(&identity, &args.groups).context("cannot set up TLS")?;
    let log = args.verbose.then(Log::start).transpose().context("cannot start the log")?;
    let site = Site { acceptor, timeout: args.timeout, log };

    tokio::runtime::Runtime::new().context("cannot start the server's threads")?.block_on(async {
        let listener = connections::listen(address).context(format_args!("cannot listen on {address}"))?;
        if let Some(sink) = certificate_sink {
            write_certificate(sink, &identity)?;
        }
        announce(&args, listener.local_addr().context("cannot tell the port")?)?;
        match connections::accept_forever(listener, site).await {}
    })
}

fn own_names(address: IpAddr) -> Vec<String> {
    let other = (!address.is_unspecified()).then(|| address.to_string());
    let mut names = Vec::from(["localhost", "127.0.0.1", "::1"].map(String::from));
    names.extend(other.filter(|name| !names.contains(name)));
    names
}

fn write_certificate(sink: Sink, identity: &Identity) -> Result<(), Failure> {
    // Each run has a new certificate, so an earlier run's may go. Anything else may be the only copy.
    if let Sink::File(file) = sink
        && fs::metadata(file.path).is_ok_and(|old| old.len() > 0)
        && !is_from_earlier_run(file.path)
    {
        let path = file.path.display();
        return Err(Failure::unknown(format_args!("cannot write {path}: it exists, and is not from an earlier run")));
    }
    sink.write(certificate_file(identity.certificate()).as_bytes())
}

fn certificate_file(certificate: &[u8]) -> String {
    let block = pem::encode(&pem::Pem::new("CERTIFICATE", certificate));
    format!("latkex serve: a self-signed certificate, good until that server stops\r\n{block}")
}

/// Whether the file is, byte for byte, what we would write for the certificate in it.
fn is_from_earlier_run(path: &Path) -> bool {
    const FAR_LONGER_THAN_OURS: u64 = 64 << 10;
    let old = File::open(path).and_then(|file| io::read_to_string(file.take(FAR_LONGER_THAN_OURS)));
    old.is_ok_and(|old| pem::parse(&old).is_ok_and(|block| old == certificate_file(block.contents())))
}

fn announce(args: &Args, address: SocketAddr) -> Result<(), Failure> {
    #[derive(Serialize)]
    struct Started {
        url: String,
        groups: Vec<Group>,
    }
    let started =
        Started { url: format!("https://{address}/"), groups: args.groups.iter().map(|usable| usable.group).collect() };
    if args.format.json {
        // On one line, for a program that waits for it.
        return output::line(serde_json::to_string(&started).context("cannot encode the report")?);
    }
    output::line(&started.url)?;
    output::note(format_args!(
        "Groups: {}",
        started.groups.iter().map(|group| group.name()).collect::<Vec<_>>().join(" ")
    ));
    if args.cert.is_none() {
        output::note("The certificate is self-signed, so a browser will warn of it.");
    }
    output::note("Press Ctrl-C to stop.");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::parse_address;

    #[test]
    fn an_address_a_port_or_both_are_told_apart() {
        for (text, expected) in [
            ("443", "127.0.0.1:443"),
            (":0", "127.0.0.1:0"),
            ("0.0.0.0", "0.0.0.0:8443"),
            ("::", "[::]:8443"),
            ("::1", "[::1]:8443"),
            ("[::1]", "[::1]:8443"),
            ("[::1]:443", "[::1]:443"),
        ] {
            assert_eq!(parse_address(text).unwrap().to_string(), expected);
        }
        for text in ["", "65536", "127.0.0.1:65536", "127.0.0.1:"] {
            assert!(parse_address(text).is_err(), "{text:?}");
        }
    }
}
