//! What the examples share: a certificate, and a server's config.

use rustls::crypto::CryptoProvider;
use rustls::{RootCertStore, ServerConfig};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A server with a new certificate for 127.0.0.1, and the roots with which a client trusts it.
pub fn server_and_roots(provider: CryptoProvider) -> Result<(ServerConfig, RootCertStore)> {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()])?;
    let certificate = identity.cert.der().clone();
    let mut roots = RootCertStore::empty();
    roots.add(certificate.clone())?;
    let server = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![certificate], identity.signing_key.serialize_der().try_into()?)?;
    Ok((server, roots))
}
